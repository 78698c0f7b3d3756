"""A formula's value in many deals at once, in the cheapest form that holds it.

A column is one of these:

- a plain value, if it is the same in every deal;
- an array of whole numbers or of truths;
- a tuple of columns, for a list whose length is the same in every deal;
- `Listed`, for anything else.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.formulas.kinds import Kind

Column = Any
Index = NDArray[np.intp]

_WIDTHS = [(np.iinfo(kind).max, kind) for kind in (np.int8, np.int16, np.int32, np.int64)]


@dataclass(frozen=True, eq=False)
class Listed:
    """Each deal's place in a list of different values."""

    places: NDArray[Any]
    values: Sequence[Any]


def width_for(*kinds: Kind) -> type[np.signedinteger[Any]] | None:
    """Choose the narrowest integers, which are the quickest, that hold all these numbers."""
    most = max(kind.magnitude for kind in kinds)
    return next((width for top, width in _WIDTHS if most <= top), None)


def column_of(values: Sequence[Any], places: NDArray[Any], kind: Kind) -> Column:
    """Make the column that has, in each deal, the value at its place. Values may repeat."""
    width = width_for(kind)
    if width and all(isinstance(value, int) for value in values):
        return np.array(values, bool if kind.meaning == "truth" else width).take(places)
    known: dict[Any, int] = {}
    merged = [known.setdefault(value, len(known)) for value in values]
    return Listed(places if len(known) == len(values) else np.take(merged, places), list(known))


def arrays_in(column: Column) -> Iterator[NDArray[Any]]:
    if isinstance(column, tuple):
        for item in column:
            yield from arrays_in(item)
    elif isinstance(column, Listed | np.ndarray):
        yield column.places if isinstance(column, Listed) else column


def values_at(column: Column, deals: Index) -> Iterable[Any]:
    match column:
        case np.ndarray():
            values: list[Any] = column[deals].tolist()
            return values
        case Listed():
            return map(column.values.__getitem__, column.places[deals].tolist())
        case tuple() if next(arrays_in(column), None) is not None:
            return zip(*(values_at(item, deals) for item in column), strict=True)
    return repeat(column, len(deals))


def classes(column: Column, deals: int) -> tuple[Index, Index]:
    """Sort the deals by equal values. Return one deal of each class, and each deal's class."""
    keys, count = np.zeros(deals, np.int64), 1
    for array in arrays_in(column):
        low, high = int(array.min(initial=0)), int(array.max(initial=0))
        if (high - low) >> 31:
            array, low, high = np.unique(array, return_inverse=True)[1], 0, deals
        if count * (high - low + 1) >> 62:
            keys, count = np.unique(keys, return_inverse=True)[1], deals
        keys *= high - low + 1
        keys += array
        keys -= low
        count *= high - low + 1
    if count > 8 * deals:
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    # Few enough to tick off in a table, which is many times quicker than sorting.
    table = np.full(count, -1, np.intp)
    table[keys] = np.arange(deals)
    present = np.flatnonzero(table >= 0)
    samples, table[present] = table[present], np.arange(len(present))
    return samples, table.take(keys)


def as_listed(column: Column, deals: int, kind: Kind) -> Listed:
    """List a column's different values, spelled as players see them."""
    samples, places = classes(column, deals)
    return Listed(places, [kind.plain(value) for value in values_at(column, samples)])
