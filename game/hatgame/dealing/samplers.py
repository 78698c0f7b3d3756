"""The simple ways to draw deals: independently, from a bag, from a list, and by rejection."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np

from hatgame.dealing.legal import as_columns, legal
from hatgame.dealing.odds import deal_odds
from hatgame.dealing.stream import Stream
from hatgame.formulas.arrays import Budget
from hatgame.layout import Row
from hatgame.rules import Game
from hatgame.views import Small


class Sampler(Protocol):
    def draw(self, stream: Stream, count: int) -> Small:
        """Draw `count` deals, a column each. One that only feeds `Filtered` may return fewer."""


def pick(stream: Stream, running_totals: Sequence[int]) -> int:
    """Draw an index, with odds given as their running totals."""
    return bisect_right(running_totals, stream.below(running_totals[-1]))


class Independent:
    """Each row on its own, by its odds."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._height = len(rows)
        self._alike: dict[tuple[int, tuple[int, ...]], list[int]] = {}
        for number, row in enumerate(rows):
            self._alike.setdefault((len(row.values), row.odds), []).append(number)

    def draw(self, stream: Stream, count: int) -> Small:
        deals = np.empty((self._height, count), np.int16)
        for (values, odds), rows in self._alike.items():
            drawn = stream.integers(sum(odds) or values, len(rows) * count)
            if odds:
                drawn = np.searchsorted(np.array([*accumulate(odds)], drawn.dtype), drawn, "right")
            deals[rows] = drawn.reshape(len(rows), count)
        return deals


class Stacked:
    """One sampler's rows above another's."""

    def __init__(self, *samplers: Sampler) -> None:
        self._samplers = samplers

    def draw(self, stream: Stream, count: int) -> Small:
        return np.vstack([sampler.draw(stream, count) for sampler in self._samplers])


class Bag:
    """Hats out of the `supply`, one seat after another."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def draw(self, stream: Stream, count: int) -> Small:
        supply = self._game.supply
        hats = np.empty((self._game.players, count), np.int16)
        # For each colour and deal, the hats left of that colour and those before it.
        totals = np.tile(np.cumsum(supply, dtype=np.int64)[:, None], count)
        for seat in range(self._game.players):
            reached = totals > stream.integers(sum(supply) - seat, count)
            hats[seat] = reached.argmax(axis=0)
            totals -= reached
        return hats


class Listed:
    """One of these deals, which keep their relative odds."""

    def __init__(self, game: Game, deals: Small) -> None:
        self._deals = deals
        self._totals = list(accumulate(deal_odds(game, deals)))
        self.possible = bool(self._totals)

    def draw(self, stream: Stream, count: int) -> Small:
        return self._deals[:, [pick(stream, self._totals) for _ in range(count)]]


class Filtered:
    """Another sampler's deals, less the illegal ones. The rest keep their relative odds."""

    def __init__(self, game: Game, source: Sampler, tries: int) -> None:
        self._game = game
        self._source = source
        self.tries = tries

    def attempt(self, stream: Stream, budget: Budget | None = None) -> Small:
        deals = self._source.draw(stream, self.tries)
        return deals[:, legal(self._game, deals, budget, strict=False)] if deals.size else deals

    def draw(self, stream: Stream, count: int) -> Small:
        deals = as_columns(self._game, [])
        while deals.shape[1] < count:
            deals = np.concatenate([deals, self.attempt(stream)], axis=1)
        return deals[:, :count]
