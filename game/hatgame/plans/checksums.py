"""Bets on a checksum of several digits, by seats that all see each other.

Each seat has a label, which is a number of a few digits in the base of its colours. The checksum
adds each label as many times as the number of the seat's hat, digit by digit, with no carrying.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress, product
from operator import xor
from typing import Any, Self

from hatgame.plans import wording
from hatgame.plans.part import Idea, Known, dot, in_sight, names_hats, where
from hatgame.plans.wording import sentence
from hatgame.rules import Game
from hatgame.text import listing
from hatgame.view import PASS, View

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


@dataclass(frozen=True)
class Checksum(Idea):
    labels: tuple[int, ...]
    base: int

    @abstractmethod
    def choose(self, place: int, results: Sequence[Any]) -> Any:
        """Give the call of the seat at this place, from the checksum with each hat on its head."""

    @cached_property
    def units(self) -> list[int]:
        """What each digit counts for, the highest first."""
        units = [1]
        while units[0] * self.base <= max(self.labels):
            units.insert(0, units[0] * self.base)
        return units

    def plus(self, checksum: Any, label: int, times: int = 1) -> Any:
        if self.base == 2:
            return checksum ^ label * times
        return sum((checksum // u + label // u * times) % self.base * u for u in self.units)

    def results(self, place: int, others: Any) -> list[Any]:
        return [self.plus(others, self.labels[place], hat) for hat in range(self.base)]

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        return self.choose(place, self.results(place, self._others(known)))

    def _others(self, known: Known) -> Any:
        hats, labels = [known.hats[seat] for seat in self.seats], list(self.labels)
        place = self.seats.index(known.seat)
        del hats[place], labels[place]
        if self.base == 2:  # Hamming codes have many digits, and XOR does them all at once
            return _xor(hats, labels)
        digits = (dot(hats, (label // unit % self.base for label in labels)) for unit in self.units)
        return sum(digit % self.base * unit for digit, unit in zip(digits, self.units, strict=True))

    def fits(self, game: Game) -> bool:
        seen = in_sight(game, self.seats, self.seats)
        colours = {game.seat_colours[seat] for seat in self.seats}
        return names_hats(game) and seen and min(colours) == self.base

    def adds_colours(self, game: Game) -> bool:
        return self.base > 2

    def _spelt(self, checksum: int) -> str:
        if self.base == 2:
            return str(checksum)
        digits = [str(checksum // unit % self.base) for unit in self.units]
        return ("" if self.base <= 10 else ":").join(digits)

    def _any_of(self, checksums: Sequence[int]) -> str:
        return listing(wording.cut([*map(self._spelt, checksums)]), "or")

    def _definition(self, game: Game) -> str:
        if self.base == 2:
            xor_of = f"the XOR of the labels of the seats that wear {wording.hat(game, 1)}"
            by_label = wording.grouped(zip(self.labels, self.seats, strict=True))
            if len(by_label) == len(self.seats):
                labels = f"{wording.seats(self.seats)} with {wording.numbers(self.labels)}"
            else:
                labels = wording.clauses(
                    [f"{wording.seats(s)} with {n}" for n, s in by_label.items()]
                )
            return f"Label {labels}. The checksum is {xor_of}."
        digits = [self._digit(unit) for unit in self.units]
        modulo = wording.modulo(game, self.base)
        if not digits[1:]:
            return f"The checksum is the sum of {digits[0]}{modulo}."
        named = (
            f"the {nth} adds up {digit}" for nth, digit in zip(_ORDINALS, digits, strict=False)
        )
        return f"The checksum has {wording.small(len(digits))} digits{modulo}: {'; '.join(named)}."

    def _digit(self, unit: int) -> str:
        factors = (label // unit % self.base for label in self.labels)
        terms = sorted(wording.grouped(zip(factors, self.seats, strict=True)).items())
        added = [f"{wording.times(by)}{wording.hats_on(some)}" for by, some in terms if by]
        return ", plus ".join(added) or "nothing"

    def _seen(self, view: View) -> list[int]:
        return self.results(self.seats.index(view.seat), self._others(Known.of(view)))


@dataclass(frozen=True)
class Code(Checksum):
    """Everyone bets against some checksums, and guesses only where that leaves just one hat."""

    avoid: tuple[int, ...]

    @property
    def rules(self) -> int:
        return 5 + 2 * len(self.avoid)

    def choose(self, place: int, results: Sequence[Any]) -> Any:
        allowed = [1 - _among(result, self._avoided) for result in results]
        return where(sum(allowed) == 1, sum(hat * each for hat, each in enumerate(allowed)), PASS)

    @cached_property
    def _avoided(self) -> frozenset[int]:
        return frozenset(self.avoid)

    @cached_property
    def _lost_deals(self) -> list[str]:
        """Spell out the deals that are bet against, where that is plainer than a checksum."""
        size = len(self.seats)
        if self.base == 2 and self.labels == tuple(1 << place for place in range(size)):
            return sorted(f"{word:0{size}b}"[::-1] for word in self.avoid)
        deals = product(range(2), repeat=size) if self.base == 2 and size <= 3 else ()
        return ["".join(map(str, d)) for d in deals if _xor(d, self.labels) in self._avoided]

    def fits(self, game: Game) -> bool:
        return super().fits(game) and game.may_pass

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        bet, own = wording.who(game, self.seats, "bet"), f"{wording.sort(game)} on your head"
        if self._lost_deals:
            digits = f"Write 0 for {wording.hat(game, 0)} and 1 for {wording.hat(game, 1)}."
            deals = listing(wording.cut(self._lost_deals), "or")
            yield f"{digits} {sentence(f'{bet} that {self._their_hats(game)} do not read {deals}')}"
        else:
            yield self._definition(game)
            yield sentence(f"{bet} that it is not {self._any_of(self.avoid)}")
        yield f"If only one {own} would win that bet, say it; otherwise pass."

    def _their_hats(self, game: Game) -> str:
        return "the hats, in seat order," if len(self.seats) == game.players else "their hats"

    def explain(self, view: View) -> str:
        def outcome(result: int) -> str:
            verdict = "lose" if result in self._avoided else "win"
            checksum = f"the checksum would be {self._spelt(result)}, and "
            return f"{checksum * (not self._lost_deals)}we would {verdict} our bet"

        results = enumerate(self._seen(view))
        return "\n".join(
            f"If I wore {wording.hat(view.game, h)}, {outcome(r)}." for h, r in results
        )


@dataclass(frozen=True)
class Bets(Checksum):
    """Each seat has checksums of its own to bet on, and passes if no hat of its would give one."""

    bets: tuple[tuple[int, ...], ...]

    @property
    def rules(self) -> int:
        shared = self._shared
        own = sum(1 + len(set(bets) - shared) for bets in set(self.bets))
        return 5 + len(shared) + own

    @property
    def _shared(self) -> set[int]:
        return set(self.bets[0]).intersection(*self.bets)

    def choose(self, place: int, results: Sequence[Any]) -> Any:
        call, bets = PASS, frozenset(self.bets[place])
        for hat, result in reversed([*enumerate(results)]):
            call = where(_among(result, bets), hat, call)
        return call

    def fits(self, game: Game) -> bool:
        return super().fits(game) and (game.may_pass or not self._can_pass())

    def _can_pass(self) -> bool:
        every = self.base * self.units[0]
        for label, bets in set(zip(self.labels, self.bets, strict=True)):
            reached = {self.plus(bet, label, times) for bet in bets for times in range(self.base)}
            if len(reached) < every or max(bets) >= every:
                return True
        return False

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        yield self._definition(game)
        shared, bets = self._shared, []
        if shared:
            bets.append(f"{wording.who(game, self.seats, 'bet')} on {self._any_of(sorted(shared))}")
        for own, some in wording.grouped(zip(self.bets, self.seats, strict=True)).items():
            if more := [bet for bet in own if bet not in shared]:
                who = f"{wording.seats(some)}{' also' * bool(shared)}"
                bets.append(
                    f"{who if bets else wording.who(game, some, 'bet')} on {self._any_of(more)}"
                )
        yield sentence("; ".join(wording.cut(bets)) or "nobody bets")
        otherwise = ", and pass if none would" * self._can_pass()
        sort = wording.sort(game)
        yield f"Say the {sort} that would make the checksum one of your bets{otherwise}."

    def explain(self, view: View) -> str:
        bets, results = self.bets[self.seats.index(view.seat)], self._seen(view)
        if (hat := self.call(Known.of(view))) == PASS:
            return f"The checksum is {self._any_of(results)}, and I have no bet on any of those."
        made = f"If I wore {wording.hat(view.game, hat)}, it would be {self._spelt(results[hat])}"
        return f"I bet that the checksum is {self._any_of(bets)}.\n{made}."


def _among(checksum: Any, values: frozenset[int]) -> Any:
    if isinstance(checksum, int):
        return checksum in values
    import numpy as np

    return np.isin(checksum, list(values))


def _xor(hats: Sequence[Any], labels: Sequence[int]) -> Any:
    if not hats or isinstance(hats[0], int):
        return reduce(xor, compress(labels, hats), 0)
    import numpy as np

    return np.bitwise_xor.reduce(np.array(labels)[:, None] * hats)
