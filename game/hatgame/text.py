"""Users' text: decoding it as editors save it, and showing it without letting it act."""

import codecs
import reprlib
import unicodedata

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark begins the same way
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_JOINERS = "\u200c\u200d"  # invisible, but emoji and several scripts need them


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        try:
            repr(x)
        except ValueError:  # Python refuses to print an integer of thousands of digits
            return "a huge number"
        return super().repr_int(x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 60


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, with any line endings."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def fold(text: str) -> str:
    """Return the form in which two spellings of one name compare equal."""
    return unicodedata.normalize("NFKC", " ".join(text.split()).casefold())


def printable(text: str, *, keep: str = "") -> str:
    """Spell out control characters, so that text cannot steer a terminal."""
    return "".join(
        char if char.isprintable() or char in keep or char in _JOINERS else ascii(char)[1:-1]
        for char in text
    )


def brief(value: object) -> str:
    """Quote a value for an error message, however large it is."""
    return _brief.repr(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
