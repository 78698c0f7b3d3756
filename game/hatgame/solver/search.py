"""Choose the methods that suit a game, and let them take turns until the best meets the bound."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial

from hatgame.dealing import Dealer, deal_secret
from hatgame.solver import annealing, covering, cpsat, flow, greedy, reductions, scope
from hatgame.solver.constructions import constructions, predict_score
from hatgame.solver.deal_list import (
    MOST_WORK,
    DealList,
    following,
    formula_steps,
    play,
    scores_of,
    work_per_deal,
)
from hatgame.solver.sat import GuaranteeSearch, meet_the_count
from hatgame.solver.state import MOST_RULES, Candidate, SearchState, Steps
from hatgame.strategy.policy import Policy

_TURN_SECONDS = 0.02
_FEWEST_SAMPLES, _MOST_SAMPLES = 16, 20_000


def run(state: SearchState, watch: Callable[[], None] = lambda: None) -> None:
    """Search until the state says that it is over, and call `watch` several times a second.

    The work has its own thread, so that Ctrl-C lands here and never in the middle of a method.
    """

    def work() -> None:
        with closing(search(state)) as steps:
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
    if listed := _searchable(state):
        if goal.separate:
            yield _likeliest(state, listed), 1
        if flow.fits(listed):
            yield flow.share_out(state, listed), 1
            return
    codes = covering.is_covering(goal)
    if codes and players <= covering.MOST_PLAYERS:
        yield covering.search_codes(state), 1
    elif codes and goal.even:
        yield reductions.by_doubling(state, search), 1
    elif listed:
        yield annealing.anneal(state, listed), 1

    if goal.worst:
        if (guarantees := GuaranteeSearch(state)).fits:
            yield guarantees.prove(), 4
            if goal.silent and scope.CLASSIC.covers(state.game):
                yield guarantees.impose_symmetry(), 1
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
        yield reductions.in_small_teams(state, search), 0.3 if listed else 1


def _searchable(state: SearchState) -> DealList | None:
    return state.listed if state.listed and state.listed.rules <= MOST_RULES else None


def _construct(state: SearchState) -> None:
    """Try every construction, whatever the time limit, so that there is always a strategy."""
    goal, game, unsure = state.goal, state.game, []
    for method, parts in constructions(goal):
        policy, (guarantee, mean) = Policy(parts), predict_score(goal, parts)
        sure = Fraction(guarantee)
        value = sure if goal.worst or mean is None else mean
        estimated = mean is None and sure < state.bound.value
        state.offer(Candidate(value, mean or sure, method, partial(Policy, parts), 0, estimated))
        if state.settled and value:
            return
        if mean is None:
            unsure.append((method, policy, sure))
    if not scope.CLASSIC.covers(game):
        unsure += [(method, policy, Fraction(0)) for method, policy in _for_any_rules(state)]
    if not unsure:
        return
    if state.listed:
        for method, policy, _ in unsure:
            state.offer_policy(policy, method)
        return
    work = (game.players * game.askings) ** 2 + formula_steps(game)
    samples = max(_FEWEST_SAMPLES, min(_MOST_SAMPLES, MOST_WORK // work))
    deals = Dealer(game, deal_secret("constructions")).deal(range(samples)).rows
    for method, policy, sure in unsure:
        rounds = play(game, deals, following(policy))
        estimate = Fraction(int(scores_of(game, rounds).sum()), samples)
        state.offer(Candidate(sure, estimate, method, partial(Policy, policy.parts), 0, True))
        if state.over:
            return


def _for_any_rules(state: SearchState) -> Iterator[tuple[str, Policy]]:
    goal, game = state.goal, state.game
    yield "passing" if game.may_pass else "fixed guesses", Policy([])
    samples = min(_MOST_SAMPLES, MOST_WORK // work_per_deal(game), MOST_RULES // game.players)
    if goal.separate and samples >= _FEWEST_SAMPLES and not _searchable(state):
        sample = Dealer(game, deal_secret("likeliest")).deal(range(samples)).rows
        yield "the likeliest guesses in a sample of deals", greedy.from_a_sample(goal, sample)


def _likeliest(state: SearchState, listed: DealList) -> Steps:
    noun = "colour" if state.game.guesses_own_colour else "answer"
    state.offer_rounds(greedy.likeliest(listed, patient=False), f"guessing the likeliest {noun}")
    yield
    if state.game.may_pass:
        state.offer_rounds(greedy.likeliest(listed, patient=True), "guessing when sure")
