"""What an entry's author needs to know: why it forfeited, and what it wrote to stderr."""

from dataclasses import dataclass, field

from hatgame.text import printable

_MOST_CAUSES = 5
_MOST_STDERRS = 3
_LONGEST_CAUSE = 300


@dataclass
class Troubles:
    causes: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)

    def blame(self, cause: str) -> None:
        _add(self.causes, shorten(cause), _MOST_CAUSES)

    def keep(self, stderr: str) -> None:
        _add(self.stderr, printable(stderr.strip(), keep="\n\t"), _MOST_STDERRS)

    def merge(self, causes: list[str], stderr: list[str]) -> None:
        for cause in causes:
            self.blame(cause)
        for text in stderr:
            self.keep(text)


def shorten(text: str) -> str:
    """Make a bot's words safe to show, on one line."""
    return printable(" ".join(text[:_LONGEST_CAUSE].split()))[:_LONGEST_CAUSE]


def _add(kept: list[str], text: str, most: int) -> None:
    if text and text not in kept and len(kept) < most:
        kept.append(text)
