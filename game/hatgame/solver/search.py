"""Choose the methods that suit a game, and let them take turns until the best meets the bound.

A game is silent if no seat ever hears a call, and listed if it has at most about 2^20 deals.

    any game            `constructions`, and `relays` where calls are heard
    listed              `greedy`, `annealing`, `sat` and `cpsat`
    silent, full sight  `flow`, which is exact, `checksums`, and `covering` for the pass game
    large and silent    `reductions`, which solve for a few seats

Bounds come from `counting`, `noise` and `greedy`, or from exhausting the flow, SAT or CP-SAT. The
methods take turns on one core, while CP-SAT runs on the others. Each is sound only with the rules
that `scope` lists for it, and `benchmarks/methods.py` has a game that shows what it adds.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from itertools import chain

from hatgame.plans.policy import Policy
from hatgame.solver import (
    annealing,
    checksums,
    covering,
    cpsat,
    flow,
    greedy,
    reductions,
    relays,
    scope,
)
from hatgame.solver.constructions import constructions
from hatgame.solver.deal_list import (
    FEWEST_SAMPLES,
    MOST_SAMPLES,
    MOST_WORK,
    DealList,
    sample_of,
    work_per_deal,
)
from hatgame.solver.sat import GuaranteeSearch, meet_the_count
from hatgame.solver.state import MOST_RULES, SearchState, Steps

_TURN_SECONDS = 0.02
_FEW_DEALS = 500


def run(state: SearchState, steps: Steps, watch: Callable[[], None] = lambda: None) -> None:
    """Take these steps to their end, and call `watch` several times a second.

    The work has its own thread, so that Ctrl-C lands here and never in the middle of a method.
    """

    def work() -> None:
        with closing(steps):
            for _ in steps:
                pass

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(work)
        try:
            while not wait([job], 0.1).done:
                watch()
        finally:
            state.stop.set()
    job.result()


def search(state: SearchState) -> Steps:
    _construct(state)
    yield
    if state.over:
        return
    with ExitStack() as stack:
        shares = {stack.enter_context(closing(steps)): share for steps, share in _methods(state)}
        used = dict.fromkeys(shares, 0.0)
        while used and not state.over:
            steps, started = min(used, key=used.__getitem__), time.monotonic()
            for waiting in steps:
                seconds = _TURN_SECONDS * 5 if waiting else time.monotonic() - started
                if seconds > _TURN_SECONDS or state.over:
                    used[steps] += seconds / shares[steps]
                    break
            else:
                del used[steps]
            yield


def _methods(state: SearchState) -> Iterator[tuple[Steps, float]]:
    """Yield each method with its share of the time. Those that come first, start first."""
    goal, players = state.goal, state.game.players
    if len(goal.core) < players:
        yield reductions.on_the_core(state, search), 1
        return
    state.count_views()
    if listed := state.searchable:
        if goal.separate:
            yield _likeliest(state, listed), 1
        if flow.fits(listed):
            yield flow.share_out(state, listed), 1
            return
    elif goal.separate and not scope.CLASSIC.covers(state.game):
        yield _from_a_sample(state), 1
    # In a small game, a search of whole tables soon does as well as these.
    if not listed or listed.size > _FEW_DEALS:
        if relays.can_regroup(goal):
            yield relays.regroup(state), 0.3 if listed else 1
        if checksums.fits(goal):
            yield checksums.search_checksums(state), 0.5
    codes = covering.is_covering(goal)
    by_codes = codes and (players <= covering.MOST_PLAYERS or goal.even)
    if by_codes and players <= covering.MOST_PLAYERS:
        yield covering.search_codes(state), 1
    elif by_codes:
        yield reductions.by_doubling(state, search), 1
    if listed and (state.given_a_start or not by_codes):
        yield annealing.anneal(state, listed), 1

    if goal.worst:
        if (guarantees := GuaranteeSearch(state)).fits:
            yield guarantees.prove(), 8
            if goal.silent and scope.CLASSIC.covers(state.game):
                yield guarantees.impose_symmetry(), 2
    elif state.bound.value == goal.top:
        yield reductions.for_a_sure_win(state, search), 1
    elif listed and goal.separate and state.game.score == "right" and not goal.silent:
        yield meet_the_count(state, listed), 1
    if goal.merged:
        yield reductions.on_merged_seats(state, search), 0.5
    many_right = goal.more_is_better and not goal.one_is_enough and state.game.score == "win"
    if many_right and goal.apart:
        yield reductions.beside_steady_bets(state, search), 1
    hopeless = codes and players > 9  # it would only take a core from the search for codes
    if listed and cpsat.fits(listed) and not hopeless and not (goal.worst and goal.divisible):
        yield cpsat.optimise(state, listed), 2
        if goal.silent and not goal.worst and not codes:
            yield cpsat.impose_symmetry(state, listed), 1
    if (
        goal.divisible
        and players > 5
        and (goal.worst or goal.pass_game)
        and not (codes and goal.even)
    ):
        yield reductions.in_small_teams(state, search), 0.3 if listed and goal.worst else 2


def _construct(state: SearchState) -> None:
    """Try the constructions whatever the time limit, so that there is always a strategy."""
    game, ideas = state.game, constructions(state.goal)
    if not scope.CLASSIC.covers(game):
        ideas = chain([("passing" if game.may_pass else "fixed guesses", Policy([]))], ideas)
    state.offer_ideas(ideas)


def _from_a_sample(state: SearchState) -> Steps:
    game, method = state.game, "the likeliest guesses in a sample of deals"
    samples = min(MOST_SAMPLES, MOST_WORK // work_per_deal(game), MOST_RULES // game.players)
    if samples >= FEWEST_SAMPLES:
        policy = greedy.from_a_sample(state.goal, sample_of(game, samples))
        yield
        state.offer_ideas([(method, policy)])


def _likeliest(state: SearchState, listed: DealList) -> Steps:
    noun = "colour" if state.game.guesses_own_colour else "answer"
    state.offer_rounds(greedy.likeliest(listed, patient=False), f"guessing the likeliest {noun}")
    yield
    if state.game.may_pass:
        state.offer_rounds(greedy.likeliest(listed, patient=True), "guessing when sure")
