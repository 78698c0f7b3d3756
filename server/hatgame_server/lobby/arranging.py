"""Spread guests over tables."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def line_up(guests: Sequence[T], order: Sequence[T | None]) -> list[T | None]:
    """Put guests in this order. Those that it leaves out take the gaps, and then go last."""
    named = set(order)
    others = (guest for guest in guests if guest not in named)
    return [*(next(others, None) if guest is None else guest for guest in order), *others]


def spread(line: Sequence[T | None], size: int, *, fill: bool) -> list[list[T | None]]:
    """Cut a line into as few tables as `size` allows, as evenly as may be.

    With `fill`, gaps make each table up to `size`. Without, nobody is left to sit alone.
    """
    tables = -(-sum(guest is not None or not fill for guest in line) // size)
    line = list(line)
    while len(line) > tables * size:  # no table is set for gaps alone
        del line[len(line) - 1 - line[::-1].index(None)]
    if not fill:
        tables = max(1, min(tables, len(line) // 2))
    each, over = divmod(len(line), max(tables, 1))
    guests = iter(line)
    groups = [list(islice(guests, each + (table < over))) for table in range(tables)]
    return [group + [None] * (size - len(group)) * fill for group in groups]
