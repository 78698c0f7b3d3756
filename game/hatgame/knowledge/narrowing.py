"""Bound a formula over boxes of deals, to show where it cannot be true.

Whatever is not understood here may be anything. That costs only time, since the real evaluator
has the last word on each deal that is left.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from hatgame.formulas import tree
from hatgame.formulas.arrays import Evaluator
from hatgame.formulas.columns import Column, Listed
from hatgame.formulas.operations import FAILURES, OPERATIONS
from hatgame.knowledge.bounds import MOST_POWERS, Arithmetic, Bounded
from hatgame.knowledge.nodes import targets_of

Value = Any
"""A plain value, a `Bounded`, or a tuple of these."""
Names = Mapping[str, Value]


class Narrower:
    def __init__(self, maths: Arithmetic, names: Names, fixed: Evaluator) -> None:
        """`fixed` has the names that take one value in each box, which may not be numbers."""
        self._maths = maths
        self._names = names
        self._fixed = fixed

    def holds(self, formula: tree.Formula) -> Bounded:
        self._formula = formula
        return self._truth(formula.root, {})

    def gives(self, formula: tree.Formula, seat: int, column: Column) -> Bounded:
        self._formula = formula
        return self._equal(self._value(formula.root, {"me": seat}), known(self._maths, column))

    def _value(self, node: tree.Node, bound: Names) -> Value:
        maths = self._maths
        if node.needs and node.needs <= self._fixed.names.keys() - bound.keys():
            return known(maths, self._fixed.value(replace(self._formula, root=node), only=False))
        match node:
            case tree.Constant():
                return node.constant
            case tree.Name(name):
                return bound[name] if name in bound else self._names[name]
            case tree.Apply("not", [opposite]):
                return maths.opposite(self._truth(opposite, bound))
            case tree.Apply():
                return self._apply(node, [self._value(each, bound) for each in node.arguments])
            case tree.Logic() if node.kind.is_truth:
                return self._truth(node, bound)
            case tree.Choice():
                options = (self._value(each, bound) for each in (node.then, node.otherwise))
                return self._choose(self._truth(node.condition, bound), *options)
            case tree.Comprehension():
                items = tuple(self._items(node.item, node.loops, bound))
                return maths.anything if any(item is ... for item in items) else items
        return maths.anything

    def _truth(self, node: tree.Node, bound: Names) -> Bounded:
        if isinstance(node, tree.Logic):
            join = self._maths.both if node.operation == "and" else self._maths.either
            return reduce(join, (self._truth(each, bound) for each in node.operands))
        return self._as_truth(self._value(node, bound))

    def _as_truth(self, value: Value) -> Bounded:
        if not isinstance(value, Bounded):
            return self._number(bool(value))
        if not value.terms and value.low.min() >= 0 and value.high.max() <= 1:
            return value
        return self._maths.opposite(self._equal(value, 0))

    def _items(self, item: tree.Node, loops: Sequence[tree.Loop], bound: Names) -> Iterator[Value]:
        """Yield the items, and `...` wherever it is not certain which there are."""
        if not loops:
            yield self._value(item, bound)
            return
        loop, source = loops[0], self._value(loops[0].source, bound)
        if not isinstance(source, tuple):
            yield ...
            return
        for value in source:
            inner = {**bound, **targets_of(loop, value)}
            there = self._truth(loop.condition, inner) if loop.condition else self._number(1)
            if there.low.all():
                yield from self._items(item, loops[1:], inner)
            elif there.high.any():
                yield ...

    def _apply(self, node: tree.Apply, arguments: list[Value]) -> Value:
        maths, operation = self._maths, node.operation
        match operation, *arguments:
            case (
                ("list", *_)
                | ("len", tuple())
                | ("+", tuple(), tuple())
                | ("index", tuple(), int())
                | ("slice", tuple(), int() | None, int() | None, int() | None)
            ):
                pass  # these only move items about
            case _ if _is_plain(tuple(arguments)):
                pass
            case "==" | "!=", one, other:
                same = self._equal(one, other)
                return same if operation == "==" else maths.opposite(same)
            case "in" | "not in", value, tuple(items):
                found = self._over("any", [self._equal(value, item) for item in items])
                return found if operation == "in" else maths.opposite(found)
            case "count", tuple(items), value:
                return self._over("sum", [self._equal(value, item) for item in items])
            case "**", base, int(exponent) if 0 <= exponent <= MOST_POWERS:
                return self._over("product", [base] * exponent)
            case _, tuple(items):
                return self._over(operation, items)
            case _:
                number = self._arithmetic(operation, *map(self._number, arguments))
                return number or (maths.maybe if node.kind.is_truth else maths.anything)
        try:
            return OPERATIONS[operation].compute(*arguments)
        except FAILURES:
            return maths.anything

    def _arithmetic(self, operation: str, *numbers: Bounded) -> Bounded | None:
        maths = self._maths
        first, last = numbers[0], numbers[-1]
        if operation == "negative":
            return maths.negative(first)
        if operation == "abs":
            return maths.larger(maths.larger(first, maths.negative(first)), self._number(0))
        if operation in ("<", "<=", ">", ">="):
            low, high = (first, last) if "<" in operation else (last, first)
            return maths.at_most(maths.add(low, self._number("=" not in operation)), high)
        binary = {"+": maths.add, "-": maths.subtract, "*": maths.multiply, "**": maths.power}
        binary |= {"//": maths.divide, "%": maths.remainder}
        return binary[operation](*numbers) if operation in binary else None

    def _over(self, operation: str, items: Sequence[Value]) -> Value:
        """Apply a function of a list."""
        maths, zero, one = self._maths, self._number(0), self._number(1)
        # Known numbers go first, so that a variable is compared only with the one that matters.
        numbers = sorted(map(self._number, items), key=lambda number: len(number.terms))
        match operation:
            case "sum":
                return reduce(maths.add, numbers, zero)
            case "product":
                return reduce(maths.multiply, numbers, one)
            case "all":
                return reduce(maths.both, map(self._as_truth, items), one)
            case "any":
                return reduce(maths.either, map(self._as_truth, items), zero)
            case "max" | "min" if numbers:
                return reduce(maths.larger if operation == "max" else maths.smaller, numbers)
            case "distinct":
                pairs = [self._equal(*pair) for pair in combinations(items, 2)]
                return maths.opposite(self._over("any", pairs))
            case "sorted":
                for first, second in combinations(range(len(numbers)), 2):
                    pair = numbers[first], numbers[second]
                    numbers[first], numbers[second] = maths.smaller(*pair), maths.larger(*pair)
                return tuple(numbers)
        return maths.anything

    def _equal(self, one: Value, other: Value) -> Bounded:
        if isinstance(one, tuple) and isinstance(other, tuple):
            pairs = map(self._equal, one, other)
            return reduce(self._maths.both, pairs, self._number(len(one) == len(other)))
        return self._maths.equal(self._number(one), self._number(other))

    def _choose(self, truth: Bounded, then: Value, otherwise: Value) -> Value:
        if truth.low.all() or not truth.high.any():
            return then if truth.low.all() else otherwise
        if isinstance(then, tuple) and isinstance(otherwise, tuple) and len(then) == len(otherwise):
            return tuple(self._choose(truth, *pair) for pair in zip(then, otherwise, strict=True))
        return self._maths.choose(truth, self._number(then), self._number(otherwise))

    def _number(self, value: Value) -> Bounded:
        if isinstance(value, int):
            return self._maths.number(int(value))
        return value if isinstance(value, Bounded) else self._maths.anything


def known(maths: Arithmetic, column: Column) -> Value:
    """Take in a column that has one value for each box."""
    match column:
        case np.ndarray():
            return maths.number(column)
        case tuple():
            return tuple(known(maths, item) for item in column)
        case Listed(places, values) if all(isinstance(value, int) for value in values):
            return maths.number(np.array(values, object).take(places))
        case Listed(places, values):
            lengths = {len(value) if isinstance(value, tuple) else None for value in values}
            if None in lengths or len(lengths) > 1:
                return maths.anything
            return tuple(known(maths, Listed(places, part)) for part in zip(*values, strict=True))
    return column


def _is_plain(value: Value) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else type(value) is not Bounded
