"""Who sees what, who hears whom, and who speaks when."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

Seats = tuple[int, ...]
Pattern = Callable[[int, int], Iterable[int]]
Rule = str | tuple[Seats, ...]
"""A pattern's name, or the seats listed."""

# Each pattern maps a seat and the number of players to other seats. Seats off the end are dropped.
SIGHT: Mapping[str, Pattern] = {
    "all": lambda seat, players: range(players),
    "ahead": lambda seat, players: range(seat + 1, players),
    "next": lambda seat, players: [seat + 1],
    "ring": lambda seat, players: [(seat - 1) % players, (seat + 1) % players],
    "path": lambda seat, players: [seat - 1, seat + 1],
    "none": lambda seat, players: [],
}
HEARING: Mapping[str, Pattern] = {
    "all": lambda seat, players: range(players),
    "previous": lambda seat, players: [seat - 1],
    "none": lambda seat, players: [],
}
ORDER: Mapping[str, Callable[[int], tuple[Seats, ...]]] = {
    "together": lambda players: (tuple(range(players)),),
    "in-turn": lambda players: tuple((seat,) for seat in range(players)),
}


def others(pattern: Pattern, seat: int, players: int) -> Seats:
    """Apply a pattern to one seat, which never sees or hears itself."""
    chosen = pattern(seat, players)
    if isinstance(chosen, range):  # with 1,000 players, this saves a second
        return (*range(chosen.start, seat), *range(max(chosen.start, seat + 1), chosen.stop))
    return tuple(sorted({s for s in chosen if s != seat and 0 <= s < players}))


class Step(NamedTuple):
    """One group's moment to speak. Its calls are sealed until all are in."""

    asking: int
    seats: Seats


class Schedule:
    """A game's rules of sight, hearing and order, ready to look up."""

    def __init__(
        self, players: int, askings: int, *, sight: Rule, hearing: Rule, order: Rule
    ) -> None:
        def lookup(rule: Rule, patterns: Mapping[str, Pattern]) -> Callable[[int], Seats]:
            if not isinstance(rule, str):
                return rule.__getitem__
            # Seat by seat, on demand: a bot in a game of 1,000 needs only its own.
            return cache(lambda seat: others(patterns[rule], seat, players))

        self.sees, hears = lookup(sight, SIGHT), lookup(hearing, HEARING)
        self.hears: Callable[[int], frozenset[int]] = cache(lambda seat: frozenset(hears(seat)))
        self.groups = ORDER[order](players) if isinstance(order, str) else order
        self.length = len(self.groups) * askings
        self.all_hear_all = hearing == "all"
        self._players = players
        self.first = self.step(0)

    def step(self, index: int) -> Step:
        asking, group = divmod(index, len(self.groups))
        return Step(asking + 1, self.groups[group])

    def heard_by_all(self, speaker: int) -> bool:
        """Whether this seat's calls are public, so that a watcher may know them."""
        return self.all_hear_all or all(
            speaker in self.hears(seat) for seat in range(self._players) if seat != speaker
        )
