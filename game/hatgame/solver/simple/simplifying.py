"""Once the best score is known, look for the simplest strategy that reaches it.

Each class of rule is searched in turn, a little at a time. A rule that falls short is kept too, if
it is the best that a person could remember.
"""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from itertools import combinations
from typing import Any

from threadpoolctl import threadpool_limits

from hatgame.schedule import Seats
from hatgame.solver import checksums
from hatgame.solver.constructions import constructions
from hatgame.solver.reductions import adopt_at
from hatgame.solver.search import search
from hatgame.solver.simple import own_rules
from hatgame.solver.simple.menus import MOST_TO_TIDY, STEP, Work
from hatgame.solver.simple.own_sums import sums_for_each
from hatgame.solver.simple.shared_rule import one_for_all
from hatgame.solver.state import Candidate, SearchState, Source, Steps

EFFORT = 600 * STEP
"""About a sixth of a second. It is enough for most small games that have a simple answer."""

_PLAIN = 6
"""So few rules that there is no need to look for fewer."""
_HEAD_START = 80 * STEP
_LONGEST_WAIT = 6  # seconds
_MOST_CELLS = 400_000
_LARGEST_TEAM = 5
_MOST_TO_SPLIT = 12
_FEW_CHECKSUMS = 9


def search_and_simplify(state: SearchState) -> Steps:
    """A search that may never end is paused once, so that simple rules have a turn."""
    wait = min(state.seconds_left / 3, _LONGEST_WAIT)
    pause = time.monotonic() + wait
    with closing(search(state)) as steps:
        for _ in steps:
            if time.monotonic() > pause:
                yield from simplify(state, seconds=wait / 3)
                pause = math.inf
            yield
    yield from simplify(state)


def simplify(state: SearchState, seconds: float = 0) -> Steps:
    """Work until the best strategy is short, or the usual effort and these seconds are spent."""
    effort, end = EFFORT, time.monotonic() + seconds
    if _plain(state):
        return
    # The matrices are small, and more threads would only wait for each other on a busy machine.
    with threadpool_limits(1), closing(_searches(state)) as steps:
        while (effort > 0 or time.monotonic() < end) and not (state.out_of_time or _plain(state)):
            if (work := next(steps, None)) is None:
                return
            effort -= work
            if state.best.short and state.settled:
                effort, end = min(effort, _HEAD_START), 0
            yield


def _plain(state: SearchState) -> bool:
    best = state.best
    if state.goal.worst and not best.value:
        return state.settled  # then there is no plan to give
    if not (best.short and state.settled):
        return False
    # No other class comes near a code for many seats.
    return best.rules <= _PLAIN or any(len(part.seats) > 4 for part in best.policy().parts)


def _searches(state: SearchState, teams: bool = True) -> Work:
    """Each class of rule joins in once the simpler ones have had a start."""
    game, goal, best, waits = state.game, state.goal, state.best, {}
    if best.source:
        waits[_within(best.source, teams=True)] = 0
    if (listed := state.listed) and listed.size * sum(goal.options) * game.askings <= _MOST_CELLS:
        waits[one_for_all(state, listed)] = 0
        if game.askings == 1:
            if goal.silent and game.repeats:
                waits[sums_for_each(state, listed)] = 0
            if not best.short and best.rules <= MOST_TO_TIDY:
                waits[own_rules.tidy(state, listed, best.policy().parts)] = _HEAD_START
            for level in own_rules.ONE_CLUE, own_rules.TWO_CLUES:
                waits[own_rules.one_each(state, listed, level)] = level * _HEAD_START
        if checksums.fits(goal):
            waits[_checksums(state)] = _HEAD_START // 2
    if teams and goal.divisible and (goal.worst or goal.pass_game):
        waits[_small_teams(state)] = -_HEAD_START
    return _in_turn(waits)


def _in_turn(waits: Mapping[Work, int]) -> Work:
    """Share the work out evenly, counting each search's wait as work that it has had."""
    with ExitStack() as stack:
        spent = {stack.enter_context(closing(steps)): wait for steps, wait in waits.items()}
        while spent:
            steps = min(spent, key=spent.__getitem__)
            if (work := next(steps, None)) is None:
                del spent[steps]
            else:
                spent[steps] += work
                yield work


def _checksums(state: SearchState) -> Work:
    for waiting in checksums.search_checksums(state, _FEW_CHECKSUMS, patient=False):
        yield 0 if waiting else 2 * STEP


def _within(source: Source, teams: bool, effort: float = math.inf) -> Work:
    """Simplify in a smaller game, and bring back what is found."""
    inner, adopted = source.state, list[Candidate]()
    with closing(_searches(inner, teams)) as steps:
        for work in steps:
            for found in inner.best, inner.short:
                if found.value >= 0 and found not in adopted:
                    adopted.append(found)
                    source.adopt(found)
            yield work
            if (effort := effort - work) < 0:
                return


def _small_teams(state: SearchState) -> Work:
    """Try the teams that could do well enough on their own, briefly and then at length."""
    hopeful = []
    for seats in _teams(state):
        inner = state.nested(state.goal.among(seats))
        yield 2 * STEP
        if inner.bound.value >= state.short.value and inner.bound.value:
            inner.offer_ideas(constructions(inner.goal))
            hopeful.append(source := Source(inner, partial(adopt_at, state, seats, ())))
            yield from _within(source, teams=False, effort=EFFORT // 5)
    yield from _in_turn({_within(source, teams=False): 0 for source in hopeful})


def _teams(state: SearchState) -> Iterator[Seats]:
    """Yield one team of each pattern of sight, the smallest and closest first."""
    game, sights = state.game, state.goal.sights
    seats = state.goal.walk[:_MOST_TO_SPLIT]
    for size in range(2, min(_LARGEST_TEAM + 1, game.players)):
        patterns: dict[tuple[Any, ...], Seats] = {}
        for team in combinations(sorted(seats), size):
            rows = tuple(tuple(sights[seat] >> other & 1 for other in team) for seat in team)
            if all(map(any, rows)) and all(map(any, zip(*rows, strict=True))):
                patterns.setdefault((rows, *(state.goal.weights[seat] for seat in team)), team)
        for pattern in sorted(patterns, key=lambda pattern: -sum(map(sum, pattern[0]))):
            yield patterns[pattern]
