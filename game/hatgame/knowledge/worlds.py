"""The deals that a logician must consider, with one standing for all that differ only by twins.

Two seats are twins if swapping them leaves the rules unchanged. Forty seats that all see and hear
each other have 2^40 two-colour deals, but only 41 worlds: one for each number wearing colour 1.

With no top, the worlds also have each deal that someone may think that someone may think of, as
far as the calls could bring it to bear. They are then the deals of a game with more numbers.
"""

import math
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from hatgame.compiled import compiled
from hatgame.dealing.legal import legal
from hatgame.dealing.space import deal_space, every_deal
from hatgame.errors import GameError
from hatgame.formulas import tree
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.formulas.kinds import in_order
from hatgame.knowledge.deals import Closure, DealSet, NoTopError, Rows, open_rows
from hatgame.knowledge.dialogue import every_legal_deal
from hatgame.knowledge.nodes import readers_of
from hatgame.knowledge.search import lookalikes
from hatgame.layout import layout_of
from hatgame.referees import Referees
from hatgame.rules import Game
from hatgame.views import Small

MAX_HATS = 1 << 23
"""Worlds times players."""
_WORK_WITH_NO_TOP = 5 * 10**9
_LARGEST = 10**18
_MOST_GUESSES = 32_000
_EVEN_HANDED = {"numbers", "seat_weights", "win_when", "where"}
"""The newer rules that allow twins. What a logician says depends on neither odds nor winning."""
_SYMMETRIC = {
    *("sum", "product", "min", "max", "gcd", "len", "all", "any", "distinct", "sorted", "count"),
    *("in", "not in"),
}


class Worlds(NamedTuple):
    twins: list[list[int]]
    """The seats, in sets of twins. Most seats of most games are alone in theirs."""
    deals: Rows
    """A column per world. Within a set of twins, the hats are in rising order."""
    game: Game
    """The one whose deals they are. Any numbers and guesses past the tops come after the others."""

    @property
    def hats(self) -> Rows:
        return self.deals[: layout_of(self.game).hats]


def list_worlds(game: Game) -> Worlds:
    most, alone = MAX_HATS // game.players, [[seat] for seat in range(game.players)]
    if game.open_ended:
        return Worlds(alone, *_with_no_top(game, most))
    twins = _twins(game, most) if _treats_seats_alike(game) else None
    if twins and len(twins) < game.players:
        hats = _sorted_deals(game, twins)
        return Worlds(twins, hats[:, legal(game, hats)], game)
    if deal_space(game).size > most:
        raise GameError(
            f"there are too many deals to reason about: with {game.players:,} players the limit "
            f"is {most:,}, counting as one those that only swap interchangeable seats"
        )
    return Worlds(alone, every_deal(game, most), game)


def _with_no_top(game: Game, most: int) -> tuple[Rows, Game]:
    if game.noise or (game.right_when and (game.question or not game.choices)):
        need = "noise needs" if game.noise else "right_when needs choices, and no question, for"
        raise GameError(f"{need} a fixed list of guesses, and with open_ended they have no end")
    budget = Budget(_WORK_WITH_NO_TOP)
    closure = Closure(every_legal_deal(game), partial(lookalikes, budget=budget), budget)
    try:
        for step in reversed(range(game.schedule.length)):
            closure.widen(game.schedule.step(step).seats)
            if len(closure.deals) > most:
                raise TooMuchWorkError
    except TooMuchWorkError:
        raise NoTopError(
            "with no top, each call adds deals that someone must imagine, and here there are too "
            "many; lower the tops, or use fewer askings"
        ) from None
    rows, wider = _numbered(closure.deals)
    guesses = game.calls.values + _guesses_past_the_tops(wider, rows, closure.deals, game)
    if len(guesses) > _MOST_GUESSES:
        raise NoTopError(f"with no top, logicians imagine over {_MOST_GUESSES:,} different guesses")
    return rows, replace(wider, choices=guesses)


def _numbered(deals: DealSet) -> tuple[Rows, Game]:
    """Make a game that lists the numbers which these deals have, so that referees can judge it."""
    game, layout, lowest = deals.game, layout_of(deals.game), open_rows(deals.game)
    if deals.rows.max() > _LARGEST:
        raise NoTopError("with no top, logicians imagine numbers of over 18 digits; lower the tops")
    rows = deals.rows.astype(np.int64)

    def renumber(these: list[int]) -> tuple[int, ...]:
        places = np.union1d(np.arange(layout.sizes[these[0]]), rows[these])
        rows[these] = places.searchsorted(rows[these])
        return tuple((places + lowest[these[0]]).tolist())

    unknowns = tuple(
        (name, renumber([row]) if (row := layout.unknowns[name]) in lowest else stated)
        for name, stated in game.unknowns
    )
    wider = replace(game, unknowns=unknowns, choices=game.calls.values, dialogue=(), answer="")
    if game.numbers:
        numbers = renumber([*range(game.players)])
        wider = replace(wider, numbers=numbers, seat_colours=(len(numbers),) * game.players)
    return rows.astype(np.int32), wider


def _guesses_past_the_tops(wider: Game, rows: Rows, deals: DealSet, game: Game) -> tuple[Any, ...]:
    """If every true answer within the tops may be said, then to the players so may every other."""
    if game.right_when:
        return ()

    def answers(some: Rows) -> set[Any]:
        referees, questions = Referees(wider, some), enumerate(compiled(wider).questions)
        return {each for seat, asked in questions for each in referees.listed(asked, seat).values}

    known = {*game.calls.values, None}
    complete = answers(rows[:, deals.within_tops]) <= known
    return tuple(in_order(answers(rows) - known)) if complete else ()


def _treats_seats_alike(game: Game) -> bool:
    """Whether no list of deals, and no formula, could tell two seats apart."""
    if game.deals or not game.features <= _EVEN_HANDED:
        return False
    where = compiled(game).where if game.where else None
    return all(
        isinstance(node, tree.Apply)
        and node.operation in _SYMMETRIC
        and not any(map(_is_lists, node.arguments))
        for node in (readers_of("hats", where.root) if where else ())
    )


def _is_lists(node: tree.Node) -> bool:
    """In `hats in [(0, 1)]` and the like, the hats are one item, and their order matters."""
    return node.kind.depth > 1


def _twins(game: Game, most_worlds: int) -> list[list[int]] | None:
    """Sort the seats into twins, or give up once they would leave too many worlds."""
    schedule = game.schedule
    links = np.zeros((game.players, game.players), np.int8)
    for mark, rule, reach in (1, game.sight, schedule.sees), (2, game.hearing, schedule.hears):
        for seat in range(game.players) if rule not in ("all", "none") else ():  # all are alike
            links[seat, list(reach(seat))] += mark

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
