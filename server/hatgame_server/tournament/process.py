"""A seat's process. Threads do its I/O, so that nothing which it does can block the worker."""

import errno
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import IO

from pydantic_core import to_json

from hatgame.errors import HatgameError
from hatgame_server.tournament.link import (
    LateError,
    Message,
    StoppedError,
    UnsuitedError,
    batch_size,
    parse,
)

# What it may write, to stdout and stderr together, between one request and the next.
OUTPUT_BYTES = 1 << 20
OUTPUT_BYTES_PER_ROUND = 8 << 10
_KEPT_BYTES = 4 << 10  # of each end of its stderr
_EXIT_SECONDS = 2
_GRACE_SECONDS = 0.02
_ITS_OWN_FAULT = (errno.ENOENT, errno.EACCES, errno.ENOEXEC)

Start = Callable[..., subprocess.Popen[bytes]]


class Process:
    ahead = 500

    def __init__(self, start: Start, opening: list[Message], seconds: float) -> None:
        """`opening` is a welcome and, for a program that cannot say when it is ready, a turn."""
        self.batch = 1
        self.ids: Iterator[int] = count(len(opening))
        self._sign_of_life = ("call", "forfeit") if len(opening) > 1 else ("join",)
        self._seconds, self._ready_by = seconds, time.monotonic() + seconds
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()
        self._head = self._tail = b""
        self._stderr_bytes = 0
        self._allowance = OUTPUT_BYTES
        self._flooded = False
        pipe = subprocess.PIPE
        try:
            self._process = start(stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            if error.errno in _ITS_OWN_FAULT:
                raise StoppedError(f"could not be started: {error.strerror}") from None
            raise HatgameError(f"this machine cannot start a seat: {error.strerror}") from None
        _in_thread(self._write, self._process.stdin)
        _in_thread(self._read, self._process.stdout, self._outbox.put)
        self._stderr_reader = _in_thread(self._read, self._process.stderr, self._keep)
        self.send(opening, 0)

    def wait_until_ready(self) -> None:
        while (message := self.receive(self._ready_by)) is not None:
            if isinstance(message, str):
                continue  # a banner, which spoils no round
            if message["type"] == "leave":
                raise UnsuitedError(str(message.get("reason") or "it left"))
            if message["type"] == "join":
                self.batch = batch_size(message)
            if message["type"] in self._sign_of_life:
                return
        hint = "" if "join" in self._sign_of_life else " (does it flush after each line?)"
        raise LateError(f"was not ready within {self._seconds:g} seconds{hint}")

    def send(self, turns: list[Message], rounds: int) -> None:
        self._allowance = OUTPUT_BYTES + rounds * OUTPUT_BYTES_PER_ROUND
        self._inbox.put(b"".join(to_json(turn) + b"\n" for turn in turns))

    def receive(self, deadline: float) -> Message | str | None:
        spare = time.monotonic() < deadline
        while not self._lines:
            try:
                data = self._outbox.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                if not spare:
                    return None
                # If it was we who were held up, the answer is in the pipe and needs a moment.
                spare, deadline = False, time.monotonic() + _GRACE_SECONDS
                continue
            if not data or self._flooded:
                raise StoppedError(self._epitaph())
            self._partial += data
            if b"\n" in data:
                *lines, rest = bytes(self._partial).split(b"\n")
                self._lines += filter(bytes.strip, lines)
                self._partial = bytearray(rest)
        return parse(self._lines.popleft())

    def close(self) -> str:
        self._kill()  # it has nothing to save, and what it wrote stays in the pipe
        self._inbox.put(b"")
        self._process.wait()
        self._stderr_reader.join(_EXIT_SECONDS)
        return self._stderr()

    def _kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def _epitaph(self) -> str:
        if self._flooded:
            return "wrote too much to stdout or stderr"
        try:
            status = self._process.wait(timeout=_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its stdout"
        self._stderr_reader.join(_EXIT_SECONDS)
        last_words = self._stderr().strip().rpartition("\n")[2]
        # bubblewrap reports a signal as a shell would.
        return f"ended with status {128 - status if status < 0 else status}" + (
            last_words and f": {last_words}"
        )

    def _stderr(self) -> str:
        gap = b"\n[...]\n" if self._stderr_bytes > 2 * _KEPT_BYTES else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def _keep(self, data: bytes) -> None:
        room = _KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]
        self._stderr_bytes += len(data)

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:  # the reader reports a process that has gone
            while data := self._inbox.get():
                stdin.write(data)
                stdin.flush()

    def _read(self, pipe: IO[bytes], take: Callable[[bytes], None]) -> None:
        with pipe:
            while not self._flooded and (data := os.read(pipe.fileno(), 1 << 16)):
                self._allowance -= len(data)
                take(data)
                if self._allowance < 0:
                    self._flooded = True
                    self._outbox.put(b"")
        take(b"")


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
