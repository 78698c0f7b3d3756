"""What a construction scores, by arithmetic, in a game of any size."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.scoring import wins
from hatgame.solver.goal import Goal
from hatgame.solver.playbook import Code, Part, Sum, Wait

Spread = Counter[tuple[int, int]]
"""The odds of each number right and wrong."""

_MOST_WORK = 10**6


class Prospects(NamedTuple):
    guarantee: int
    """It is exact if the hats are independent. Otherwise the worst deal may be ruled out."""
    mean: Fraction | None
    """Known only if the hats are independent."""


def prospects(goal: Goal, parts: Sequence[Part]) -> Prospects:
    """Each part looks only at its own seats' hats, so their results are independent.

    Any seat in no part is taken to pass.
    """
    game, reckoner = goal.game, _Reckoner(goal)
    spreads = [reckoner.spread(part) for part in parts]
    guarantee, mean = _right(spreads) if game.score == "right" else _wins(game, spreads)
    return Prospects(guarantee, mean if reckoner.exact else None)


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
        before, joint = joint, Counter()
        for (more_right, more_wrong), more_odds in spread.items():
            for (right, wrong), odds in before.items():
                result = min(right + more_right, most_right), min(wrong + more_wrong, most_wrong)
                joint[result] += odds * more_odds
    won = sum(odds for result, odds in joint.items() if wins(game, *result, 0))
    return won // joint.total(), Fraction(won, joint.total())


class _Reckoner:
    def __init__(self, goal: Goal) -> None:
        self._goal, self._game = goal, goal.game
        self.exact = goal.independent

    def spread(self, part: Part) -> Spread:
        match part:
            case Sum():
                return self._sum(part)
            case Code():
                return self._code(part)
            case Wait():
                return self._wait(part)
        raise TypeError(part)

    def _sum(self, part: Sum) -> Spread:
        size, (modulus, steps) = len(part.seats), part.steps(self._game)
        if size == 1:
            weights = self._weights(part.seats[0])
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
        return +spread

    def _code(self, part: Code) -> Spread:
        """The code must be perfect, as Hamming's is."""
        size = len(part.seats)
        totals = self._totals(
            part.seats, size + 1, lambda total, place, hat: total ^ hat * part.labels[place]
        )
        return Counter({(0, size): totals[0], (1, 0): sum(totals[1:])})

    def _wait(self, part: Wait) -> Spread:
        if self._game.at_least[part.colour] > self._game.players - len(part.seats):
            return Counter({(1, 0): 1})
        weights = [self._weights(seat) for seat in part.seats]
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
                for hat, weight in enumerate(self._weights(seat)) if odds else ():
                    totals[add(total, place, hat)] += odds * weight
        return totals

    def _weights(self, seat: int) -> list[int]:
        return self._goal.weights[self._game.seat_colours[seat]]
