"""Run many commands cheaply, each in a fork of one process that has imported hatgame already."""

import atexit
import gc
import json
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

    def wait(self, pid):
        """Return its exit status. If the test times out first, kill it."""
        try:
            while (status := self._ask(pid)) is None:
                time.sleep(0.01)
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        return status

    def _ask(self, request):
        with self._lock:
            os.write(self.parent.stdin.fileno(), json.dumps(request).encode() + b"\n")
            return json.loads(self.parent.stdout.readline())


@cache
def forks():
    atexit.register((one := Forks()).parent.communicate)
    return one


def _serve():
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    gc.freeze()  # or each fork would copy every page as it collects
    for request in map(json.loads, sys.stdin.buffer):
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            print(os.waitstatus_to_exitcode(status) if ended else "null", flush=True)
        elif pid := os.fork():
            print(pid, flush=True)
        else:
            return _become(*request)
    return None


def _become(words, folder, env, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdout.reconfigure(line_buffering=True)
    atexit.register(gc.freeze)  # freeing every module takes longer than most commands
    sys.argv = words
    if words[0] == "python":
        runpy.run_path(words[1], run_name="__main__")
    else:
        runpy.run_module("hatgame_cli", run_name="__main__")


if __name__ == "__main__":
    _serve()
