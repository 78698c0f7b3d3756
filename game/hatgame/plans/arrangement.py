"""A bet on the parity of a permutation, where all hats differ and one is left over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, Self

from hatgame.plans import wording
from hatgame.plans.part import Idea, Known, dot, names_hats, where
from hatgame.rules import Game
from hatgame.view import View

MOST_PLAYERS = 60  # so that the colours fit in 64 bits


@dataclass(frozen=True)
class Arrangement(Idea):
    """Everyone bets that the hats, with the spare one last, have an even number of inversions.

    A guess that has been heard stands for its speaker's hat. If the first is wrong, it has only
    swapped that hat with the spare, so the bet still holds for everyone after.
    """

    @property
    def rules(self) -> int:
        return 4

    def call(self, known: Known) -> Any:
        low, high, odd = self._choice(known)
        return where(odd, high, low)

    def _choice(self, known: Known) -> tuple[Any, Any, Any]:
        """Give the two hats that are left, and whether wearing the lower would lose the bet."""
        heard, colours = dict(known.heard), known.game.colours
        others = [heard.get(seat, known.hats[seat]) for seat in self.seats if seat != known.seat]
        hats = [dot([hat], [1]) for hat in others]  # wide enough for a bit for each colour
        worn, low, high = reduce(or_, (1 << hat for hat in hats), 0), 0, 0
        for up, down in zip(range(colours), reversed(range(colours)), strict=True):
            low, high = where(worn >> down & 1, low, down), where(worn >> up & 1, high, up)
        hats.insert(self.seats.index(known.seat), low)
        odd = above = 0  # bit c of `above` says whether an odd number of hats so far exceed c
        for hat in *hats, high:
            odd, above = odd ^ above >> hat & 1, above ^ (1 << hat) - 1
        return low, high, odd

    def fits(self, game: Game) -> bool:
        if not (game.askings == 1 and game.colours - 1 == len(self.seats) <= MOST_PLAYERS):
            return False
        informed = ({seat, *game.sees(seat), *game.hears(seat)} for seat in self.seats)
        alike = names_hats(game) and min(game.seat_colours) == game.colours
        return alike and all(each.issuperset(self.seats) for each in informed)

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        order = ", ".join(wording.hat(game, place) for place in range(game.colours))
        yield f"Picture the hats in seat order with the spare one last, and rank them so: {order}."
        yield "Everyone bets that an even number of pairs of hats are out of order."
        said = any(map(game.hears, self.seats))
        yield (
            f"{'If you take each guess that you have heard as true, just' if said else 'Just'} two "
            "hats are left for your head and the spare: say the one that would win the bet."
        )

    def explain(self, view: View) -> str:
        low, high, odd = self._choice(Known.of(view))
        low, high = wording.hat(view.game, low), wording.hat(view.game, high)
        return (
            f"Only {low} and {high} are left, for me and for the spare.\n"
            f"With {low} on my head, an {wording.PARITIES[odd]} number of pairs are out of order."
        )
