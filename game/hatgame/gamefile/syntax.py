"""From a game file's bytes to its keys and values, forgiving the slips that people make."""

import json
import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from hatgame.errors import GameError
from hatgame.text import brief, decode

# A code fence that was pasted along with a file, or a JSON file's comment line.
_WRAPPING = re.compile(r"^(```\w*|[ \t]*//.*)$", re.MULTILINE)
# What TOML forbids but can mean only one thing. Real strings and comments match first, to be kept.
_SLIPS = re.compile(
    r"""
      (?P<keep> "{3}[\s\S]*?"{3} | '{3}[\s\S]*?'{3} | "(?:\\.|[^"\\\n])*+" | '[^'\n]*+' | \#.* )
    | \u201c (?P<double> [^\u201c\u201d\n]*+ ) \u201d
    | \u2018 (?P<single> [^\u2018\u2019\n]*+ ) \u2019
    | (?P<words> (?<![\w.]) [^\W\d][\w-]*+ (?:[ ][\w-]++)*+ ) (?P<equals> [ \t]*+= )?
    | (?P<space> [^\S\n] | \ufeff )
    """,
    re.VERBOSE,
)


def parse_file(data: bytes) -> dict[str, Any]:
    try:
        text = _WRAPPING.sub("", decode(data))
    except UnicodeDecodeError:
        raise GameError("it is not text; save it as UTF-8") from None
    is_json = text.lstrip().startswith("{")
    try:
        if is_json:
            keys: dict[str, Any] = json.loads(text, parse_float=Decimal, object_pairs_hook=_once)
            return keys
        return _toml(text)
    except RecursionError:
        raise GameError("its lists are nested too deeply") from None
    except (ValueError, ArithmeticError) as error:
        problem = f"it is not valid {'JSON' if is_json else 'TOML'}: {error}"
        raise GameError(problem + _offending_line(text, str(error))) from None


def parse_value(text: str) -> object:
    """Read a value from the command line: TOML, or else the bare text."""
    try:
        return _toml(f"value = {text}")["value"]
    except (ValueError, ArithmeticError, RecursionError):
        return text


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(_SLIPS.sub(_mend, text), parse_float=Decimal)


def _mend(slip: re.Match[str]) -> str:
    if slip["keep"] is not None:
        return slip["keep"]
    if slip["space"] is not None:
        return " "
    text = slip["words"] or slip["double"] or slip["single"] or ""
    return json.dumps(text, ensure_ascii=False) + (slip["equals"] or "")


def _once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key, value in pairs:
        if key in keys:
            raise ValueError(f"{brief(key)} is given twice")
        keys[key] = value
    return keys


def _offending_line(text: str, error: str) -> str:
    lines = text.split("\n")
    where = re.search(r"line (\d+)", error)
    line = lines[min(int(where[1]), len(lines)) - 1] if where else text.rstrip().split("\n")[-1]
    return f", near {brief(line.strip())}" if line.strip() else ""
