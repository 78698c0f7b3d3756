"""Plans in words: the shortest is found, and each kind of part plays as it says."""

import re
import time
from contextlib import closing
from fractions import Fraction
from itertools import islice

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks.optima import PASSING, rows
from hatgame import load_game, solve, verify
from hatgame.dealing.space import deal_space
from hatgame.plans.policy import Policy
from hatgame.plans.sums import Sum
from hatgame.solver import checksums, relays
from hatgame.solver.goal import Goal
from hatgame.solver.search import search
from hatgame.solver.simple.simplifying import simplify
from hatgame.solver.state import SearchState
from tests.support.formula_games import playable_formula_keys
from tests.support.games import playable_keys
from tests.support.solving import check_policy

LINE = {"sight": "ahead", "order": "in-turn", "score": "right"}
RING = {"players": 4, "colours": 3, "sight": "ring"}


@pytest.mark.parametrize(
    ("game", "objective", "value", "words"),
    [
        (
            {"players": 3, "colours": 3},
            "worst",
            1,
            "the sum of all the hats is its own seat number",
        ),
        (
            {"players": 4, "right_counts": [0, 4]},
            "average",
            1,
            "Everyone bets that the number of blue hats is even.",
        ),
        (
            {"players": 3, "colours": 3, **PASSING},
            "average",
            "5/9",
            "if you see no red hat, say red; if you see two red hats, say blue; otherwise pass.",
        ),
        (RING, "worst", 1, "work modulo 3.\nSeat 0: say "),
        (rows(3, 3) | {"colours": 3}, "worst", 1, "Everyone else says red."),
        (
            LINE | {"players": 10, "colours": 3},
            "average",
            "28/3",
            "Seat 0 says the sum of the hats on seats 1 to 9.",
        ),
        ({"players": 4, "min_right": 3}, "average", "5/8", "say the colour that you see most."),
        (
            {"players": 3, "colours": 5, "neighbours_differ": True},
            "worst",
            1,
            "the next seat's hat",
        ),
        (
            load_game("badges", players=6, min_right="all"),
            "average",
            1,
            "if you have passed exactly once for each red hat that you see",
        ),
        (
            LINE | {"players": 6, "colours": 7, "supply": [1] * 7, "repeats": False},
            "average",
            "11/2",
            "an even number of pairs of hats are out of order",
        ),
        (
            {"players": 28, "colours": 3, "right_counts": [0, 1, 2, 3, 4]},
            "average",
            "7/9",
            "The checksum has two digits",
        ),
    ],
)
def test_the_best_plan_is_an_idea_in_four_sentences(game, objective, value, words):
    solution = solve(game, objective)
    assert (solution.status, solution.value) == ("optimal", Fraction(value))
    assert words in solution.plan
    assert len(re.findall(r"\.(?:\s|$)", solution.plan)) <= 4


def test_sums_can_be_played_from_their_words_alone():
    """Read "seat 1's hat plus 2 minus seat 3's hat" as arithmetic."""
    sums = dict(re.findall(r"eat (\d): say (.*)[;.]", solve(RING, "worst").plan))

    def guess(view):
        words = re.sub(
            r"seat (\d)'s hat", lambda seat: str(view.hats[int(seat[1])]), sums[str(view.seat)]
        )
        terms = re.findall(r"(plus|minus) (\d)", f"plus {words}")
        return sum(int(number) * (1 if sign == "plus" else -1) for sign, number in terms) % 3

    assert verify(RING, guess).score == 1


def test_a_simple_plan_that_is_nearly_best_is_offered_too():
    best = solve({"players": 5, **PASSING})
    simpler = best.simpler
    assert (best.value, best.short) == (Fraction(25, 32), False)
    assert (simpler.value, simpler.short, simpler.status) == (Fraction(3, 4), True, "best-found")
    assert verify(best.game, simpler.strategy).score == Fraction(3, 4)


@pytest.mark.parametrize(
    ("keys", "objective", "words"),
    [
        (
            {"players": 3, "colours": 4},
            "worst",
            "they average at most 3/4 right, and a win needs 1",
        ),
        (
            {"players": 3, **PASSING},
            "average",
            "only 3 wrong guesses, so there is 1 loss for every 3",
        ),
        (LINE | {"players": 5, "colours": 3}, "average", "seat 0 can learn nothing about its own"),
        (
            {"players": 6, "supply": [4, 4], "min_right": "all"},
            "worst",
            "if all 50 deals count alike, even with the likeliest guess in every view, seat 0 is "
            "right with odds of at most 3/5, and a win needs 6 right",
        ),
        (LINE | {"players": 3}, "worst", "on some deal at most 2 are right"),
        ({"players": 5, "min_right": 3}, "average", "that allows 26 wins in the 32 deals"),
        ({"players": 4, "sight": "ahead"}, "worst", "can be given a hat that it does not guess"),
    ],
)
def test_the_reason_has_the_games_own_numbers(keys, objective, words):
    assert words in solve(keys, objective).reason


def test_a_plan_in_which_others_wait_says_who_speaks_first():
    game = load_game({"players": 3, "total": [1, 3], "askings": 2, "may_pass": True})
    plan = Policy([Sum((0, 1, 2), (1, 1, 1), (1, 2, 2), 0)]).plan(game)
    assert "Seat 0 guesses first, and the others pass until they have heard it" in plan
    assert "cannot see" not in plan


def test_a_told_number_is_never_added_to_hats_that_are_numbered_anew():
    told = {"told": ["hats[1] % 2", "hats[0] > 3"], "sight": "none", "numbers": "1..6"}
    solution = solve(LINE | told | {"players": 2})
    assert solution.short
    assert "that you are told" not in solution.plan


def test_with_no_sure_win_the_answer_is_the_reason():
    solution = solve({"players": 3, "colours": 4}, "worst")
    assert solution.plan == f"There is no sure win: {solution.reason}."
    assert solution.simpler is None


class Recording(SearchState):
    """Keeps each idea that a search offers, and never lets it think that it is done."""

    settled = False

    def __init__(self, game):
        super().__init__(Goal(game, "average"), time.monotonic() + 100)
        self.offered = []

    def offer(self, found):
        self.offered.append(found)
        super().offer(found)

    def take(self, steps, most):
        with closing(steps):
            for _ in islice(steps, most):
                pass
        return self.offered


@settings(max_examples=25)
@given(st.one_of(playable_keys(), playable_formula_keys()).map(load_game))
def test_simple_rules_play_save_and_explain_themselves(game):
    assume(deal_space(game).size * game.askings <= 100)
    state = Recording(game)
    state.take(search(state), 1)
    state.offered.clear()
    for found in state.take(simplify(state), 150)[-4:]:
        assert check_policy(game, found.policy()) >= found.value


@pytest.mark.parametrize(
    "keys",
    [
        {"players": 5, "colours": 3, **PASSING},
        {"players": 4, "colours": 4, "min_right": 2},
        {"players": 5, "colours": 3, "min_right": 3, "weights": [3, 2, 1]},
        {"players": 6, "min_right": 3, "may_pass": True, "max_wrong": 1},
        {"players": 5, "numbers": [9, 4], "right_counts": [1, 4]},
    ],
)
def test_checksums_score_what_they_promise(keys):
    state = Recording(game := load_game(keys))
    offered = state.take(checksums.search_checksums(state, most=16, patient=False), None)
    assert len(offered) >= 2
    for found in offered:
        assert check_policy(game, found.policy()) == found.value


@pytest.mark.parametrize(
    ("keys", "best"),
    [
        # Taking the seats in order pairs 0 with 1, and leaves 2 and 3 alone.
        (LINE | {"players": 4, "sight": [[1, 2], [3], [], []]}, 3),
        (
            {
                "players": 3,
                "colours": 4,
                "seat_colours": [2, 4, 4],
                "order": "in-turn",
                "score": "right",
                "hearing": [[], [0], [0]],
            },
            Fraction(3, 2),
        ),
    ],
)
def test_regrouping_beats_the_first_fit(keys, best):
    state = Recording(game := load_game(keys))
    *_, found = state.take(relays.regroup(state), 50)
    assert check_policy(game, found.policy()) == found.value == best
