"""Say a formula in plain English or, where that would be harder to read, quote it."""

from collections.abc import Callable, Sequence
from typing import Any

from hatgame.formulas.kinds import Kind
from hatgame.formulas.tree import (
    Apply,
    Comprehension,
    Constant,
    Formula,
    Knowledge,
    Logic,
    Loop,
    Name,
    Node,
)
from hatgame.text import listing

_LONGEST = 220
_RELATIONS = {
    "==": ("is", "!="),
    "!=": ("is not", "=="),
    "<": ("is less than", ">="),
    "<=": ("is at most", ">"),
    ">": ("is more than", "<="),
    ">=": ("is at least", "<"),
}
_OF = {
    "sum": "the sum of",
    "product": "the product of",
    "min": "the smallest of",
    "max": "the largest of",
    "gcd": "the greatest common divisor of",
    "digits": "the digits of",
}
_SIGNS = {"+": "plus", "-": "minus", "*": "times"}
_PLURALS = {"hats": "the hats", "calls": "the guesses"}
_PLACES = ("first", "second", "third", "fourth", "fifth")


class _AwkwardError(Exception):
    pass


def in_english(formula: Formula, colours: Sequence[str], me: int | None = None) -> str:
    """Name a formula's value. `me` is the seat, or None for "each player"."""
    return _attempt(formula, lambda: _Speaker(colours, me).noun(formula.root))


def as_a_claim(formula: Formula, colours: Sequence[str], me: int | None = None) -> str:
    """Say that a formula is true, as a clause that could follow "if"."""
    words = _attempt(formula, lambda: _Speaker(colours, me).claim(formula.root))
    return f"{words} holds" if is_quoted(words) else words


def is_quoted(words: str) -> bool:
    return words.startswith("`")


def value_in_english(value: Any, kind: Kind, colours: Sequence[str]) -> str:
    if isinstance(value, tuple):
        items = (value_in_english(item, kind.at(at), colours) for at, item in enumerate(value))
        return f"({', '.join(items)})"
    if isinstance(value, int) and kind.meaning == "colour" and 0 <= value < len(colours):
        return colours[value]
    if isinstance(value, int) and kind.meaning == "truth" and value in (0, 1):
        return "yes" if value else "no"
    return "nothing" if value in (None, "") else str(value)


def _attempt(formula: Formula, say: Callable[[], str]) -> str:
    try:
        words = say()
    except _AwkwardError:
        return f"`{formula.text}`"
    return words if len(words) <= _LONGEST else f"`{formula.text}`"


class _Speaker:
    def __init__(self, colours: Sequence[str], me: int | None) -> None:
        """`colours` is empty unless the hats have them."""
        self._colours = colours
        self._me = me
        self._compounds = 0

    def claim(self, node: Node, true: bool = True, *, inner: bool = False) -> str:
        """An `inner` claim must show where it ends."""
        is_ = "is" if true else "is not"
        match node:
            case Apply("not", [opposite]):
                return self.claim(opposite, not true, inner=inner)
            case Logic(word):
                return self._compound((word == "and") == true, _chained(node), true, inner)
            case Knowledge():
                return self._knowledge(node, self._seat(node.seat), true)
            case Apply("all" | "any" as quantifier, [values]):
                return self._quantified(quantifier == "all", values, true, inner)
            case Apply("==" | "!=" as sign, [left, right]):
                return self._equality(left, right, (sign == "==") == true, inner)
            case Apply(sign, [left, right]) if sign in _RELATIONS:
                relation = _RELATIONS[sign if true else _RELATIONS[sign][1]][0]
                return f"{self._number(left)} {relation} {self._number(right)}"
            case Apply("in" | "not in" as sign, [value, values]):
                is_ = "is" if (sign == "in") == true else "is not"
                if isinstance(values, Apply) and values.operation == "list":
                    options = [*map(self._like(value), values.arguments)]
                    if not any(map(_is_phrase, values.arguments)) or not options[1:]:
                        return f"{self.noun(value)} {is_} {listing(options, 'or')}"
                    if inner:
                        raise _AwkwardError
                    return f"{self.noun(value)} {is_} one of these: {'; '.join(options)}"
                return f"{self.noun(value)} {is_} among {self._several(values)}"
            case Apply("prime", [number]):
                return f"{self._number(number)} {is_} prime"
            case Apply("distinct", [values]):
                return f"{self._several(values)} are {'' if true else 'not '}all different"
            case Apply("index", [Name("right"), seat]):
                return f"{self._seat(seat)} {is_} right"
            case Name(name) if node.kind.is_truth:
                return f"{name} {is_} true"
        raise _AwkwardError

    def _compound(self, every: bool, operands: Sequence[Node], true: bool, inner: bool) -> str:
        self._compounds += 1
        if self._compounds > 2:
            raise _AwkwardError
        claims = [self.claim(each, true, inner=True) for each in operands]
        self._compounds -= 1
        word = "and" if every else "or"
        if inner or (word == "or" and any(" that " in claim for claim in claims[:-1])):
            return f"{'both' if every else 'either'} {f' {word} '.join(claims)}"
        simple = not any(mark in claim for claim in claims for mark in (" and ", " or ", " know"))
        return listing(claims, word) if simple else f", {word} ".join(claims)

    def _equality(self, left: Node, right: Node, equal: bool, inner: bool) -> str:
        is_ = "is" if equal else "is not"
        match left, right:
            case Apply("%", [number, Constant(2)]), Constant(0 | 1 as rest):
                return f"{self._number(number)} is {'odd' if rest == equal else 'even'}"
            case Apply("%", [number, divisor]), Constant(0):
                return f"{self._number(number)} {is_} a multiple of {self._number(divisor)}"
            case Apply("index", [Name("calls"), seat]), Constant(None):
                return f"{self._owner(seat)} call {is_} a pass"
            case (Apply() | Knowledge(), Apply() | Knowledge()) if (
                left.kind | right.kind
            ).is_truth:
                if inner:
                    raise _AwkwardError
                one, other = self.claim(left, inner=True), self.claim(right, equal, inner=True)
                return f"{one} exactly when {other}"
        same = " the same as" * (not isinstance(right, Constant) and left.kind.meaning == "colour")
        return f"{self.noun(left)} {is_}{same} {self._like(left)(right)}"

    def _quantified(self, every: bool, values: Node, true: bool, inner: bool) -> str:
        who = ("everyone" if true else "not everyone") if every else "someone" if true else "nobody"
        match values:
            case Name("right"):
                return f"{who} is right"
            case Name("hats") if len(self._colours) == 2:
                return f"{who} wears {self._colours[1]}"
            case Comprehension(
                Knowledge(seat=Name(seat), subject=tuple()) as item,
                [Loop(target, Constant(name="seats"), None)],
            ) if seat == target:
                return self._knowledge(item, who, True)
            case Comprehension(item, loops) if not inner:
                # To deny "for every" is to claim "for some", of the opposite.
                over = [self._loop(loop, "every" if every == true else "some") for loop in loops]
                return f"for {listing(over)}, {self.claim(item, true)}"
        raise _AwkwardError

    def _loop(self, loop: Loop, how_many: str) -> str:
        match loop:
            case Loop(str(name), Constant(name="seats"), None):
                return f"{how_many} seat {name}"
            case Loop(str(name), Name("hats"), None):
                return f"{how_many} hat {name}"
            case Loop(str(name), Apply("range", [Constant(int(stop))]), None):
                return f"{how_many} {name} from 0 to {stop - 1}"
        raise _AwkwardError

    def _knowledge(self, node: Knowledge, who: str, true: bool) -> str:
        knows = f"{who} {'knows' if true else 'does not know'}"
        if node.verb == "could":
            raise _AwkwardError
        if node.verb == "sure" and isinstance(node.subject, Node):
            return f"{knows} that {self.claim(node.subject, inner=True)}"
        return f"{knows} {self._subject(node)}"

    def _subject(self, node: Knowledge) -> str:
        match node.subject, node.seat:
            case Apply("index", [Name("hats"), Constant(wearer)]), Constant(seat) if wearer == seat:
                return "their own hat"
            case Node() as subject, _:
                return self.noun(subject)
            case tuple(questions), _ if len(set(questions)) == 1:
                return _Speaker(self._colours, None).noun(questions[0])
            case tuple(questions), Constant(int(seat)):
                return _Speaker(self._colours, None).noun(questions[seat])
        return "the answer to their question"

    def noun(self, node: Node) -> str:
        match node:
            case Constant(value, name):
                return "the number of players" if name == "players" else self._value(value, node)
            case Name("me"):
                return "their seat's number" if self._me is None else str(self._me)
            case Name(name) if name != "right":
                return _PLURALS.get(name, name)
            case Apply("index", [Name("hats" | "calls" as name), seat]):
                own = "own " * (name == "hats" and self._owner(seat) == "their")
                return f"{self._owner(seat)} {own}{'hat' if name == 'hats' else 'guess'}"
            case Apply("index", [Name(name), index]) if name != "right":
                place = self._me if _is_me(index) else getattr(index, "constant", None)
                if isinstance(place, int) and 0 <= place < len(_PLACES):
                    return f"the {_PLACES[place]} part of {name}"
            case Apply("list", [_, _, *_] as items) if not any(i.kind.lengths for i in items):
                names = [self.noun(item) for item in items]
                if any(_is_phrase(item) or isinstance(item, Logic | Knowledge) for item in items):
                    return f"these things: {'; '.join(names)}"
                return listing(names)
            case _ if node.kind.is_truth:
                return f"whether {self.claim(node, inner=True)}"
            case Apply():
                return self._amount(node)
        raise _AwkwardError

    def _amount(self, node: Apply) -> str:
        marked = self._colours[1] if len(self._colours) == 2 else None
        match node:
            case Apply("sum", [Name("right")]):
                return "the number of right guesses"
            case Apply("sum", [Name("hats")]) if marked:
                return f"the number of {marked} hats"
            case Apply("-", [Apply("sum", [Name("hats")]), Apply("index", [Name("hats"), seat])]):
                if _is_me(seat) and (marked or not self._colours):
                    others = f"the number of others in {marked}"
                    return others if marked else "the sum of the other players' hats"
            case Apply("count", [Name("hats"), Constant(int(hat)) as which]):
                name = self._colours[hat] if hat in range(len(self._colours)) else None
                return (
                    f"the number of {f'{name} hats' if name else f'hats with {self.noun(which)}'}"
                )
            case Apply("len", [Knowledge("could") as could]):
                who, subject = self._seat(could.seat), self._subject(could)
                return f"the number of possibilities that {who} sees for {subject}"
            case Apply("abs", [Apply("-", [one, other])]):
                return f"the difference between {self._term(one)} and {self._term(other)}"
            case Apply("negative", [Constant(number)]):
                return f"-{number}"
            case Apply("%", [number, Constant(divisor)]):
                return f"the remainder of {self._term(number)} divided by {divisor}"
            case Apply("**", [number, Constant(2)]):
                return f"the square of {self._term(number)}"
            case Apply(sign, [left, right]) if sign in _SIGNS and node.kind.is_number:
                chained = isinstance(left, Apply) and left.operation in (sign, "*")
                if chained or not _is_phrase(left):  # "the sum of the hats plus 1" reads two ways
                    first = self.noun(left) if chained else self._term(left)
                    return f"{first} {_SIGNS[sign]} {self._term(right)}"
            case Apply(function, [argument]) if function in _OF:
                of = self._term(argument) if function == "digits" else self._several(argument)
                if (argument.kind.item or argument.kind).meaning != "colour":
                    return f"{_OF[function]} {of}"
        raise _AwkwardError

    def _term(self, node: Node) -> str:
        """Name a part of a sum. English has no brackets, so it must not be a sum itself."""
        if node.kind.is_truth or (isinstance(node, Apply) and node.operation in (*_SIGNS, "%")):
            raise _AwkwardError
        return self._number(node)

    def _number(self, node: Node) -> str:
        if node.kind.meaning == "colour":  # "red plus blue" means nothing without the formula
            raise _AwkwardError
        return self.noun(node)

    def _several(self, node: Node) -> str:
        if isinstance(node, Apply) and node.operation == "list":
            return listing([self._term(item) for item in node.arguments])
        return self.noun(node)

    def _like(self, other: Node) -> Callable[[Node], str]:
        """Make a namer for what is compared with this. Beside a hat, 0 is a colour."""

        def name(node: Node) -> str:
            match node:
                case Constant(int(hat)) if other.kind.meaning == "colour":
                    if hat < len(self._colours):
                        return self._colours[hat]
                case Apply("list", items):
                    return f"({', '.join(map(self._term, items))})"
            return self.noun(node)

        return name

    def _value(self, value: Any, node: Node) -> str:
        return (
            str(value)
            if isinstance(value, bool)
            else value_in_english(value, node.kind, self._colours)
        )

    def _seat(self, node: Node) -> str:
        match node:
            case Name(name) if name != "me":
                return f"seat {name}"
            case Constant(int(seat), ""):
                return f"seat {seat}"
        raise _AwkwardError

    def _owner(self, node: Node) -> str:
        return "their" if _is_me(node) else f"{self._seat(node)}'s"


def _chained(node: Logic) -> list[Node]:
    """List the operands, with those of `a < b < c and d` as three."""
    operands = []
    for each in node.operands:
        if isinstance(each, Logic) and each.operation == node.operation:
            operands += _chained(each)
        else:
            operands.append(each)
    return operands


def _is_me(node: Node) -> bool:
    return isinstance(node, Name) and node.name == "me"


def _is_phrase(node: Node) -> bool:
    return isinstance(node, Apply) and node.operation not in ("index", "negative")
