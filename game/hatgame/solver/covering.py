"""The two-colour pass game with full sight, as a search for a small covering code.

A strategy is a set of deals to lose, such that every other deal is one hat away from one of them.
A deal is a word with a bit per seat. The best codes known are symmetric, so each run draws a small
group, and chooses among its orbits by local search.
"""

from collections.abc import Generator, Sequence
from fractions import Fraction
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from hatgame.columns import distinct
from hatgame.plans.checksums import Code
from hatgame.plans.policy import Policy
from hatgame.solver import scope
from hatgame.solver.deal_list import Indices
from hatgame.solver.goal import Goal
from hatgame.solver.state import Candidate, SearchState, Steps
from hatgame.solver.symmetry import Symmetries, Symmetry, orbits, order, power
from hatgame.views import Small

MOST_PLAYERS = 16
_METHOD = "local search for a covering code, with symmetry imposed"
_KEPT = 30


def is_covering(goal: Goal) -> bool:
    game = goal.game
    two_colours = game.colours == 2 == min(game.seat_colours)
    passing = scope.COVERING.covers(game) and goal.pass_game and goal.divisible
    return passing and two_colours and goal.full_sight


def neighbours(words: Indices, players: int) -> Indices:
    """List each word, and those one hat away."""
    return np.column_stack([words, *(words ^ 1 << seat for seat in range(players))])


def as_words(hats: Small) -> Indices:
    words: Indices = (1 << np.arange(len(hats))) @ hats
    return words


def policy_avoiding(players: int, words: Sequence[int]) -> Policy:
    seats = range(players)
    return Policy([Code(tuple(seats), tuple(1 << seat for seat in seats), 2, tuple(words))])


def doubled(code: Code) -> Code:
    """Make a code for 2n + 1 seats that loses half as often, as one Hamming code makes the next.

    Seats pair up and share a label, and a new bit tells a pair apart. That bit must be 0 to lose.
    """
    labels = (1, *(2 * label + bit for label in code.labels for bit in (0, 1)))
    return Code(tuple(range(len(labels))), labels, 2, tuple(2 * each for each in code.avoid))


class _Run(NamedTuple):
    cost: float
    group: list[Symmetry]
    words: Indices


def search_codes(state: SearchState) -> Steps:
    """Try new groups, and return to the best ones with some symmetry added or taken away."""
    goal, players, rng = state.goal, state.game.players, Random(0)
    symmetries, words = Symmetries(goal, None), np.arange(1 << players)
    hats = (words >> np.arange(players)[:, None] & 1).astype(np.int16)
    zero, one = goal.weights[0]
    odds = [zero ** (players - ones) * one**ones for ones in range(players + 1)]
    total = (zero + one) ** players
    costs = np.array([1 + (each << 40) // total for each in odds])[hats.sum(axis=0)]

    def labels_under(group: Sequence[Symmetry]) -> Indices:
        images = [as_words(symmetries.move_deals(each, hats)) for each in group]
        return distinct(orbits(len(words), images))[1]

    best: list[_Run] = []
    for attempt in count():
        yield
        start: Indices = words[:0]
        if attempt > _KEPT and best and rng.random() < 0.3:
            _, group, start = best[int(len(best) * rng.random() ** 2)]
            group = _loosened(group, rng)
            most = rng.choice([150, 400, 1500])
        else:
            group, most = [], rng.choice([60, 100, 150, 250, 400])
        labels = labels_under(group)
        for _ in range(12):
            if labels.max() < most:
                break
            if (more := symmetries.extend(group)) is not None:
                finer, labels = labels, labels_under([*group, more])
                if labels.max() < finer.max():
                    group, start = [*group, more], words[:0]
        if labels.max() > 10 * most:
            continue
        firsts = distinct(labels)[0]
        balls = [list(set(ball)) for ball in labels[neighbours(firsts, players)].tolist()]
        cover = _Cover(balls, np.bincount(labels, costs).tolist(), rng)
        cost, chosen = yield from cover.improve(
            set(labels[start].tolist()), best[0].cost if best else costs.sum()
        )
        lost = np.flatnonzero(np.isin(labels, chosen))
        value = 1 - Fraction(sum(odds[word.bit_count()] for word in lost.tolist()), total)
        state.offer(Candidate.of(policy_avoiding(players, lost.tolist()), value, value, _METHOD))
        best = _keep(best, _Run(cost, group, lost))


def _loosened(group: list[Symmetry], rng: Random) -> list[Symmetry]:
    """Replace one generator with a power of it, which may be nothing."""
    if not group:
        return group
    place = rng.randrange(len(group))
    period = order(group[place])
    times = rng.choice([each for each in range(1, period + 1) if period % each == 0])
    kept = [power(group[place], times)] if times < period else []
    return [*group[:place], *kept, *group[place + 1 :]]


def _keep(best: list[_Run], run: _Run) -> list[_Run]:
    """Keep a few runs of each cost, the newest first, so that no one code crowds out the rest."""
    equals = [each for each in best if each.cost == run.cost][:4]
    others = [each for each in best if each.cost != run.cost]
    return sorted([run, *equals, *others], key=lambda each: each.cost)[:_KEPT]


class _Cover:
    """Weighted set cover. It stays cheaper than its best, and what stays uncovered gains weight.

    Orbit a covers orbit b just when b covers a, so one list of `balls` serves both ways.
    """

    def __init__(self, balls: list[list[int]], costs: list[float], rng: Random) -> None:
        self._balls, self._costs, self._rng = balls, costs, rng
        size = len(balls)
        self._chosen: set[int] = set()
        self._bare = set(range(size))
        self._cost = 0.0
        self._times = [0] * size
        self._sums = [0] * size  # of the orbits that cover it, which names a sole one
        self._weights = [1] * size
        self._stakes = [len(ball) for ball in balls]
        """The weight that adding an orbit would cover, or that dropping it would bare."""

    def improve(
        self, start: set[int], rival: float
    ) -> Generator[None, None, tuple[float, list[int]]]:
        """Return the cheapest cover found. Keep at it for longer if it comes near the rival's."""
        balls, costs, stakes, weights = self._balls, self._costs, self._stakes, self._weights
        chosen, bare, choice = self._chosen, self._bare, self._rng.choice
        for orbit in start:
            self._add(orbit)
        best, cover = float("inf"), []
        moved = [-9] * len(balls)
        step, end = 0, 2 * len(balls)
        while (step := step + 1) < end:
            if not bare:
                best, cover = self._cost, list(chosen)
                end = step + len(balls) * (
                    20 if best < 1.04 * rival else 5 if best < 1.12 * rival else 1
                )
                added = -1
            else:
                ball = balls[choice(tuple(bare))]
                added = max(
                    ball, key=lambda o: (moved[o] < step - 2, stakes[o] / costs[o], -moved[o])
                )
                self._add(added)
                moved[added] = step
            while self._cost >= best:
                dropped = min(chosen, key=lambda o: (o == added, stakes[o] / costs[o], moved[o]))
                self._drop(dropped)
                moved[dropped] = step
            if cover:
                for orbit in bare:
                    weights[orbit] += 1
                    for other in balls[orbit]:
                        stakes[other] += 1
            if not step % 256:
                yield
        return best, cover

    def _add(self, orbit: int) -> None:
        balls, times, sums, stakes = self._balls, self._times, self._sums, self._stakes
        stake = stakes[orbit]
        for other in balls[orbit]:
            if not times[other]:
                self._bare.remove(other)
                weight = self._weights[other]
                for rival in balls[other]:
                    stakes[rival] -= weight
            elif times[other] == 1:
                stakes[sums[other]] -= self._weights[other]
            times[other] += 1
            sums[other] += orbit
        stakes[orbit] = stake
        self._chosen.add(orbit)
        self._cost += self._costs[orbit]

    def _drop(self, orbit: int) -> None:
        balls, times, sums, stakes = self._balls, self._times, self._sums, self._stakes
        stake = stakes[orbit]
        for other in balls[orbit]:
            times[other] -= 1
            sums[other] -= orbit
            if not times[other]:
                self._bare.add(other)
                weight = self._weights[other]
                for rival in balls[other]:
                    stakes[rival] += weight
            elif times[other] == 1:
                stakes[sums[other]] += self._weights[other]
        stakes[orbit] = stake
        self._chosen.remove(orbit)
        self._cost -= self._costs[orbit]
