"""Checks on the solver's methods, for classic games and for those with newer rules alike."""

import time
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from hatgame import load_strategy
from hatgame.plans.policy import Policy
from hatgame.round import replay_views
from hatgame.solver.constructions import constructions
from hatgame.solver.deal_list import DealList, following, scores_of
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.prediction import predict_score
from hatgame.solver.state import SearchState
from hatgame.strategy.solved import write_text
from hatgame.words import call_in_words
from tests.support.oracles import play_one


def alone(goal, method):
    """Run one method from the poorest start, with no bound from counting to stop it."""
    state = SearchState(goal, time.monotonic() + 100)
    state.bound = Bound(Fraction(goal.top), "")
    state.offer_policy(Policy([]), "")
    with closing(method(state, state.listed)) as steps:
        for _ in steps:
            if state.over:
                break
    return state.best.value, state.bound.value


def check_constructions(game):
    for _, policy in constructions(Goal(game, "average")):
        check_policy(game, policy)


def check_policy(game, policy):
    """Return its mean. Both engines, its own promise, its file and its reasons must all agree."""
    goal = Goal(game, "average")
    listed, promised = DealList(goal), predict_score(goal, policy.parts)
    rounds = listed.play(following(policy))
    scores = scores_of(game, rounds)
    mean = listed.figures(scores)[1]
    assert not rounds.faults
    assert promised.guarantee <= scores.min()
    assert promised.mean in (None, mean)
    with TemporaryDirectory() as folder:
        Path(folder, "plan.json").write_text(write_text(game, policy, {}), "utf-8")
        saved = load_strategy(Path(folder, "plan.json"))
    assert saved.objection(game) is None
    assert saved.plan_for(game) == policy.plan(game)
    for outcome in list(rounds.each())[:: max(7, rounds.rounds // 5)]:
        assert play_one(game, outcome.deal, saved.setup(game, 0)) == outcome
        for view in replay_views(game, outcome, None):
            call = outcome.call(game, view.seat, view.asking).call
            ending = "pass" if call is None else f"say {call_in_words(game, call)}"
            assert saved.reasons_for(view).endswith(f"\nSo I {ending}.")
    return mean
