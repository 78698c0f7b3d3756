"""Checks on the solver's methods, for classic games and for those with newer rules alike."""

import time
from contextlib import closing
from fractions import Fraction

from hatgame.plans.policy import Policy
from hatgame.solver.constructions import constructions
from hatgame.solver.deal_list import DealList, following, scores_of
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.prediction import predict_score
from hatgame.solver.state import SearchState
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
    """Each must score what it promises, with the same calls on both engines."""
    goal = Goal(game, "average")
    listed = DealList(goal)
    for _, policy in constructions(goal):
        promised = predict_score(goal, policy.parts)
        rounds = listed.play(following(policy))
        scores = scores_of(game, rounds)
        assert not rounds.faults
        assert promised.guarantee <= scores.min()
        assert promised.mean in (None, listed.figures(scores)[1])
        for outcome in list(rounds.each())[:: max(7, rounds.rounds // 10)]:
            assert play_one(game, outcome.deal, policy.guess) == outcome
