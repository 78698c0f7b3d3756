"""Averages by CP-SAT, whose linear relaxation also does the counting that SAT is bad at."""

import math
import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from hatgame.plans.policy import Policy
from hatgame.rounds import Flags
from hatgame.solver.counting import short_fraction
from hatgame.solver.covering import as_words, is_covering, neighbours, policy_avoiding
from hatgame.solver.deal_list import DealList, Indices
from hatgame.solver.goal import Bound
from hatgame.solver.hearing_model import Earshot, HearingModel
from hatgame.solver.model import Model, alike
from hatgame.solver.silent_model import SilentModel
from hatgame.solver.state import SearchState, Steps
from hatgame.solver.symmetry import Symmetries

_MOST_CLAUSES = 200_000
_MOST_ODDS = 1 << 50  # CP-SAT reports its bounds as doubles


def fits(listed: DealList) -> bool:
    goal = listed.goal
    if not (goal.simple or listed.can_try_all_calls):
        return False
    return listed.work_to_judge + (0 if goal.silent else Earshot(listed).size) <= _MOST_CLAUSES


def optimise(state: SearchState, listed: DealList) -> Steps:
    """Search all strategies in the background, and pass on each better bound."""
    goal = state.goal
    if is_covering(goal) and not goal.worst:
        program = _covering(listed)
    else:
        model = SilentModel(goal, listed) if goal.silent else HearingModel(goal, listed)
        if not goal.silent or goal.game.colours > 2:
            yield from model.break_symmetry(Symmetries(goal, listed))
        program = yield from _general(model, listed)
    # Where calls are heard, or sight is poor, the linear relaxation says little and costs much.
    first = min(0.5, 0.1 + listed.size / 2000) if goal.silent else min(60, state.seconds_left / 2)
    for relaxing, seconds in (False, first), (True, math.inf):
        while not state.over and (yield from program.solve(state, seconds, relaxing)):
            program.rule_out_the_last()


def impose_symmetry(state: SearchState, listed: DealList) -> Steps:
    """Bet on symmetric strategies, for a little longer each time."""
    symmetries = Symmetries(state.goal, listed)
    for attempt in count() if symmetries.usable else ():
        group = symmetries.group(1 + attempt % 3)
        yield
        if group:
            program = yield from _general(
                SilentModel(state.goal, listed, symmetries, group), listed
            )
            steps = program.solve(state, 0.3 + attempt / 50, proving=False)
            with closing(steps):  # no yielding, or it would use the others' time as well as its own
                for _ in steps:
                    if state.over:
                        return


class _Program:
    def __init__(self, listed: DealList, variables: int, read: Callable[[Flags], Policy]) -> None:
        self._listed, self._read = listed, read
        self.cp = cp_model.CpModel()
        self._variables = [self.cp.new_bool_var("") for _ in range(variables + 1)]
        self._score: Any = 0
        self._scores: list[tuple[Any, int]] = []
        self._solver = cp_model.CpSolver()
        # Huge odds are rounded up, so that bounds still hold.
        self._unit = max(math.gcd(*listed.odds), listed.total * listed.goal.top // _MOST_ODDS)
        self.odds = np.array([-(-odds // self._unit) for odds in listed.odds])[listed.ranks]

    def literals(self, numbers: Sequence[int]) -> list[Any]:
        return [self._variables[n] if n > 0 else ~self._variables[-n] for n in numbers]

    def maximise(self, scores: list[Any], deals: Indices, odds: list[int]) -> None:
        self._scores = list(zip(scores, self._listed.ranks[deals].tolist(), strict=True))
        if self._listed.goal.worst:
            self._score = self.cp.new_int_var(0, self._listed.goal.top, "")
            for score in scores:
                self.cp.add(score >= self._score)
        else:
            self._score = cp_model.LinearExpr.weighted_sum(scores, odds)
        self.cp.maximize(self._score)

    def rule_out_the_last(self) -> None:
        """Rounded odds may hide a better strategy. It must score more on deals of some one odds."""
        gains = [self.cp.new_bool_var("") for _ in self._listed.odds]
        for rank, gain in enumerate(gains):
            total = cp_model.LinearExpr.sum([score for score, of in self._scores if of == rank])
            self.cp.add(total > self._solver.value(total)).only_enforce_if(gain)
        self.cp.add_bool_or(gains)

    def solve(
        self, state: SearchState, seconds: float, relaxing: bool = True, proving: bool = True
    ) -> Generator[bool, None, bool]:
        """Look, in a thread, for a better strategy than the best so far. Say if it is optimal."""
        listed, program, known = self._listed, self, state.best.value
        method = "CP-SAT" if proving else "CP-SAT, with symmetry imposed"
        scale = Fraction(1) if listed.goal.worst else Fraction(listed.total, self._unit)
        self.cp.add(self._score >= math.floor(known * scale) + 1)

        def prove(most: float) -> None:
            if proving and math.isfinite(most):
                value = max(known, math.floor(most + 0.25) / scale)
                why = f"a search by CP-SAT has ruled out every score above {short_fraction(value)}"
                state.prove(Bound(value, why))

        class Listener(cp_model.CpSolverSolutionCallback):
            def on_solution_callback(self) -> None:
                values = np.array(list(self.response_proto.solution), bool)
                state.offer_policy(program._read(values), method)

        solver = self._solver
        solver.best_bound_callback = prove
        settings = solver.parameters
        settings.absolute_gap_limit = 0
        settings.linearization_level = 2 if relaxing else 0
        settings.optimize_with_core = not relaxing
        settings.num_workers = max(1, min(8, (os.cpu_count() or 1) - 1)) if proving else 1
        status = yield from in_background(
            solver, self.cp, Listener(), min(seconds, state.seconds_left)
        )
        if status == cp_model.INFEASIBLE:
            prove(0)
        elif status == cp_model.OPTIMAL:
            prove(solver.objective_value)
        return bool(status == cp_model.OPTIMAL)


def in_background(
    solver: cp_model.CpSolver,
    model: cp_model.CpModel,
    listener: cp_model.CpSolverSolutionCallback | None,
    seconds: float,
) -> Generator[bool, None, Any]:
    """Solve in a thread, which stops when these steps are closed. Return the status."""
    solver.parameters.max_time_in_seconds = max(0, seconds)
    solver.parameters.catch_sigint_signal = False
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(solver.solve, model, listener)
        try:
            while not wait([job], 0.005).done:
                yield True
        finally:
            while not job.done():  # a stop is missed if the search has not yet begun
                solver.stop_search()
                wait([job], 0.01)
    return job.result()


def _general(model: Model, listed: DealList) -> Generator[None, None, _Program]:
    goal, game = model.goal, model.game
    rights, passes = model.results() if goal.simple else (model.points(),) * 2
    program = _Program(listed, model.variables, model.policy)
    cp, literals = program.cp, program.literals
    for clause in model.clauses:
        cp.add_bool_or(literals(clause))
        yield
    for choice in model.choices:
        cp.add_exactly_one(literals(choice))
        yield
    # Under symmetry, many deals have the same literals.
    deals, twins = alike(rights, passes)
    odds = np.zeros(len(deals), np.int64)
    np.add.at(odds, twins, program.odds)
    counts, add_up = goal.winning_counts, cp_model.LinearExpr.sum
    scores = []
    for deal in deals:
        yield
        right, passed = literals(rights[:, deal].tolist()), literals(passes[:, deal].tolist())
        if game.score == "right" or not goal.simple:
            scores.append(add_up(right))
            continue
        scores.append(won := cp.new_bool_var(""))
        cp.add(add_up(right) >= counts[0] * won)
        if len(counts) < game.players + 1 - counts[0]:
            domain = cp_model.Domain.from_values(counts)
            cp.add_linear_expression_in_domain(add_up(right), domain).only_enforce_if(won)
        if goal.wrong_matters and game.max_wrong:
            cp.add(add_up(right + passed) >= (game.players - game.max_wrong) * won)
        elif goal.wrong_matters or counts[0] == game.players:
            for each, quiet in zip(right, passed, strict=True):
                cp.add_bool_or([~won, each, quiet])
    program.maximise(scores, deals, odds.tolist())
    return program


def _covering(listed: DealList) -> _Program:
    """Choose only which deals to lose: each other one must be one hat away from some of them."""
    players = listed.game.players

    def read(values: Flags) -> Policy:
        return policy_avoiding(players, np.flatnonzero(values[1 : listed.size + 1]).tolist())

    program = _Program(listed, listed.size, read)
    for ball in (neighbours(np.arange(listed.size), players) + 1).tolist():
        program.cp.add_bool_or(program.literals(ball))
    won = program.literals((-1 - as_words(listed.deals)).tolist())
    program.maximise(won, np.arange(listed.size), program.odds.tolist())
    return program
