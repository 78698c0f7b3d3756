"""The classic ideas, fitted to whichever seats can use them, and what each will score.

They need no list of deals, so they serve in a game of any size.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.scoring import wins
from hatgame.solver import scope
from hatgame.solver.goal import Goal, bits
from hatgame.strategy.policy import Code, Part, Sum, Wait

Spread = Counter[tuple[int, int]]
"""The odds of each number right and wrong."""

_MOST_WORK = 10**6
_MOST_SUMS = 10_000


def constructions(goal: Goal) -> Iterator[tuple[str, list[Part]]]:
    """Yield each idea's name and parts, the simplest first."""
    game, seats = goal.game, range(goal.game.players)
    if not scope.CONSTRUCTION.covers(game):
        return
    needed = max(1, min(goal.winning_counts, default=1)) if game.score == "win" else 1
    fixed: list[Part] = [_fixed(goal, seat) for seat in seats]
    yield "fixed guesses", fixed
    if game.may_pass:
        yield "passing", []
        yield (
            "fixed guesses",
            [fixed[s] for s in sorted(seats, key=goal.chances.__getitem__)[-needed:]],
        )

    cliques = _cliques(goal, tuple(seats))
    for bunch in sorted({1, needed, game.players}):
        bets: list[Part] = [_bets(goal, clique, bunch) for clique in cliques]
        yield "bets on the sum", bets
        if game.may_pass and len(cliques) > 1:
            yield "bets on the sum", [max(bets, key=lambda part: len(part.seats))]
    if not goal.silent:
        yield "announcing the sum", list(_relays(goal))
    if not game.may_pass:
        return
    if pairs := tuple(seat for seat in seats if game.seat_colours[seat] == 2):
        clique = max(_cliques(goal, pairs), key=len)
        size = 2 ** ((len(clique) + 1).bit_length() - 1) - 1
        yield "a Hamming code", [Code(clique[:size], tuple(range(1, size + 1)), (0,))]
    if not goal.silent:
        odds = game.supply or game.weights
        announced = game.at_least.index(max(game.at_least))
        for colour in sorted({odds.index(max(odds)), announced}):
            if (chain := _wait(goal, colour)).seats:
                yield "waiting for a colour", [chain]


def spread_bets(goal: Goal, seats: Seats) -> list[Part]:
    """Have these seats get as steady a number right as they can."""
    return [_bets(goal, clique, 1) for clique in _cliques(goal, seats)]


def _fixed(goal: Goal, seat: int) -> Sum:
    colours = goal.game.seat_colours[seat]
    odds = goal.game.supply[:colours] or goal.weights[seat]
    return Sum((seat,), (odds.index(max(odds)),), (1,), None)


def _cliques(goal: Goal, seats: Seats) -> list[Seats]:
    """Split the seats greedily into groups that all see each other."""
    cliques, left = [], sorted(seats, key=lambda seat: goal.sights[seat].bit_count())
    while left:
        members, seen_by_all, modulus = 0, -1, 1
        for seat in left:
            wider = math.lcm(modulus, goal.game.seat_colours[seat])
            if seen_by_all >> seat & 1 and not members & ~goal.sights[seat] and wider <= _MOST_SUMS:
                members, seen_by_all = members | 1 << seat, seen_by_all & goal.sights[seat]
                modulus = wider
        cliques.append(tuple(sorted(seat for seat in left if members >> seat & 1)))
        left = [seat for seat in left if not members >> seat & 1]
    return sorted(cliques)


def _bets(goal: Goal, seats: Seats, bunch: int) -> Sum:
    """Lay the bets end to end, so many seats to each."""
    if len(seats) == 1:
        return _fixed(goal, seats[0])
    modulus, steps = Sum(seats, (), (), None).steps(goal.game)
    bets, start = [], min(goal.totals, default=0)
    for place in range(len(seats)):
        bets.append(start % modulus)
        if (place + 1) % bunch == 0:
            start += min(steps[place + 1 - bunch : place + 1])
    return Sum(seats, tuple(bets), (1,) * len(seats), None)


def _relays(goal: Goal) -> Iterator[Sum]:
    """A leader announces the sum of some hats, and their wearers each work out their own."""
    game, schedule = goal.game, goal.game.schedule
    steps = {seat: step for step, group in enumerate(schedule.groups) for seat in group}
    left = list(steps)
    while left:
        leader = left[0]
        turns = {leader: (1, steps[leader])}
        members, seen_by_all = 0, -1
        for seat in left[1:]:
            turn = (1 + (steps[seat] <= steps[leader]), steps[seat])
            earshot = schedule.hears(seat)
            if (
                turn[0] <= game.askings
                and game.seat_colours[seat] == game.seat_colours[leader]
                and (goal.sights[leader] & seen_by_all) >> seat & 1
                and leader in earshot
                and all(
                    goal.sights[seat] >> other & 1 or (other in earshot and turns[other] < turn)
                    for other in turns
                    if other != leader
                )
            ):
                turns[seat] = turn
                members, seen_by_all = members | 1 << seat, seen_by_all & goal.sights[seat]
        askings = tuple(asking for asking, _ in turns.values())
        bets = (min(goal.totals, default=0) % game.seat_colours[leader],) * len(turns)
        yield Sum(tuple(turns), bets, askings, leader) if members else _fixed(goal, leader)
        left = [seat for seat in left if seat not in turns]


def _wait(goal: Goal, colour: int) -> Wait:
    """Line up seats, one to a step, that are seen by those before them and hear them."""
    game, schedule = goal.game, goal.game.schedule
    askings: dict[int, int] = {}
    seen_by_all = bits(seat for seat, count in enumerate(game.seat_colours) if colour < count)
    for asking, group in map(schedule.step, range(schedule.length)):
        if not seen_by_all:
            break
        able = [s for s in group if seen_by_all >> s & 1 and schedule.hears(s) >= askings.keys()]
        if able:
            seat = max(able, key=lambda seat: (goal.sights[seat] & seen_by_all).bit_count())
            askings[seat] = asking
            seen_by_all &= goal.sights[seat]
    return Wait(tuple(askings), tuple(askings.values()), colour)


class PredictedScore(NamedTuple):
    guarantee: int
    """It is exact if the hats are independent. Otherwise the worst deal may be ruled out."""
    mean: Fraction | None
    """Known only if the hats are independent."""


def predict_score(goal: Goal, parts: Sequence[Part]) -> PredictedScore:
    """Each part looks only at its own seats' hats, so their results are independent.

    Any seat in no part is taken to pass.
    """
    if not scope.PREDICTION.covers(game := goal.game):
        return PredictedScore(0, None)
    predictor = _Predictor(goal)
    spreads = [predictor.spread(part) for part in parts]
    guarantee, mean = _right(spreads) if game.score == "right" else _wins(game, spreads)
    return PredictedScore(guarantee, mean if predictor.exact else None)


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


class _Predictor:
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

    def _misheard(self, part: Sum, if_clear: Spread) -> Spread:
        """In a line, a seat makes up for all slips but the last, so is right unless that is one."""
        followers, sights = part.seats[1:], self._goal.sights
        if any(sights[seat] & bits(followers[:place]) for place, seat in enumerate(followers)):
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
        noisy = self._game.noise and part.leader is not None and modulus > 1
        return self._misheard(part, +spread) if noisy else +spread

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
