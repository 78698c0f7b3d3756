"""What happened in a round, and whether the team won it."""

from typing import NamedTuple

from hatgame.rules import Game
from hatgame.view import NO_CALL, Call


class Spoken(NamedTuple):
    """One call as the result reports it."""

    seat: int
    asking: int
    call: Call
    forfeit: bool = False

    def to_json(self) -> dict[str, int | None]:
        fields = {"seat": self.seat, "asking": self.asking, "call": self.call}
        return fields | {"forfeit": True} if self.forfeit else fields


class Outcome(NamedTuple):
    """A finished round.

    A seat passes until it guesses, forfeits or runs out of askings, so its last call and the
    asking of that call tell its whole story.
    """

    hats: tuple[int, ...]
    coin: int
    last_calls: tuple[int, ...]
    """For each seat: a colour, PASS, or NO_CALL for a forfeit."""
    last_askings: tuple[int, ...]
    right: int
    wrong: int
    won: bool

    @property
    def faults(self) -> int:
        return self.last_calls.count(NO_CALL)

    def call(self, seat: int, asking: int) -> Spoken:
        """Return what a seat said at an asking that reached it."""
        last = self.last_calls[seat]
        if asking < self.last_askings[seat]:
            return Spoken(seat, asking, None)
        return Spoken(seat, asking, last if last >= 0 else None, last == NO_CALL)

    def calls(self, game: Game) -> list[Spoken]:
        """List every call in the order of the schedule."""
        return [
            self.call(seat, asking)
            for asking in range(1, max(self.last_askings) + 1)
            for group in game.schedule.groups
            for seat in group
            if asking <= self.last_askings[seat]
        ]

    def to_json(self, game: Game) -> dict[str, object]:
        """Return the fields that a result and an export share."""
        calls = [spoken.to_json() for spoken in self.calls(game)]
        score = {"right": self.right, "wrong": self.wrong, "won": self.won}
        return {"hats": self.hats, "calls": calls, **score}


def wins(game: Game, right: int, wrong: int, faults: int) -> bool:
    """Apply the scoring rule. `wrong` includes the faults."""
    if wrong > game.max_wrong:
        return False
    if game.right_counts:
        # Where fewer right can be better, a forfeit would be a sure way not to be right.
        return right in game.right_counts and not faults
    return right >= game.min_right
