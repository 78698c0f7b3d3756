"""What is known of a value before any deal: whether it is a number, text or a list, and how big."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Literal

Span = tuple[int, int]
"""The least and the most."""

_MOST_PARTS = 64


@dataclass(frozen=True)
class Kind:
    """All that a value may be. `Kind()` is nothing, like an item of an empty list."""

    span: Span | None = None
    """If it may be a whole number."""
    meaning: Literal["number", "truth", "colour"] = "number"
    text: bool = False
    none: bool = False
    lengths: Span | None = None
    """If it may be a list."""
    item: "Kind | None" = None
    parts: tuple["Kind", ...] = ()
    """Each item's own kind, for a short list of fixed length."""

    @property
    def is_number(self) -> bool:
        return bool(self.span) and not (self.text or self.none or self.lengths)

    @property
    def is_truth(self) -> bool:
        return self.is_number and self.meaning == "truth"

    @cached_property
    def size(self) -> int:
        """The most cells that a value takes up, with those of the lists inside it."""
        if self.parts:
            return 1 + sum(part.size for part in self.parts)
        return 1 + self.lengths[1] * self.item.size if self.lengths and self.item else 1

    @property
    def depth(self) -> int:
        return 1 + self.item.depth if self.item else 0

    @property
    def magnitude(self) -> int:
        """The size of the largest number in it."""
        return max(*map(abs, self.span or (0, 0)), self.item.magnitude if self.item else 0)

    @property
    def noun(self) -> str:
        nouns = {
            "a number": self.span,
            "text": self.text,
            "a list": self.lengths,
            "None": self.none,
        }
        return " or ".join(noun for noun, possible in nouns.items() if possible) or "nothing"

    def at(self, index: int) -> "Kind":
        """Give the kind of one item of a list."""
        within = -len(self.parts) <= index < len(self.parts)
        return self.parts[index] if within else self.item or Kind()

    def __or__(self, other: "Kind") -> "Kind":
        if _NOTHING in (self, other) or self == other:
            return other if self == _NOTHING else self
        meanings = {kind.meaning for kind in (self, other) if kind.span}
        lists = [kind for kind in (self, other) if kind.lengths]
        parts = lists[0].parts if lists else ()
        if lists[1:]:
            alike = len(self.parts) == len(other.parts)
            parts = tuple(map(Kind.__or__, self.parts, other.parts)) if alike else ()
        return Kind(
            span=_hull(self.span, other.span),
            meaning=meanings.pop() if len(meanings) == 1 else "number",
            text=self.text or other.text,
            none=self.none or other.none,
            lengths=_hull(self.lengths, other.lengths),
            item=any_of(kind.item for kind in lists if kind.item) if lists else None,
            parts=parts,
        )

    def may_equal(self, other: "Kind") -> bool:
        """Whether the two could be of one sort. Numbers out of each other's range still are."""
        if self.lengths and other.lengths and self.item and other.item:
            return 0 in (self.lengths[0], other.lengths[0]) or self.item.may_equal(other.item)
        alike = (self.span and other.span) or (self.text and other.text)
        return bool(alike or (self.none and other.none) or {self, other} & {NONE, _NOTHING})

    def plain(self, value: Any) -> Any:
        """Spell equal values alike. True is 1, so a player must not be able to tell them apart."""
        if isinstance(value, tuple):
            return tuple(self.at(index).plain(item) for index, item in enumerate(value))
        if isinstance(value, int):
            return bool(value) if self.meaning == "truth" else int(value)
        return value


_NOTHING = Kind()
TRUTH = Kind((0, 1), "truth")
NONE = Kind(none=True)


def number(*values: int) -> Kind:
    return Kind((min(values), max(values)))


def list_of(item: Kind, shortest: int, longest: int) -> Kind:
    return Kind(lengths=(shortest, longest), item=item)


def row_of(parts: Sequence[Kind]) -> Kind:
    """Give the kind of a list with just these items."""
    kind = list_of(any_of(parts), len(parts), len(parts))
    short = sum(part.size for part in parts) <= _MOST_PARTS
    return replace(kind, parts=tuple(parts)) if short else kind


def any_of(kinds: Iterable[Kind]) -> Kind:
    return reduce(Kind.__or__, kinds, Kind())


def kind_of(value: object) -> Kind:
    match value:
        case bool():
            return TRUTH
        case int():
            return number(value)
        case tuple() if len(value) <= _MOST_PARTS:
            return row_of([kind_of(item) for item in value])
        case tuple():
            return list_of(kind_among(value), len(value), len(value))
    return NONE if value is None else Kind(text=True)


def kind_among(values: Sequence[Any]) -> Kind:
    """Give the kind of a value that is one of these."""
    whole = set(map(type, values)) == {int}  # a long range must be quick
    return number(*values) if whole else any_of(map(kind_of, values))


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort values, even of different sorts: None, then numbers, then text, then lists."""

    def key(value: Any) -> tuple[int, Any]:
        if isinstance(value, tuple):
            return 3, list(map(key, value))
        return (0, 0) if value is None else (1 + isinstance(value, str), value)

    return sorted(values, key=key)


def _hull(one: Span | None, other: Span | None) -> Span | None:
    return (min(one[0], other[0]), max(one[1], other[1])) if one and other else one or other
