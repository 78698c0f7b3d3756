"""What a deal holds: a row for each hat, then each unknown, then each guess that may be misheard.

A deal is a sequence of small integers, each the place of a value among those of its row. Many
deals are an array with a column for each. Noise is part of the deal so that it is as secret, as
repeatable and as exactly weighed as the hats are.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from hatgame.rules import Game, per_game

Deal = Sequence[int]


class Row(NamedTuple):
    values: Sequence[Any]
    odds: tuple[int, ...] = ()
    """A whole number for each value, unless those are all 1."""


class Layout:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.hats = game.players if game.colours else 0
        """How many rows are hats."""
        self.unknowns = {name: self.hats + place for place, (name, _) in enumerate(game.unknowns)}
        """The row of each."""
        self.facts = self.hats + len(self.unknowns)
        """How many rows there are before the noise. Formulas read only these."""
        self.noise = {seat: self.facts + place for place, seat in enumerate(_mishearable(game))}
        """The row that tells, for each seat, how far along its choices a guess is shifted."""
        self.height = self.facts + len(self.noise)

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        game = self._game
        odds = [*map(whole_numbers, game.seat_weights)] or [whole_numbers(game.weights)] * self.hats
        return (
            *map(self._hat, game.seat_colours, odds),
            *(Row(values_in(values)) for _, values in game.unknowns),
            *(_shifts(game.noise, game.calls.counts[seat]) for seat in self.noise),
        )

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(row.values) for row in self.rows)

    def _hat(self, count: int, odds: tuple[int, ...]) -> Row:
        values = self._game.numbers[:count] or range(count)
        return Row(values, odds[:count] if max(odds[:count]) > 1 else ())

    def hats_in(self, deal: Deal) -> tuple[int, ...]:
        """Give the hats as players know them: colours' numbers, or the game's `numbers`."""
        hats, numbers = tuple(deal[: self.hats]), self._game.numbers
        return tuple(map(numbers.__getitem__, hats)) if numbers else hats

    def unknowns_in(self, deal: Deal) -> dict[str, Any]:
        return {name: self.rows[row].values[deal[row]] for name, row in self.unknowns.items()}

    def values_in(self, deal: Deal) -> tuple[Any, ...]:
        """Give the hats and then the unknowns, which is how a user chooses a deal."""
        return (*self.hats_in(deal), *self.unknowns_in(deal).values())

    def shift(self, deal: Deal, seat: int) -> int:
        row = self.noise.get(seat)
        return 0 if row is None else int(self.rows[row].values[deal[row]])

    def describe(self, deal: Deal) -> str:
        """Name a deal in an error message."""
        named = {"hats": self.hats_in(deal)} if self.hats else {}
        named |= self.unknowns_in(deal)
        return ", ".join(f"{name} = {value!r}" for name, value in named.items())


@per_game
def layout_of(game: Game) -> Layout:
    return Layout(game)


def values_in(stated: str | tuple[Any, ...]) -> Sequence[Any]:
    """Give an unknown's values from their canonical form."""
    if isinstance(stated, tuple):
        return stated
    low, high = map(int, stated.split(".."))
    return range(low, high + 1)


def whole_numbers(weights: Sequence[Fraction]) -> tuple[int, ...]:
    scale = math.lcm(*(weight.denominator for weight in weights))
    return tuple(int(weight * scale) for weight in weights)


def _mishearable(game: Game) -> list[int]:
    """List the seats whose guesses reach another seat in time to matter."""
    if not game.noise:
        return []
    heard: set[int] = set().union(*map(game.hears, range(game.players)))
    return [seat for seat in sorted(heard) if game.calls.counts[seat] > 1]


@lru_cache(maxsize=64)
def _shifts(noise: Fraction, choices: int) -> Row:
    if noise == 1:
        return Row(range(1, choices))
    kept, changed = whole_numbers([1 - noise, noise / (choices - 1)])
    return Row(range(choices), (kept, *[changed] * (choices - 1)))
