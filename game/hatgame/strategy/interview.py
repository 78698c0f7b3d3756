"""A program as a strategy: it is asked about views away from any table."""

import os
import queue
import shlex
import shutil
import sys
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from itertools import count, islice
from typing import Any, Self

from hatgame import huddle
from hatgame.errors import StrategyError
from hatgame.rules import Game, features_in
from hatgame.strategy.base import Guess, Strategy
from hatgame.strategy.program import Program
from hatgame.text import brief, printable
from hatgame.view import Message, View, single_turn

_PATIENCE = 30.0
_STARTING = 10.0
_AHEAD = 500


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
    return ProgramStrategy.of(name, words)


class ProgramStrategy(Strategy):
    @classmethod
    def of(cls, spec: str, command: Sequence[str]) -> Self:
        join = cache(partial(_first_words, command))
        return cls(
            name=spec,
            spec=spec,
            command=command if isinstance(command, tuple) else tuple(command),
            setup=partial(Interview, command),
            suits=lambda game: not game.features or game.unknown_to(features_in(join())) or True,
            features=lambda: features_in(join()),
            huddle=huddle.Huddle(lambda *asked: _huddle(command, join(), *asked)),
        )

    def unchecked(self, game: Game, seat: int) -> Guess:
        """A program is told the huddle's result once, and not with each view."""
        return Interview(self.command, game, seat, self.huddle_for(game))


class _Conversation:
    """A program, and the wait for each of its messages."""

    def __init__(self, command: Sequence[str], *, quiet: bool = False) -> None:
        self._output: queue.SimpleQueue[Message | str | None] = queue.SimpleQueue()
        self._quiet = quiet
        self.program = Program(command, self._output.put, quiet=quiet)
        self.close = weakref.finalize(self, self.program.close)

    def wait_for(self, kinds: tuple[str, ...], seconds: float) -> Message:
        deadline = time.monotonic() + seconds
        while True:
            try:
                if (left := deadline - time.monotonic()) < 0:  # endless chatter is no answer
                    raise queue.Empty
                reply = self._output.get(timeout=left)
            except queue.Empty:
                raise StrategyError(f"no {kinds[0]} within {seconds:g} seconds") from None
            if reply is None:
                self._output.put(None)
                raise StrategyError(f"the program {self.program.epitaph()}")
            if isinstance(reply, dict):
                if reply.get("type") in kinds:
                    return reply
            elif not self._quiet:
                print(printable(reply), file=sys.stderr)  # most likely its author's debugging


def _first_words(command: Sequence[str]) -> Message:
    """Start it with no input, and read its `join`. An older program is thus sent nothing new."""
    with closing(_Conversation(command, quiet=True)) as talk, suppress(StrategyError):
        talk.program.end_input()
        return talk.wait_for(("join", "call", "forfeit"), _STARTING)
    return {}


def _huddle(command: Sequence[str], join: Message, game: Game, seconds: float) -> object:
    if join.get("huddle") is not True:
        return None
    with closing(_Conversation(command)) as talk:
        talk.program.tell(huddle.request(game, seconds))
        talk.program.end_input()
        reply = talk.wait_for(("huddle", "forfeit", "leave"), seconds + _PATIENCE)
    return huddle.result_in(reply)


class Interview(_Conversation):
    """One seat's program. Calling it asks about one view."""

    def __init__(
        self, command: Sequence[str], game: Game, seat: int, agreed: str = huddle.NOTHING
    ) -> None:
        super().__init__(command)
        self._ids = count(1)
        place = {"table": "", "seat": seat, "token": "", "game": game.to_json()}
        self.program.tell({"type": "welcome", **place, **huddle.for_a_seat(agreed)})

    def __call__(self, view: View) -> Any:
        return next(self.each([view]))

    def each(self, views: Iterable[View]) -> Iterator[Any]:
        """Yield a call for each view. Turns go ahead of their answers, to save round trips."""
        views = iter(views)
        while turns := [self._turn(view) for view in islice(views, _AHEAD)]:
            self.program.tell(*turns)
            yield from (self._answer(turn["id"]) for turn in turns)

    def _turn(self, view: View) -> Message:
        turn = next(self._ids)
        return single_turn(turn, view, turn, _PATIENCE)

    def _answer(self, turn: int) -> Any:
        reply = self.wait_for(("call", "forfeit"), _PATIENCE)
        if reply["type"] == "call" and "call" in reply and reply.get("id") == turn:
            return reply["call"]
        if reply["type"] == "forfeit" and reply.get("reason"):
            raise StrategyError(str(reply["reason"]))
        raise StrategyError(f"it wrote {brief(reply)}, not a call for turn {turn}")
