"""Silence as a signal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from hatgame.plans import wording
from hatgame.plans.part import Idea, Known, names_hats, where
from hatgame.rules import Game
from hatgame.view import PASS, View


@dataclass(frozen=True)
class Wait(Idea):
    """Each seat in turn passes if it sees the colour on a later one. The first that cannot says it.

    So silence tells a seat that the colour is on its own head or a later one.
    """

    askings: tuple[int, ...]
    colour: int

    @property
    def rules(self) -> int:
        return 3

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking != self.askings[place]:
            return PASS
        quiet: Any = False
        for seat in self.seats[place + 1 :]:
            quiet = quiet | (known.hats[seat] == self.colour)
        earlier = set(self.seats[:place])
        for seat, call in known.heard:
            if seat in earlier:
                quiet = quiet | (call >= 0)
        return where(quiet, PASS, self.colour)

    def fits(self, game: Game) -> bool:
        fewest = min(game.seat_colours[seat] for seat in self.seats)
        return names_hats(game) and game.may_pass and self.colour < fewest

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        name = wording.hat(game, self.colour)
        when = f", at askings {wording.numbers(self.askings)}" * (game.askings > 1)
        yield f"Take turns in this order: {wording.seats(self.seats)}{when}."
        yield (
            f"At your turn, say {name} if nobody has guessed and you see no {name} on a seat whose "
            "turn is later; otherwise pass."
        )
        yield f"Just one of you guesses, and is wrong only if none of you wears {name}."

    def explain(self, view: View) -> str:
        name = wording.hat(view.game, self.colour)
        if view.asking != self.askings[self.seats.index(view.seat)]:
            return "It is not my turn."
        if self.guess(view) is None:
            return f"Someone has guessed, or a seat whose turn is later wears {name}."
        return f"Nobody has guessed, and no seat whose turn is later wears {name}."
