"""Processes that do the studio's jobs one at a time, and the queue for them.

A job that overruns, or whose reader has left, is ended by killing its process.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import IO

from hatgame import HatgameError
from hatgame.view import Message

_COMMAND = (sys.executable, "-P", "-m", "hatgame_clients.studio")
_START_SECONDS = 60
_LOOK_SECONDS = 0.1
_GRACE_SECONDS = 0.5  # a job that is nearly done costs less than a new process


@dataclass(frozen=True)
class Reader:
    """Whoever is waiting for a job."""

    rank: int = 0
    """The lowest goes first."""
    tell: Callable[[Message], None] = lambda news: None
    left: threading.Event = field(default_factory=threading.Event)


class Workers:
    def __init__(self, size: int, *preloaded: str) -> None:
        """Each process starts when it is first needed, and imports the `preloaded` modules."""
        self._all = [_Worker(preloaded) for _ in range(size)]
        self._idle = self._all.copy()
        self._tickets = count()
        self._waiting: list[tuple[int, int]] = []
        self._changed = threading.Condition()

    def run(self, job: Message, seconds: float, reader: Reader) -> Message:
        """Wait for a turn, and then for the result. Raise HatgameError if there is none."""
        with self._turn(reader) as worker:
            return worker.do(job, seconds, reader)

    def warm_up(self) -> None:
        with self._changed:
            if self._idle:
                self._idle[-1].start()

    def close(self) -> None:
        for worker in self._all:
            worker.kill()

    @contextmanager
    def _turn(self, reader: Reader) -> Iterator["_Worker"]:
        with self._changed:
            self._waiting.append(ticket := (reader.rank, next(self._tickets)))
            try:
                told = None
                while (ahead := sorted(self._waiting).index(ticket)) >= len(self._idle):
                    if reader.left.is_set():
                        raise HatgameError("its reader has left")
                    if ahead != told:
                        reader.tell({"ahead": (told := ahead)})
                    self._changed.wait(_GRACE_SECONDS)
            finally:
                self._waiting.remove(ticket)
            worker = self._idle.pop()
        try:
            yield worker
        finally:
            with self._changed:
                self._idle.append(worker)
                self._changed.notify_all()


class _Worker:
    def __init__(self, preloaded: tuple[str, ...]) -> None:
        self._command = (*_COMMAND, *preloaded)
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> IO[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.kill()
            self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
            listen = (self._process.stdout, self._lines)
            threading.Thread(target=_listen, args=listen, daemon=True).start()
        assert self._process.stdin
        return self._process.stdin

    def kill(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def do(self, job: Message, seconds: float, reader: Reader) -> Message:
        inbox = self.start()
        with suppress(OSError):  # if it has just died, its last line will say so
            inbox.write(json.dumps(job).encode() + b"\n")
            inbox.flush()
        try:
            line = self._last_line(seconds, reader)
        except HatgameError:
            self.kill()
            raise
        if "error" in line:
            raise HatgameError(line["error"])
        result: Message = line["result"]
        return result

    def _last_line(self, seconds: float, reader: Reader) -> Message:
        deadline, begun = time.monotonic() + _START_SECONDS, False
        while time.monotonic() < deadline:
            if begun and reader.left.is_set():
                deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
            with suppress(queue.Empty):
                if not (text := self._lines.get(timeout=_LOOK_SECONDS)).endswith(b"\n"):
                    problem = "the work stopped, probably for want of memory"
                    raise HatgameError(f"{problem}; try again, or try a smaller game")
                line: Message = json.loads(text)
                if "news" not in line:
                    return line
                if not begun:
                    deadline, begun = time.monotonic() + seconds, True
                reader.tell(line["news"])
        raise HatgameError(f"that takes over the limit of {seconds:g} seconds; try a smaller game")


def _listen(pipe: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")
