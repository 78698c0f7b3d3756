"""Run many commands cheaply, each in a fork of one process that has imported hatgame already."""

import atexit
import gc
import json
import math
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import import_module

# None of these may read its environment as it loads, as `hatgame_cli.output` does.
_SLOW_TO_IMPORT = [
    "hatgame.families",
    "hatgame.knowledge.account",
    "hatgame.review",
    "hatgame.solver.search",
    "hatgame.solver.simple.simplifying",
    "hatgame.solver.solving",
    "hatgame_cli.app",
    "hatgame_clients.bot",
    "hatgame_clients.text",
    "hatgame_server.contest.tournament",
    "hatgame_server.hosting.service",
    "hatgame_server.server",
    "httpcore",
    "httpx",
    "jinja2",
    "loky",
    "rich.progress",
    "rich.table",
    "uvloop",
]


class Forks:
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.parent = subprocess.Popen([sys.executable, "-P", "-Xutf8", __file__], **pipes)
        self._lock = threading.Lock()

    def start(self, words, folder, env, output, errors=None, typed=os.devnull):
        """Start `hatgame ...` or `python FILE`, with files as its streams. Return its id."""
        streams = [str(path) for path in (typed, output, errors or output)]
        return self._ask([words, str(folder), env, streams])

    def poll(self, pid):
        """Return its exit status, or None if it is still running."""
        return self._ask(pid)

    def wait(self, pid):
        while (status := self.poll(pid)) is None:
            time.sleep(0.01)
        return status

    def _ask(self, request):
        with self._lock:
            os.write(self.parent.stdin.fileno(), json.dumps(request).encode() + b"\n")
            return json.loads(self.parent.stdout.readline())


@cache
def forks():
    atexit.register((one := Forks()).parent.communicate)
    return one


class Forked(subprocess.Popen):
    """A fork with pipes, as a `Popen`. It takes them over from a stand-in, so it needs Linux."""

    def __init__(self, words, *, cwd, env, **options):
        super().__init__(["sleep", "inf"], **options)
        typed, *printed = (f"/proc/{self.pid}/fd/{number}" for number in range(3))
        pid = forks().start(words, cwd, env, *printed, typed)
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        self.pid = pid

    def poll(self):
        if self.returncode is None:
            self.returncode = forks().poll(self.pid)
        return self.returncode

    def wait(self, timeout=None):
        give_up = time.monotonic() + (math.inf if timeout is None else timeout)
        while self.poll() is None:
            if time.monotonic() > give_up:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.005)
        return self.returncode


def _serve():
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    gc.freeze()  # or each fork would copy every page as it collects
    for request in map(json.loads, sys.stdin.buffer):
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            print(os.waitstatus_to_exitcode(status) if ended else "null", flush=True)
            continue
        *command, paths = request
        modes = os.O_RDONLY, os.O_WRONLY | os.O_APPEND, os.O_WRONLY | os.O_APPEND
        streams = list(map(os.open, paths, modes))  # before the asker may close its own ends
        if not (pid := os.fork()):
            return _become(*command, streams)
        for stream in streams:
            os.close(stream)
        print(pid, flush=True)
    return None


def _become(words, folder, env, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout.reconfigure(line_buffering=bool(env.get("PYTHONUNBUFFERED")))
    atexit.register(gc.freeze)  # freeing every module takes longer than most commands
    sys.argv = words
    if words[0] == "python":
        runpy.run_path(words[1], run_name="__main__")
    else:
        runpy.run_module("hatgame_cli", run_name="__main__")


if __name__ == "__main__":
    _serve()
