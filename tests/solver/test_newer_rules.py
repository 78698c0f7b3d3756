"""Solving games with formulas and the other newer rules."""

import math
import time
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from hatgame import Game, GameError, load_game, solve
from hatgame.dealing.space import deal_space
from hatgame.solver import annealing, cpsat, flow, scope
from hatgame.solver.bounds import proved_bound
from hatgame.solver.constructions import constructions
from hatgame.solver.covering import is_covering
from hatgame.solver.deal_list import DealList
from hatgame.solver.goal import Goal
from hatgame.solver.sat import GuaranteeSearch
from hatgame.solver.state import SearchState
from hatgame.solver.symmetry import Symmetries
from tests.support.brute_force import TooManyStrategiesError, best_score
from tests.support.formula_games import playable_formula_keys
from tests.support.games import playable_keys
from tests.support.puzzles import OPTIMA, puzzle
from tests.support.solving import alone, check_constructions

OBJECTIVES = st.sampled_from(["average", "worst"])
GAMES = playable_formula_keys().map(load_game)
LINE = {"sight": "ahead", "order": "in-turn", "score": "right"}


@pytest.mark.parametrize(("name", "value"), OPTIMA.items())
def test_known_puzzles(name, value):
    solution = solve(puzzle(name))
    assert (solution.status, solution.value) == ("optimal", Fraction(value))


@pytest.mark.parametrize(("colours", "best"), [(5, "7/2"), (6, "10/3")])
def test_in_a_line_of_four_different_hats_only_the_first_need_guess(colours, best):
    solution = solve(LINE | {"players": 4, "colours": colours, "supply": [1] * colours})
    assert (solution.status, solution.value) == ("optimal", Fraction(best))


@settings(max_examples=50)
@given(GAMES, OBJECTIVES)
def test_the_solver_and_each_exact_method_agree_with_brute_force(game, objective):
    goal = Goal(game, objective)
    assume(deal_space(game).size * math.prod(goal.options) * game.askings**2 <= 1000)
    try:
        best = best_score(game, objective, patience=5000)
    except TooManyStrategiesError:
        reject()
    assert proved_bound(game, objective).value >= best
    solution = solve(game, objective)
    assert (solution.status, solution.value, solution.bound) == ("optimal", best, best)
    if game.score == "right" or goal.winning_counts:
        methods = [cpsat.optimise]
        methods += [lambda state, listed: GuaranteeSearch(state).prove()] * goal.worst
        assert [alone(goal, method) for method in methods] == [(best, best)] * len(methods)


@settings(max_examples=40)
@given(GAMES)
def test_constructions_score_what_they_promise_on_both_engines(game):
    check_constructions(game)


@settings(max_examples=25)
@given(playable_keys().map(load_game))
def test_the_classic_shortcut_finds_the_guesses_that_the_referee_does(game):
    listed = DealList(Goal(game, "average"))
    np.testing.assert_equal(listed.hits, listed.hits_by_trial())


@pytest.mark.parametrize(
    ("right_when", "separate"),
    [
        ("any(hats[i] == calls[me] for i in seats)", True),
        ("calls[me] == hats[me] or calls[me] == calls[0]", False),
        ("all(calls[me] == hats[me] for me in seats)", False),
        ("any(call == hats[me] for call in calls)", False),
        ("any(hats[i] == 1 for i in seats if calls[i] == 1)", False),
    ],
)
def test_a_seat_is_judged_alone_only_if_no_other_call_is_read(right_when, separate):
    assert Goal(load_game({"players": 2, "right_when": right_when}), "worst").separate == separate


@pytest.mark.parametrize("name", ["levine-2", "rooms-3x2", "told-only-a-count"])
def test_local_search_alone_finds_the_best(name):
    state = SearchState(Goal(load_game(puzzle(name)), "average"), time.monotonic() + 30)
    for _ in annealing.anneal(state, state.listed):
        if state.over or state.best.value >= Fraction(OPTIMA[name]):
            break
    assert state.best.value == Fraction(OPTIMA[name])


def test_every_newer_rule_is_solved():
    assert scope.GENERAL.rules == set(Game.known_features())


def test_every_method_stands_down_before_a_rule_that_it_does_not_know():
    game = load_game("ebert", players=6, weights=[5, 4])
    vars(game)["features"] = frozenset({"bribes"})
    goal = Goal(game, "average")
    with pytest.raises(GameError, match="no method handles bribes"):
        solve(game)
    assert proved_bound(game, "average", 10).value == 1
    assert [*constructions(goal), *Symmetries(goal, None).simple(), *goal.blind] == []
    assert not any([is_covering(goal), flow.fits(DealList(goal)), goal.divisible])


def test_a_game_that_asks_nothing_is_refused():
    with pytest.raises(GameError, match="say what the players must name"):
        solve(puzzle("cheryl"))


@pytest.mark.parametrize("noise", ["1/10", "4/5", 1])
@pytest.mark.parametrize(
    "keys",
    [
        {"players": 3},
        {"players": 3, "weights": [3, 2]},
        {"players": 3, "sight": "all"},
        {"players": 3, "score": "win", "min_right": 2},
        {"players": 2, "colours": 3, "weights": [[1, 1, 1], [4, 3, 3]]},
    ],
)
def test_the_bound_from_noise_holds(keys, noise):
    game = load_game(LINE | keys | {"noise": noise})
    best, bound = alone(Goal(game, "average"), cpsat.optimise)
    assert best == bound <= proved_bound(game).value
    check_constructions(game)


@pytest.mark.parametrize(
    ("keys", "objective", "best"),
    [
        (LINE | {"players": 24, "noise": "1/10"}, "average", "106/5"),
        (LINE | {"players": 24, "noise": "1/10"}, "worst", 0),
        (LINE | {"players": 30, "numbers": [7, -2, 5]}, "worst", 29),
        ({"players": 40, "numbers": "1..40"}, "worst", 1),
        ({"players": 30, "weights": [[1, 3], [1, 1]] * 15, "score": "right"}, "average", "75/4"),
    ],
)
def test_games_too_large_to_list(keys, objective, best):
    solution = solve(keys, objective)
    assert (solution.status, solution.value) == ("optimal", Fraction(best))


@pytest.mark.parametrize(
    ("keys", "least"),
    [
        ({"players": 40, "told": "hats[me]", "sight": "none", "score": "right"}, 40),
        ({"players": 40, "win_when": "right[0] or right[1] or right[2]"}, 0.8),
        (LINE | {"players": 12, "colours": 13, "supply": [1] * 13, "repeats": False}, 0.8),
    ],
)
def test_a_game_that_cannot_be_searched_gets_a_simple_strategy(keys, least):
    solution = solve(keys, time_limit=60)
    assert (solution.status, solution.exact) == ("best-found", False)
    assert least <= solution.value <= solution.bound
