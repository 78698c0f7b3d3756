"""Mixed teams: two entries share a table, in a pattern of seats."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from hatgame.rules import Game
from hatgame_server.tournament.entries import Entry
from hatgame_server.tournament.results import Result


class Pairing(NamedTuple):
    game: Game
    pattern: str
    seats: str
    """A letter for each seat, such as AABB."""
    a: Entry
    b: Entry
    seconds: float
    """About how long one worker will take, going by each entry's own match."""
    exact: bool
    """Whether both have shown that they are deterministic."""

    @property
    def line_up(self) -> tuple[Entry, ...]:
        return tuple(self.a if letter == "A" else self.b for letter in self.seats)


def patterns(players: int) -> dict[str, str]:
    halves = {"halves": ("A" * ((players + 1) // 2)).ljust(players, "B")}
    return halves | {"alternate": ("AB" * players)[:players]} if players > 2 else halves


def pairings(game: Game, results: Sequence[Result]) -> Iterator[Pairing]:
    """Pair, both ways round, the entries behind these results that played this game."""
    played = [result for result in results if result.match.game == game and result.verdict]
    for pattern, seats in patterns(game.players).items():
        for a, b in permutations(played, 2):
            exact = not (a.sampled or b.sampled)
            # An exact match of its own is played twice, to prove that it repeats itself.
            own = [each.notes.seconds / (1 if each.sampled else 2) for each in (a, b)]
            entries = a.match.entries[0], b.match.entries[0]
            yield Pairing(game, pattern, seats, *entries, sum(own) / 2, exact)
