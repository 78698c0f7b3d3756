"""Readers for single values. Each takes what people write, or says what would be valid."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import TypeVar

from hatgame.errors import GameError, did_you_mean
from hatgame.text import brief, fold, printable
from hatgame.text import word as word

T = TypeVar("T")

MAX_NAME = 60
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# Bounded, since 1e999999999 is short to write and slow to expand. "1.000" may mean a thousand.
_WHOLE = re.compile(r"[+-]?\d{1,18}(\.0{1,2})?")
_NUMBER = re.compile(r"\+?(\d{1,40}/\d{1,40}|(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[+-]?\d\d?)?)", re.I)
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(,\d{3})+(?!\w)")


def invalid(value: object, valid: str, words: Collection[str] = ()) -> GameError:
    shown = str(value)[:60] if isinstance(value, Decimal) else brief(value)
    hint = did_you_mean(value, words) if isinstance(value, str) else ""
    return GameError(f"{shown} is not valid{hint}; use {valid}")


def either(words: Collection[str]) -> str:
    *first, last = (f'"{word}"' for word in words)
    return f"{', '.join(first)} or {last}" if first else last


def choice(value: object, words: Collection[str]) -> str:
    if word(value) not in words:
        raise invalid(value, either(words), words)
    return word(value)


def flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if word(value) not in _FLAGS:
        raise invalid(value, "true or false")
    return _FLAGS[word(value)]


def as_whole(value: object) -> int | None:
    if isinstance(value, Integral):
        return None if isinstance(value, bool) else int(value)
    if isinstance(value, str | float | Decimal) and _WHOLE.fullmatch(text := str(value).strip()):
        return int(text.partition(".")[0])
    return None


def whole(value: object, low: int, high: int, words: Mapping[str, int] | None = None) -> int:
    """Read a whole number from `low` to `high`, or a word that stands for one."""
    if words and word(value) in words:
        return words[word(value)]
    number = as_whole(value)
    if number is None or not low <= number <= high:
        valid = f"a whole number from {low} to {high}"
        raise invalid(value, f"{valid}, or {either(words)}" if words else valid, words or ())
    return number


def weight(value: object) -> Fraction:
    """Read a positive number exactly, so that 0.1 is 1/10."""
    text = "" if isinstance(value, int) and value > 10**40 else str(value).strip()
    if not _NUMBER.fullmatch(text) or re.search(r"/0+$", text) or not Fraction(text):
        raise invalid(value, 'a positive number of up to 40 digits, such as 3, 0.25 or "1/3"')
    return Fraction(text)


def odds(value: object) -> Fraction:
    """Read a chance from 0 to 1, which may be written as a percentage."""
    text = "" if isinstance(value, int) and value not in (0, 1) else str(value).strip()
    number = text.removesuffix("%").strip()
    if _NUMBER.fullmatch(number) and not re.search(r"/0+$", number):
        chance = Fraction(number) / (100 if text.endswith("%") else 1)
        if chance <= 1:
            return chance
    raise invalid(value, 'a chance from 0 to 1, such as 0.1, "1/10" or "10%"')


def split_commas(text: str, largest: int = 0) -> list[str]:
    """Split a list, unless a comma in it may mark thousands.

    It may in "1,000", in "1,500, 2", and in "1,500" if a lone number up to `largest` would do.
    """
    for match in _THOUSANDS.finditer(text):
        number = match[0].replace(",", "")
        if ",0" in match[0] or ", " in text or Decimal(number) <= largest:
            raise GameError(
                f"{brief(match[0])} could be one number or several; write {number[:60]} with no "
                "comma, or put a space after each comma of a list"
            )
    return text.split(",")


def items(value: object, read: Callable[[object], T], length: int = 0, per: str = "") -> list[T]:
    """Read a list, text with commas, or a lone item. `length`, if given, is one `per` something."""
    if isinstance(value, str):
        value = split_commas(value)
    entries = value if isinstance(value, list | tuple) else [value]
    if length and len(entries) != length:
        raise GameError(f"it needs one entry per {per}, which is {length}, and has {len(entries)}")
    return [read(entry) for entry in entries]


def text(value: object, longest: int) -> str:
    if not (isinstance(value, str | Decimal) or (type(value) is int and abs(value) < 10**18)):
        raise invalid(value, "text in quotes")
    clean = unicodedata.normalize("NFC", " ".join(str(value).split()))
    if len(clean) > longest or printable(clean) != clean:
        raise invalid(value, f"text of up to {longest} characters, with no control characters")
    return clean


def paragraphs(value: object, longest: int) -> str:
    """Read text whose blank lines matter."""
    parts = re.split(r"\n\s*\n", value) if isinstance(value, str) else [value]
    clean = "\n\n".join(filter(None, (text(part, longest) for part in parts)))
    if len(clean) > longest:
        raise invalid(value, f"text of up to {longest} characters")
    return clean


def colour_list(value: object) -> tuple[str, ...]:
    names = items(value, lambda name: text(name, MAX_NAME))
    taken = set()
    for number, name in enumerate(names):
        if not name or fold(name) == "pass" or as_whole(name) not in (None, number):
            raise invalid(name, "a name that cannot be mistaken for a pass or a colour's number")
        if fold(name) in taken:
            raise GameError(f"{name!r} is named twice")
        taken.add(fold(name))
    return tuple(names)


def hat_reader(names: Sequence[str], numbers: Sequence[int] = ()) -> Callable[[object], int]:
    """Make a reader that gives a hat's place among the game's numbers or colours."""
    if not numbers:
        return colour_reader(names)
    places: dict[int | None, int] = {number: place for place, number in enumerate(numbers)}

    def read(value: object) -> int:
        if (number := as_whole(value)) not in places:
            some = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
            raise invalid(value, f"one of this game's numbers ({some})")
        return places[number]

    return read


def colour_reader(names: Sequence[str]) -> Callable[[object], int]:
    """Make a reader for one of these colours, by name or by number."""
    numbers = {fold(name): number for number, name in enumerate(names)}

    def read(value: object) -> int:
        number = as_whole(value)
        if number is None and isinstance(value, str):
            # "colour 17" is what one with no name is called, and goes on working if it gets one.
            number = numbers.get(fold(value), as_whole(fold(value).removeprefix("colour ")))
        if number is None or not 0 <= number < len(names):
            some = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
            valid = f"a colour ({some}) or its number, from 0 to {len(names) - 1}"
            raise invalid(value, valid, numbers)
        return number

    return read


def counts(value: object, low: int, high: int, length: int = 0, per: str = "") -> tuple[int, ...]:
    if isinstance(value, str) and not length:  # nothing else says how many numbers are meant
        value = split_commas(value, largest=high)
    return tuple(items(value, lambda v: whole(v, low, high), length, per))


def set_of_counts(value: object, high: int) -> tuple[int, ...]:
    numbers = tuple(sorted(set(counts(value, 0, high))))
    if not numbers:
        raise GameError(f"the list is empty; give whole numbers from 0 to {high}")
    return numbers
