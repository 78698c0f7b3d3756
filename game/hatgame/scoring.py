"""What happened in a round, and whether the team won it."""

from itertools import chain
from typing import Any, NamedTuple

from hatgame.calls import NO_CALL, PASS, Call
from hatgame.layout import layout_of
from hatgame.rules import Game


class Spoken(NamedTuple):
    """One call as the result reports it."""

    seat: int
    asking: int
    call: Call
    forfeit: bool = False


class Outcome(NamedTuple):
    """A finished round.

    A seat passes until it guesses, forfeits or runs out of askings, so its last call and the
    asking of that call tell its whole story.
    """

    deal: tuple[int, ...]
    """As `Layout` has it. In a classic game, it is the hats."""
    coin: int
    last_calls: tuple[int, ...]
    """For each seat: the code of its guess, PASS, or NO_CALL for a forfeit."""
    last_askings: tuple[int, ...]
    right: int
    wrong: int
    won: bool
    marks: tuple[bool, ...]
    """Whether each seat is right."""

    @property
    def faults(self) -> int:
        return self.last_calls.count(NO_CALL)

    def call(self, game: Game, seat: int, asking: int) -> Spoken:
        """Return what a seat said at an asking that reached it."""
        last = self.last_calls[seat]
        if asking < self.last_askings[seat]:
            return Spoken(seat, asking, None)
        return Spoken(seat, asking, game.calls.call(last), last == NO_CALL)

    def calls(self, game: Game) -> list[Spoken]:
        """List every call in the order of the schedule."""
        return [Spoken(**call) for call in self._calls(game)]

    def _calls(self, game: Game) -> list[dict[str, Any]]:
        codes, askings, call_of, calls = self.last_calls, self.last_askings, game.calls.call, []
        for asking in range(1, max(askings) + 1):
            for seat in chain(*game.schedule.groups):
                if asking <= askings[seat]:
                    code = codes[seat] if asking == askings[seat] else PASS
                    calls.append({"seat": seat, "asking": asking, "call": call_of(code)})
                    if code == NO_CALL:
                        calls[-1]["forfeit"] = True
        return calls

    def to_json(self, game: Game) -> dict[str, object]:
        """Return the fields that a result and an export share."""
        layout, calls = layout_of(game), self._calls(game)
        for call in calls if game.noise else ():
            if call["call"] is not None and (shift := layout.shift(self.deal, call["seat"])):
                guess = self.last_calls[call["seat"]]
                call["heard_as"] = game.calls.sound_of(call["seat"], guess, shift, ())
        score = {"right": self.right, "wrong": self.wrong, "won": self.won}
        fields = {"hats": layout.hats_in(self.deal), "calls": calls, **score}
        fields["seat_right"] = self.marks
        return fields | {"unknowns": layout.unknowns_in(self.deal)} if game.unknowns else fields


def wins(game: Game, right: int, wrong: int, faults: int) -> bool:
    """Apply the classic keys, in a game with no `win_when`. `wrong` includes the faults."""
    if wrong > game.max_wrong:
        return False
    if game.right_counts:
        # Where fewer right can be better, a forfeit would be a sure way not to be right.
        return right in game.right_counts and not faults
    return right >= game.min_right
