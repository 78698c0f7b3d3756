"""The simple ways to draw deals: independently, from a bag, from a list, and by rejection."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np

from hatgame.dealing.legal import as_columns, legal, listed_deals
from hatgame.dealing.stream import Stream
from hatgame.rules import Game
from hatgame.views import Small


class Sampler(Protocol):
    def draw(self, stream: Stream, count: int) -> Small:
        """Draw `count` deals, a column each. One that only feeds `Filtered` may return fewer."""


def whole_weights(game: Game) -> list[int]:
    scale = math.lcm(*(weight.denominator for weight in game.weights))
    return [int(weight * scale) for weight in game.weights]


def deal_odds(game: Game, hats: Small) -> list[int]:
    """Give each legal deal a whole number in proportion to its probability."""
    weights = whole_weights(game)
    return [
        math.prod(
            math.perm(game.supply[colour], worn) if game.supply else weights[colour] ** worn
            for colour, worn in Counter(deal).items()
        )
        for deal in hats.T.tolist()
    ]


def pick(stream: Stream, running_totals: Sequence[int]) -> int:
    """Draw an index, with odds given as their running totals."""
    return bisect_right(running_totals, stream.below(running_totals[-1]))


class Independent:
    """Each hat on its own, by `weights` and `seat_colours`."""

    def __init__(self, game: Game) -> None:
        self._players = game.players
        self._totals = list(accumulate(whole_weights(game)))
        self._seats_by_colours: dict[int, list[int]] = {}
        for seat, colours in enumerate(game.seat_colours):
            self._seats_by_colours.setdefault(colours, []).append(seat)

    def draw(self, stream: Stream, count: int) -> Small:
        hats = np.empty((self._players, count), np.int16)
        for colours, seats in self._seats_by_colours.items():
            bound = self._totals[colours - 1]
            drawn = stream.integers(bound, len(seats) * count)
            if bound != colours:
                drawn = np.searchsorted(
                    np.array(self._totals[:colours], drawn.dtype), drawn, "right"
                )
            hats[seats] = drawn.reshape(len(seats), count)
        return hats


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
    """One of the game's `deals`, which keep their relative odds."""

    def __init__(self, game: Game) -> None:
        self._hats = listed_deals(game)
        self._totals = list(accumulate(deal_odds(game, self._hats)))
        self.possible = bool(self._totals)

    def draw(self, stream: Stream, count: int) -> Small:
        return self._hats[:, [pick(stream, self._totals) for _ in range(count)]]


class Filtered:
    """Another sampler's deals, less the illegal ones. The rest keep their relative odds."""

    def __init__(self, game: Game, source: Sampler, tries: int) -> None:
        self._game = game
        self._source = source
        self.tries = tries

    def attempt(self, stream: Stream) -> Small:
        hats = self._source.draw(stream, self.tries)
        return hats[:, legal(self._game, hats)] if hats.size else hats

    def draw(self, stream: Stream, count: int) -> Small:
        hats = as_columns(self._game, [])
        while hats.shape[1] < count:
            hats = np.concatenate([hats, self.attempt(stream)], axis=1)
        return hats[:, :count]
