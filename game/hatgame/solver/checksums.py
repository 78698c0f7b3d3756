"""Calls that depend only on a linear checksum, in a game of any size with full sight.

A seat knows the checksum up to some multiple of its own label: it knows a line of checksums, and
its guess picks one of them. So the checksum alone decides a round. How many seats should have each
label, and how many of those should pick each checksum, is then a small integer program.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, product

from ortools.sat.python import cp_model

from hatgame.plans.checksums import Bets, Code
from hatgame.plans.part import Part
from hatgame.plans.policy import Policy
from hatgame.plans.sums import Sum
from hatgame.solver.cpsat import in_background
from hatgame.solver.goal import Goal
from hatgame.solver.state import SearchState, Steps

_METHOD = "a search of linear checksums"
_MOST_CHECKSUMS = 128
_FIRST_EFFORT = 0.05  # in CP-SAT's deterministic seconds, for each checksum

Line = tuple[int, ...]


def fits(goal: Goal) -> bool:
    game = goal.game
    alike = 1 < min(game.seat_colours) == game.colours <= _MOST_CHECKSUMS
    return goal.apart and goal.full_sight and alike and game.score == "win"


def search_checksums(
    state: SearchState, most: int = _MOST_CHECKSUMS, patient: bool = True
) -> Steps:
    """Try ever more digits. Then, if `patient`, return with more effort to those left unsettled."""
    game = state.game
    sizes = [n for n in range(1, min(8, game.players)) if game.colours**n <= most]
    for attempt in count() if patient else [0]:
        for digits in list(sizes):
            program = _Program(state.goal, digits)
            yield from program.build()
            solver = cp_model.CpSolver()
            solver.parameters.num_workers, solver.parameters.random_seed = 1, attempt
            solver.parameters.max_deterministic_time = (
                _FIRST_EFFORT * game.colours**digits * 3**attempt
            )
            status = yield from in_background(solver, program.cp, None, state.seconds_left)
            if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                state.offer_ideas([(_METHOD, Policy([program.part(solver)]))])
            if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
                sizes.remove(digits)
            yield
        if not sizes:
            return


class _Program:
    """It takes all checksums to be equally likely, as they are with even odds."""

    def __init__(self, goal: Goal, digits: int) -> None:
        self._goal, self._base, self._digits = goal, goal.game.colours, digits
        self.cp = cp_model.CpModel()
        self._lines = dict(_lines(self._base, digits))
        self._checksums = range(self._base**digits)
        # Where one right guess is all that counts, a second seat with a label adds nothing.
        self._most = 1 if goal.pass_game else goal.game.players
        self._seats = {label: self._count() for label in self._lines}
        self._picks = {key: self._count() for key in product(self._lines, self._checksums)}
        self._won = [self.cp.new_bool_var("") for _ in self._checksums]

    def _count(self) -> cp_model.IntVar:
        return self.cp.new_int_var(0, self._most, "")

    def build(self) -> Steps:
        cp, goal, game, add_up = self.cp, self._goal, self._goal.game, cp_model.LinearExpr.sum
        cp.add_linear_constraint(
            add_up([*self._seats.values()]), 0 if game.may_pass else game.players, game.players
        )
        for digit in range(self._digits):
            cp.add(self._seats[self._base**digit] >= 1)
        guesses: dict[tuple[int, int], cp_model.LinearExpr] = {}
        for label, lines in self._lines.items():
            yield
            for line in lines:
                made, seats = (
                    add_up([self._picks[label, each] for each in line]),
                    self._seats[label],
                )
                cp.add(made <= seats if game.may_pass else made == seats)
                guesses |= {(label, each): made for each in line}
        counts = goal.winning_counts
        for checksum, won in enumerate(self._won):
            yield
            right = add_up([self._picks[label, checksum] for label in self._lines])
            cp.add(right >= counts[0] * won)
            cp.add(right <= game.players - (game.players - counts[-1]) * won)
            cp.add_linear_expression_in_domain(
                right, cp_model.Domain.from_values(counts)
            ).only_enforce_if(won)
            if goal.wrong_matters:
                made = add_up([guesses[label, checksum] for label in self._lines])
                cp.add(made - right <= game.players - (game.players - game.max_wrong) * won)
        cp.add(add_up(self._won) >= len(self._won) * goal.worst)
        cp.maximize(add_up(self._won))

    def part(self, solver: cp_model.CpSolver) -> Part:
        labels, bets = [], []
        for label, lines in self._lines.items():
            picks = Counter({n: solver.value(self._picks[label, n]) for n in self._checksums})
            by_line = [[each for each in line for _ in range(picks[each])] for line in lines]
            for place in range(solver.value(self._seats[label])):
                labels.append(label)
                bets.append(tuple(sorted(line[place] for line in by_line if place < len(line))))
        seats = tuple(range(len(labels)))
        if self._digits == 1 and all(bets):
            return Sum(seats, tuple(bet for [bet] in bets), (1,) * len(seats), None)
        if not self._goal.pass_game:
            return Bets(seats, tuple(labels), self._base, tuple(bets))
        lost = tuple(n for n, won in enumerate(self._won) if not solver.value(won))
        return Code(seats, tuple(labels), self._base, lost)


def _lines(base: int, digits: int) -> Iterator[tuple[int, list[Line]]]:
    """Yield one label for each direction, with the lines of checksums that run that way."""
    points = list(product(range(base), repeat=digits))
    numbers, seen = {point: number for number, point in enumerate(points)}, set[Line]()

    def line(start: Line, step: Line) -> Line:
        moved = (
            tuple((a + n * b) % base for a, b in zip(start, step, strict=True)) for n in range(base)
        )
        return tuple(sorted(numbers[each] for each in moved))

    for label, step in enumerate(points):
        if math.gcd(base, *step) == 1 and (first := line(points[0], step)) not in seen:
            seen.add(first)
            yield label, sorted({line(point, step) for point in points})
