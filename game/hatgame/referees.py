"""`referee.py` for many deals at once: arrays with a row per seat and a column per deal."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import NO_CALL, PASS
from hatgame.compiled import compiled
from hatgame.formulas.arrays import Budget, Evaluator
from hatgame.formulas.columns import Column, Listed, as_listed, column_of, width_for
from hatgame.formulas.kinds import TRUTH, Kind, kind_among
from hatgame.formulas.shortcuts import SHORTCUTS
from hatgame.formulas.tree import Formula
from hatgame.layout import layout_of
from hatgame.referee import on_this_deal
from hatgame.rules import Game
from hatgame.views import Small

Flags = NDArray[np.bool_]

_MOST_CELLS = 1 << 22


def deals_at_once(steps: int, most: int = 1 << 16) -> int:
    """Say on how many deals formulas with so many steps can be evaluated in little memory."""
    return max(1, min(most, _MOST_CELLS // max(steps, 1)))


def hats_in(game: Game, deals: Small) -> NDArray[Any]:
    """Give the hats as players know them: colours' numbers, or the game's `numbers`."""
    hats = deals[: layout_of(game).hats]
    return np.take(game.numbers, hats) if game.numbers else hats


def places_of(game: Game, codes: Small) -> Small:
    """Give each call's place among the game's guesses, or PASS if it is no guess."""
    legal = game.calls
    if legal.colours or not legal.plain:
        return np.maximum(codes, PASS)
    places = np.full(legal.top - NO_CALL, PASS, np.int16)
    places[list(legal.codes)] = np.arange(len(legal.codes))
    return places.take(codes)


def names_in(game: Game, deals: Small) -> dict[str, Column]:
    """Give the columns of `hats` and of each unknown, for formulas."""
    layout, hats = layout_of(game), deals[: layout_of(game).hats]
    if game.numbers:
        hats = np.array(game.numbers, width_for(kind_among(game.numbers))).take(hats)
    names: dict[str, Column] = {"hats": tuple(hats)}
    for name, row in layout.unknowns.items():
        values = layout.rows[row].values
        if isinstance(values, range):
            width = width_for(Kind((values[0], values[-1])), Kind((0, len(values))))
            names[name] = deals[row].astype(width) + values[0]
        else:
            names[name] = column_of(values, deals[row], compiled(game).kind_of(name))
    return names


class Referees:
    """A formula that fails on any deal raises FormulaError, naming the deal.

    Unless `strict`, it counts as false there: the deal is illegal, the seat wrong, the round lost.
    """

    def __init__(
        self, game: Game, deals: Small, budget: Budget | None = None, *, strict: bool = True
    ) -> None:
        self._strict = strict
        self._game = game
        self._deals = deals
        self._budget = budget

    @cached_property
    def _names(self) -> Mapping[str, Column]:
        return names_in(self._game, self._deals)

    def _evaluator(self, **more: Column) -> Evaluator:
        return Evaluator({**self._names, **more}, self._deals.shape[1], self._budget)

    def _check(self, evaluator: Evaluator, calls: Small | None = None) -> Flags | bool:
        """Mark the deals on which nothing has failed."""
        if evaluator.first_failure and self._strict:
            deal, error = evaluator.first_failure
            said = () if calls is None else map(self._game.calls.call, calls[:, deal].tolist())
            raise on_this_deal(self._game, error, self._deals[:, deal].tolist(), tuple(said))
        return evaluator.failed is None or ~evaluator.failed

    def allowed(self, among: Flags) -> Flags:
        """Mark those of these deals that `where` allows."""
        if not (where := self._game.where and compiled(self._game).where):
            return among
        evaluator = self._evaluator()
        kept: Flags = among & evaluator.holds(where, among)
        return kept & self._check(evaluator)

    def listed(self, formula: Formula, seat: int) -> Listed:
        """Give the values of one seat's formula, such as what it is told or asked."""
        evaluator = self._evaluator(me=seat)
        column = evaluator.value(formula)
        self._check(evaluator)
        return as_listed(column, evaluator.deals, formula.root.kind)

    def told(self, seat: int) -> NDArray[Any] | None:
        """Give what a seat is told, as `Views.told` has it."""
        if not self._game.told:
            return None
        formula = compiled(self._game).told[seat]
        told, kind = self.listed(formula, seat), formula.root.kind
        dtype = (
            bool if kind.is_truth else np.int64 if kind.is_number and width_for(kind) else object
        )
        return np.fromiter(told.values, dtype, len(told.values)).take(told.places)

    def judge(self, calls: Small) -> tuple[Flags, Small, Small, Flags]:
        """Say who is right, how many are right and wrong, and whether the team wins."""
        game, marks = self._game, self.marks(calls)
        right = _count_seats(marks)
        wrong = (_count_seats(calls != PASS) if game.may_pass else game.players) - right
        if game.win_when and (win_when := compiled(game).win_when):
            complete = calls.min(axis=0) > NO_CALL
            said = tuple(self._said(calls)) if "calls" in win_when.root.needs else ()
            evaluator = self._evaluator(calls=said, right=tuple(marks))
            won = complete & evaluator.holds(win_when, complete)
            return marks, right, wrong, won & self._check(evaluator, calls)
        if game.right_counts:
            enough = np.isin(right, game.right_counts) & (calls != NO_CALL).all(axis=0)
        else:
            enough = right >= game.min_right
        return marks, right, wrong, enough & (wrong <= game.max_wrong)

    def marks(self, calls: Small, seats: Iterable[int] | None = None) -> Flags:
        """Say whether each seat, or each of these seats, is right."""
        game, rows = self._game, slice(self._game.players) if seats is None else list(seats)
        if game.guesses_own_colour:
            return np.equal(calls[rows], self._deals[rows])
        formulas, said, marks = compiled(game), tuple(self._said(calls)), calls[rows] >= 0
        forfeited = calls.min(axis=0) == NO_CALL
        for seat, right in zip(np.arange(game.players)[rows].tolist(), marks, strict=True):
            evaluator = self._evaluator(calls=said, me=seat)
            if formulas.right_when:
                right &= evaluator.holds(formulas.right_when, right)
                if evaluator.failed is not None and forfeited[evaluator.failed].all():
                    right &= ~evaluator.failed
                    continue
            else:
                asked = evaluator.value(formulas.questions[seat], right)
                right &= evaluator.truth(_equal(evaluator, asked, said[seat]))
            right &= self._check(evaluator, calls)
        return marks

    def _said(self, calls: Small) -> Iterator[Column]:
        """Yield each seat's guesses, with None for a pass or a forfeit."""
        legal = self._game.calls
        values = (None, *legal.values)
        for codes in calls:
            whole = legal.plain and codes.min() >= 0
            yield codes if whole else Listed(places_of(self._game, codes) + 1, values)


def _equal(evaluator: Evaluator, one: Column, other: Column) -> Column:
    equal = SHORTCUTS["=="](None, one, other)
    if equal is NotImplemented:
        return evaluator.each_case(lambda a, b: a == b, [one, other], TRUTH)
    return equal


def _count_seats(flags: Flags) -> Small:
    # Adding bytes as bytes is several times faster than widening each one.
    narrow = np.uint8 if len(flags) < 256 else np.int16
    counts: Small = flags.view(np.uint8).sum(axis=0, dtype=narrow).astype(np.int16)
    return counts
