"""How a seat is reached. A local seat is a process, which speaks the protocol over stdio."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from typing import Protocol, Self

from pydantic_core import from_json, to_json

from hatgame.dealing import Dealer
from hatgame.huddle import for_a_seat
from hatgame.rounds import nth_legal
from hatgame.rules import Game
from hatgame.verifier.answers import play
from hatgame.view import Message, single_turn
from hatgame.views import Small, Views
from hatgame_protocol.packed import FEATURE as PACKED
from hatgame_server.contest.builds import launch
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.process import Process, Start, StoppedError

_OUTPUT_BYTES_PER_ROUND = 8 << 10
_STARTING_SECONDS = 0.2


class LateError(StoppedError):
    """It stopped by missing a deadline, which unlike a crash takes time to find out."""


class UnsuitedError(Exception):
    """The entry declines the game, for the reason in the message."""


class Link(Protocol):
    batch: int
    """The most rounds that it takes in one message."""
    packs: bool
    """Whether it takes a batch's columns packed."""
    ahead: int
    """How many single turns it may be sent before it has answered the first."""
    ids: Iterator[int]
    """For its turns."""

    def let_start(self) -> None:
        """Wait a moment, while it is likely to be using a core to start up."""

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


class Talk:
    """A process, spoken to in messages."""

    def __init__(self, start: Start) -> None:
        self.stray = ""
        """The last line that was skipped for being no message."""
        self._start = start

    @cached_property
    def _process(self) -> Process:
        return Process(self._start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, *messages: Message, extra_output: int = 0) -> None:
        self._process.write(b"".join(to_json(each) + b"\n" for each in messages), extra_output)

    def let_start(self) -> None:
        self._process.has_spoken.wait(_STARTING_SECONDS)

    def end_input(self) -> None:
        self._process.end_input()

    def receive(self, deadline: float) -> Message | str | None:
        line = self._process.read_line(deadline)
        return None if line is None else parse(line)

    def wait_for(self, kinds: tuple[str, ...], seconds: float) -> Message:
        """Skip all that comes before a message of one of these types."""
        deadline = time.monotonic() + seconds
        while (message := self.receive(deadline)) is not None:
            if isinstance(message, str):
                self.stray = message
            elif message["type"] in kinds:
                return message
        raise LateError(f"gave no answer within {seconds:g} seconds")

    def close(self) -> str:
        """End it, and return what it wrote to stderr."""
        return self._process.close() if "_process" in vars(self) else ""


class _LocalLink:
    ahead = 500

    def __init__(self, start: Start, opening: list[Message], seconds: float) -> None:
        """`opening` is a welcome and, for a program that need not say when it is ready, a turn."""
        self.batch, self.packs = 1, False
        self.ids: Iterator[int] = count(len(opening))
        self._sign_of_life = ("call", "forfeit") if len(opening) > 1 else ("ready",)
        self._seconds, self._ready_by = seconds, time.monotonic() + seconds
        self._talk = Talk(start)
        self.receive, self.close = self._talk.receive, self._talk.close
        self.let_start = self._talk.let_start
        self.send(opening, 0)

    def wait_until_ready(self) -> None:
        kinds = ("leave", "join", *self._sign_of_life)
        while True:
            try:
                message = self._talk.wait_for(kinds, self._ready_by - time.monotonic())
            except LateError:
                hint = "" if "ready" in kinds else " (does it flush after each line?)"
                raise LateError(f"was not ready within {self._seconds:g} seconds{hint}") from None
            if message["type"] == "leave":
                raise UnsuitedError(str(message.get("reason") or "it left"))
            if message["type"] != "join":
                return
            wanted, features = message.get("batch"), message.get("features")
            self.batch = max(1, wanted) if type(wanted) is int else 1
            self.packs = isinstance(features, list) and PACKED in features

    def send(self, turns: list[Message], rounds: int) -> None:
        self._talk.send(*turns, extra_output=rounds * _OUTPUT_BYTES_PER_ROUND)


@contextmanager
def local_seats(
    game: Game, line_up: Sequence[Entry], huddles: Mapping[str, str], limits: Limits, runner: str
) -> Iterator[Connect]:
    """Yield a function that starts a fresh process for a seat. `huddles` are results, by entry."""
    seconds = limits.startup_for(game)
    welcome = {"type": "welcome", "table": "", "token": "", "game": game.to_json()}
    agreed = {name: for_a_seat(result) for name, result in huddles.items()}
    warm_ups = _warm_ups(game, seconds) if any(entry.command for entry in line_up) else {}
    with ExitStack() as stack:
        starts = {}
        for name, entry in {entry.name: entry for entry in line_up}.items():
            starts[name] = stack.enter_context(launch(entry, limits, runner))

        def connect(seat: int) -> Link:
            entry = line_up[seat]
            greeting = welcome | {"seat": seat} | agreed.get(entry.name, {})
            opening = [greeting, *([warm_ups[seat]] if entry.command else [])]
            return _LocalLink(starts[entry.name], opening, seconds)

        yield connect


def _warm_ups(game: Game, seconds: float) -> dict[int, Message]:
    """Make each seat a turn from a round that does not count. An answer shows that it is ready."""
    deals, turns = Dealer(game, b"warm-up").deal(range(1)), {}

    def ask(views: Views) -> Small:
        turns[views.seat] = single_turn(1, next(views.each()), 0, seconds)
        return nth_legal(views, deals.rows[views.seat] if game.calls.colours else deals.coins)

    play(game, deals, ask, strict=False)
    return turns
