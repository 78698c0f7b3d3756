"""Deal large games whose `total` or `at_least` is too rare to wait for.

Both come down to independent variables that must have a given sum: the seats' hats, or the
colours' counts. Multiplying the odds of every value v by t**v scales all outcomes with the same
sum alike, so it changes nothing once the sum is fixed, and the right tilt t makes that sum common.
The tilted odds are rounded to 128 bits.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from itertools import accumulate
from typing import Generic, TypeVar

import numpy as np

from hatgame.dealing.legal import as_columns
from hatgame.dealing.samplers import pick
from hatgame.dealing.stream import Stream
from hatgame.layout import whole_numbers
from hatgame.rules import Game
from hatgame.views import Small

Kind = TypeVar("Kind", bound=Hashable)

# Decimal, unlike the platform's exp and log, gives the same digits everywhere.
_PRECISE = Context(prec=50, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SCALE = 1 << 128
_GRID = 1 << 16  # log t is a multiple of 1/_GRID, far coarser than floating-point noise


class ByTotal:
    """Deals with an allowed `total`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        weights = [Decimal(weight) for weight in whole_numbers(game.weights)]
        self._hats = _FixedSum(game.seat_colours, lambda colours: weights[:colours], game.total)

    def draw(self, stream: Stream, count: int) -> Small:
        deals = (self._hats.attempt(stream) for _ in range(count))
        return as_columns(self._game, [deal for deal in deals if deal])


class ByCounts:
    """Deals that obey `at_least`: first how many wear each colour, then who."""

    def __init__(self, game: Game) -> None:
        self._game = game
        spare = game.players - sum(game.at_least)

        def odds_of_extras(kind: tuple[int, int]) -> list[Decimal]:
            stock, least = kind
            odds = [Decimal(1)]
            for worn in range(least, min(least + spare, stock) if game.supply else least + spare):
                odds.append(odds[-1] * (stock - worn if game.supply else stock) / (worn + 1))
            return odds

        kinds = list(zip(game.supply or whole_numbers(game.weights), game.at_least, strict=True))
        self._extras = _FixedSum(kinds, odds_of_extras, [spare])

    def draw(self, stream: Stream, count: int) -> Small:
        deals = []
        for _ in range(count):
            if extras := self._extras.attempt(stream):
                counts = np.add(self._game.at_least, extras)
                deals.append(np.repeat(np.arange(len(counts)), counts).tolist())
                stream.shuffle(deals[-1])
        return as_columns(self._game, deals)


class _FixedSum(Generic[Kind]):
    """Independent variables, given that their sum is one of `sums`.

    Variables of one kind have the same `odds` for the values 0, 1, 2, ...
    """

    def __init__(
        self, kinds: Sequence[Kind], odds: Callable[[Kind], list[Decimal]], sums: Iterable[int]
    ) -> None:
        self._targets: list[tuple[int, _Tilt[Kind]]] = []
        with localcontext(_PRECISE):
            tables = {kind: odds(kind) for kind in dict.fromkeys(kinds)}
            mean = _tilted_mean(kinds, tables)
            most, usual = sum(len(tables[kind]) - 1 for kind in kinds), mean(0)
            # On each side of the mean, the nearest sums are much the likeliest: tilt to them.
            low = [total for total in sums if total < usual - 0.001]
            high = [total for total in sums if usual - 0.001 <= total <= most]
            for side in filter(None, (low[::-1], high)):
                aim = min(max(side[0], 0.25), most - 0.25) + 0.001
                tilt = _Tilt(kinds, tables, (Decimal(_solve(mean, aim)) / _GRID).exp())
                self._targets += [(total, tilt) for total in side]
            shares = [tilt.mass / tilt.factor**total for total, tilt in self._targets]
            self._target_totals = list(accumulate(_rounded(shares)))

    def attempt(self, stream: Stream) -> list[int] | None:
        if not self._targets:
            return None
        total, tilt = self._targets[pick(stream, self._target_totals)]
        return tilt.attempt(stream, total)


class _Tilt(Generic[Kind]):
    """The variables under one tilt. The least predictable one is kept back to make up the sum."""

    def __init__(
        self, kinds: Sequence[Kind], tables: dict[Kind, list[Decimal]], factor: Decimal
    ) -> None:
        longest = max(map(len, tables.values()))
        powers = [factor**value for value in range(longest)]
        tilted = {
            kind: [odds * power for odds, power in zip(table, powers, strict=False)]
            for kind, table in tables.items()
        }
        masses = {kind: sum(table, Decimal()) for kind, table in tilted.items()}
        last = min(tilted, key=lambda kind: max(tilted[kind]) / masses[kind])
        self._last = kinds.index(last)
        self._last_odds = _rounded(tilted[last])
        rest = [kind for index, kind in enumerate(kinds) if index != self._last]
        totals = {kind: list(accumulate(_rounded(table))) for kind, table in tilted.items()}
        self._rest = [totals[kind] for kind in rest]
        self.factor = factor
        self.mass = math.prod((masses[kind] for kind in rest), start=max(tilted[last]))
        """Divided by factor**sum: the untilted odds that a sure success at that sum stands for."""

    def attempt(self, stream: Stream, total: int) -> list[int] | None:
        values = [pick(stream, totals) for totals in self._rest]
        last = total - sum(values)
        if 0 <= last < len(self._last_odds) and stream.below(_SCALE) < self._last_odds[last]:
            values.insert(self._last, last)
            return values
        return None


def _rounded(odds: list[Decimal]) -> list[int]:
    """Scale odds to whole numbers, of which the largest is _SCALE."""
    largest = max(odds, default=1)
    return [int(value / largest * _SCALE) for value in odds]


def _tilted_mean(
    kinds: Sequence[Kind], tables: dict[Kind, list[Decimal]]
) -> Callable[[int], float]:
    """Make the function from log t, in grid steps, to the mean of the sum."""
    logs = np.full((len(tables), max(map(len, tables.values()))), -np.inf)
    for row, table in zip(logs, tables.values(), strict=True):
        row[: len(table)] = [math.log10(d.scaleb(-d.adjusted())) + d.adjusted() for d in table]
    logs *= math.log(10)
    times = Counter(kinds)
    repeats, values = np.array([times[kind] for kind in tables]), np.arange(logs.shape[1])

    def mean(steps: int) -> float:
        tilted = logs + values * (steps / _GRID)
        odds = np.exp(tilted - tilted.max(axis=1, keepdims=True))
        return float(((odds * values).sum(axis=1) / odds.sum(axis=1) * repeats).sum())

    return mean


def _solve(mean: Callable[[int], float], aim: float) -> int:
    low, high = -512 * _GRID, 512 * _GRID
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if mean(middle) < aim else (low, middle)
    return high
