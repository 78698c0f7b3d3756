"""The typed tree of a formula, and its value for one deal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hatgame.errors import FormulaError
from hatgame.formulas.kinds import Kind
from hatgame.formulas.operations import FAILURES, OPERATIONS, why_it_failed

Names = dict[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Node:
    kind: Kind
    steps: int = 1
    """The most work that one value takes."""
    may_fail: bool = False
    needs: frozenset[str] = frozenset()
    """The names that it reads from outside, and `KNOWLEDGE` if it asks what a seat knows."""

    def value(self, names: Names) -> Any:
        raise NotImplementedError("it needs all the deals at once")


KNOWLEDGE = "what seats know"


@dataclass(frozen=True, eq=False)
class Constant(Node):
    constant: Any
    name: str = ""
    """If it has one, such as `red` or `players`."""

    def value(self, names: Names) -> Any:
        return self.constant


@dataclass(frozen=True, eq=False)
class Name(Node):
    name: str

    def value(self, names: Names) -> Any:
        return names[self.name]


@dataclass(frozen=True, eq=False)
class Apply(Node):
    """One of the `OPERATIONS`."""

    operation: str
    arguments: tuple[Node, ...]

    def value(self, names: Names) -> Any:
        return OPERATIONS[self.operation].compute(*[each.value(names) for each in self.arguments])


@dataclass(frozen=True, eq=False)
class Logic(Node):
    """As in Python, it gives the first operand that settles the matter, and reads no further."""

    operation: Literal["and", "or"]
    operands: tuple[Node, ...]

    def value(self, names: Names) -> Any:
        for operand in self.operands:
            if bool(value := operand.value(names)) == (self.operation == "or"):
                break
        return value


@dataclass(frozen=True, eq=False)
class Choice(Node):
    condition: Node
    then: Node
    otherwise: Node

    def value(self, names: Names) -> Any:
        return (self.then if self.condition.value(names) else self.otherwise).value(names)


@dataclass(frozen=True, eq=False)
class Loop:
    """`for target in source if condition`."""

    target: str | tuple[str, ...]
    source: Node
    condition: Node | None


@dataclass(frozen=True, eq=False)
class Comprehension(Node):
    item: Node
    loops: tuple[Loop, ...]

    def value(self, names: Names) -> Any:
        return tuple(self._items(dict(names), self.loops))

    def _items(self, names: Names, loops: tuple[Loop, ...]) -> Iterator[Any]:
        loop, inner = loops[0], loops[1:]
        for value in loop.source.value(names):
            if isinstance(loop.target, str):
                names[loop.target] = value
            else:
                names.update(zip(loop.target, value, strict=True))
            if loop.condition is None or loop.condition.value(names):
                yield from self._items(dict(names), inner) if inner else [self.item.value(names)]


@dataclass(frozen=True, eq=False)
class Knowledge(Node):
    verb: Literal["could", "knows", "sure"]
    seat: Node
    subject: Node | tuple[Node, ...]
    """A formula, or else each seat's question, in which `me` is that seat."""


@dataclass(frozen=True, eq=False)
class Formula:
    key: str
    """The game-file key that states it."""
    text: str
    root: Node

    def value(self, names: Mapping[str, Any]) -> Any:
        """Evaluate it for one deal. The caller knows how to name the deal, should this fail."""
        try:
            return self.root.kind.plain(self.root.value(dict(names)))
        except FAILURES as error:
            raise self.failure(why_it_failed(error)) from None

    def failure(self, reason: str) -> FormulaError:
        return FormulaError(f"{self.key}: {self.text} {reason}")
