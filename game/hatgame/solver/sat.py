"""Guarantees by SAT: find a strategy that scores enough on every deal, or prove that none does."""

import time
from collections.abc import Generator, Sequence
from fractions import Fraction
from itertools import combinations, count

import numpy as np
from pysat.solvers import Cadical195

from hatgame.solver.demands import demand, demand_one_right, plan_elimination
from hatgame.solver.goal import Bound
from hatgame.solver.model import Model
from hatgame.solver.record import MOST_RULES, Found, Record, Steps
from hatgame.solver.silent import SilentModel
from hatgame.solver.symmetry import Symmetries, Symmetry
from hatgame.solver.talking import Earshot, TalkingModel

_MOST_CLAUSES = 400_000
_SLICE_SECONDS = 0.1
_BATCH = 20_000


class Guarantees:
    def __init__(self, record: Record) -> None:
        self._record, goal = record, record.goal
        self._order = None
        if goal.divisible and goal.one_is_enough and SilentModel.size(goal) <= MOST_RULES:
            self._order = plan_elimination(goal, _MOST_CLAUSES)
        board = self._board = record.board if self._order is None else None
        self.fits = self._order is not None
        if board:
            counters = 1 if goal.one_is_enough else goal.game.players
            size = board.size * goal.game.players * counters
            self.fits = size + (0 if goal.silent else Earshot(board).size) <= 2 * _MOST_CLAUSES

    def prove(self) -> Steps:
        """Consider every strategy, but only one of each set of mirror images."""
        record = self._record
        while True:
            target, symmetries = record.target, Symmetries(record.goal, self._board)
            model = self._model(target, symmetries, ())
            yield
            yield from model.break_symmetry(symmetries)
            if (yield from self._solve(model, target, "a SAT solver", None)) is False:
                aim = "a win" if record.game.score == "win" else f"{target} right"
                why = f"a SAT solver showed that no strategy gets {aim} on every deal"
                record.prove(Bound(Fraction(target - 1), why))
                return

    def impose_symmetry(self) -> Steps:
        """Bet on symmetric strategies, for a little longer each time."""
        symmetries = Symmetries(self._record.goal, self._board)
        for attempt in count(1):
            group = symmetries.group(attempt % 2 + 1 if attempt % 16 else 0)
            yield
            target, method = (
                self._record.target,
                "a SAT solver" + ", with symmetry imposed" * bool(group),
            )
            model = self._model(target, symmetries, group)
            yield from self._solve(model, target, method, 1000 + 50 * attempt)

    def _model(self, target: int, symmetries: Symmetries, group: Sequence[Symmetry]) -> Model:
        goal, board = self._record.goal, self._board
        model: Model
        if board and not goal.silent:
            model = TalkingModel(goal, board)
        else:
            model = SilentModel(goal, board, symmetries, group)
        if self._order is None:
            demand(model, target)
        else:
            demand_one_right(model, self._order)
        return model

    def _solve(
        self, model: Model, target: int, method: str, conflicts: int | None
    ) -> Generator[None, None, bool | None]:
        """Return whether there is such a strategy, or None if the effort or the need runs out."""
        record, clauses = self._record, _clauses(model)
        with Cadical195() as solver:
            if conflicts is None:
                solver.configure({"stabilize": 0, "walk": 0})  # these help only to find strategies
            for start in range(0, len(clauses), _BATCH):
                solver.append_formula(clauses[start : start + _BATCH])
                yield
            # CaDiCaL cannot be interrupted from Python, so it is given a few conflicts at a time.
            budget, spent, answer = 200, 0, None
            while answer is None:
                if record.target != target or (conflicts and spent >= conflicts):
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
        playbook, sure = model.playbook(values), Fraction(target)
        if self._board:
            record.offer_playbook(playbook, method)
        else:
            record.offer(Found(sure, sure, method, lambda: playbook, playbook.rules))
        yield
        return True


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
