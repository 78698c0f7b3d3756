"""Turn an entry into processes on this machine."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from hatgame.errors import InputError
from hatgame_server.tournament.entries import Entry
from hatgame_server.tournament.process import Start
from hatgame_server.tournament.sandbox import Sandbox, require_sandbox
from hatgame_server.tournament.terms import Terms

_ENV = {
    "PYTHONHASHSEED": "0",  # or the order of a set would differ from seat to seat
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",  # numpy would start a thread, with its buffers, for every core
    "OPENBLAS_NUM_THREADS": "1",
}
_require_sandbox_once = cache(require_sandbox)


@contextmanager
def launcher(entry: Entry, terms: Terms, runner: str) -> Iterator[Start]:
    """Unpack an entry, and yield a function that starts one seat of it."""
    command = _command(entry, runner)
    with tempfile.TemporaryDirectory(prefix="hatgame-", ignore_cleanup_errors=True) as private:
        (folder := Path(private, "entry")).mkdir()
        folder.chmod(0o755)
        entry.files.unpack(folder)
        if terms.trust(entry) == "sandboxed":
            _require_sandbox_once(runner)
            sandbox = Sandbox(folder, [runner.partition(".")[0], entry.package], terms.memory)
            yield partial(sandbox.start, command, _ENV)
        else:
            if shutil.which("setpriv"):  # on Linux, even a bot that spins can die with its worker
                command = ["setpriv", "--pdeathsig", "KILL", "--", *command]
            popen: Start = subprocess.Popen
            yield partial(popen, command, cwd=folder, env=os.environ | _ENV)


def require_runnable(entry: Entry, terms: Terms, runner: str) -> None:
    """Refuse to begin where the machine, rather than an entry, would be at fault."""
    _command(entry, runner)
    if terms.trust(entry) == "sandboxed":
        _require_sandbox_once(runner)


def _command(entry: Entry, runner: str) -> list[str]:
    if not entry.command:
        return [sys.executable, "-P", "-m", runner, entry.strategy]  # -P: random.py is no module
    program, *arguments = entry.command
    if any(file.name == program.removeprefix("./") for file in entry.files.files):
        return [f"./{program.removeprefix('./')}", *arguments]
    found = sys.executable if program in ("python", "python3") else shutil.which(program)
    if found is None:
        raise InputError(f"the entry {entry.name} needs {program}, which is not installed")
    return [os.path.abspath(found), *arguments]  # noqa: PTH100 (a link's name can matter)
