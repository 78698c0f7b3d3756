"""Users' text: decoding it as editors save it, and showing it without letting it act."""

import codecs
import json
import re
import reprlib
import sys
import unicodedata
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

_JOINERS = "\u200c\u200d"  # invisible, but emoji and several scripts need them
FORMULA_TOKEN = r""""[^"]*"|'[^']*'|\w+|[=!<>]=+|<>|=[<>]|->|&&|\|\||//|\*\*|\.\.|\S"""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        try:
            repr(x)
        except ValueError:  # Python refuses to print an integer of thousands of digits
            return "a huge number"
        return super().repr_int(x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 60


def decode(data: bytes, name: str) -> str:
    """Decode the file of this name, with any line endings. Warn if it is not Unicode."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if not encoding.startswith("utf-8"):
            raise
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252")
        problem = "is not Unicode, so it was read as Windows-1252, which may garble its letters"
        warnings.warn(f"{name} {problem}; save it as UTF-8", UnicodeWarning, stacklevel=1)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def show_warnings_plainly() -> None:
    """Have this process show each of `decode`'s warnings once, on one line."""
    usual = warnings.showwarning

    @cache
    def once(message: str) -> None:
        print(f"hatgame: warning: {printable(message)}", file=sys.stderr)

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if category is UnicodeWarning:
            once(str(message))
        else:
            usual(message, category, *where, **more)

    warnings.showwarning = show


def fold(text: str) -> str:
    """Return the form in which two spellings of one name compare equal."""
    return unicodedata.normalize("NFKC", " ".join(text.split()).casefold())


def printable(text: str, *, keep: str = "") -> str:
    """Spell out control characters, so that text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in keep or char in _JOINERS else ascii(char)[1:-1]
        for char in text
    )


def brief(value: object) -> str:
    """Quote a value for an error message, however large it is."""
    return _brief.repr(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Sequence[str], last: str = "and") -> str:
    """Join items as a sentence does: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if items[1:] else "".join(items)


def identifier(name: str) -> str:
    """Spell a colour's name as a formula does: `light_blue` for "Light blue"."""
    return word(name).replace("-", "_")


def word(value: object) -> str:
    """Return a keyword's standard spelling, or nothing if the value is not text."""
    return re.sub(r"[ _\u2010-\u2014-]+", "-", fold(value)) if isinstance(value, str) else ""
