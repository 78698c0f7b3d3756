"""The deals that a logician must consider, with one standing for all that differ only by twins.

Two seats are twins if swapping them leaves the rules unchanged. Forty seats that all see and hear
each other have 2^40 two-colour deals, but only 41 worlds: one for each number wearing colour 1.
"""

import math
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from hatgame.dealing.legal import legal
from hatgame.dealing.space import deal_space, every_deal
from hatgame.errors import GameError
from hatgame.rules import Game
from hatgame.views import Small

MAX_HATS = 1 << 23
"""Worlds times players."""


class Worlds(NamedTuple):
    twins: list[list[int]]
    """The seats, in sets of twins. Most seats of most games are alone in theirs."""
    hats: Small
    """A column per world. Within a set of twins, the hats are in rising order."""


def list_worlds(game: Game) -> Worlds:
    most = MAX_HATS // game.players
    twins = None if game.deals else _twins(game, most)
    if twins and len(twins) < game.players:
        hats = _sorted_deals(game, twins)
        return Worlds(twins, hats[:, legal(game, hats)])
    if deal_space(game).size > most:
        raise GameError(
            f"there are too many deals to reason about: with {game.players:,} players the limit "
            f"is {most:,}, counting as one those that only swap interchangeable seats"
        )
    return Worlds([[seat] for seat in range(game.players)], every_deal(game, most))


def _twins(game: Game, most_worlds: int) -> list[list[int]] | None:
    """Sort the seats into twins, or give up once they would leave too many worlds."""
    schedule = game.schedule
    links = np.zeros((game.players, game.players), np.int8)
    for seat, row in enumerate(links):
        row[list(schedule.sees(seat))] += 1
        row[list(schedule.hears(seat))] += 2

    def swappable(one: int, other: int) -> bool:
        swap = np.arange(game.players)
        swap[[one, other]] = other, one
        return (
            game.seat_colours[one] == game.seat_colours[other]
            and np.array_equal(links[one], links[other, swap])
            and np.array_equal(links[:, one], links[swap, other])
        )

    twins: list[list[int]] = []
    for group in schedule.groups:
        start = len(twins)
        for seat in group:
            seats = next((seats for seats in twins[start:] if swappable(seats[0], seat)), None)
            if seats is None:
                twins.append(seats := [])
            seats.append(seat)
            if math.prod(_sortings(game, seats) for seats in twins) > most_worlds:
                return None
    return twins


def _sortings(game: Game, seats: list[int]) -> int:
    return math.comb(len(seats) + game.seat_colours[seats[0]] - 1, len(seats))


def _sorted_deals(game: Game, twins: list[list[int]]) -> Small:
    counts = [_sortings(game, seats) for seats in twins]
    hats = np.empty((game.players, math.prod(counts)), np.int16)
    rest = np.arange(hats.shape[1])
    for seats, count in reversed(list(zip(twins, counts, strict=True))):
        sortings = combinations_with_replacement(range(game.seat_colours[seats[0]]), len(seats))
        rest, choice = np.divmod(rest, count)
        hats[seats] = np.array(list(sortings), np.int16)[choice].T
    return hats
