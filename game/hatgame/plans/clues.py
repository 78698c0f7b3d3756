"""The simple things that a person can notice in a view, each as a number and in words."""

from collections.abc import Sequence
from enum import Enum
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from hatgame.plans import wording
from hatgame.plans.part import Known, where
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.text import listing
from hatgame.view import PASS

if TYPE_CHECKING:
    from hatgame.formulas import kinds


class Kind(Enum):
    """The values are as strategy files spell them."""

    HAT = "hat"
    """Of one seat."""
    CALL = "call"
    """One seat's guess so far, or PASS."""
    NEXT = "next"
    PREVIOUS = "previous"
    TOLD = "told"
    COUNT = "count"
    """Of the hats of one colour."""
    ODD = "odd"
    """Whether that count is odd."""
    WAITED = "waited"
    """Whether that count is the number of askings gone by."""
    COLOURS = "colours"
    """How many different ones are seen."""
    COMMONEST = "commonest"
    RAREST = "rarest"
    HATS = "hats"
    """Their sum."""
    CALLS = "calls"
    """The sum of the guesses heard."""
    GUESSED = "guessed"
    """Whether any guess has been heard."""


_LARGEST_TOLD = 1 << 31  # so that sums of it fit in arrays

OF_A_SEAT = (Kind.HAT, Kind.CALL)
TERMS = (*OF_A_SEAT, Kind.NEXT, Kind.PREVIOUS, Kind.TOLD, Kind.HATS, Kind.CALLS)
"""Those that can be added up."""
CHOICES = (Kind.COMMONEST, Kind.RAREST)
"""Those that can only be said."""


class Clue(NamedTuple):
    """Each takes notice only of the hats and calls of the seats that it is `among`."""

    kind: Kind
    of: int = 0
    """The seat or the colour, if it is about one."""

    def seated(self, seats: Seats) -> "Clue":
        return self._replace(of=seats[self.of]) if self.kind in OF_A_SEAT else self

    def wearer(self, seat: int, among: Seats) -> int | None:
        """Say whose hat it is, if it is one seat's."""
        if self.kind in (Kind.NEXT, Kind.PREVIOUS):
            return among[(among.index(seat) + (1 if self.kind is Kind.NEXT else -1)) % len(among)]
        return self.of if self.kind is Kind.HAT else None

    def fits(self, game: Game, seat: int, among: Seats) -> bool:
        if (wearer := self.wearer(seat, among)) is not None:
            return bool(game.colours) and wearer in game.sees(seat)
        if self.kind is Kind.TOLD:
            kind = _told_kind(game, seat) if game.told else None
            return bool(kind and kind.is_number and kind.magnitude < _LARGEST_TOLD)
        if self.kind in (Kind.CALL, Kind.CALLS, Kind.GUESSED):
            return self.kind is not Kind.CALL or self.of in game.hears(seat)
        return self.of < game.colours

    def can_be_added(self, game: Game, seat: int) -> bool:
        """Whether the words for a sum with this in it would have only one meaning."""
        if self.kind is Kind.TOLD:  # a number on a hat counts as its place, and one told would not
            return not (game.numbers or _told_kind(game, seat).is_truth)
        return self.kind in TERMS and not (self.kind is Kind.CALL and game.may_pass)

    def value(self, known: Known, among: Seats) -> Any:
        if (wearer := self.wearer(known.seat, among)) is not None:
            return known.hats[wearer]
        hats = [known.hats[seat] for seat in among if known.hats[seat] is not None]
        calls = [call for seat, call in known.heard if seat in among]

        def count(colour: int) -> Any:
            return sum(hat == colour for hat in hats)

        match self.kind:
            case Kind.CALL:
                own = (call for seat, call in known.heard if seat == self.of)
                return reduce(lambda before, call: where(call >= 0, call, before), own, PASS)
            case Kind.TOLD:
                return known.told + 0
            case Kind.COUNT:
                return count(self.of)
            case Kind.ODD:
                return count(self.of) % 2
            case Kind.WAITED:
                return 0 + (count(self.of) == known.asking - 1)
            case Kind.COLOURS:
                return sum(count(colour) > 0 for colour in range(known.game.colours))
            case Kind.HATS:
                return sum(hats)
            case Kind.CALLS:
                return sum(call * (call > 0) for call in calls)
            case Kind.GUESSED:
                return 0 + (sum(call >= 0 for call in calls) > 0)
        sign, best, most = 1 if self.kind is Kind.COMMONEST else -1, 0, None
        for colour in range(known.game.seat_colours[known.seat]):
            score = sign * count(colour)
            most = score if most is None else most
            best, most = where(score > most, colour, best), where(score > most, score, most)
        return best


def _told_kind(game: Game, seat: int) -> "kinds.Kind":
    from hatgame.compiled import compiled  # most bots start faster without formulas

    return compiled(game).told[seat].root.kind


class Voice(NamedTuple):
    """Puts clues into words, for a plan ("you") or for one seat's reasons ("I")."""

    game: Game
    seats: Seats
    among: Seats
    you: str

    @property
    def ignores_some(self) -> bool:
        """Whether the seats can see or hear others than those that count."""
        game = self.game
        noticed = (other for seat in self.seats for other in (*game.sees(seat), *game.hears(seat)))
        return not set(self.among).issuperset(noticed)

    @property
    def _where(self) -> str:
        """Name the seats that count. A plan for just those seats has said so at its start."""
        if not self.ignores_some or self.seats == self.among:
            return ""
        return f" among {wording.seats([seat for seat in self.among if (seat,) != self.seats])}"

    def _owner(self, clue: Clue) -> str:
        if clue.kind in OF_A_SEAT or len(self.seats) == 1:
            seat = clue.of if clue.kind is Kind.CALL else clue.wearer(self.seats[0], self.among)
            return f"seat {seat}"
        return f"the {clue.kind.value if self.among[2:] else 'other'} seat"

    def noun(self, clue: Clue) -> str:
        """Name one of the TERMS or CHOICES."""
        game, you = self.game, self.you
        match clue.kind:
            case Kind.CALL:
                return f"{self._owner(clue)}'s call"
            case Kind.TOLD:
                return f"the {_told_kind(game, self.seats[0]).meaning} that {you} {self._are} told"
            case Kind.HATS:
                return f"the sum of the hats that {you} see{self._where}"
            case Kind.CALLS:
                return f"the sum of the guesses that {you} have heard{self._where}"
            case Kind.COMMONEST | Kind.RAREST:
                colours = range(game.seat_colours[self.seats[0]])
                first = f"the first of {listing([wording.hat(game, each) for each in colours])}"
                seen = max(
                    len(set(game.sees(seat)).intersection(self.among)) for seat in self.seats
                )
                if clue.kind is Kind.RAREST and seen < len(colours):
                    return f"{first} that {you} do not see{self._where}"
                often = "most" if clue.kind is Kind.COMMONEST else "least"
                tie = f" (in a tie, {first})" * (len(colours) > 2 or self._can_tie)
                return f"the {wording.sort(game)} that {you} see {often}{self._where}{tie}"
        return f"{self._owner(clue)}'s hat"

    @property
    def _can_tie(self) -> bool:
        return any(len(set(self.game.sees(s)) & set(self.among)) % 2 == 0 for s in self.seats)

    @property
    def _are(self) -> str:
        return "am" if self.you == "I" else "are"

    def claim(self, clue: Clue, values: Sequence[int]) -> str:
        """Say that a clue has one of these values."""
        game, you, first = self.game, self.you, values[0]
        match clue.kind:
            case Kind.CALL:
                names = [wording.guess(game, game.calls.values[n]) for n in values if n != PASS]
                said = [f"said {listing(names, 'or')}"] * bool(names)
                silent = ["has not guessed"] * (PASS in values)
                return f"{self._owner(clue)} {' or '.join([*silent, *said])}"
            case Kind.TOLD:
                return f"{you} {self._are} told {listing([*map(self._told, values)], 'or')}"
            case Kind.COUNT:
                hats = wording.hats_of(game, clue.of, plural=values[-1] > 1)
                return f"{you} see {_how_many(values)} {hats}{self._where}"
            case Kind.ODD:
                hats = wording.hats_of(game, clue.of)
                return f"{you} see an {wording.PARITIES[first]} number of {hats}{self._where}"
            case Kind.WAITED:
                hat, times = wording.hats_of(game, clue.of, plural=False), "once for each"
                passed = f"{you} have {'not ' * (not first)}passed exactly {times}"
                return f"{passed} {hat} that {you} see{self._where}"
            case Kind.COLOURS:
                sorts = f"different {wording.sort(game)}s" if values[-1] > 1 else wording.sort(game)
                return f"{you} see {_how_many(values)} {sorts}{self._where}"
            case Kind.GUESSED:
                return f"{you} have heard {'a' if first else 'no'} guess{self._where}"
        hats = listing([wording.hat(game, place) for place in values], "or")
        return f"{self._owner(clue)} wears {hats}"

    def _told(self, value: int) -> str:
        from hatgame.words import told_in_words

        truth = _told_kind(self.game, self.seats[0]).is_truth
        return told_in_words(self.game, self.seats[0], bool(value) if truth else value)


def _how_many(values: Sequence[int]) -> str:
    if list(values) == [0]:
        return "no"
    if len(values) == 1:
        return f"{'just ' * (values[0] == 1)}{wording.small(values[0])}"
    return wording.numbers(values, "or")
