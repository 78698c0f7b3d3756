"""From a game file's bytes to its keys and values, or to a message that shows the faulty line."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from hatgame.errors import GameError
from hatgame.gamefile.slips import bare, requoted, unwrapped
from hatgame.rules import FORMULA_KEYS
from hatgame.text import brief, decode

_BARE_FORMULA = re.compile(rf"""\s*({"|".join(FORMULA_KEYS)})\s*=[^"']*$""")
_LAST_COMMA = re.compile(r",\s*[]}]\Z")
_MOST_PARTS = 8
_MANY_PARTS = re.compile(rf"(?:\.[^.=,\n]*+){{{_MOST_PARTS}}}")

Fields = dict[str, Any]


def parse_file(
    data: bytes, name: str = "the file", pack: Callable[[Fields], Fields] = dict
) -> Fields:
    """Read TOML or JSON. `name` is for the warning about a file that is not Unicode.

    `pack` may shrink each JSON object as soon as it is read, so that a large file fits in memory.
    """
    try:
        text = unwrapped(decode(data, name))
    except UnicodeDecodeError:
        raise GameError("it is not text; save it as UTF-8") from None
    is_json = text.lstrip().startswith("{")
    try:
        if is_json:
            keys: Fields = json.loads(
                text, parse_float=Decimal, object_pairs_hook=lambda pairs: pack(_once(pairs))
            )
            return keys
        return _toml(text)
    except RecursionError:
        raise GameError("its lists are nested too deeply") from None
    except (ValueError, ArithmeticError) as error:
        problem = f"it is not valid {'JSON' if is_json else 'TOML'}: {error}"
        problem += _offending_line(text, str(error))
        if isinstance(error, json.JSONDecodeError) and _LAST_COMMA.search(text[: error.pos + 1]):
            problem += "; remove the comma after the last item"
        raise GameError(problem) from None


def parse_value(text: str) -> object:
    """Read a value from the command line: TOML, or else the bare text."""
    try:
        return _toml(f"value = {text}")["value"]
    except (ValueError, ArithmeticError, RecursionError):
        return text


def _toml(text: str) -> Fields:
    try:
        return _strict_toml(text)
    except tomllib.TOMLDecodeError:
        return _strict_toml(requoted(text))


def _strict_toml(text: str) -> Fields:
    # tomllib's time and memory grow with the square of a dotted key's length.
    if key := _MANY_PARTS.search(code := bare(text)):
        line = code.count("\n", 0, key.start()) + 1
        raise ValueError(
            f"a key may have at most {_MOST_PARTS} dotted parts, and text needs quotes "
            f"(at line {line})"
        )
    return tomllib.loads(text, parse_float=Decimal)


def _once(pairs: Iterable[tuple[str, Any]]) -> Fields:
    keys: Fields = {}
    for key, value in pairs:
        if key in keys:
            raise ValueError(f"{brief(key)} is given twice")
        keys[key] = value
    return keys


def _offending_line(text: str, error: str) -> str:
    lines = text.split("\n")
    where = re.search(r"line (\d+)", error)
    line = lines[min(int(where[1]), len(lines)) - 1] if where else text.rstrip().split("\n")[-1]
    hint = "; put each formula in quotes" if _BARE_FORMULA.match(line) else ""
    hint = "; close the quote" if "Illegal character '\\n'" in error else hint
    return f", near {brief(line.strip())}{hint}" if line.strip() else ""
