"""The operations that numpy can do on whole arrays. A test holds them equal to `operations.py`.

Each takes the integer type that holds its numbers, and then its arguments as columns. It returns
NotImplemented for any that it does not suit, or on which the operation could fail.
"""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import combinations
from typing import Any

import numpy as np

from hatgame.formulas.columns import Column

Shortcut = Callable[..., Column]

_FEW = 16


def _numbers(*columns: Column) -> bool:
    return all(isinstance(column, int | np.ndarray) for column in columns)


def _row(column: Column) -> bool:
    return isinstance(column, tuple) and bool(column) and _numbers(*column)


def _arithmetic(function: Any, defined: Callable[[Column], Any] = lambda last: True) -> Shortcut:
    def shortcut(width: Any, *columns: Column) -> Column:
        suits = _numbers(*columns) and defined(columns[-1])
        return function(*columns, dtype=width, casting="unsafe") if suits else NotImplemented

    return shortcut


def _comparison(function: Any) -> Shortcut:
    return lambda width, *columns: function(*columns) if _numbers(*columns) else NotImplemented


def _equal(width: Any, left: Column, right: Column) -> Column:
    if _row(left) and _row(right):
        return len(left) == len(right) and reduce(np.logical_and, map(np.equal, left, right))
    return left == right if _numbers(left, right) else NotImplemented


def _count(width: Any, values: Column, value: Column) -> Column:
    if not isinstance(values, tuple) or (len(values) > _FEW and isinstance(values[-1], int)):
        return NotImplemented  # a long fixed list is quicker to look things up in
    matches = tuple(_equal(width, item, value) for item in values)
    return _sum(width, matches)


def _within(width: Any, value: Column, values: Column) -> Column:
    count = _count(np.int32, values, value)
    return count if count is NotImplemented else count > 0


def _opposite(shortcut: Shortcut) -> Shortcut:
    def opposite(*arguments: Any) -> Column:
        column = shortcut(*arguments)
        return column if column is NotImplemented else np.logical_not(column)

    return opposite


def _fold(function: Any) -> Shortcut:
    def shortcut(width: Any, values: Column) -> Column:
        if not _row(values):
            return NotImplemented
        step = partial(function, dtype=width, casting="unsafe")
        return reduce(step, values[1:], np.asarray(values[0]).astype(width, copy=False))

    return shortcut


def _sorted(width: Any, values: Column) -> Column:
    if not _row(values):
        return NotImplemented
    return tuple(np.sort(np.broadcast_arrays(*values), axis=0))


def _distinct(width: Any, values: Column) -> Column:
    if not _row(values):
        return NotImplemented
    if len(values) <= _FEW:
        return reduce(np.logical_and, (a != b for a, b in combinations(values, 2)), True)
    rows = np.sort(np.broadcast_arrays(*values), axis=0)
    return (rows[1:] != rows[:-1]).all(axis=0)


def _index(width: Any, values: Column, index: Column) -> Column:
    if not (isinstance(values, tuple) and _numbers(index)):
        return NotImplemented
    if np.min(index) < -len(values) or np.max(index) >= len(values):
        return NotImplemented
    if isinstance(index, int):
        return values[index]
    if not _row(values) or all(isinstance(value, int) for value in values):
        return NotImplemented
    rows = np.array(np.broadcast_arrays(*values))
    return np.take_along_axis(rows, index.astype(np.intp)[None], axis=0)[0]


def _slice(width: Any, values: Column, *ends: Column) -> Column:
    fixed = all(isinstance(end, int | None) for end in ends) and ends[2] != 0
    return values[slice(*ends)] if fixed and isinstance(values, tuple) else NotImplemented


def _add(width: Any, left: Column, right: Column) -> Column:
    if isinstance(left, tuple) and isinstance(right, tuple):
        return left + right
    return _arithmetic(np.add)(width, left, right)


_sum = _fold(np.add)

SHORTCUTS: Mapping[str, Shortcut] = {
    "+": _add,
    "-": _arithmetic(np.subtract),
    "*": _arithmetic(np.multiply),
    "//": _arithmetic(np.floor_divide, np.all),
    "%": _arithmetic(np.remainder, np.all),
    "**": _arithmetic(np.power, lambda exponent: np.min(exponent) >= 0),
    "negative": _arithmetic(np.negative),
    "abs": _arithmetic(np.absolute),
    "not": _comparison(np.logical_not),
    "==": _equal,
    "!=": _opposite(_equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "in": _within,
    "not in": _opposite(_within),
    "index": _index,
    "slice": _slice,
    "list": lambda width, *items: items,
    "len": lambda width, values: len(values) if isinstance(values, tuple) else NotImplemented,
    "sum": _sum,
    "product": _fold(np.multiply),
    "min": _fold(np.minimum),
    "max": _fold(np.maximum),
    "all": lambda width, values: _fold(np.logical_and)(bool, values),
    "any": lambda width, values: _fold(np.logical_or)(bool, values),
    "count": _count,
    "sorted": _sorted,
    "distinct": _distinct,
}
