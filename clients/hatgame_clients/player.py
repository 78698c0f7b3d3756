"""A Python strategy in a seat: messages in, answers out. It has no I/O of its own."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat

from hatgame import Game, Strategy, StrategyError, View
from hatgame.calls import frozen
from hatgame.strategy.costly import OutOfServiceError
from hatgame.view import NO_CALL, Message, build_view
from hatgame_clients.faults import Faults
from hatgame_protocol.packed import pack_calls, unpack_turns

TURNS = ("turn", "turns")


def view_of(game: Game, seat: int, turn: Message) -> View:
    seen = (hat for hat in turn["hats"] if hat is not None)
    heard = map(tuple if game.calls.plain else frozen, turn["heard"])
    return build_view(
        game, seat, seen, heard, turn["asking"], turn["coin"], frozen(turn.get("told"))
    )


class Player:
    def __init__(self, strategy: Strategy, welcome: Message, faults: Faults) -> None:
        self._name = strategy.name
        self._game = Game.from_json(welcome["game"])
        self._seat: int = welcome["seat"]
        self._guess = strategy.seat(self._game, self._seat)
        self._code = self._game.calls.code
        self._faults = faults

    def answer(self, turn: Message) -> Message:
        """Answer a `turn` or a `turns`. Where the strategy fails, forfeit rather than stall."""
        if "count" in turn:
            calls = pack_calls(self._decide_batch(unpack_turns(turn)))
            return {"type": "calls", "id": turn["id"], "calls": calls}
        if turn["type"] == "turns":
            return {"type": "calls", "id": turn["id"], "calls": self._decide_batch(turn)}
        view = view_of(self._game, self._seat, turn)
        call = self._decide(view)
        if call == NO_CALL:
            return {"type": "forfeit", "id": turn["id"]}
        return {"type": "call", "id": turn["id"], "call": self._game.calls.call(call)}

    def _decide(self, view: View) -> int:
        try:
            call = self._guess(view)
        except StrategyError as error:
            if isinstance(error.__cause__, OutOfServiceError):
                raise
            self._faults.failed(self._name, view, error)
            return NO_CALL
        return self._code(call)

    def _decide_batch(self, turn: Message) -> list[int]:
        # Missing the deadline would forfeit every round, so stop short and keep what is done.
        stop = time.monotonic() + 0.9 * turn["seconds"]
        calls, decide, clock = [], self._decide, time.monotonic
        for view in self._views(turn):
            if clock() > stop:
                self._faults.report("slow", f"Seat {self._seat} ran out of time in a batch.")
                break
            calls.append(decide(view))
        return calls + [NO_CALL] * (len(turn["rounds"]) - len(calls))

    def _views(self, turn: Message) -> Iterator[View]:
        """Turn columns into views. No Python runs per view, which halves the cost of a batch."""
        visible = [column for column in turn["hats"] if column is not None]
        heard = [self._game.calls.as_heard(speaker, calls) for speaker, calls in turn["heard"]]
        all_heard: Iterator[Iterable[object]] = zip(*heard, strict=True) if heard else repeat(())
        if turn["asking"] > 1:  # a seat that has guessed is not heard again
            all_heard = map(tuple, map(partial(filter, None), all_heard))
        fields = zip(
            repeat(self._game),
            repeat(self._seat),
            zip(*visible, strict=True) if visible else repeat(()),
            zip(*(column or repeat(None) for column in turn["hats"]), strict=False),
            all_heard,
            repeat(turn["asking"]),
            turn["coin"],
            map(frozen, turn["told"]) if "told" in turn else repeat(None),
            repeat(None),
            strict=False,
        )
        return map(tuple.__new__, repeat(View), fields)
