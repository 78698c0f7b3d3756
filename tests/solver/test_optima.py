"""The solver's answers, against known optima and against trying every strategy."""

import time
from fractions import Fraction

import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from benchmarks.optima import CASES, PASSING, rows
from hatgame import load_game, solve
from hatgame.solver import annealing, cpsat, flow
from hatgame.solver.bounds import proved_bound
from hatgame.solver.deal_list import DealList
from hatgame.solver.goal import Goal
from hatgame.solver.sat import GuaranteeSearch
from hatgame.solver.state import SearchState
from tests.support.brute_force import TooManyStrategiesError, best_score
from tests.support.games import odds, playable_keys
from tests.support.solving import alone, check_constructions

OBJECTIVES = st.sampled_from(["average", "worst"])
GAMES = st.builds(
    lambda keys, score: load_game(keys, score=score),
    playable_keys(),
    st.sampled_from(["win", "win", "right"]),
)


@pytest.mark.parametrize("case", [c for c in CASES if not c.slow], ids=lambda case: case.name)
def test_known_optima(case):
    solution = solve(case.keys, case.objective)
    assert (solution.status, solution.value, solution.bound) == ("optimal", case.value, case.value)


def test_counting_never_undercuts_a_known_optimum():
    for case in CASES:
        assert proved_bound(load_game(case.keys), case.objective, 0).value >= case.value, case.name


@settings(max_examples=40)
@given(GAMES, OBJECTIVES)
def test_the_solver_and_each_exact_method_agree_with_brute_force(game, objective):
    assume((game.colours + 1) ** game.players * game.askings**2 <= 108)
    assume(1 < len(odds(game)) <= 12)
    try:
        best = best_score(game, objective, patience=2000)
    except TooManyStrategiesError:
        reject()
    solution = solve(game, objective)
    assert (solution.status, solution.value) == ("optimal", best)
    goal = Goal(game, objective)
    if game.score == "right" or goal.winning_counts:
        methods = [cpsat.optimise]
        methods += [lambda state, listed: GuaranteeSearch(state).prove()] * goal.worst
        methods += [flow.share_out] * flow.fits(DealList(goal))
        assert [alone(goal, method) for method in methods] == [(best, best)] * len(methods)


@settings(max_examples=40)
@given(GAMES)
def test_constructions_score_what_they_promise_on_both_engines(game):
    check_constructions(game)


@pytest.mark.parametrize(
    ("keys", "objective", "best"),
    [
        (rows(2, 3) | {"colours": 3}, "worst", 1),
        ({"players": 3, **PASSING}, "average", Fraction(3, 4)),
        ({"players": 3, "sight": "ahead", "order": "in-turn", "score": "right"}, "worst", 2),
        ({"players": 2, "askings": 2, **PASSING}, "average", Fraction(3, 4)),
    ],
)
def test_local_search_alone_finds_the_best(keys, objective, best):
    state = SearchState(Goal(load_game(keys), objective), time.monotonic() + 100)
    for _ in annealing.anneal(state, state.listed):
        if state.over:
            break
    assert state.best.value == best


def test_odds_too_large_for_cp_sat_are_still_exact():
    game = load_game({"players": 3, "weights": [10**30 + 1, 10**30], **PASSING})
    solution = solve(game)
    assert (solution.status, solution.value) == ("optimal", best_score(game, "average", 10**6))


GRID = [
    [b for b in range(100) if abs(a // 10 - b // 10) + abs(a % 10 - b % 10) == 1]
    for a in range(100)
]


@pytest.mark.parametrize(
    ("game", "changes", "objective", "best"),
    [
        ("line", {}, "average", "199/2"),
        ("line", {"colours": 5, "players": 40}, "worst", 39),
        ("line", {"supply": [20, 20], "players": 40}, "average", 40),
        (
            "line",
            {"players": 30, "score": "win", "min_right": 1, **PASSING},
            "average",
            1 - Fraction(1, 2**30),
        ),
        ("rainbow", {"players": 40}, "worst", 1),
        ("rainbow", {"players": 40, "colours": 41}, "average", "40/41"),
        ("rainbow", {"players": 60, "colours": 3, "sight": "path"}, "worst", 0),
        ("rainbow", {"players": 100, "colours": 3, "sight": GRID}, "worst", 1),
        ("ebert", {"players": 32}, "average", "31/32"),
        ("ebert", {"players": 50, "sight": "ring"}, "average", "1/2"),
        ("badges", {"players": 22}, "worst", 1),
    ],
)
def test_games_too_large_to_list(game, changes, objective, best):
    solution = solve(load_game(game, **changes), objective, time_limit=30)
    assert (solution.status, solution.value) == ("optimal", Fraction(best))
    assert solution.verdict.exact is None


def until(value):
    def interrupt(progress):
        if progress.value and progress.value >= value:
            raise KeyboardInterrupt

    return interrupt


@pytest.mark.parametrize(
    ("game", "changes", "aim"),
    [
        ("ebert", {"players": 9}, Fraction(225, 256)),
        ("ebert", {"players": 23}, Fraction(15, 16) + Fraction(1, 10**6)),
        ("rainbow", {"players": 25, "colours": 2, "min_right": "majority"}, Fraction(7, 8)),
    ],
)
def test_search_goes_past_the_classic_strategies(game, changes, aim):
    solution = solve(load_game(game, **changes), time_limit=100, progress=until(aim))
    assert (solution.status, solution.exact) == ("best-found", True)
    assert aim <= solution.value < solution.bound


def test_an_estimate_is_never_called_optimal():
    solution = solve(load_game("line", players=30, supply=[20, 20]))
    assert (solution.status, solution.exact, solution.bound) == ("best-found", False, 30)
    assert 29.4 < solution.value < 29.6


def test_a_seat_with_no_part_in_the_plan_can_still_be_wrong():
    keys = {"players": 2, "max_wrong": 0, "right_counts": [0, 1, 2], "told": "me"}
    assert solve(keys).value == Fraction(1, 2)


def test_a_bound_improves_with_time():
    game = load_game("ebert", players=5)
    assert proved_bound(game, "average", 0).value == Fraction(26, 32)
    assert proved_bound(game, "average", 100).value == Fraction(25, 32)
