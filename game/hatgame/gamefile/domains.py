"""Ranges and lists of values: what `numbers`, `unknowns` and `choices` are made of."""

import keyword
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

from hatgame.calls import Value
from hatgame.errors import GameError
from hatgame.gamefile import values
from hatgame.gamefile.keys import KEYS
from hatgame.text import brief, fold

MAX_VALUES = 30_000
"""Of all the unknowns together, where a list counts for its items."""
MAX_CHOICES = 10_000
MAX_UNKNOWNS = 100
_LARGEST = 10**18 - 1
_DEEPEST = 3

_RANGE = re.compile(r"\s*([+-]?\d+)\s*(?:\.\.\.?|\u2026|to|[-\u2013])\s*([+-]?\d+)\s*")
_NAME = re.compile(r"[^\W\d]\w{0,59}")


def read_values(
    written: object, most: int, names: Mapping[str, int] | None = None
) -> Sequence[Value]:
    """Read a range or a list of different values. `names` are words that stand for numbers."""
    if isinstance(written, str) and (ends := _RANGE.fullmatch(written.replace("\u2212", "-"))):
        low, high = (values.whole(end, -_LARGEST, _LARGEST) for end in ends.groups())
        if low > high:
            raise GameError(f'{brief(written)} is empty; put the lower number first, as in "1..9"')
        _require_few(high - low + 1, most)
        return range(low, high + 1)
    if isinstance(written, str) and re.fullmatch(r"\s*-?\d+\s*\.\.+\s*", written):
        raise GameError(f"{brief(written)} needs a top; to hide that, add open_ended = true")
    if isinstance(written, str) and "," in written:
        items = map(str.strip, values.split_commas(written))
        written = [item if values.as_whole(item) is None else Decimal(item) for item in items]
    if not isinstance(written, list | tuple | range) or not written:
        raise values.invalid(
            written, 'a range of whole numbers such as "1..9", or a list of values'
        )
    _require_few(_cells(written, most), most)
    listed = [_value(item, names or {}) for item in written]
    seen = set()
    for value in listed:
        if value in seen:
            raise GameError(f"{brief(value)} is listed twice")
        seen.add(value)
    return listed


def read_numbers(written: object, most: int) -> Sequence[int]:
    numbers = read_values(written, most)
    if len(numbers) < 2:
        raise GameError("a game needs at least 2 different numbers")
    if isinstance(numbers, range):
        return numbers
    return [values.whole(number, -_LARGEST, _LARGEST) for number in numbers]


def read_unknowns(
    written: object, taken: Collection[str], open_ended: bool
) -> tuple[tuple[str, str | tuple[Value, ...]], ...]:
    """Only a range has no top when the game is `open_ended`, so then a list stays a list."""
    if not isinstance(written, Mapping) or not 1 <= len(written) <= MAX_UNKNOWNS:
        example = '{ x = "1..9", day = ["Monday", "Friday"] }'
        raise values.invalid(written, f"up to {MAX_UNKNOWNS} names with values, such as {example}")
    unknowns, room = [], MAX_VALUES
    for name, stated in written.items():
        if not (isinstance(name, str) and _NAME.fullmatch(name) and name.isidentifier()):
            raise values.invalid(name, "a name of letters, digits and _, that starts with a letter")
        if name in taken or keyword.iskeyword(name):
            raise GameError(f"{name} already means something in a formula; choose another name")
        try:
            listed = read_values(stated, room)
        except GameError as error:
            hint = "; if it is a key, move it above the [unknowns] header" * (name in KEYS)
            raise GameError(f"{name}: {error}{hint}") from None
        room -= _cells(listed, room)
        ranged = isinstance(listed, range) or (not open_ended and _is_run(listed))
        unknowns.append((name, f"{listed[0]}..{listed[-1]}" if ranged else tuple(listed)))
    return tuple(unknowns)


def holds_text(value: object) -> bool:
    return any(map(holds_text, value)) if isinstance(value, tuple) else isinstance(value, str)


def _is_run(listed: Sequence[Any]) -> bool:
    return all(type(value) is int and value == listed[0] + n for n, value in enumerate(listed))


def _cells(written: object, most: int, depth: int = 0) -> int:
    if not isinstance(written, list | tuple | range):
        return 1
    if depth > _DEEPEST:
        raise GameError(f"a value's lists may be nested only {_DEEPEST} deep")
    if isinstance(written, range) or len(written) > most:
        return len(written)
    return max(1, sum(_cells(item, most, depth + 1) for item in written))


def _require_few(count: int, most: int) -> None:
    if count > most:
        raise GameError(f"{count:,} values are too many; there is room for {most:,}")


def _value(written: object, names: Mapping[str, int]) -> Value:
    if isinstance(written, list | tuple):
        return tuple(_value(item, names) for item in written)
    if isinstance(written, bool):
        return written
    if isinstance(written, str) and values.as_whole(written) is None:
        return names.get(fold(written), values.text(written, values.MAX_NAME))
    return values.whole(written, -_LARGEST, _LARGEST)
