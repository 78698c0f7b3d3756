"""Run many commands cheaply, each in a fork of one process that has imported hatgame already."""

import gc
import json
import os
import runpy
import subprocess
import sys
from importlib import import_module

_SLOW_TO_IMPORT = [
    "hatgame.knowledge.account",
    "hatgame.review",
    "hatgame.solver.search",
    "hatgame.solver.simple.simplifying",
    "hatgame.solver.solving",
    "hatgame_cli.app",
    "hatgame_cli.hosted",
    "hatgame_cli.output",
    "hatgame_server.contest.tournament",
    "hatgame_server.server",
    "httpcore",
    "rich.table",
]


class Forks:
    def __init__(self, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.parent = subprocess.Popen([sys.executable, "-P", __file__], env=env, **pipes)

    def start(self, words, folder, env, output):
        """Start `hatgame ...` or `python FILE`, with nothing to read. Return its process id."""
        return self._ask([words, str(folder), env, str(output)])

    def wait(self, pid):
        return self._ask(pid)

    def close(self):
        self.parent.communicate()

    def _ask(self, request):
        os.write(self.parent.stdin.fileno(), json.dumps(request).encode() + b"\n")
        return int(self.parent.stdout.readline())


def _serve():
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    gc.freeze()  # or each fork would copy every page as it collects
    for request in map(json.loads, sys.stdin.buffer):
        if isinstance(request, int):
            print(os.waitstatus_to_exitcode(os.waitpid(request, 0)[1]), flush=True)
        elif pid := os.fork():
            print(pid, flush=True)
        else:
            return _become(*request)
    return None


def _become(words, folder, env, output):
    os.chdir(folder)
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.argv = words
    if words[0] == "python":
        runpy.run_path(words[1], run_name="__main__")
    else:
        runpy.run_module("hatgame_cli", run_name="__main__")


if __name__ == "__main__":
    _serve()
