"""Read a formula into the typed tree, refusing all that is wrong, unknown or could be too big."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, TypeVar

from hatgame.errors import GameError, did_you_mean
from hatgame.formulas import tree
from hatgame.formulas.kinds import TRUTH, Kind, any_of, kind_of, list_of
from hatgame.formulas.operations import (
    FUNCTIONS,
    MAX_DIGITS,
    OPERATIONS,
    TOO_BIG,
    MistakeError,
    items_of,
)
from hatgame.formulas.syntax import mistake, parse
from hatgame.formulas.tree import Formula, Node
from hatgame.text import fold

N = TypeVar("N", bound=Node)

MAX_STEPS = 200_000
MAX_DEPTH = 60
MAX_LIST_DEPTH = 4
MAX_POSSIBILITIES = 1000  # that `could` may give, which is checked once the deals are known

_SIGNS: Mapping[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "==", ast.IsNot: "!="},
    **{ast.USub: "negative", ast.Not: "not"},
}
VERBS: Mapping[str, Literal["could", "knows", "sure"]] = {
    "could": "could",
    "knows": "knows",
    "sure": "sure",
}
_INSTEAD = {
    "set": "use distinct(values), or sum(v in values for v in range(...)) to count them",
    "int": "True and False already count as 1 and 0",
    "str": "use digits(number)",
    "pow": "write ** for a power",
    "true": "write True",
    "false": "write False",
}


@dataclass(frozen=True)
class Scope:
    """What a formula may mention."""

    names: Mapping[str, Kind]
    constants: Mapping[str, tree.Constant] = field(default_factory=dict)
    absent: Mapping[str, str] = field(default_factory=dict)
    """Names that mean something elsewhere, each with why it does not here."""
    questions: tuple[Node, ...] | None = None
    """Each seat's, if it has one, where a formula may ask what seats know."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The text that the game's values hold, by its folded form, unless that has two spellings."""
    looped: frozenset[str] = frozenset()
    """The names that a `for` has given."""

    def plus(self, **names: Kind) -> "Scope":
        return replace(self, names={**self.names, **names})


def read_formula(key: str, text: str, scope: Scope) -> Formula:
    try:
        return Formula(key, text, _Reader(text).read(parse(text), scope))
    except GameError as error:
        raise GameError(f"{key}: {error}") from None


def read_condition(key: str, text: str, scope: Scope) -> Formula:
    formula = read_formula(key, text, scope)
    try:
        _require_a_condition(formula.root)
    except MistakeError as error:
        raise GameError(f"{key}: {mistake(text, 0, str(error))}") from None
    return formula


def _require_a_condition(node: Node) -> None:
    """As in Python, any value will do, but one that could never be false is surely a slip."""
    kind = node.kind
    if kind.lengths and kind.lengths[0] and not (kind.span or kind.none or kind.text):
        raise MistakeError("a list is always true; write all(...) or any(...) around it")
    never_zero = kind.span and kind.is_number and not kind.span[0] <= 0 <= kind.span[1]
    if never_zero and node.needs and not node.may_fail:
        raise MistakeError(
            "this number is never 0, so it is always true; compare it with something"
        )


def apply(operation: str, *arguments: Node) -> tree.Apply:
    kinds = [each.kind for each in arguments]
    kind, may_fail, steps = OPERATIONS[operation].forecast(*kinds)
    # Taking one item costs nothing, however long the list.
    steps += kind.size + (0 if operation in ("index", "len") else sum(k.size for k in kinds))
    return _above(arguments, tree.Apply(operation, arguments, kind=kind), steps, may_fail)


def _above(parts: Iterable[Node], node: N, steps: int = 1, may_fail: bool = False) -> N:
    """Add up what a node's parts cost, risk and need."""
    needs = node.needs
    for part in parts:
        steps, may_fail, needs = steps + part.steps, may_fail or part.may_fail, needs | part.needs
    return replace(node, steps=steps, may_fail=may_fail, needs=needs)


def _all_of(conditions: Sequence[Node]) -> Node:
    return _logic("and", conditions) if conditions[1:] else conditions[0]


def _logic(operation: Literal["and", "or"], operands: Sequence[Node]) -> Node:
    kinds, last = [each.kind for each in operands], operands[-1]
    bare = isinstance(last, tree.Constant) and not last.kind.is_truth
    if bare and (kinds[0].is_truth or isinstance(operands[0], tree.Constant)):
        raise MistakeError(f"`{operation}` joins conditions; for one of several, write x in (1, 2)")
    if operation == "or":  # so that `calls[0] or 0` is a number
        kinds[:-1] = (replace(kind, none=False) for kind in kinds[:-1])
    return _above(operands, tree.Logic(operation, tuple(operands), kind=any_of(kinds)))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._depth = 0

    def read(self, syntax: ast.expr, scope: Scope) -> Node:
        with self._blaming(syntax):
            if self._depth == MAX_DEPTH:
                raise MistakeError(
                    f"it is nested over {MAX_DEPTH} deep; sum(...) adds many at once"
                )
            self._depth += 1
            node = self._node(syntax, scope)
            self._depth -= 1
            if node.kind.magnitude >= 10**MAX_DIGITS:
                raise MistakeError(TOO_BIG)
            if node.kind.depth > MAX_LIST_DEPTH:
                raise MistakeError(f"lists may be nested only {MAX_LIST_DEPTH} deep")
            if node.steps > MAX_STEPS:
                raise MistakeError(f"this could take over {MAX_STEPS:,} steps on one deal")
            return node

    @contextmanager
    def _blaming(self, syntax: ast.expr) -> Iterator[None]:
        try:
            yield
        except MistakeError as error:
            place = len(self._text.encode()[: syntax.col_offset].decode())
            raise mistake(self._text, place, str(error)) from None

    def _node(self, syntax: ast.expr, scope: Scope) -> Node:
        def read(*parts: ast.expr | None) -> list[Node]:
            return [_constant(None) if part is None else self.read(part, scope) for part in parts]

        match syntax:
            case ast.Constant(str(text)) if scope.texts.get(fold(text), text) != text:
                raise MistakeError(f"this game spells it {scope.texts[fold(text)]!r}")
            case ast.Constant(int() | str() | None as value):
                return _constant(value)
            case ast.Constant(float()):
                raise MistakeError("all numbers are whole; multiply both sides to lose the point")
            case ast.Name(name):
                return _name(name, scope)
            case ast.Tuple(items) | ast.List(items):
                return apply("list", *read(*items))
            case ast.UnaryOp(ast.UAdd(), operand):
                return apply("+", _constant(0), *read(operand))
            case ast.UnaryOp(sign, operand) if type(sign) in _SIGNS:
                return apply(_SIGNS[type(sign)], *read(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                return apply(_SIGNS[type(sign)], *read(left, right))
            case ast.Compare(first, signs, rest):
                pairs = zip(signs, pairwise(read(first, *rest)), strict=True)
                return _all_of([apply(_SIGNS[type(sign)], *pair) for sign, pair in pairs])
            case ast.BoolOp(word, operands):
                return _logic("and" if isinstance(word, ast.And) else "or", read(*operands))
            case ast.IfExp(condition, then, otherwise):
                parts = read(condition, then, otherwise)
                return _above(parts, tree.Choice(*parts, kind=parts[1].kind | parts[2].kind))
            case ast.Subscript(values, ast.Slice(start, stop, step)):
                return apply("slice", *read(values, start, stop, step))
            case ast.Subscript(values, index):
                return apply("index", *read(values, index))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension(item, loops, scope)
            case ast.Call(ast.Name(name), arguments, []) if name in VERBS:
                return _knowledge(VERBS[name], scope, read(*arguments))
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                return _call(name, read(*arguments))
            case ast.Call(ast.Name(name), _, []):
                known = [*FUNCTIONS, *VERBS]
                hint = _INSTEAD.get(name) or f"the functions are {', '.join(known)}"
                if name in scope.names:
                    hint = f"write {name}[...] for an item, or {name} * (...) to multiply"
                raise MistakeError(
                    f"there is no function {name}{did_you_mean(name, known)}; {hint}"
                )
            case ast.Attribute() | ast.Call(ast.Attribute()):
                raise MistakeError("values have no attributes; write count(hats, red), for one")
        raise MistakeError("this part of Python is not part of a formula")

    def _comprehension(
        self, syntax: ast.expr, clauses: Sequence[ast.comprehension], scope: Scope
    ) -> Node:
        loops, bound, needs = [], set[str](), set[str]()
        fewest = most = steps = 1
        may_fail = False

        def read(part: ast.expr) -> Node:
            nonlocal steps, may_fail
            node = self.read(part, scope)
            steps += most * (1 + node.steps)
            may_fail |= node.may_fail
            needs.update(node.needs - bound)
            return node

        if len(clauses) > MAX_DEPTH // 10 or any(clause.is_async for clause in clauses):
            raise MistakeError(f"a comprehension has up to {MAX_DEPTH // 10} plain `for` parts")
        for clause in clauses:
            source = read(clause.iter)
            with self._blaming(clause.iter):
                each, (shortest, longest) = items_of(source.kind)
            with self._blaming(clause.target):
                kinds = _targets(clause.target, each, scope)
            scope = replace(scope.plus(**kinds), looped=scope.looped.union(kinds))
            may_fail |= source.kind.none
            bound.update(kinds)
            fewest, most = 0 if clause.ifs else fewest * shortest, most * longest
            target = clause.target.id if isinstance(clause.target, ast.Name) else tuple(kinds)
            condition = _all_of([*map(read, clause.ifs)]) if clause.ifs else None
            loops.append(tree.Loop(target, source, condition))
        item = read(syntax)
        kind = list_of(item.kind, fewest, most)
        return tree.Comprehension(
            item, tuple(loops), kind=kind, steps=steps, may_fail=may_fail, needs=frozenset(needs)
        )


def _constant(value: Any) -> Node:
    return tree.Constant(value, kind=kind_of(value))


def _name(name: str, scope: Scope) -> Node:
    if name in scope.names:
        return tree.Name(name, kind=scope.names[name], needs=frozenset([name]))
    if name in scope.constants:
        return scope.constants[name]
    if name in FUNCTIONS or name in VERBS:
        raise MistakeError(f"{name} is a function; write {name}(...)")
    if reason := scope.absent.get(name) or _INSTEAD.get(name):
        raise MistakeError(f"{name} means nothing here; {reason}")
    if text := scope.texts.get(fold(name)):
        raise MistakeError(f"{name} is unknown; text needs quotes, as in {text!r}")
    known = [*scope.names, *scope.constants]
    some = ", ".join(known[:12]) + ", ..." * (len(known) > 12)
    raise MistakeError(f"{name} is unknown{did_you_mean(name, known)}; the names here are {some}")


def _targets(target: ast.expr, kind: Kind, scope: Scope) -> dict[str, Kind]:
    """Give the names that follow a `for`, each with its kind."""
    parts = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    if len(set(names)) != len(parts) or not parts:
        raise MistakeError("`for` needs a name, or different names with commas between them")
    if taken := [name for name in names if name in scope.constants]:
        raise MistakeError(f"{taken[0]} already means something; choose another name")
    if isinstance(target, ast.Name):
        return {target.id: kind}
    if kind.none or items_of(kind)[1] != (len(names), len(names)):
        raise MistakeError(f"these {len(names)} names need items that are lists of {len(names)}")
    return {name: kind.at(index) for index, name in enumerate(names)}


def _call(name: str, arguments: Sequence[Node]) -> Node:
    usage = FUNCTIONS[name].usage
    if usage.endswith("(values)") and arguments[1:] and not arguments[0].kind.lengths:
        arguments = [apply("list", *arguments)]  # max(x, y)
    if len(arguments) not in ((1, 2, 3) if name == "range" else (1 + usage.count(","),)):
        raise MistakeError(f"write {usage}")
    return apply(name, *arguments)


def _knowledge(
    verb: Literal["could", "knows", "sure"], scope: Scope, arguments: Sequence[Node]
) -> Node:
    if scope.questions is None:
        raise MistakeError(f"only dialogue and answer can ask what a seat knows, as {verb} does")
    if not 1 + (verb == "sure") <= len(arguments) <= 2:
        raise MistakeError(f"write {verb}(seat, formula), or for several, {verb}(0, (x, y))")
    seat, *stated = arguments
    if not (subjects := stated or list(dict.fromkeys(scope.questions))):
        raise MistakeError(f"this game has no hats or question, so write {verb}(seat, formula)")
    if stated and not stated[0].needs:
        raise MistakeError("this is always known; to know that x is 3, write sure(0, x == 3)")
    if stated and verb == "sure":
        _require_a_condition(stated[0])
    if stated and stated[0].needs <= scope.looped:
        raise MistakeError(
            f"{min(stated[0].needs)} keeps its value in every deal that a seat imagines, so it is "
            f"always known; name the deal itself, as in {verb}(0, hats[j]) for j in seats"
        )
    seats = len(scope.constants["seats"].constant)
    low, high = seat.kind.span or (0, 0)
    if not seat.kind.is_number or high < 0 or low >= seats:
        raise MistakeError(f"{verb} needs a seat first, from 0 to {seats - 1}")
    kind = TRUTH
    if verb == "could":
        value = any_of(subject.kind for subject in subjects)
        width = value.span[1] - value.span[0] + 1 if value.span and value.is_number else MAX_STEPS
        kind = list_of(value, 1, min(width, MAX_POSSIBILITIES))
    subject = stated[0] if stated else scope.questions
    node = tree.Knowledge(verb, seat, subject, kind=kind, needs=frozenset([tree.KNOWLEDGE]))
    node = _above([seat, *subjects], node, may_fail=low < 0 or high >= seats)
    return node if stated else replace(node, needs=node.needs - {"me"})
