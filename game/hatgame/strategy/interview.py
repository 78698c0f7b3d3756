"""An `exec:` program as a strategy: it is asked about views away from any table."""

import os
import queue
import shlex
import shutil
import sys
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from typing import Any

from hatgame.errors import StrategyError
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.program import Message, Program
from hatgame.text import brief, printable
from hatgame.view import View, single_turn

_PATIENCE = 30.0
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
    command = tuple(words)
    return Strategy(name=name, command=command, spec=name, setup=partial(Interview, command))


class Interview:
    """One seat's program. Calling it asks about one view."""

    def __init__(self, command: Sequence[str], game: Game, seat: int) -> None:
        self._output: queue.SimpleQueue[Message | str | None] = queue.SimpleQueue()
        self._program = Program(command, self._output.put)
        self._ids = count(1)
        self.close = weakref.finalize(self, self._program.close)
        self._program.tell(
            {"type": "welcome", "table": "", "seat": seat, "token": "", "game": game.to_json()}
        )

    def __call__(self, view: View) -> Any:
        return next(self.each([view]))

    def each(self, views: Iterable[View]) -> Iterator[Any]:
        """Yield a call for each view. Turns go ahead of their answers, to save round trips."""
        views = iter(views)
        while turns := [self._turn(view) for view in islice(views, _AHEAD)]:
            self._program.tell(*turns)
            yield from (self._answer(turn["id"]) for turn in turns)

    def _turn(self, view: View) -> Message:
        turn = next(self._ids)
        return single_turn(turn, view, turn, _PATIENCE)

    def _answer(self, turn: int) -> Any:
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                if (left := deadline - time.monotonic()) < 0:  # endless chatter is no answer
                    raise queue.Empty
                reply = self._output.get(timeout=left)
            except queue.Empty:
                raise StrategyError(f"no call within {_PATIENCE:g} seconds") from None
            if reply is None:
                self._output.put(None)
                raise StrategyError(f"the program {self._program.epitaph()}")
            if isinstance(reply, str):
                print(printable(reply), file=sys.stderr)  # most likely its author's debugging
            elif reply.get("type") in ("call", "forfeit"):
                if reply["type"] == "call" and "call" in reply and reply.get("id") == turn:
                    return reply["call"]
                raise StrategyError(f"it wrote {brief(reply)}, not a call for turn {turn}")
