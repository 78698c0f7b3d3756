"""A match is one line-up at one game: a table in the log, played in chunks."""

import hmac
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame_protocol.notices import Trust
from hatgame_server.tournament.entries import Entry
from hatgame_server.tournament.terms import Terms
from hatgame_server.tournament.troubles import Troubles


def derive(secret: bytes, *purpose: str) -> bytes:
    """Make a secret for one purpose, which tells nothing of the others."""
    return hmac.digest(secret, json.dumps(purpose).encode(), "sha256")


@dataclass(frozen=True, kw_only=True)
class Match:
    """All that a worker needs to play any chunk of it."""

    id: str
    label: str
    game: Game
    line_up: tuple[Entry, ...]
    """The entry in each seat."""
    secret: bytes
    rounds: int
    """If it is sampled. 0 if it may not be."""
    why_sampled: str | None
    """None if it is to be exact, so long as the line-up is deterministic."""
    terms: Terms
    runner: str
    """The module that plays a Python strategy over stdio."""

    @cached_property
    def entries(self) -> list[Entry]:
        return list({entry.name: entry for entry in self.line_up}.values())

    @property
    def remote(self) -> bool:
        return self.line_up[0].remote

    @property
    def trust(self) -> Trust:
        levels = {self.terms.trust(entry) for entry in self.entries}
        return "sandboxed" if "sandboxed" in levels else levels.pop()

    def chunks(self) -> Iterator[range]:
        """Yield the deal numbers of each chunk of a sample."""
        size = self.terms.chunk_for(self.game)
        return (range(n, min(n + size, self.rounds)) for n in range(0, self.rounds, size))


class Method(NamedTuple):
    """How a match is scored, which its first chunk finds out."""

    kind: str
    """`exact`, `sampled`, `unsuited`, or `unproved` where only an exact score would do."""
    why: str | None = None


class Chunk(NamedTuple):
    """What comes back from a worker."""

    first_deal: int
    method: Method
    blocks: list[Outcomes]
    troubles: dict[str, Troubles]
    """By entry."""
    seconds: float
