"""What a plan of sums, codes and silences will score, by arithmetic and so at any size."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.plans.checksums import Bets, Checksum
from hatgame.plans.part import Part
from hatgame.plans.sums import Relay, Sum
from hatgame.plans.waiting import Wait
from hatgame.plans.wording import grouped
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.scoring import wins
from hatgame.solver import scope
from hatgame.solver.goal import Goal, bits
from hatgame.view import PASS

Spread = Counter[tuple[int, int]]
"""The odds of each number right and wrong."""

_MOST_WORK = 10**6


class PredictedScore(NamedTuple):
    guarantee: int
    """It is exact if the hats are independent. Otherwise the worst deal may be ruled out."""
    mean: Fraction | None
    """Known only if the hats are independent."""


def predict_score(goal: Goal, parts: Sequence[Part]) -> PredictedScore:
    """Each part looks only at its own seats' hats, so their results are independent.

    A seat in no part that may not pass is taken to be wrong, which gives only a guarantee.
    """
    game = goal.game
    guessing = 0 if game.may_pass else game.players - sum(len(part.seats) for part in parts)
    known = all(isinstance(part, Sum | Relay | Checksum | Wait) for part in parts)
    if not (known and scope.PREDICTION.covers(game) and (not guessing or goal.more_is_better)):
        return PredictedScore(0, None)
    predictor = _Predictor(goal)
    spreads = [*map(predictor.spread, parts), Counter({(0, guessing): 1})]
    guarantee, mean = _right(spreads) if game.score == "right" else _wins(game, spreads)
    return PredictedScore(guarantee, mean if predictor.exact and not guessing else None)


def _right(spreads: list[Spread]) -> tuple[int, Fraction]:
    means = (
        Fraction(sum(right * odds for (right, _), odds in spread.items()), spread.total())
        for spread in spreads
    )
    return sum(min(spread)[0] for spread in spreads), Fraction(sum(means))


def _wins(game: Game, spreads: list[Spread]) -> tuple[int, Fraction]:
    # Counting stops where more would change nothing, which keeps the results few.
    most_right = max(game.right_counts) + 1 if game.right_counts else game.min_right
    most_wrong = game.max_wrong + 1 if game.max_wrong < game.players else 0
    joint: Spread = Counter({(0, 0): 1})
    for spread in spreads:
        joint = _together(joint, spread, most_right, most_wrong)
    won = sum(odds for result, odds in joint.items() if wins(game, *result, 0))
    return won // joint.total(), Fraction(won, joint.total())


def _together(
    one: Spread, other: Spread, most_right: int = sys.maxsize, most_wrong: int = sys.maxsize
) -> Spread:
    """Add up two independent results."""
    joint: Spread = Counter()
    for (more_right, more_wrong), more_odds in other.items():
        for (right, wrong), odds in one.items():
            result = min(right + more_right, most_right), min(wrong + more_wrong, most_wrong)
            joint[result] += odds * more_odds
    return joint


class _Predictor:
    def __init__(self, goal: Goal) -> None:
        self._goal, self._game = goal, goal.game
        self.exact = goal.independent

    def spread(self, part: Part) -> Spread:
        match part:
            case Sum():
                return self._sum(part)
            case Relay():
                return self._relay(part)
            case Checksum():
                return self._checksum(part)
            case Wait():
                return self._wait(part)
        raise TypeError(part)

    def _misheard(self, part: Part, if_clear: Spread) -> Spread:
        """In a line, a seat makes up for all slips but the last, so is right unless that is one."""
        followers, sights = part.seats[1:], self._goal.sights
        colours = {self._game.seat_colours[seat] for seat in part.seats}
        if not self._game.noise or colours == {1}:
            return if_clear
        looks_back = any(sights[seat] & bits(followers[:n]) for n, seat in enumerate(followers))
        if looks_back or len(colours) > 1:
            self.exact = False
            return Counter(
                {(right, len(part.seats) - right): 1 for right in range(len(followers) + 2)}
            )
        count, noise = len(followers), self._game.noise
        slip, clear = noise.numerator, noise.denominator - noise.numerator
        spread: Spread = Counter()
        for slips in range(count + 1):
            ways = math.comb(count, slips) * slip**slips * clear ** (count - slips)
            for (right, wrong), odds in if_clear.items():
                spread[right - slips, wrong + slips] += odds * ways
        return +spread

    def _sum(self, part: Sum) -> Spread:
        size, (modulus, steps) = len(part.seats), part.steps(self._game)
        if size == 1:
            weights = self._goal.weights[part.seats[0]]
            hit = weights[part.bets[0]]
            return +Counter({(1, 0): hit, (0, 1): sum(weights) - hit})
        rights = np.zeros(modulus, int)
        for (bet, step), seats in Counter(zip(part.bets, steps, strict=True)).items():
            rights[np.arange(bet, bet + step) % modulus] += seats
        if part.leader is not None:
            rights = np.maximum(rights, size - 1)
        totals = self._totals(
            part.seats, modulus, lambda total, place, hat: (total + hat * steps[place]) % modulus
        )
        if size == self._game.players and max(steps) == 1 and self._goal.totals:
            possible = {total % modulus for total in self._goal.totals}
            totals = [int(total in possible) for total in range(modulus)]
        spread: Spread = Counter()
        for right, odds in zip(rights.tolist(), totals, strict=True):
            spread[right, size - right] += odds
        return +spread if part.leader is None else self._misheard(part, +spread)

    def _relay(self, part: Relay) -> Spread:
        size, modulus = len(part.seats), self._game.seat_colours[part.seats[0]]
        hit, *misses = self._totals(
            part.seats,
            modulus,
            lambda total, place, hat: (total + (hat if place else -hat)) % modulus,
        )
        spread = +Counter({(size, 0): hit, (size - 1, 1): sum(misses)})
        for colours in (self._game.seat_colours[seat] for seat in part.seats):
            if colours > modulus:  # it is right only if its hat is one that the leader could say
                self.exact &= self._goal.even
                told: Spread = Counter({(0, 0): modulus, (-1, 1): colours - modulus})
                spread = _together(spread, told)
        return self._misheard(part, spread)

    def _checksum(self, part: Checksum) -> Spread:
        """The checksum alone says who is right, so take each seat to wear the first colour.

        The labels must be able to give every checksum.
        """
        checksums = np.arange(part.base * part.units[0])
        right, wrong = np.zeros((2, len(checksums)), int)
        roles = zip(part.labels, part.bets if isinstance(part, Bets) else part.labels, strict=True)
        for places in grouped((role, place) for place, role in enumerate(roles)).values():
            calls = part.choose(places[0], part.results(places[0], checksums))
            right += len(places) * (calls == 0)
            wrong += len(places) * ((calls != 0) & (calls != PASS))
        totals = self._totals(
            part.seats,
            len(checksums),
            lambda total, place, hat: part.plus(total, part.labels[place], hat),
        )
        spread: Spread = Counter()
        for *result, odds in zip(right.tolist(), wrong.tolist(), totals, strict=True):
            spread[result[0], result[1]] += odds
        return +spread

    def _wait(self, part: Wait) -> Spread:
        if self._game.at_least[part.colour] > self._game.players - len(part.seats):
            return Counter({(1, 0): 1})
        weights = [self._goal.weights[seat] for seat in part.seats]
        nobody = math.prod(sum(odds) - odds[part.colour] for odds in weights)
        return +Counter({(0, 1): nobody, (1, 0): math.prod(map(sum, weights)) - nobody})

    def _totals(self, seats: Seats, size: int, add: Callable[[int, int, int], int]) -> list[int]:
        """Find the odds of each total of these seats' hats. Even odds give even totals."""
        if self._goal.even or len(seats) * size * self._game.colours > _MOST_WORK or not self.exact:
            self.exact &= self._goal.even
            return [1] * size
        totals = [1] + [0] * (size - 1)
        for place, seat in enumerate(seats):
            before, totals = totals, [0] * size
            for total, odds in enumerate(before):
                for hat, weight in enumerate(self._goal.weights[seat]) if odds else ():
                    totals[add(total, place, hat)] += odds * weight
        return totals
