"""Bets on the sum of a group's hats, and a leader's call that gives the sum away."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from hatgame.plans import wording
from hatgame.plans.part import Idea, Known, dot, in_sight, names_hats
from hatgame.plans.wording import PARITIES, sentence
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.view import PASS, View

MAX_MODULUS = 1 << 40  # a thousand hats times this still fit in 64 bits
_FEW_BETS = 5
_UNSEEN = "For a hat that you cannot see, use what its wearer said."


@dataclass(frozen=True)
class Sum(Idea):
    """Each seat bets on the sum of these seats' hats, and says the colour that would make it true.

    The sum is taken modulo a multiple of every seat's colours. A hat counts in steps that take its
    seat once round, so a bet covers one step's worth of sums. A leader's call stands for its hat,
    as does the call of any seat out of sight.
    """

    bets: tuple[int, ...]
    askings: tuple[int, ...]
    leader: int | None

    @property
    def rules(self) -> int:
        return 1

    def steps(self, game: Game) -> tuple[int, list[int]]:
        return _steps(game, self.seats)

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking < self.askings[place]:
            return PASS
        modulus, steps = self.steps(known.game)
        short = self.bets[place] - self._others(known, steps)
        return (short + steps[place] - 1) % modulus // steps[place]

    def _others(self, known: Known, steps: list[int]) -> Any:
        hats = [None if seat == self.leader else known.hats[seat] for seat in self.seats]
        return _total(self.seats, hats, () if self.leader is None else known.heard, steps)

    def seated(self, seats: Seats) -> Self:
        leader = None if self.leader is None else seats[self.leader]
        return replace(super().seated(seats), leader=leader)

    def fits(self, game: Game) -> bool:
        in_time = max(self.askings) <= game.askings
        return names_hats(game) and in_time and self.steps(game)[0] <= MAX_MODULUS

    def topic(self, game: Game) -> Hashable:
        modulus, steps = self.steps(game)
        if len(self.seats) == 1:
            return "fixed"
        in_turn = self.bets == tuple(place % modulus for place in range(len(self.seats)))
        plain = max(steps) == 1 and self.leader is None
        return ("in turn", modulus) if in_turn and plain else self.seats

    def adds_colours(self, game: Game) -> bool:
        return len(self.seats) > 1 and not self._by_parity(game)

    def _by_parity(self, game: Game) -> bool:
        return self.steps(game)[0] == 2

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        if len(self.seats) == 1:
            yield _fixed_guesses(game, alike)
            return
        if alike[1:]:
            yield f"Form these groups: {wording.groups([part.seats for part in alike])}."
            total, (modulus, _) = self._subject(game, "in the group"), self.steps(game)
            values = (
                "even and odd"
                if modulus == 2
                else wording.numbers(max((part.bets for part in alike), key=len))
            )
            yield f"In each, the seats bet in turn that {total} is {values}."
        else:
            yield self._bets_in_words(game)
        why = "" if alike[1:] or self.leader is not None else self._why(game)
        yield f"Say the {wording.sort(game)} that would make your bet come true{why}."
        if self.leader is not None:
            leader = f"seat {self.leader}"
            first = f"{leader} guesses first, and the others pass until they have heard it; "
            yield sentence(
                f"{first * (max(self.askings) > 1)}count {leader}'s call in place of its hat"
            )
            if not in_sight(game, self.seats, [s for s in self.seats if s != self.leader]):
                yield _UNSEEN

    def _subject(self, game: Game, owners: str = "") -> str:
        modulus, steps = self.steps(game)
        owners = owners or (
            "" if len(self.seats) == game.players else f"on {wording.seats(self.seats)}"
        )
        if self._by_parity(game):
            return f"the number of {wording.hats_of(game, 1)}{f' {owners}' * bool(owners)}"
        if max(steps) == 1:
            hats = f"the hats {owners}" if owners else "all the hats"
            return f"the sum of {hats}{wording.modulo(game, modulus)}"
        terms = wording.grouped(zip(steps, self.seats, strict=True)).items()
        added = (f"{wording.times(step)}{wording.hats_on(some)}" for step, some in terms)
        return f"{' plus '.join(added)}, modulo {modulus},"

    def _covered(self, game: Game) -> list[tuple[int, ...]]:
        """List, for each seat, the sums at which it is right."""
        modulus, steps = self.steps(game)
        pairs = zip(self.bets, steps, strict=True)
        return [tuple((bet + more) % modulus for more in range(step)) for bet, step in pairs]

    def _sums(self, game: Game, sums: Sequence[int]) -> str:
        if self._by_parity(game):
            return " or ".join(PARITIES[each] for each in sums)
        return wording.numbers(sums, "or")

    def _bets_in_words(self, game: Game) -> str:
        total, covered = self._subject(game), self._covered(game)
        by_bet = wording.grouped(zip(covered, self.seats, strict=True))
        if len(by_bet) > 2 and covered == [(s % self.steps(game)[0],) for s in self.seats]:
            everyone = len(self.seats) == game.players
            each = "each seat" if everyone else f"each of {wording.seats(self.seats)}"
            return sentence(f"{each} bets that {total} is its own seat number")
        if len(by_bet) > _FEW_BETS and len(by_bet) == len(covered) == sum(map(len, covered)):
            in_turn = f"{wording.seats(self.seats)} bet in turn"
            return sentence(f"{in_turn} that {total} is {wording.numbers(self.bets)}")
        (first, some), *rest = by_bet.items()
        bets = [f"{wording.who(game, some, 'bet')} that {total} is {self._sums(game, first)}"]
        bets += [
            f"{wording.seats(some)} that it is {self._sums(game, sums)}" for sums, some in rest
        ]
        return sentence(wording.clauses(bets))

    def _why(self, game: Game) -> str:
        winners = Counter(each for sums in self._covered(game) for each in sums)
        if set(winners.values()) == {len(self.seats)}:
            return ", so that you are all right or all wrong together"
        if len(winners) == self.steps(game)[0]:
            fewest, most = min(winners.values()), max(winners.values())
            count = f"{'exactly' if fewest == most else 'at least'} {wording.small(fewest)}"
            return (
                f"; whatever the hats, {count} of the bets {'is' if fewest == 1 else 'are'} right"
            )
        return "; no two bets are ever right together" if max(winners.values()) == 1 else ""

    def explain(self, view: View) -> str:
        game, place, known = view.game, self.seats.index(view.seat), Known.of(view)
        if len(self.seats) == 1:
            return "My call is always the same."
        if view.asking < self.askings[place]:
            return f"I wait to hear seat {self.leader}."
        (modulus, steps), bet = self.steps(game), self._covered(game)[place]
        others = self._sums(game, [self._others(known, steps) % modulus])
        claim = f"{self._subject(game)} is {self._sums(game, bet)}"
        return f"I bet that {claim}.\nWithout my hat, it is {others}."


@dataclass(frozen=True)
class Relay(Idea):
    """The first seat says the sum of the others' hats, and each of those works out its own.

    The sum is taken modulo the first seat's colours. The call of a seat out of sight stands for
    its hat.
    """

    askings: tuple[int, ...]

    @property
    def rules(self) -> int:
        return 1

    def call(self, known: Known) -> Any:
        place, colours = self.seats.index(known.seat), known.game.seat_colours
        if known.asking < self.askings[place]:
            return PASS
        others = self._others(known)
        left = self._announced(known) - others if place else others
        return left % colours[self.seats[0]] % colours[known.seat]

    def _others(self, known: Known) -> Any:
        followers = self.seats[1:]
        hats = [known.hats[seat] for seat in followers]
        return _total(followers, hats, known.heard, [1] * len(followers))

    def _announced(self, known: Known) -> Any:
        return _total(self.seats[:1], [None], known.heard, [1])

    def fits(self, game: Game) -> bool:
        return names_hats(game) and max(self.askings) <= game.askings and len(self.seats) > 1

    def topic(self, game: Game) -> Hashable:
        return "relay", game.seat_colours[self.seats[0]]

    def adds_colours(self, game: Game) -> bool:
        copied = len(self.seats) == 2 and game.seat_colours[self.seats[0]] == game.colours
        return game.colours > 2 and not copied

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        leader, followers = f"seat {self.seats[0]}", wording.seats(self.seats[1:])
        if alike[1:]:
            yield f"Form these groups: {wording.groups([part.seats for part in alike])}."
            leader, followers = "the first seat named in each", "the rest of its group"
        if all(len(part.seats) == 2 and not part.adds_colours(game) for part in alike):
            other = "its partner" if alike[1:] else followers
            yield sentence(f"{leader} says what {other} wears, and {other} repeats it")
        elif game.colours == 2:
            even, odd, hats = wording.hat(game, 0), wording.hat(game, 1), wording.hats_of(game, 1)
            count = f"it sees an odd number of {hats} on {followers}"
            yield sentence(f"{leader} says {odd} if {count}, and {even} if that number is even")
            yield f"Each of those counts the others' {hats}, and says what makes that come out."
        else:
            modulo = wording.modulo(game, game.seat_colours[self.seats[0]])
            yield sentence(f"{leader} says the sum of the hats on {followers}{modulo}")
            yield "Each of those takes that sum, subtracts the others' hats, and says what is left."
        if not all(in_sight(game, part.seats, part.seats[1:]) for part in alike):
            yield _UNSEEN
        if any(max(part.askings) > 1 for part in alike):
            yield "Pass until you have heard the calls that you need."

    def explain(self, view: View) -> str:
        game, known, (leader, *followers) = view.game, Known.of(view), self.seats
        if view.asking < self.askings[self.seats.index(view.seat)]:
            return f"I wait to hear seat {leader}."
        modulus, hats = game.seat_colours[leader], wording.hats_on(followers)
        others = self._others(known) % modulus
        if len(followers) == 1 and not self.adds_colours(game):
            if view.seat == leader:
                return f"I tell seat {followers[0]} what it wears."
            return f"Seat {leader} has told me what I wear."
        if game.colours == 2:
            total = f"the number of {wording.hats_of(game, 1)} on {wording.seats(followers)}"
            announced, others = PARITIES[self._announced(known) % 2], PARITIES[others]
        else:
            total, announced = f"the sum of {hats}, modulo {modulus},", self._announced(known)
        if view.seat == leader:
            return f"My call tells the others that {total} is {others}."
        return (
            f"Seat {leader} told us that {total} is {announced}.\nWithout my hat, it is {others}."
        )


def fixed(seat: int, place: int) -> Sum:
    """Make a seat always say the same."""
    return Sum((seat,), (place,), (1,), None)


def _fixed_guesses(game: Game, parts: Sequence[Sum]) -> str:
    places = ((part.bets[0] % part.steps(game)[0], part.seats[0]) for part in parts)
    said = wording.grouped(places).items()
    does = [f"{wording.who(game, some, 'say')} {wording.hat(game, place)}" for place, some in said]
    return sentence(wording.clauses(does))


def _total(
    seats: Seats, hats: Sequence[Any], heard: Sequence[tuple[int, Any]], steps: Sequence[int]
) -> Any:
    """Add up these seats' hats, with the calls of those whose hats are None."""
    values = [hat for hat in hats if hat is not None]
    factors = [step for step, hat in zip(steps, hats, strict=True) if hat is not None]
    if heard:
        unseen = {s: step for s, step, hat in zip(seats, steps, hats, strict=True) if hat is None}
        values += [call for seat, call in heard if seat in unseen]
        factors += [unseen[seat] for seat, _ in heard if seat in unseen]
    return dot(values, factors)


@lru_cache(maxsize=1024)
def _steps(game: Game, seats: Seats) -> tuple[int, list[int]]:
    colours = [game.seat_colours[seat] for seat in seats]
    modulus = math.lcm(*set(colours))
    return modulus, [modulus // count for count in colours]
