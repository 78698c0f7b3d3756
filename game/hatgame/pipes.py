"""Threads that do a child process's I/O, so that nothing which it does can block the caller."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO


class Feeder:
    """Writes to a program's stdin whatever is put in `unwritten`."""

    def __init__(self, stdin: IO[bytes] | None) -> None:
        self.unwritten: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        in_daemon(self._write, stdin)

    def end(self) -> None:
        self.unwritten.put(b"")

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:  # whoever reads its output reports a program that has gone
            while data := self.unwritten.get():
                stdin.write(data)
                stdin.flush()


def in_daemon(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
