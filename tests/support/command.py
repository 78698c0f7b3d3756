"""Run `hatgame` as a user would: in a process of its own."""

import json
import os
import subprocess
import sys

from tests.support.forks import Forked
from tests.support.wire import KEY


class Command:
    def __init__(self, folder, db):
        env = {k: v for k, v in os.environ.items() if not k.startswith(("HATGAME_", "FORCE_COLOR"))}
        self.env = env | {"HATGAME_DB": str(db), "COLUMNS": "100", "PYTHONUTF8": "1"}
        self.folder = folder
        self.started = []

    def start(self, *args, stdin=subprocess.PIPE, stdout=subprocess.PIPE, fresh=True):
        """Unless `fresh`, start it in a fork that has done most of its imports."""
        fork = not fresh and sys.platform == "linux"
        program = ["hatgame"] if fork else [sys.executable, "-P", "-m", "hatgame_cli"]
        process = (Forked if fork else subprocess.Popen)(
            [*program, *map(str, args)],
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
        process = self.start(*args, fresh=False)
        stdout, stderr = process.communicate(typed, timeout=100)
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(args, status, stdout, stderr)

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
        process = self.start("serve", "--port", 0, "--key", KEY, "--json", *args, fresh=False)
        return process, json.loads(process.stdout.readline())["url"]

    def stop_all(self):
        while self.started:
            (process := self.started.pop()).kill()
            try:
                process.communicate(timeout=10)
            except (ValueError, subprocess.TimeoutExpired):
                process.wait()
