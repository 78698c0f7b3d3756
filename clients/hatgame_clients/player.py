"""A Python strategy in a seat: messages in, answers out. It has no I/O of its own."""

import math
import time
from collections.abc import Iterable
from functools import cache

from hatgame import Game, Strategy, StrategyError, View
from hatgame.calls import FORFEIT, frozen
from hatgame.strategy.costly import OutOfServiceError
from hatgame.view import NO_CALL, Call, Message, build_view, build_views
from hatgame_clients.faults import Faults
from hatgame_protocol.packed import pack_calls, unpack_turns

TURNS = ("turn", "turns")


def heard_in(turn: Message) -> tuple[tuple[int, Call], ...]:
    if isinstance(heard := turn["heard"], tuple):  # it has been read already
        return heard
    return tuple([_pass_by(seat) if call is None else (seat, frozen(call)) for seat, call in heard])


@cache
def _pass_by(seat: int) -> tuple[int, None]:
    """A table's seats may hold millions of passes between them."""
    return seat, None


def view_of(game: Game, seat: int, turn: Message) -> View:
    seen = (hat for hat in turn["hats"] if hat is not None)
    return build_view(
        game, seat, seen, heard_in(turn), turn["asking"], turn["coin"], frozen(turn.get("told"))
    )


class Player:
    def __init__(self, strategy: Strategy, welcome: Message, faults: Faults) -> None:
        self._name = strategy.name
        self._game = Game.from_json(welcome["game"])
        self._seat: int = welcome["seat"]
        self._guess = strategy.seat(self._game, self._seat)
        self._faults = faults

    def answer(self, turn: Message) -> Message:
        """Answer a `turn` or a `turns`. Where the strategy fails, forfeit rather than stall."""
        if "count" in turn:
            calls = pack_calls(self._decide_batch(unpack_turns(turn)))
            return {"type": "calls", "id": turn["id"], "calls": calls}
        if turn["type"] == "turns":
            return {"type": "calls", "id": turn["id"], "calls": self._decide_batch(turn)}
        [call] = self._decide([view_of(self._game, self._seat, turn)])
        if call == NO_CALL:
            return {"type": "forfeit", "id": turn["id"]}
        return {"type": "call", "id": turn["id"], "call": self._game.calls.call(call)}

    def _decide(self, views: Iterable[View], seconds: float = math.inf) -> list[int]:
        """Give the code of each call. Stop short once these seconds are up."""
        calls: list[Call] = []
        guess, clock, stop = self._guess, time.monotonic, time.monotonic() + seconds
        for view in views:
            if clock() > stop:
                self._faults.report("slow", f"Seat {self._seat} ran out of time in a batch.")
                break
            try:
                calls.append(guess(view))
            except StrategyError as error:
                if isinstance(error.__cause__, OutOfServiceError):
                    raise
                self._faults.failed(self._name, view, error)
                calls.append(FORFEIT)
        return list(map(self._game.calls.code, calls))

    def _decide_batch(self, turn: Message) -> list[int]:
        if "told" in turn:
            turn = turn | {"told": list(map(frozen, turn["told"]))}
        # Missing the deadline would forfeit every round, so stop short and keep what is done.
        calls = self._decide(build_views(self._game, self._seat, turn), 0.9 * turn["seconds"])
        return calls + [NO_CALL] * (len(turn["rounds"]) - len(calls))
