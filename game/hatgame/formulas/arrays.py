"""Evaluate formulas for many deals at once.

Where numpy has no shortcut for an operation, its one definition is applied to each different set
of arguments. Both sides of a choice are worked out for every deal, so a failure counts only in the
deals that would have reached it. A deal that has failed goes on with a harmless value.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.errors import FormulaError, GameError
from hatgame.formulas import tree
from hatgame.formulas.columns import (
    Column,
    Index,
    Listed,
    arrays_in,
    classes,
    column_of,
    values_at,
    width_for,
)
from hatgame.formulas.kinds import TRUTH, Kind, list_of
from hatgame.formulas.operations import FAILURES, OPERATIONS, why_it_failed
from hatgame.formulas.shortcuts import SHORTCUTS

Names = Mapping[str, Column]
Truths = NDArray[np.bool_] | bool

# In units of about a nanosecond.
_PER_NODE = 15_000
_PER_SORTED = 25
_PER_VALUE = 300
_IF_ABSENT = {"sum": 0, "product": 1, "any": False, "all": True}


class TooMuchWorkError(GameError):
    pass


class Budget:
    """Work is counted, never timed, so every machine accepts and refuses the same games."""

    def __init__(self, work: float = math.inf) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooMuchWorkError("these formulas take too long on so many deals")

    @contextmanager
    def borrowed(self, room: int) -> Iterator[None]:
        try:
            self.spend(room)
            yield
        finally:
            self.left += room


class Evaluator:
    """The values of formulas in these deals. `failed` marks those in which any had none."""

    def __init__(self, names: Names, deals: int, budget: Budget | None = None) -> None:
        self.names = names
        self.deals = deals
        self.budget = budget or Budget()
        self.failed: NDArray[np.bool_] | None = None
        self.first_failure: tuple[int, FormulaError] | None = None

    def value(self, formula: tree.Formula, only: Truths = True, **more: Column) -> Column:
        """Evaluate a formula. Its value, and any failure, matters `only` in the deals marked."""
        self._formula = formula
        return self.column(formula.root, {**self.names, **more}, only)

    def holds(self, formula: tree.Formula, only: Truths = True, **more: Column) -> Any:
        truths = self.truth(self.value(formula, only, **more))
        return truths if isinstance(truths, np.ndarray) else np.full(self.deals, truths)

    def truth(self, column: Column) -> Truths:
        if isinstance(column, Listed):
            return np.array([bool(value) for value in column.values]).take(column.places)
        return column.astype(bool, copy=False) if isinstance(column, np.ndarray) else bool(column)

    def column(self, node: tree.Node, names: Names, reached: Truths) -> Column:
        self.budget.spend(_PER_NODE)
        match node:
            case tree.Constant():
                return node.constant
            case tree.Name():
                return names[node.name]
            case tree.Apply():
                return self._apply(node, names, reached)
            case tree.Logic():
                return self._logic(node, names, reached)
            case tree.Choice():
                chosen = self.truth(self.column(node.condition, names, reached))
                if isinstance(chosen, bool):
                    return self.column(node.then if chosen else node.otherwise, names, reached)
                then = self.column(node.then, names, reached & chosen)
                otherwise = self.column(node.otherwise, names, reached & ~chosen)
                return self.choose(chosen, then, otherwise, node.kind)
            case tree.Comprehension():
                return self._gather(list(self._items(node, node.loops, names, reached)), node.kind)
        assert isinstance(node, tree.Knowledge)
        return self.knowledge(node, names, reached)

    def knowledge(self, node: tree.Knowledge, names: Names, reached: Truths) -> Column:
        raise NotImplementedError("it needs to know which deals look alike to a seat")

    def _apply(self, node: tree.Apply, names: Names, reached: Truths) -> Column:
        match node.arguments:
            case [tree.Comprehension() as inner] if node.operation in _IF_ABSENT:
                # An item that is left out may as well be one that changes nothing.
                blank = _IF_ABSENT[node.operation]
                kind = inner.item.kind | (
                    TRUTH if isinstance(blank, bool) else Kind((blank, blank))
                )
                items = self._items(inner, inner.loops, names, reached)
                arguments = [tuple(self.choose(there, item, blank, kind) for item, there in items)]
            case _:
                arguments = [self.column(each, names, reached) for each in node.arguments]
        kinds = [node.kind, *(each.kind for each in node.arguments)]
        width = width_for(*kinds)
        looked_up = node.operation == "index" and isinstance(arguments[1], int)
        cells = 0 if looked_up else sum(kind.size for kind in kinds[1:])
        self.budget.spend(cells * (self.deals + _PER_NODE // 3))
        varies = looked_up or next(arrays_in(tuple(arguments)), None) is not None
        if varies and width and node.operation in SHORTCUTS:
            column = SHORTCUTS[node.operation](width, *arguments)
            if column is not NotImplemented:
                return column.item() if getattr(column, "ndim", 1) == 0 else column
        steps = node.steps - sum(each.steps for each in node.arguments)
        compute = OPERATIONS[node.operation].compute
        return self.each_case(compute, arguments, node.kind, reached, steps + cells)

    def each_case(
        self,
        compute: Callable[..., Any],
        arguments: Sequence[Column],
        kind: Kind,
        reached: Truths = False,
        steps: int = 1,
    ) -> Column:
        """Call a function once for each different set of arguments."""
        arrays = sum(1 for _ in arrays_in(tuple(arguments)))
        lists = [each for each in arguments if isinstance(each, Listed)]
        places: Index | None = None
        cases: list[tuple[Any, ...]] = [tuple(arguments)]
        if arrays == len(lists) == 1 and len(lists[0].values) <= self.deals:  # already sorted out
            places, only = lists[0].places, lists[0]
            cases = [tuple(v if each is only else each for each in arguments) for v in only.values]
            self.budget.spend(len(cases) * steps * _PER_VALUE)
        elif arrays:
            self.budget.spend(self.deals * (arrays + 1) * _PER_SORTED)
            samples, places = classes(tuple(arguments), self.deals)
            self.budget.spend(len(samples) * (steps + arrays) * _PER_VALUE)
            cases = list(values_at(tuple(arguments), samples))
        values, reasons = [], {}
        for case in cases:
            try:
                values.append(compute(*case))
            except FAILURES as error:
                reasons[len(values)] = why_it_failed(error)
                values.append(kind.span[0] if kind.span else None)
        if reasons:
            self._fail(
                reasons, np.zeros(self.deals, np.intp) if places is None else places, reached
            )
        return values[0] if places is None else column_of(values, places, kind)

    def _fail(self, reasons: Mapping[int, str], places: Index, reached: Truths) -> None:
        failed = np.isin(places, list(reasons)) & reached
        if failed.any():
            deal = int(failed.argmax())
            failure = deal, self._formula.failure(reasons[int(places[deal])])
            self.first_failure = self.first_failure or failure
            self.failed = failed if self.failed is None else self.failed | failed

    def choose(self, chosen: Truths, then: Column, otherwise: Column, kind: Kind) -> Column:
        if isinstance(chosen, bool):
            return then if chosen else otherwise
        self.budget.spend(self.deals * kind.size + _PER_NODE)
        width = width_for(kind)
        if width and all(isinstance(each, int | np.ndarray) for each in (then, otherwise)):
            if kind.meaning == "truth":  # np.where is slow on truths that fall at random
                return (chosen & self.truth(then)) | (~chosen & self.truth(otherwise))
            return np.where(chosen, *(np.asarray(each, width) for each in (then, otherwise)))
        if isinstance(then, tuple) and isinstance(otherwise, tuple) and len(then) == len(otherwise):
            pairs = enumerate(zip(then, otherwise, strict=True))
            return tuple(self.choose(chosen, *pair, kind.at(index)) for index, pair in pairs)
        arguments = [chosen, then, otherwise]
        return self.each_case(lambda c, a, b: a if c else b, arguments, kind, steps=kind.size)

    def _logic(self, node: tree.Logic, names: Names, reached: Truths) -> Column:
        first, *rest = node.operands
        so_far = self.column(first, names, reached)
        for operand in rest:
            truths = self.truth(so_far)
            unsettled = truths if node.operation == "and" else truths ^ True
            if unsettled is False:
                break
            choosy = operand.may_fail or tree.KNOWLEDGE in operand.needs
            later = self.column(operand, names, reached & unsettled if choosy else True)
            if node.kind.is_truth and isinstance(unsettled, np.ndarray):
                self.budget.spend(self.deals)
                join = np.logical_and if node.operation == "and" else np.logical_or
                so_far = join(truths, self.truth(later))
            else:
                so_far = self.choose(unsettled, later, so_far, node.kind)
        return so_far

    def _items(
        self,
        node: tree.Comprehension,
        loops: Sequence[tree.Loop],
        names: Names,
        reached: Truths,
        there: Truths = True,
    ) -> Iterator[tuple[Column, Truths]]:
        """Yield each item that any deal has, with the deals that have it."""
        if not loops:
            yield self.column(node.item, names, reached & there), there
            return
        loop = loops[0]
        source = self.column(loop.source, names, reached & there)
        for value, has in self._places(source, loop.source.kind, reached & there, node.needs):
            values = [value] if isinstance(loop.target, str) else self._parts(value, loop)
            targets = [loop.target] if isinstance(loop.target, str) else loop.target
            inner, has = {**names, **dict(zip(targets, values, strict=True))}, there & has
            if loop.condition and has is not False:
                has = has & self.truth(self.column(loop.condition, inner, reached & has))
            if has is not False:
                yield from self._items(node, loops[1:], inner, reached, has)

    def _places(
        self, source: Column, kind: Kind, reached: Truths, needs: frozenset[str]
    ) -> Iterator[tuple[Column, Truths]]:
        """Go through a list's places, each with the deals in which the list is that long."""
        item = kind.item or Kind()
        places: list[tuple[Column, Truths]] = []
        if isinstance(source, tuple):
            places = [(value, True) for value in source]
        else:
            lengths = self.each_case(len, [source], Kind((0, 1 << 30)), reached)
            for place in range(np.max(lengths)):
                value = self.each_case(lambda values, at: values[at], [source, place], item)
                places.append((value, lengths > place))
        for value, has in places:
            if tree.KNOWLEDGE not in needs or next(arrays_in(value), None) is None:
                yield value, has
                continue
            # In "i knows that x == v", v must keep its value in the other deals that i imagines.
            samples, cases = classes(value, self.deals)
            for case, fixed in enumerate(values_at(value, samples)):
                self.budget.spend(self.deals)
                if (deals := (cases == case) & has).any():
                    yield fixed, deals

    def _parts(self, value: Column, loop: tree.Loop) -> Sequence[Column]:
        if isinstance(value, tuple):
            return value
        kind = loop.source.kind.item or Kind()
        pick = OPERATIONS["index"].compute
        return [self.each_case(pick, [value, at], kind.at(at)) for at in range(len(loop.target))]

    def _gather(self, items: Sequence[tuple[Column, Truths]], kind: Kind) -> Column:
        values, there = tuple(item for item, _ in items), tuple(has for _, has in items)
        if all(has is True for has in there):
            return values
        size = list_of(kind.item or Kind(), 0, len(values)).size
        return self.each_case(
            lambda *both: tuple(compress(*both)), [values, there], kind, steps=size
        )
