"""A bound from how little a noisy guess can carry, by Fano's inequality.

Take the seats that might learn something of their own hats, and suppose that sight runs in no loop
among them. Someone who knew all the other hats, and each guess as it was heard, could then go
through these seats one by one, work out each one's guess, and be told its hat only afterwards. So
what is left unknown of their hats is at most the sum of `_doubt` over their odds of being wrong.
It is also at least the hats' entropy, less the most that each heard guess can carry. And `_doubt`
is concave, so the mean of those odds must be large enough to account for it.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction

from hatgame.layout import layout_of
from hatgame.solver import scope
from hatgame.solver.goal import Goal, bits

_STEPS = 10**4
_ROUNDING = 1e-9  # far more than floating point can lose here


def fewest_wrong(goal: Goal) -> Fraction:
    """Bound from below the mean number wrong among the seats that are not blind."""
    game, colours = goal.game, goal.game.colours
    if not (game.noise and scope.NOISY.covers(game) and goal.independent):
        return Fraction(0)
    seats, heard = set(range(game.players)).difference(goal.blind), len(layout_of(game).noise)
    # A pass is never misheard, so it would carry more.
    if game.may_pass or min(game.seat_colours) < colours or not seats or _sight_loops(goal, seats):
        return Fraction(0)
    at_random = 1 - Fraction(1, colours)
    if goal.even and heard == len(seats) and game.noise <= at_random:
        return len(seats) * game.noise  # the sums below come to just this
    carried = heard * (math.log(colours) - _doubt(float(game.noise), colours))
    unknown = sum(_entropy(goal.weights[seat]) for seat in seats) - carried
    steps = bisect_left(
        range(int(at_random * _STEPS)),
        unknown / len(seats) - _ROUNDING,
        key=lambda step: _doubt(step / _STEPS, colours),
    )
    return len(seats) * Fraction(max(0, steps - 1), _STEPS)


def _sight_loops(goal: Goal, seats: set[int]) -> bool:
    """Keep removing the seats that see none of the others. A loop leaves some."""
    left, before = bits(seats), None
    while left != before:
        before = left
        for seat in sorted(seats, key=lambda seat: goal.sights[seat].bit_count()):
            left &= ~(0 if goal.sights[seat] & left else 1 << seat)
    return bool(left)


def _doubt(wrong: float, colours: int) -> float:
    """Give the most entropy that a colour can have, given a guess that is wrong so often."""
    return _entropy([wrong, 1 - wrong]) + wrong * math.log(colours - 1)


def _entropy(odds: Iterable[float]) -> float:
    total = sum(odds := [each for each in odds if each])
    return -sum(each / total * math.log(each / total) for each in odds)
