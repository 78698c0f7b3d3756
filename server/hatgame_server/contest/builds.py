"""From an entry's files to a running program. All of this happens on a worker."""

import os
import shutil
import sys
from contextlib import AbstractContextManager

from hatgame.errors import InputError
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.bubblewrap import require_sandbox
from hatgame_server.sandbox.process import Start, launcher


def build(entry: Entry, limits: Limits, runner: str) -> Entry:
    """Return the entry as it is to be launched, on this worker or any other."""
    _command(entry, limits, runner)
    return entry


def launch(entry: Entry, limits: Limits, runner: str) -> AbstractContextManager[Start]:
    """Unpack a built entry, and yield a function that starts one copy of it."""
    return launcher(
        entry.files,
        _command(entry, limits, runner),
        sandboxed=limits.trust(entry) == "sandboxed",
        packages=[runner.partition(".")[0], entry.package],
        memory=limits.memory,
    )


def _command(entry: Entry, limits: Limits, runner: str) -> list[str]:
    """Say how to run an entry here. Refuse where this machine, not the entry, would be at fault."""
    if limits.trust(entry) == "sandboxed":
        require_sandbox(runner)
    if not entry.command:
        words = filter(None, [entry.strategy, entry.role])
        return [sys.executable, "-P", "-m", runner, *words]  # -P: random.py is no module
    program, *arguments = entry.command
    if entry.holds(program):
        return [f"./{program.removeprefix('./')}", *arguments]
    found = sys.executable if program in ("python", "python3") else shutil.which(program)
    if found is None:
        raise InputError(f"the entry {entry.name} needs {program}, which is not installed")
    return [os.path.abspath(found), *arguments]  # noqa: PTH100 (a link's name can matter)
