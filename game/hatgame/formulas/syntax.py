"""From a formula's text to Python's syntax tree, or to a message that points at the slip."""

import ast
import re
from collections.abc import Mapping

from hatgame.errors import GameError
from hatgame.text import FORMULA_TOKEN

MAX_LENGTH = 2000
_AROUND = 30

# What word processors and puzzle sites write for these signs.
_SIGNS = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00d7": "*", "\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
)
_SLIPS: Mapping[str, str] = {
    "=": "write == to compare",
    "===": "write == to compare",
    "!==": "write != for not equal",
    "<>": "write != for not equal",
    "=<": "write <= for at most",
    "=>": "write >= for at least, or (not a or b) for a implies b",
    "->": "write (not a or b) for a implies b",
    "^": "write ** for a power, or != for exclusive or",
    "&&": "write and",
    "&": "write and",
    "||": "write or",
    "|": "write or, or abs(...) for a size",
    "!": "write not",
    "~": "write not",
    "/": "write // to divide, rounding down, since all numbers are whole",
    "?": "write a if condition else b",
    "{": "write a list in ( ) or [ ]",
    "..": "write range(a, b + 1) for a to b",
    "#": "put comments outside the formula's quotes",
    "mod": "write % for a remainder",
    "AND": "write and, in small letters",
    "OR": "write or, in small letters",
    "NOT": "write not, in small letters",
}


def tidy(text: str) -> str:
    """Put a formula on one line, in plain signs."""
    return " ".join(text.translate(_SIGNS).split())


def mistake(text: str, place: int, problem: str) -> GameError:
    start, stop = max(place - _AROUND, 0), place + _AROUND
    excerpt = "..." * (start > 0) + text[start:stop] + "..." * (stop < len(text))
    return GameError(f"at character {place + 1} of `{excerpt}`: {problem}")


def parse(text: str) -> ast.expr:
    if not 0 < len(text) <= MAX_LENGTH:
        raise GameError(f"a formula needs from 1 to {MAX_LENGTH:,} characters, not {len(text):,}")
    for token in re.finditer(FORMULA_TOKEN, text):
        if problem := _slip(token[0]):
            raise mistake(text, token.start(), problem)
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        place = min(error.offset or len(text) + 1, len(text) + 1) - 1
        raise mistake(text, place, _in_plain_words(error, text[place:])) from None
    except (RecursionError, MemoryError):  # how the parser reports its own depth limits
        raise mistake(text, 0, "it is nested too deeply") from None


def _slip(token: str) -> str | None:
    """These are refused first, since Python would take some, or print a warning."""
    if token[0].isdigit() and not token.replace("_", "").isdigit():
        return "write a whole number, with * between it and a name, as in 2 * x"
    return "text cannot hold a backslash" if "\\" in token else _SLIPS.get(token)


def _in_plain_words(error: SyntaxError, rest: str) -> str:
    if not error.msg.startswith("invalid syntax"):
        return error.msg.partition(" (detected at")[0]
    if "comma" in error.msg:
        return "a comma or an operator is missing after this"
    return "a value or an operator is missing here" if rest else "it ends too soon"
