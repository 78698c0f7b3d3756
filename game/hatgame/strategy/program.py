"""`exec:` strategies: programs that speak the wire protocol as JSON lines on stdin and stdout."""

import json
import os
import queue
import shlex
import shutil
import subprocess
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import IO, Any

from hatgame.errors import StrategyError
from hatgame.rules import Game
from hatgame.strategy.base import Guess, Strategy
from hatgame.view import View

Message = dict[str, Any]

_LONGEST_LINE = 1 << 20
_MOST_UNREAD = 1000
_PATIENCE = 30.0


class Program:
    """One seat's process. Threads do its I/O, so a program that hangs blocks nobody.

    `hear` is called from a thread with each message that the program writes, with each other
    line as text, and with None when its output ends.
    """

    def __init__(
        self, command: Sequence[str], hear: Callable[[Message | str | None], None]
    ) -> None:
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise StrategyError(f"cannot run {command[0]}: {error.strerror}") from None
        self._unread: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        threading.Thread(target=_read, args=[self._process.stdout, hear], daemon=True).start()

    def tell(self, message: Mapping[str, Any]) -> None:
        if self._unread.qsize() < _MOST_UNREAD:
            self._unread.put(json.dumps(message, separators=(",", ":")).encode() + b"\n")

    def close(self) -> None:
        """End the program's input, and kill it if it does not take the hint."""
        self._unread.put(b"")
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:  # the reader reports a program that has gone
            while line := self._unread.get():
                stdin.write(line)
                stdin.flush()


def _read(stdout: IO[bytes], hear: Callable[[Message | str | None], None]) -> None:
    with stdout:
        while line := stdout.readline(_LONGEST_LINE):
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                message = None
            hear(message if isinstance(message, dict) else line.decode(errors="replace").rstrip())
    hear(None)


def program_strategy(command_line: str) -> Strategy:
    name = f"exec:{command_line}"
    try:
        # On Windows a backslash is part of a path, not an escape.
        words = shlex.split(command_line.replace("\\", "\\\\") if os.name == "nt" else command_line)
    except ValueError as error:
        raise StrategyError(f"{name}: {error}") from None
    if not words:
        raise StrategyError('exec: needs a command, such as "exec:node bot.js"')
    if shutil.which(words[0]) is None:
        raise StrategyError(f"{name}: {words[0]} is not an executable file or on the PATH")
    command = tuple(words)
    return Strategy(name=name, command=command, setup=lambda *seat: _as_function(command, *seat))


def _as_function(command: Sequence[str], game: Game, seat: int) -> Guess:
    """Start a program that is asked about views away from any table."""
    heard: queue.SimpleQueue[Message | str | None] = queue.SimpleQueue()
    program, ids = Program(command, heard.put), count(1)
    program.tell(
        {"type": "welcome", "table": "", "seat": seat, "token": "", "game": game.to_json()}
    )

    def guess(view: View) -> Any:
        turn = next(ids)
        known = {"asking": view.asking, "hats": view.hats, "heard": view.heard, "coin": view.coin}
        program.tell({"type": "turn", "id": turn, "round": turn, **known, "seconds": _PATIENCE})
        while True:
            try:
                reply = heard.get(timeout=_PATIENCE)
            except queue.Empty:
                raise StrategyError(f"no call within {_PATIENCE:g} seconds") from None
            if reply is None:
                heard.put(None)
                raise StrategyError("the program has ended")
            if isinstance(reply, dict) and reply.get("id") == turn:
                if reply.get("type") != "call" or "call" not in reply:
                    raise StrategyError("the program made no call")
                return reply["call"]

    weakref.finalize(guess, program.close)
    return guess
