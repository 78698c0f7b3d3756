"""Try a game's formulas before anyone plays it, and find the guesses that it leaves unsaid.

A small game is tried on every deal and call, and a large one on as many as are quick.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hatgame.calls import PASS
from hatgame.compiled import compiled
from hatgame.dealing.choose import sampler_for
from hatgame.dealing.space import digits, legal_deals
from hatgame.dealing.stream import Stream
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.formulas.kinds import any_of, in_order
from hatgame.formulas.tree import Formula
from hatgame.gamefile.domains import MAX_CHOICES
from hatgame.referees import Referees, deals_at_once
from hatgame.rules import Game
from hatgame.views import Small

_WORK = 10**8
_MOST_ROUNDS = 1 << 18


def with_choices(game: Game) -> Game:
    """Let a game with a question and no `choices` have every value that the question can take."""
    if game.choices or not game.question:
        return game
    answers = possible_values(game, compiled(game).questions) or ()
    return replace(game, choices=tuple(answer for answer in answers if answer is not None))


def possible_values(game: Game, formulas: Sequence[Formula]) -> list[Any] | None:
    """List in order what any seat's formula can give, unless that is too much to list.

    Where the deals are too many to try, a number is taken to reach all through its range.
    """
    kind = any_of(formula.root.kind for formula in set(formulas))
    values = _values_on_every_deal(game, formulas, most=3 * MAX_CHOICES // kind.size)
    if (
        values is None
        and kind.span
        and kind.is_number
        and kind.span[1] - kind.span[0] < MAX_CHOICES
    ):
        values = set(range(kind.span[0], kind.span[1] + 1))
    return in_order(map(kind.plain, values)) if values and len(values) <= MAX_CHOICES else None


def _values_on_every_deal(game: Game, formulas: Sequence[Formula], most: int) -> set[Any] | None:
    budget, values = Budget(_WORK), set[Any]()
    if (deals := legal_deals(game)) is None:
        return None
    alike = len(set(formulas)) == 1 and "me" not in formulas[0].root.needs
    with suppress(TooMuchWorkError):
        for some in _in_chunks(game, deals, budget):
            referees = Referees(game, some, budget)
            for seat, formula in enumerate(formulas[:1] if alike else formulas):
                values.update(referees.listed(formula, seat).values)
                if len(values) > most:
                    return None
        return values
    return None


def try_formulas(game: Game) -> None:
    """Raise FormulaError, with the deal, if a formula is found to fail."""
    formulas, budget = compiled(game), Budget(_WORK)
    if not (formulas.may_fail or (formulas.where and formulas.where.root.may_fail)):
        return
    stream = Stream(b"", "trial", 0)
    if (deals := legal_deals(game)) is None:
        sampler, block, _ = sampler_for(game)
        deals = sampler.draw(stream, block)
    with suppress(TooMuchWorkError):
        for some in _in_chunks(game, deals, budget):
            referees = Referees(game, some, budget)
            for by_seat in formulas.told, formulas.questions:
                for seat, formula in enumerate(by_seat):
                    if formula.root.may_fail:
                        referees.listed(formula, seat)
        if game.calls.values and (game.right_when or (game.win_when and formulas.questions)):
            for some, calls in _rounds(game, deals, stream):
                budget.spend(20 * calls.size)
                Referees(game, some, budget).judge(calls)


def _in_chunks(game: Game, deals: Small, budget: Budget) -> Iterator[Small]:
    size = deals_at_once(compiled(game).steps)
    for start in range(0, deals.shape[1], size):
        budget.spend(deals[:, start : start + size].size)
        yield deals[:, start : start + size]


def _rounds(game: Game, deals: Small, stream: Stream) -> Iterator[tuple[Small, Small]]:
    """Yield deals with legal calls: every way to pair them if those are few, or some at random."""
    sizes = (deals.shape[1], *(count + game.may_pass for count in game.calls.counts))
    codes = np.array([PASS] * game.may_pass + list(game.calls.codes), np.int16)
    total, size = math.prod(sizes), deals_at_once(compiled(game).steps + 8 * game.players)
    for start in range(0, min(total, _MOST_ROUNDS), size):
        if total <= _MOST_ROUNDS:
            places = digits(range(start, min(start + size, total)), sizes, np.int32)
        else:
            places = np.array([stream.integers(each, size) for each in sizes], np.int32)
        calls = codes.take(places[1:])
        ordered = np.sort(calls if not game.repeats else calls[:1], axis=0)
        if (kept := ((ordered[1:] != ordered[:-1]) | (ordered[1:] == PASS)).all(axis=0)).any():
            yield deals.take(places[0, kept], axis=1), calls[:, kept]
