"""How a seat is reached. A local seat is a process, which speaks the protocol over stdio."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any, Protocol

import numpy as np
from pydantic_core import from_json, to_json

from hatgame.dealing import Dealer
from hatgame.rules import Game
from hatgame.verifier.answers import play
from hatgame.view import single_turn
from hatgame.views import Small, Views
from hatgame_server.contest.builds import launch
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.process import Process, Start, StoppedError

_OUTPUT_BYTES_PER_ROUND = 8 << 10

Message = dict[str, Any]


class LateError(StoppedError):
    """It stopped by missing a deadline, which unlike a crash takes time to find out."""


class UnsuitedError(Exception):
    """The entry declines the game, for the reason in the message."""


class Link(Protocol):
    batch: int
    """The most rounds that it takes in one message."""
    ahead: int
    """How many single turns it may be sent before it has answered the first."""
    ids: Iterator[int]
    """For its turns."""

    def wait_until_ready(self) -> None: ...

    def send(self, turns: list[Message], rounds: int) -> None: ...

    def receive(self, deadline: float) -> Message | str | None:
        """Return its next message, or stray text, or None once the deadline has passed."""

    def close(self) -> str:
        """Let go of the seat, and return what it wrote to stderr."""


Connect = Callable[[int], Link]
"""Reaches the seat with this number. Like a link, it may raise StoppedError."""


def parse(line: bytes | str) -> Message | str:
    try:
        message = from_json(line)
    except ValueError:
        message = None
    if isinstance(message, dict) and isinstance(message.get("type"), str):
        return message
    return line[:200] if isinstance(line, str) else line[:200].decode(errors="replace")


class _LocalLink:
    ahead = 500

    def __init__(self, start: Start, opening: list[Message], seconds: float) -> None:
        """`opening` is a welcome and, for a program that cannot say when it is ready, a turn."""
        self.batch = 1
        self.ids: Iterator[int] = count(len(opening))
        self._sign_of_life = ("call", "forfeit") if len(opening) > 1 else ("ready",)
        self._seconds, self._ready_by = seconds, time.monotonic() + seconds
        self._process = Process(start)
        self.send(opening, 0)

    def wait_until_ready(self) -> None:
        while (message := self.receive(self._ready_by)) is not None:
            if isinstance(message, str):
                continue  # a banner, which spoils no round
            if message["type"] == "leave":
                raise UnsuitedError(str(message.get("reason") or "it left"))
            if message["type"] == "join":
                wanted = message.get("batch")
                self.batch = max(1, wanted) if type(wanted) is int else 1
            if message["type"] in self._sign_of_life:
                return
        hint = "" if "ready" in self._sign_of_life else " (does it flush after each line?)"
        raise LateError(f"was not ready within {self._seconds:g} seconds{hint}")

    def send(self, turns: list[Message], rounds: int) -> None:
        lines = b"".join(to_json(turn) + b"\n" for turn in turns)
        self._process.write(lines, rounds * _OUTPUT_BYTES_PER_ROUND)

    def receive(self, deadline: float) -> Message | str | None:
        line = self._process.read_line(deadline)
        return None if line is None else parse(line)

    def close(self) -> str:
        return self._process.close()


@contextmanager
def local_seats(
    game: Game, line_up: Sequence[Entry], limits: Limits, runner: str
) -> Iterator[Connect]:
    """Yield a function that starts a fresh process for a seat."""
    seconds = limits.startup_for(game)
    welcome = {"type": "welcome", "table": "", "token": "", "game": game.to_json()}
    warm_ups = _warm_ups(game, seconds) if any(entry.command for entry in line_up) else {}
    with ExitStack() as stack:
        starts = {}
        for name, entry in {entry.name: entry for entry in line_up}.items():
            starts[name] = stack.enter_context(launch(entry, limits, runner))

        def connect(seat: int) -> Link:
            entry = line_up[seat]
            opening = [welcome | {"seat": seat}, *([warm_ups[seat]] if entry.command else [])]
            return _LocalLink(starts[entry.name], opening, seconds)

        yield connect


def _warm_ups(game: Game, seconds: float) -> dict[int, Message]:
    """Make each seat a turn from a round that does not count. An answer shows that it is ready."""
    deals, turns = Dealer(game, b"warm-up").deal(range(1)), {}

    def ask(views: Views) -> Small:
        turns[views.seat] = single_turn(1, next(views.each()), 0, seconds)
        return np.array(deals.hats[views.seat])

    play(game, deals, ask)
    return turns
