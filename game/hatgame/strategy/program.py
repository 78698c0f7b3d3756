"""Strategies that are programs, which speak the wire protocol as JSON lines on stdin and stdout."""

import json
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from hatgame.errors import StrategyError
from hatgame.huddle import MAX_LINE
from hatgame.pipes import Feeder, in_daemon
from hatgame.view import Message

_MOST_UNREAD = 1000
_encode = json.JSONEncoder(separators=(",", ":")).encode


class InFolder(tuple[str, ...]):
    """A command that runs in a folder of its own, as it would in a tournament."""

    folder: Path | None

    def __new__(cls, words: Sequence[str], folder: Path | None = None) -> Self:
        command = super().__new__(cls, words)
        command.folder = folder
        return command


class Program:
    """One seat's process. Threads do its I/O, so a program that hangs blocks nobody.

    `hear` is called from a thread with each message that the program writes, with each other
    line as text, and with None when its output ends.
    """

    def __init__(
        self,
        command: Sequence[str],
        hear: Callable[[Message | str | None], None],
        *,
        quiet: bool = False,
    ) -> None:
        pipe, stderr = subprocess.PIPE, subprocess.DEVNULL if quiet else None
        cwd = command.folder if isinstance(command, InFolder) else None
        try:
            self._process = subprocess.Popen(
                command, cwd=cwd, stdin=pipe, stdout=pipe, stderr=stderr
            )
        except OSError as error:
            raise StrategyError(f"cannot run {command[0]}: {error.strerror}") from None
        self._input = Feeder(self._process.stdin)
        self.end_input = self._input.end
        in_daemon(_read, self._process.stdout, hear)

    def tell(self, *messages: Mapping[str, Any]) -> None:
        if (unwritten := self._input.unwritten).qsize() < _MOST_UNREAD:
            unwritten.put("".join(f"{_encode(message)}\n" for message in messages).encode())

    def close(self) -> None:
        """End the program's input, and kill it if it does not take the hint."""
        self.end_input()
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def epitaph(self) -> str:
        """Say how the program ended, once its output has."""
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(timeout=1)
            cause = f" ({signal.strsignal(-status)})" if status < 0 else ""
            return f"ended with status {status}{cause}"
        return "closed its output"


def _read(stdout: IO[bytes], hear: Callable[[Message | str | None], None]) -> None:
    with stdout:
        while line := stdout.readline(MAX_LINE):
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                message = None
            hear(message if isinstance(message, dict) else line.decode(errors="replace").rstrip())
    hear(None)
