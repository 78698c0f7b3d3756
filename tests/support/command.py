"""Run `hatgame` as a user would: in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.forks import forks
from tests.support.wire import KEY

_CAN_FORK = sys.platform == "linux"


class Command:
    def __init__(self, folder, db):
        env = {k: v for k, v in os.environ.items() if not k.startswith(("HATGAME_", "FORCE_COLOR"))}
        self.env = env | {"HATGAME_DB": str(db), "COLUMNS": "100", "PYTHONUTF8": "1"}
        self.folder = folder
        self.started = []

    def start(self, *args, stdin=subprocess.PIPE, stdout=subprocess.PIPE):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hatgame_cli", *map(str, args)],
            cwd=self.folder,
            env=self.env,
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.started.append(process)
        return process

    def __call__(self, *args, status=0, typed=""):
        """Run a command to its end. Unlike `start`, this saves the time of most imports."""
        code, stdout, stderr = self._forked(args, typed) if _CAN_FORK else self._fresh(args, typed)
        assert code == status, stderr
        return subprocess.CompletedProcess(args, status, stdout, stderr)

    def _fresh(self, args, typed):
        process = self.start(*args)
        printed = process.communicate(typed, timeout=100)
        return process.returncode, *printed

    def _forked(self, args, typed):
        with TemporaryDirectory() as scratch:
            streams = [Path(scratch, name) for name in ("stdout", "stderr", "stdin")]
            for path, text in zip(streams, ("", "", typed), strict=True):
                path.write_text(text, "utf-8")
            pid = forks().start(["hatgame", *map(str, args)], self.folder, self.env, *streams)
            return forks().wait(pid), *(path.read_text("utf-8") for path in streams[:2])

    def json(self, *args):
        return json.loads(self(*args, "--json").stdout)

    def refusal(self, *args, status=2):
        """Run a command that must fail plainly, and return its message."""
        done = self(*args, status=status)
        assert done.stdout == ""
        assert "Traceback" not in done.stderr
        return done.stderr

    def rounds(self, table):
        return [json.loads(line) for line in self("export", "--table", table).stdout.splitlines()]

    def play(self, *args):
        """Run a game, and return its rounds from the log."""
        return self.rounds(self.json("run", *args)["table"])

    def serve(self, *args):
        process = self.start("serve", "--port", 0, "--key", KEY, "--json", *args)
        return process, json.loads(process.stdout.readline())["url"]

    def stop_all(self):
        while self.started:
            (process := self.started.pop()).kill()
            try:
                process.communicate(timeout=10)
            except (ValueError, subprocess.TimeoutExpired):
                process.wait()
