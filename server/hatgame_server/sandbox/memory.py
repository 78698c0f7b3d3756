"""Hold a sandbox to one limit of memory over all its processes, with no need of cgroups or root.

The kernel limits each process. One thread adds them up, through the sandbox's own /proc, which
lists them all and nothing else.
"""

import mmap
import os
import re
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatgame.languages.building import kill_group

_SHORTEST_REST, _LONGEST_REST = 0.1, 1.0
_REST_PER_WORK = 30  # so that hundreds of seats cost a small share of a core
_OWN_SHARE = re.compile(rb"Pss_Anon: *(\d+) kB")

_lock = threading.Lock()
_watched: set["Confined"] = set()


class Confined(subprocess.Popen[bytes]):
    """bubblewrap's process, which is killed if those inside it hold over `memory` MiB."""

    def __init__(self, words: Sequence[str], memory: int, **options: Any) -> None:
        super().__init__(words, **options)
        self.memory = memory
        self.out_of_memory = False
        self._proc: int | None = None
        with _lock:
            if not _watched:
                threading.Thread(target=_watch, daemon=True).start()
            _watched.add(self)

    def inspect(self) -> None:
        with suppress(OSError):  # it is still starting, or has just ended
            if self._proc is None:
                self._proc = _open_proc(self.pid)
            # A rough count is far quicker, but has the pages that forked processes share twice.
            if self._holds_too_much(exactly=False) and self._holds_too_much(exactly=True):
                self.out_of_memory = True
                kill_group(self)

    def release(self) -> None:
        if self._proc is not None:
            os.close(self._proc)

    def _holds_too_much(self, *, exactly: bool) -> bool:
        if (proc := self._proc) is None:
            return False
        names = os.listdir(proc)  # noqa: PTH208
        processes = (name for name in names if name.isdigit() and name != "1")  # bubblewrap's
        return sum(_held(proc, name, exactly) for name in processes) > self.memory << 20


def _watch() -> None:
    rest = _SHORTEST_REST
    while True:
        time.sleep(rest)
        started = time.thread_time()
        with _lock:
            for ended in [each for each in _watched if each.returncode is not None]:
                _watched.remove(ended)
                ended.release()
            if not (running := list(_watched)):
                return
        for each in running:
            each.inspect()
        work = time.thread_time() - started
        rest = min(max(_SHORTEST_REST, work * _REST_PER_WORK), _LONGEST_REST)


def _open_proc(bubblewrap: int) -> int | None:
    for first in Path(f"/proc/{bubblewrap}/task/{bubblewrap}/children").read_text().split():
        proc = os.open(f"/proc/{first}/root/proc", os.O_RDONLY | os.O_DIRECTORY)
        if os.fstat(proc).st_dev != Path("/proc").stat().st_dev:
            return proc
        os.close(proc)  # the walls are not up yet, so this is the machine's own
    return None


def _held(proc: int, process: str, exactly: bool) -> int:
    """Count the bytes of a process that are no file's. Seats share their programs' code."""
    held = 0
    with suppress(OSError, ValueError, IndexError):  # one that is ending has empty lists and files
        if not int((pages := _read(proc, f"{process}/statm").split())[0]):
            # Its first thread has ended, and any other knows its size.
            process += "/task/" + _list(proc, f"{process}/task")[-1]
            pages = _read(proc, f"{process}/statm").split()
        held = (int(pages[1]) - int(pages[2])) * mmap.PAGESIZE
        if exactly and (share := _OWN_SHARE.search(_read(proc, f"{process}/smaps_rollup"))):
            held = int(share[1]) << 10
    return held


def _read(proc: int, name: str) -> bytes:
    file = os.open(name, os.O_RDONLY, dir_fd=proc)
    try:
        return os.read(file, 4096)
    finally:
        os.close(file)


def _list(proc: int, name: str) -> list[str]:
    return os.listdir(f"/proc/self/fd/{proc}/{name}")  # noqa: PTH208
