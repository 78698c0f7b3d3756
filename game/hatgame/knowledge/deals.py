"""Deals that someone may think possible, which in an `open_ended` game can lie past the tops."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import as_keys
from hatgame.compiled import Compiled, compiled
from hatgame.errors import FormulaError, GameError
from hatgame.formulas.arrays import Budget, Evaluator
from hatgame.formulas.columns import Column, Index, Listed, classes, values_at
from hatgame.formulas.tree import Formula, Node
from hatgame.gamefile.building import require_consistent
from hatgame.knowledge.nodes import walk
from hatgame.layout import layout_of
from hatgame.referees import Flags, names_in
from hatgame.rules import Game
from hatgame.words import hat_in_words, unknown_in_words

Rows = NDArray[Any]
Tops = tuple[int, ...]
"""For each open row, a place that is past all those in use. Empty for the game's own tops."""

_ROOMY = 1 << 61


class NoTopError(GameError):
    """An `open_ended` game asks something that has no exact answer within reach."""


@lru_cache(maxsize=16)
def open_rows(game: Game) -> dict[int, int]:
    """Map each row of a deal that has no top to its lowest value."""
    if not game.open_ended:
        return {}
    layout = layout_of(game)
    ranges = [layout.unknowns[name] for name, stated in game.unknowns if isinstance(stated, str)]
    hats = range(layout.hats if game.numbers else 0)
    return {row: layout.rows[row].values[0] for row in (*hats, *ranges)}


def without_tops(game: Game) -> Game | None:
    """Give the game as it would be with `open_ended`, if it could have that key."""
    endless, numbers = replace(game, open_ended=True), game.numbers
    if numbers and numbers != tuple(range(numbers[0], numbers[0] + len(numbers))):
        return None
    try:
        require_consistent(endless)
    except GameError:
        return None
    return endless


def compact(rows: Rows) -> Rows:
    """Use Python's integers only where numpy's would leave no room to spare."""
    return rows.astype(np.int64 if rows.max(initial=0) < _ROOMY else object, copy=False)


class Query(NamedTuple):
    """A part of a formula, with the values of the names that loops around it have bound."""

    formula: Formula
    node: Node
    bound: Mapping[str, Any]
    tops: Tops = ()
    """Those for which its kinds hold."""

    @classmethod
    def of(cls, formula: Formula, **bound: Any) -> "Query":
        return cls(formula, formula.root, bound)

    def up_to(self, game: Game, tops: Tops) -> "Query":
        """Read it again if numbers have outgrown its kinds, by which arrays choose their widths."""
        tops = tuple(map(max, tops, self.tops)) if tops and self.tops else tops or self.tops
        if tops == self.tops:
            return self
        formula, nodes = _reread(game, self.formula, tops)
        return Query(formula, nodes[self.node], self.bound, tops)


class DealSet:
    """Deals without noise, a column each, in the rows of the game's `Layout`."""

    def __init__(self, game: Game, rows: Rows, places: Index | None = None) -> None:
        self.game = game
        self.rows = compact(rows) if rows.dtype == object else rows
        self.places = np.arange(rows.shape[1]) if places is None else places
        """Where each stands in the set that these were first taken from."""

    def __len__(self) -> int:
        return len(self.places)

    def take(self, which: Index | Flags | Sequence[int]) -> "DealSet":
        chosen = np.asarray(which)
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        return DealSet(self.game, self.rows.take(index, axis=1), self.places.take(index))

    @cached_property
    def within_tops(self) -> Flags:
        sizes = np.array(layout_of(self.game).sizes[: len(self.rows)])
        return np.asarray((self.rows < sizes[:, None]).all(axis=0))

    @cached_property
    def tops(self) -> Tops:
        if not self.game.open_ended or self.within_tops.all():
            return ()
        return tuple(1 << int(self.rows[row].max()).bit_length() for row in open_rows(self.game))

    @cached_property
    def names(self) -> dict[str, Column]:
        """The columns of `hats` and of each unknown, for formulas."""
        if not self.tops:
            return names_in(self.game, self.rows)
        layout, lowest, closed = layout_of(self.game), open_rows(self.game), self.rows.copy()
        closed[list(lowest)] = 0
        names = names_in(self.game, closed.astype(np.intp, copy=False))
        values = {row: _column(self.rows[row] + low) for row, low in lowest.items()}
        names["hats"] = tuple(values.get(seat, hat) for seat, hat in enumerate(names["hats"]))
        return names | {name: values[row] for name, row in layout.unknowns.items() if row in values}

    def value(self, query: Query, evaluator: Evaluator) -> Column:
        """Evaluate a query whose kinds hold here. Raise FormulaError if it fails on any deal."""
        column = evaluator.value(replace(query.formula, root=query.node), **query.bound)
        if evaluator.first_failure:
            deal, error = evaluator.first_failure
            raise FormulaError(f"{error} with {self.in_words(deal)}")
        return column

    def plain(self, query: Query, budget: Budget) -> Column:
        """Evaluate a query that asks nobody's knowledge."""
        evaluator = Evaluator(self.names, len(self), budget)
        return self.value(query.up_to(self.game, self.tops), evaluator)

    def told(self, seat: int, budget: Budget) -> Column:
        formulas = compiled(self.game).told
        return self.plain(Query.of(formulas[seat], me=seat), budget) if formulas else None

    def view(self, seat: int, budget: Budget) -> Column:
        """Give what a seat knows before anyone speaks. Equal values mean deals that look alike."""
        seen = (self.names["hats"][wearer] for wearer in self.game.sees(seat))
        return *seen, self.told(seat, budget)

    def keys(self) -> list[Hashable]:
        if self.rows.dtype == object:
            return list(zip(*self.rows.tolist(), strict=True))
        keys: list[Hashable] = as_keys(self.rows, _ROOMY).tolist()
        return keys

    def values(self) -> list[tuple[Any, ...]]:
        """Give each deal's hats and then its unknowns, as `Layout.values_in` does."""
        unknowns = (self.names[name] for name, _ in self.game.unknowns)
        return list(values_at((*self.names["hats"], *unknowns), np.arange(len(self))))

    def in_words(self, deal: int = 0) -> str:
        return values_in_words(self.game, self.take([deal]).values()[0])


def values_in_words(game: Game, values: Sequence[Any]) -> str:
    """Name a deal briefly, from its hats and unknowns: hats (red, blue), x = 4."""
    count = layout_of(game).hats
    hats = ", ".join(hat_in_words(game, hat) for hat in values[:count])
    unknowns = zip(game.unknowns, values[count:], strict=True)
    named = (f"{name} = {unknown_in_words(game, name, value)}" for (name, _), value in unknowns)
    return ", ".join([*[f"hats ({hats})"] * bool(count), *named])


class Closure:
    """A growing list of deals, which takes in all that look to some seat like those that it has."""

    def __init__(
        self, deals: DealSet, alike: Callable[[int, DealSet], Iterable[DealSet]], budget: Budget
    ) -> None:
        self.deals = DealSet(deals.game, deals.rows)
        self._alike = alike
        self._budget = budget
        self._done: dict[int, int] = {}

    def widen(self, seats: Iterable[int]) -> bool:
        """Go one step further, for seats that think at the same moment. Say if that found more."""
        known, parts = self.deals, [self.deals.rows]
        for seat in seats:
            if len(fresh := known.take(np.arange(self._done.get(seat, 0), len(known)))):
                parts += (found.rows for found in self._alike(seat, fresh))
            self._done[seat] = len(known)
        if parts[1:]:
            rows = np.concatenate(parts, axis=1)
            self._budget.spend(50 * rows.size)
            samples, kinds = classes(tuple(map(_column, rows)), rows.shape[1])
            new = np.delete(samples, kinds[: len(known)])
            self.deals = DealSet(known.game, np.hstack([known.rows, rows[:, new]]))
        return len(self.deals) > len(known)


def _column(numbers: Rows) -> Column:
    if numbers.dtype != object:
        return numbers
    values, places = np.unique(numbers, return_inverse=True)
    return Listed(places, values.tolist())


@lru_cache(maxsize=256)
def _reread(game: Game, formula: Formula, tops: Tops) -> tuple[Formula, dict[Node, Node]]:
    """Give a formula with the kinds that it has under these tops, and what became of each node."""
    try:
        wide = _compiled_up_to(game, tops)
        rules = {rule.key: rule for rule in (wide.where, *wide.told) if rule}
        again = rules.get(formula.key) or wide.ask(formula.key, formula.text)
    except GameError as error:
        raise NoTopError(
            "open_ended: the players must imagine numbers that are too large for a formula; "
            f"lower the top, or use fewer statements. {error}"
        ) from None
    return again, dict(zip(walk(formula.root), walk(again.root), strict=True))


@lru_cache(maxsize=64)
def _compiled_up_to(game: Game, tops: Tops) -> Compiled:
    """Kinds depend only on the ends of a range, so two values can stand for all of it."""
    layout, rows = layout_of(game), zip(open_rows(game).items(), tops, strict=True)
    ends = {row: (low, low + max(top, layout.sizes[row])) for (row, low), top in rows}
    numbers = max(ends[seat] for seat in range(layout.hats)) if game.numbers else ()
    unknowns = tuple((name, ends.get(layout.unknowns[name], own)) for name, own in game.unknowns)
    return Compiled(replace(game, numbers=numbers, unknowns=unknowns, dialogue=(), answer=""))
