"""What every part of a plan does, and the form in which it is given a view."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from hatgame.rules import Game, per_game
from hatgame.schedule import Seats
from hatgame.view import PASS, Call, View

if TYPE_CHECKING:
    from hatgame.views import Views


@dataclass(frozen=True)
class Part(ABC):
    seats: Seats

    @property
    @abstractmethod
    def rules(self) -> int:
        """How many things a person would have to remember, roughly."""

    @abstractmethod
    def guess(self, view: View) -> Call: ...

    @abstractmethod
    def guess_many(self, views: "Views") -> Any: ...

    @abstractmethod
    def explain(self, view: View) -> str: ...

    @abstractmethod
    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        """Say in sentences what these parts do. They have this one's topic, and include it."""

    @abstractmethod
    def fits(self, game: Game) -> bool:
        """Whether it makes only legal calls, from what its seats can see. A file's may not."""

    def topic(self, game: Game) -> Hashable:
        """Parts with the same topic are described together."""
        return self.seats

    def adds_colours(self, game: Game) -> bool:
        """Whether its words need each colour to have a number."""
        return False

    def seated(self, seats: Seats) -> Self:
        """Move it from a game of a few seats to these seats of a larger one."""
        return replace(self, seats=tuple(seats[seat] for seat in self.seats))


class Known(NamedTuple):
    """A view, with each hat and guess given as its place among the game's, or an array of them."""

    game: Game
    seat: int
    asking: int
    hats: Sequence[Any]
    heard: Sequence[tuple[int, Any]]
    """A pass is PASS."""
    told: Any

    @classmethod
    def of(cls, view: View) -> "Known":
        hat_places, call_places = _places(view.game)
        hats = tuple(map(hat_places.get, view.hats)) if view.game.numbers else view.hats
        heard = [(seat, call_places[call]) for seat, call in view.heard]
        return cls(view.game, view.seat, view.asking, hats, heard, view.told)

    @classmethod
    def of_many(cls, views: "Views") -> "Known":
        import numpy as np

        from hatgame.referees import places_of

        game, heard = views.game, views.heard
        hats: tuple[Any, ...] = views.hats
        if game.numbers:
            order = np.argsort(numbers := np.array(game.numbers))
            hats = tuple(h if h is None else order[numbers[order].searchsorted(h)] for h in hats)
        if not game.calls.colours:
            heard = tuple((seat, places_of(game, calls)) for seat, calls in heard)
        return cls(game, views.seat, views.asking, hats, heard, views.told)


class Idea(Part):
    """A part that works its calls out, where a table would look them up."""

    @abstractmethod
    def call(self, known: Known) -> Any:
        """Give the place of the guess, or PASS."""

    def guess(self, view: View) -> Call:
        place = self.call(Known.of(view))
        return None if place == PASS else view.game.calls.values[place]

    def guess_many(self, views: "Views") -> Any:
        import numpy as np

        legal, places = views.game.calls, self.call(Known.of_many(views))
        return places if legal.colours else np.array([*legal.codes, PASS])[places]


def idle_call(game: Game) -> Call:
    return None if game.may_pass else game.calls.values[0]


def names_hats(game: Game) -> bool:
    """Whether a guess is one of the hats, so that sums of hats can be said."""
    return bool(game.colours and not game.choices)


def in_sight(game: Game, seats: Seats, wearers: Sequence[int]) -> bool:
    """Whether each of these seats sees all these wearers, apart from itself."""
    return all({seat, *game.sees(seat)}.issuperset(wearers) for seat in seats)


def dot(values: Sequence[Any], factors: Iterable[int]) -> Any:
    """Multiply each hat or call by its factor, and add them up. A pass counts for nothing."""
    if not values or isinstance(values[0], int):
        return sum(value * by for value, by in zip(values, factors, strict=True) if value > 0)
    import numpy as np

    return np.einsum("i,ij", np.fromiter(factors, np.int64), np.maximum(values, 0))


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """Choose between two numbers, or between arrays of them."""
    return otherwise + condition * (then - otherwise)


@per_game
def _places(game: Game) -> tuple[dict[Any, int], dict[Call, int]]:
    calls = {call: place for place, call in enumerate(game.calls.values)}
    return {hat: place for place, hat in enumerate(game.numbers)}, {None: PASS, **calls}
