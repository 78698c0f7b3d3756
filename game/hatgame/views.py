"""One seat's views in many rounds at once, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import NO_CALL
from hatgame.columns import as_keys
from hatgame.rules import Game
from hatgame.view import Message, View, build_views

Small = NDArray[np.int16]
Coins = NDArray[np.uint32]


@dataclass(eq=False)
class Views:
    """What `guess_many` is given: a `View` with, for each number, an array of one per round."""

    game: Game
    seat: int
    hats: tuple[Small | None, ...]
    heard: tuple[tuple[int, Small], ...]
    """Calls are codes (see `Calls`), PASS, or NO_CALL where the seat had already guessed."""
    asking: int
    coin: Coins
    told: NDArray[Any] | None = None
    """Numbers or truths if it is always one of those, and otherwise Python objects."""
    huddle: Any = None

    @cached_property
    def seen(self) -> NDArray[Any]:
        """The visible hats, a row per seat."""
        width = np.int64 if self.game.numbers else np.int16
        return np.array(self.visible, width).reshape(-1, self.rounds)

    @property
    def visible(self) -> list[Small]:
        """The rows of `seen`, without the cost of copying them."""
        return [row for row in self.hats if row is not None]

    @property
    def rounds(self) -> int:
        return len(vars(self)["coin"])  # the verifier watches the attribute

    def take(self, rounds: NDArray[np.intp]) -> Self:
        hats = tuple(None if row is None else row.take(rounds) for row in self.hats)
        heard = tuple((who, calls.take(rounds)) for who, calls in self.heard)
        told = None if self.told is None else self.told.take(rounds)
        return replace(self, hats=hats, heard=heard, coin=self.coin.take(rounds), told=told)

    def keys(self, told_ids: dict[Any, int] | None = None) -> NDArray[np.bytes_]:
        """Give equal keys to views that differ at most in the coin.

        Keys from different calls compare only if those shared their `told_ids`.
        """
        game, rows = self.game, [self.seen, *(calls for _, calls in self.heard)]
        largest = max(game.colours, game.calls.top) - NO_CALL
        if game.numbers:
            rows[0] = np.sort(game.numbers).searchsorted(self.seen)
        if self.told is not None:
            ids = {} if told_ids is None else told_ids
            numbered = (ids.setdefault(value, len(ids)) for value in self.told.tolist())
            rows.append(np.fromiter(numbered, np.int32, self.rounds))
            largest = 1 << 31
        return as_keys(np.vstack(rows) - NO_CALL, largest)

    def columns(self) -> Message:
        """Give the fields of a `turns` that hold the views."""
        return {
            "asking": self.asking,
            "hats": [None if row is None else row.tolist() for row in self.hats],
            **({} if self.told is None else {"told": self.told.tolist()}),
            "heard": [(speaker, calls.tolist()) for speaker, calls in self.heard],
            "coin": self.coin.tolist(),
        }

    def each(self, kind: type[View] = View) -> Iterator[View]:
        """Yield the view of each round."""
        return build_views(self.game, self.seat, self.columns(), self.huddle, kind)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
