"""Look inside a formula's tree."""

from collections.abc import Iterator

from hatgame.formulas import tree
from hatgame.formulas.tree import Node


def parts_of(node: Node) -> tuple[Node, ...]:
    match node:
        case tree.Apply():
            return node.arguments
        case tree.Logic():
            return node.operands
        case tree.Choice():
            return node.condition, node.then, node.otherwise
        case tree.Comprehension():
            loops = (part for loop in node.loops for part in (loop.source, loop.condition) if part)
            return *loops, node.item
        case tree.Knowledge(subject=tuple(questions)):
            return node.seat, *dict.fromkeys(questions)
        case tree.Knowledge(subject=Node() as subject):
            return node.seat, subject
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in parts_of(node):
        yield from walk(part)


def readers_of(name: str, root: Node) -> list[Node]:
    """List the nodes that work directly on this name."""

    def is_it(node: Node) -> bool:
        return isinstance(node, tree.Name) and node.name == name

    return [root] if is_it(root) else [n for n in walk(root) if any(map(is_it, parts_of(n)))]


def targets_of(loop: tree.Loop, value: object) -> dict[str, object]:
    """Bind the names that follow a `for` to one item."""
    if isinstance(loop.target, str):
        return {loop.target: value}
    parts = value if isinstance(value, tuple) else [value] * len(loop.target)
    return dict(zip(loop.target, parts, strict=True))


def seats_asked(root: Node, players: int) -> list[int]:
    """List the seats whose knowledge a formula may ask about."""
    seats = [node.seat for node in walk(root) if isinstance(node, tree.Knowledge)]
    named = [seat.constant for seat in seats if isinstance(seat, tree.Constant)]
    return sorted(set(named)) if len(named) == len(seats) else list(range(players))
