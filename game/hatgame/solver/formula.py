"""The clauses that say that a strategy scores enough on every deal."""

import math
from collections.abc import Generator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hatgame.schedule import Seats
from hatgame.solver.goal import Goal
from hatgame.solver.hearing_model import Earshot, HearingModel
from hatgame.solver.model import TRUE, Family, Literals, Model, alike
from hatgame.solver.silent_model import SilentModel
from hatgame.solver.state import MOST_RULES, SearchState
from hatgame.solver.symmetry import Symmetries, Symmetry

MOST_CLAUSES = 400_000
_MOST_SUBSETS = 60


class Formulas:
    """A game's formulas, one for each target. They can be made only if the game `fits`."""

    def __init__(self, state: SearchState) -> None:
        goal = self._goal = state.goal
        self.order = None
        """The order in which hats are taken off, where that takes the place of a list of deals."""
        if goal.divisible and goal.one_is_enough and SilentModel.size(goal) <= MOST_RULES:
            self.order = plan_elimination(goal, MOST_CLAUSES)
        listed = self.listed = state.listed if self.order is None else None
        self.fits = self.order is not None
        if listed and (goal.simple or listed.can_try_all_calls):
            counters = 1 if goal.one_is_enough else goal.game.players
            size = listed.work_to_judge * counters
            self.fits = size + (0 if goal.silent else Earshot(listed).size) <= 2 * MOST_CLAUSES

    def exhaustive(self, target: int) -> Generator[None, None, Model]:
        """Allow every strategy, or else one of its mirror images."""
        symmetries = Symmetries(self._goal, self.listed)
        model = self.symmetric(target, symmetries, ())
        yield
        yield from model.break_symmetry(symmetries, self.order[-1] if self.order else 0)
        return model

    def symmetric(self, target: int, symmetries: Symmetries, group: Sequence[Symmetry]) -> Model:
        """Allow only the strategies that a group leaves alone."""
        goal, listed = self._goal, self.listed
        model: Model
        if listed and not goal.silent:
            model = HearingModel(goal, listed)
        else:
            model = SilentModel(goal, listed, symmetries, group)
        if self.order is None:
            require_score(model, target)
        else:
            require_one_right(model, self.order)
        return model


def spell_out_choices(model: Model) -> None:
    """Replace the model's choices by clauses, which are all that a SAT solver takes."""
    clauses = model.families[Family.CHOICE]
    for choice in model.choices:
        clauses.append(choice)
        while len(choice) > 8:  # a ladder of small groups, since pairs grow as the square
            any_of = int(model.new(1)[0])
            clauses += [[-one, -other] for one, other in combinations([*choice[:4], -any_of], 2)]
            choice = [any_of, *choice[4:]]
        clauses += [[-one, -other] for one, other in combinations(choice, 2)]
    model.choices = []


def require_score(model: Model, target: int) -> None:
    """Require at least this score on each of the listed deals."""
    goal, players = model.goal, model.game.players
    if not goal.simple:
        _at_least(model, model.points(), target)
        return
    right, passes = model.results()
    deals = alike(right, passes).firsts  # symmetry makes twins
    right, passes = right[:, deals], passes[:, deals]
    counts = goal.winning_counts if model.game.score == "win" else range(target, players + 1)
    if not counts:
        model.require(Family.SCORE, -TRUE)
        return
    _at_least(model, right, counts[0])
    _at_least(model, -right, players - counts[-1])
    if gaps := set(range(counts[0], counts[-1])).difference(counts):
        reached = _count(model, right)
        for gap in gaps:
            model.require(Family.SCORE, -reached[gap], reached[gap + 1])
    if goal.wrong_matters:
        harmless = model.new(*right.shape) if model.game.max_wrong else np.full_like(right, TRUE)
        model.require(Family.SCORE, -harmless, right, passes)
        if model.game.max_wrong:
            _at_least(model, harmless, players - model.game.max_wrong)


def _at_least(model: Model, rows: Literals, needed: int) -> None:
    spare = len(rows) - needed
    if math.comb(len(rows), spare + 1) <= _MOST_SUBSETS:
        for subset in combinations(rows, spare + 1):
            model.require(Family.SCORE, *subset)
    else:
        model.require(Family.SCORE, _count(model, rows)[needed])


def _count(model: Model, rows: Literals) -> Literals:
    """Count in unary: row n of the result says that at least n of these rows are true."""
    yes = np.full((1, rows.shape[1]), TRUE)
    reached = np.vstack([yes, -yes])
    for row in rows:
        more = model.new(len(reached) - 1, len(row))
        already, nearly = reached[1:], reached[:-1]
        model.require(Family.COUNT, -already, more)
        model.require(Family.COUNT, -nearly, -row, more)
        model.require(Family.COUNT, -more, nearly)
        model.require(Family.COUNT, -more, already, row)
        reached = np.vstack([yes, more, -yes])
    return reached


class _Claim(NamedTuple):
    """For each way that these seats' hats can fall, that someone in a certain set is right."""

    seats: Seats
    holds: Literals


def plan_elimination(goal: Goal, most: int) -> list[int] | None:
    """Choose the order for `require_one_right`, unless it would make over `most` clauses."""
    colours, sees = goal.game.seat_colours, goal.game.schedule.sees
    linked = {seat: {seat} for seat in range(goal.game.players)}
    for seat in linked:
        for member in (seat, *sees(seat)):
            linked[member].update((seat, *sees(seat)))
    sizes = {seat: math.prod(colours[s] for s in others) for seat, others in linked.items()}
    order: list[int] = []
    claims = [{seat, *sees(seat)} for seat in linked]
    while True:
        seat = min(sizes, key=sizes.__getitem__)
        if not (apart := [claim for claim in claims if claim and seat not in claim]):
            return order if sizes[seat] <= most else None
        if (most := most - sizes.pop(seat)) < 0:
            return None
        order.append(seat)
        others = linked.pop(seat) - {seat}
        claims = [others, *apart]
        for other in others:
            linked[other] = (linked[other] | others) - {seat}
            sizes[other] = math.prod(colours[s] for s in linked[other])


def require_one_right(model: Model, order: list[int]) -> None:
    """Require a right guess however independent hats fall, without listing the deals.

    Take the hats off one by one. The claims that involve a hat give way to a single claim, that one
    of them holds whatever that hat is. Where seats see few others this is far smaller than a clause
    for each deal, and its new variables shorten the proofs too.
    """
    colours = model.game.seat_colours
    claims = [
        _Claim(cells.seats, cells.right.reshape([colours[seat] for seat in cells.seats]))
        for cells in model.cells
    ]
    for seat in order:
        involved = [claim for claim in claims if seat in claim.seats]
        rest = tuple(sorted({each for claim in involved for each in claim.seats} - {seat}))
        joint = _Claim(rest, model.new(*(colours[each] for each in rest)))
        model.require(Family.CLAIM, *_aligned([joint._replace(holds=-joint.holds), *involved]))
        claims = [joint, *(claim for claim in claims if seat not in claim.seats)]
    model.require(Family.LAST_CLAIMS, *_aligned(claims))


def _aligned(claims: list[_Claim]) -> list[Literals]:
    """Give each claim an axis for every seat that any of them involves."""
    seats = sorted({seat for claim in claims for seat in claim.seats})
    return [
        np.expand_dims(
            holds.transpose(np.argsort(np.array(own, int))),
            [axis for axis, seat in enumerate(seats) if seat not in own],
        )
        for own, holds in claims
    ]
