"""Run a user's family in a child process, which can hang or crash without harming the caller.

This guards against mistakes, not malice: a family is its organiser's own code. The child is sent
the seeds and never the secret. It writes a line of JSON for each game, or one with its complaint.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from hatgame.errors import InputError
from hatgame.languages.building import kill_group
from hatgame.shell import SHIELDED

SECONDS = 5.0
"""For each game. Loading the file counts towards the first."""
MEMORY = 2 << 30
MAX_GAME_BYTES = 1 << 19
"""Of JSON. It is half of what a game file may hold, which leaves room to lay the game out."""
MAX_TOTAL_BYTES = 64 << 20

_COMMAND = (sys.executable, "-B", "-P", "-u", "-m", "hatgame.families.child")
# Sets of strings then have the same order in every run, and numpy reserves little memory.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


def generate(
    path: Path, settings: Mapping[str, object], seeds: Sequence[bytes]
) -> Generator[dict[str, Any], None, None]:
    """Yield the unchecked keys that the file makes from each seed."""
    with TemporaryFile() as request:  # unlike a pipe, it cannot keep us waiting
        pickle.dump((path.name, settings, seeds), request)
        request.seek(0)
        child = subprocess.Popen(
            _COMMAND,
            stdin=request,
            stdout=subprocess.PIPE,
            cwd=path.parent,
            env=os.environ | _ENVIRONMENT,
            **SHIELDED,
        )
    with child:
        try:
            total = 0
            for number in range(1, len(seeds) + 1):
                line = _next_line(child, number)
                if (total := total + len(line)) > MAX_TOTAL_BYTES:
                    limit = f"{MAX_TOTAL_BYTES >> 20} MiB of JSON"
                    raise InputError(f"its first {number} games are over the limit of {limit}")
                if isinstance(reply := json.loads(line), str):
                    raise InputError(reply)
                yield reply
        finally:
            kill_group(child)


def _next_line(child: subprocess.Popen[bytes], number: int) -> bytes:
    assert child.stdout
    late = threading.Event()

    def give_up() -> None:
        late.set()
        kill_group(child)

    timer = threading.Timer(SECONDS, give_up)
    timer.start()
    try:
        line = child.stdout.readline(MAX_GAME_BYTES)
        if line.endswith(b"\n") and not late.is_set():
            return line
        if len(line) == MAX_GAME_BYTES:
            raise InputError(f"game {number} is over the limit of {len(line) >> 10} KiB of JSON")
        code = child.wait()
    finally:
        timer.cancel()
    if late.is_set():
        raise InputError(f"game {number} took over the limit of {SECONDS:g} seconds")
    how = f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited with code {code}"
    raise InputError(f"its process {how} before it had made game {number}")
