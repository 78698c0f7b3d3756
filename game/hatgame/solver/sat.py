"""Guarantees by SAT: find a strategy that scores enough on every deal, or prove that none does."""

import math
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from fractions import Fraction
from itertools import count
from typing import BinaryIO, Literal

import numpy as np
import pysolvers
from pysat.solvers import Cadical195

from hatgame.rounds import Flags
from hatgame.solver.deal_list import DealList
from hatgame.solver.formula import MOST_CLAUSES, Formulas, spell_out_choices
from hatgame.solver.goal import Bound
from hatgame.solver.greedy import best_informed
from hatgame.solver.hearing_model import Earshot, HearingModel
from hatgame.solver.model import Family, Model
from hatgame.solver.state import Candidate, SearchState, Steps
from hatgame.solver.symmetry import Symmetries

_SLICE_SECONDS = 0.1
_FEWEST_CONFLICTS = 50
_BATCH = 20_000


class GuaranteeSearch:
    def __init__(self, state: SearchState) -> None:
        self._state, self._formulas = state, Formulas(state)
        self.fits, self._listed = self._formulas.fits, self._formulas.listed

    def prove(self) -> Steps:
        """Consider every strategy, but only one of each set of mirror images."""
        state = self._state
        while True:
            target = state.target
            model = yield from self._formulas.exhaustive(target)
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
            model = self._formulas.symmetric(target, symmetries, group)
            yield from self._solve(model, target, method, 1000 + 50 * attempt)

    def _solve(
        self, model: Model, target: int, method: str, conflicts: float
    ) -> Generator[None, None, bool | None]:
        """Return whether there is such a strategy, or None if the effort or the need runs out."""
        state = self._state
        values = yield from satisfy(
            model, lambda spent: state.target != target or spent >= conflicts, conflicts == math.inf
        )
        if values is None or values is False:
            return values
        policy, sure = model.policy(values), Fraction(target)
        if self._listed:
            state.offer_policy(policy, method)
        else:
            state.offer(Candidate.of(policy, sure, sure, method))
        yield
        return True


def meet_the_count(state: SearchState, listed: DealList) -> Steps:
    """Look for calls that tell each seat enough to guess as if it had all its informants' views.

    Just such strategies meet the bound from counting by view, on the mean number right.
    """
    if listed.work_to_judge + Earshot(listed).size > 2 * MOST_CLAUSES:
        return
    model = HearingModel(state.goal, listed)
    for seat in range(state.game.players):
        yield
        best = best_informed(listed, seat)
        made = model.makes(seat, best)
        parts = np.split(made, np.flatnonzero(np.diff(best.deals)) + 1) if len(made) else []
        model.families[Family.SCORE] += [part.tolist() for part in parts]
    values = yield from satisfy(model, lambda spent: False, proving=False)
    if isinstance(values, np.ndarray):
        state.offer_policy(model.policy(values), "a SAT solver")


def satisfy(
    model: Model, give_up: Callable[[int], bool], proving: bool, drat: BinaryIO | None = None
) -> Generator[None, None, Flags | Literal[False] | None]:
    """Return the variables' values, or False if there are none, or None on giving up.

    `give_up` is told how many conflicts have been spent. The solver's reasoning goes to `drat`,
    which must be open for reading too.
    """
    spell_out_choices(model)
    clauses = model.clauses
    with Cadical195() as solver, ExitStack() as stack:
        if proving:
            solver.configure({"stabilize": 0, "walk": 0})  # these help only to find strategies
        if drat:
            # `get_proof` would hold it all in memory, and cannot be stopped while it decodes it.
            solver.configure({"binary": 0})
            stack.callback(pysolvers.flushpr, pysolvers.cadical195_tracepr(solver.cadical, drat))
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
                speed = _SLICE_SECONDS / max(time.monotonic() - started, _SLICE_SECONDS / 2)
                budget = max(_FEWEST_CONFLICTS, int(budget * speed))
                yield
        if not answer:
            return False
        literals = np.array(solver.get_model())
    values = np.zeros(model.variables + 1, bool)
    values[literals[literals > 0]] = True
    return values
