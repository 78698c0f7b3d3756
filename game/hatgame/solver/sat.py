"""Guarantees by SAT: find a strategy that scores enough on every deal, or prove that none does."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from itertools import combinations, count
from typing import Literal, NamedTuple

import numpy as np
from pysat.solvers import Cadical195

from hatgame.rounds import Flags
from hatgame.schedule import Seats
from hatgame.solver.deal_list import DealList
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.greedy import best_informed
from hatgame.solver.hearing_model import Earshot, HearingModel
from hatgame.solver.model import TRUE, Literals, Model, alike
from hatgame.solver.silent_model import SilentModel
from hatgame.solver.state import MOST_RULES, Candidate, SearchState, Steps
from hatgame.solver.symmetry import Symmetries, Symmetry

_MOST_SUBSETS = 60
_MOST_CLAUSES = 400_000
_SLICE_SECONDS = 0.1
_BATCH = 20_000


class GuaranteeSearch:
    def __init__(self, state: SearchState) -> None:
        self._state, goal = state, state.goal
        self._order = None
        if goal.divisible and goal.one_is_enough and SilentModel.size(goal) <= MOST_RULES:
            self._order = plan_elimination(goal, _MOST_CLAUSES)
        listed = self._listed = state.listed if self._order is None else None
        self.fits = self._order is not None
        if listed and (goal.simple or listed.can_try_all_calls):
            counters = 1 if goal.one_is_enough else goal.game.players
            size = listed.work_to_judge * counters
            self.fits = size + (0 if goal.silent else Earshot(listed).size) <= 2 * _MOST_CLAUSES

    def prove(self) -> Steps:
        """Consider every strategy, but only one of each set of mirror images."""
        state = self._state
        while True:
            target, symmetries = state.target, Symmetries(state.goal, self._listed)
            model = self._model(target, symmetries, ())
            yield
            yield from model.break_symmetry(symmetries)
            if (yield from self._solve(model, target, "a SAT solver", math.inf)) is False:
                aim = "a win" if state.game.score == "win" else f"{target} right"
                why = f"a SAT solver showed that no strategy gets {aim} on every deal"
                state.prove(Bound(Fraction(target - 1), why))
                return

    def impose_symmetry(self) -> Steps:
        """Bet on symmetric strategies, for a little longer each time."""
        symmetries = Symmetries(self._state.goal, self._listed)
        for attempt in count(1):
            group = symmetries.group(attempt % 2 + 1 if attempt % 16 else 0)
            yield
            target, method = (
                self._state.target,
                "a SAT solver" + ", with symmetry imposed" * bool(group),
            )
            model = self._model(target, symmetries, group)
            yield from self._solve(model, target, method, 1000 + 50 * attempt)

    def _model(self, target: int, symmetries: Symmetries, group: Sequence[Symmetry]) -> Model:
        goal, listed = self._state.goal, self._listed
        model: Model
        if listed and not goal.silent:
            model = HearingModel(goal, listed)
        else:
            model = SilentModel(goal, listed, symmetries, group)
        if self._order is None:
            require_score(model, target)
        else:
            require_one_right(model, self._order)
        return model

    def _solve(
        self, model: Model, target: int, method: str, conflicts: float
    ) -> Generator[None, None, bool | None]:
        """Return whether there is such a strategy, or None if the effort or the need runs out."""
        state = self._state
        values = yield from _satisfy(
            model, lambda spent: state.target != target or spent >= conflicts, conflicts == math.inf
        )
        if values is None or values is False:
            return values
        policy, sure = model.policy(values), Fraction(target)
        if self._listed:
            state.offer_policy(policy, method)
        else:
            state.offer(Candidate(sure, sure, method, lambda: policy, policy.rules))
        yield
        return True


def meet_the_count(state: SearchState, listed: DealList) -> Steps:
    """Look for calls that tell each seat enough to guess as if it had all its informants' views.

    Just such strategies meet the bound from counting by view, on the mean number right.
    """
    if listed.work_to_judge + Earshot(listed).size > 2 * _MOST_CLAUSES:
        return
    model = HearingModel(state.goal, listed)
    for seat in range(state.game.players):
        yield
        best = best_informed(listed, seat)
        made = model.makes(seat, best)
        parts = np.split(made, np.flatnonzero(np.diff(best.deals)) + 1) if len(made) else []
        model.clauses += [part.tolist() for part in parts]
    values = yield from _satisfy(model, lambda spent: False, proving=False)
    if isinstance(values, np.ndarray):
        state.offer_policy(model.policy(values), "a SAT solver")


def _satisfy(
    model: Model, give_up: Callable[[int], bool], proving: bool
) -> Generator[None, None, Flags | Literal[False] | None]:
    """Return the variables' values, or False if there are none, or None on giving up.

    `give_up` is told how many conflicts have been spent.
    """
    clauses = _clauses(model)
    with Cadical195() as solver:
        if proving:
            solver.configure({"stabilize": 0, "walk": 0})  # these help only to find strategies
        for start in range(0, len(clauses), _BATCH):
            solver.append_formula(clauses[start : start + _BATCH])
            yield
        # CaDiCaL cannot be interrupted from Python, so it is given a few conflicts at a time.
        budget, spent, answer = 200, 0, None
        while answer is None:
            if give_up(spent):
                return None
            solver.conf_budget(budget)
            started, spent = time.monotonic(), spent + budget
            answer = solver.solve_limited()
            if answer is None:
                budget *= 1 + (time.monotonic() - started < _SLICE_SECONDS)
                yield
        if not answer:
            return False
        literals = np.array(solver.get_model())
    values = np.zeros(model.variables + 1, bool)
    values[literals[literals > 0]] = True
    return values


def _clauses(model: Model) -> list[list[int]]:
    clauses = []
    for choice in model.choices:
        clauses.append(choice)
        while len(choice) > 8:  # a ladder of small groups, since pairs grow as the square
            any_of = int(model.new(1)[0])
            clauses += [[-one, -other] for one, other in combinations([*choice[:4], -any_of], 2)]
            choice = [any_of, *choice[4:]]
        clauses += [[-one, -other] for one, other in combinations(choice, 2)]
    return clauses + model.clauses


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
    _at_least(model, right, counts[0])
    _at_least(model, -right, players - counts[-1])
    if gaps := set(range(counts[0], counts[-1])).difference(counts):
        reached = _count(model, right)
        for gap in gaps:
            model.require(-reached[gap], reached[gap + 1])
    if goal.wrong_matters:
        harmless = model.new(*right.shape) if model.game.max_wrong else np.full_like(right, TRUE)
        model.require(-harmless, right, passes)
        if model.game.max_wrong:
            _at_least(model, harmless, players - model.game.max_wrong)


def _at_least(model: Model, rows: Literals, needed: int) -> None:
    spare = len(rows) - needed
    if math.comb(len(rows), spare + 1) <= _MOST_SUBSETS:
        for subset in combinations(rows, spare + 1):
            model.require(*subset)
    else:
        model.require(_count(model, rows)[needed])


def _count(model: Model, rows: Literals) -> Literals:
    """Count in unary: row n of the result says that at least n of these rows are true."""
    yes = np.full((1, rows.shape[1]), TRUE)
    reached = np.vstack([yes, -yes])
    for row in rows:
        more = model.new(len(reached) - 1, len(row))
        already, nearly = reached[1:], reached[:-1]
        model.require(-already, more)
        model.require(-nearly, -row, more)
        model.require(-more, nearly)
        model.require(-more, already, row)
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
    order = []
    while len(linked[seat := min(sizes, key=sizes.__getitem__)]) < len(linked):
        if (most := most - sizes.pop(seat)) < 0:
            return None
        order.append(seat)
        others = linked.pop(seat) - {seat}
        for other in others:
            linked[other] = (linked[other] | others) - {seat}
            sizes[other] = math.prod(colours[s] for s in linked[other])
    return order if sizes[seat] <= most else None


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
        model.require(*_aligned([joint._replace(holds=-joint.holds), *involved]))
        claims = [joint, *(claim for claim in claims if seat not in claim.seats)]
    model.require(*_aligned(claims))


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
