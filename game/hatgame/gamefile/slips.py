"""What TOML and JSON forbid but people write, where it can mean only one thing."""

import json
import re

# Strings and comments match first, so that nothing inside them is taken for a slip. A string that
# is never closed matches too, which keeps the search linear.
_TEXT = r"""(?P<text>
      "{3} (?:\\[\s\S]|[^\\])*? (?:"{3,5}|\\?\Z) | '{3} [\s\S]*? (?:'{3,5}|\Z)
    | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*+'? | \#.*
    | (?P<curly> \u201c [^\u201c\u201d\n]*+ \u201d | \u2018 [^\u2018\u2019\n]*+ \u2019 )
)"""
_WRAPPING = re.compile(_TEXT + r"| ^```\w*$ | ^[ \t]*//.*", re.VERBOSE | re.MULTILINE)
_MAYBE_WRAPPED = re.compile(r"\n(?:```|[ \t]*//)")
_UNQUOTED = re.compile(
    _TEXT
    + r"| (?P<words> (?<![\w.]) (?: [^\W\d][\w-]*+ (?:[ ][\w-]++)*+ | -?\d++ \.\. -?\d++ ) )"
    + r"| [^\S\n] | \ufeff",
    re.VERBOSE,
)


def unwrapped(text: str) -> str:
    """Blank out `//` comment lines, and a code fence that was pasted along with the file."""
    return _WRAPPING.sub(r"\g<text>", text) if _MAYBE_WRAPPED.search(f"\n{text}") else text


def requoted(toml: str) -> str:
    """Put bare words, ranges and curly-quoted text in plain quotes, and make odd spaces plain."""
    return _UNQUOTED.sub(_mend, toml)


def bare(toml: str) -> str:
    """Leave out strings and comments, and keep the lines where they were."""
    return re.sub(_TEXT, lambda text: "\n" * text[0].count("\n"), toml, flags=re.VERBOSE)


def _mend(slip: re.Match[str]) -> str:
    if slip["words"] or slip["curly"]:
        return json.dumps(slip["words"] or slip["curly"][1:-1], ensure_ascii=False)
    return slip["text"] or " "
