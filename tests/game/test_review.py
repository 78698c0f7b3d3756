"""A review's figures, held against brute force on the one-round engine."""

import random
from collections import defaultdict
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import load_game
from hatgame.review import changes, review
from hatgame.review.fields import to_json
from hatgame.review.seats import Skill
from hatgame.strategy.loading import as_strategy
from hatgame.verifier import determinism
from hatgame.verifier.scoring import Method
from hatgame.words import view_in_words
from tests.support.games import odds, playable_keys
from tests.support.oracles import arbitrary_strategy, play_one
from tests.support.reviewed import BROKEN_LINE, GROUPS, in_groups


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(determinism, "_REPEATED", 0)  # hunting for whims would be most of the time


def reviewed(game, strategy, against=None, **method):
    rival = against and as_strategy(against)
    return review(game, [as_strategy(strategy)], Method(workers=1, **method), rival)


def points(game, hats, guess):
    outcome = play_one(game, hats, guess)
    return outcome.right if game.score == "right" else int(outcome.won)


def true_gains(game, guess):
    """Map each view and call to what the score rises by, if that view gets that call."""
    answers, gains = {}, defaultdict(Fraction)

    def remembered(view):
        if view not in answers:
            answers[view] = guess(view)
        return answers[view]

    for hats, share in odds(game).items():
        met = []
        before = points(game, hats, lambda view, met=met: met.append(view) or remembered(view))
        for view in met:
            for call in [*range(game.seat_colours[view.seat]), *[None] * game.may_pass]:
                after = points(
                    game, hats, lambda v, view=view, call=call: call if v == view else remembered(v)
                )
                gains[view, call] += share * (after - before)
    return gains


@settings(max_examples=70)
@given(playable_keys(), st.sampled_from(["win", "right"]), st.integers(0, 99))
def test_every_figure_is_that_of_brute_force(keys, score, seed):
    game = load_game(keys | {"score": score})
    guess, rival = arbitrary_strategy(seed), arbitrary_strategy(seed + 1)
    found, gains = reviewed(game, guess, rival), true_gains(game, guess)

    best = defaultdict(Fraction)
    for (view, _), gain in gains.items():
        best[view] = max(best[view], gain)
    assert found.changes.complete
    listed = [change.gain for change in found.changes.best]
    assert listed == sorted(filter(None, best.values()), reverse=True)[:20]
    for change in found.changes.best:
        assert (change.gain, change.call) == (gains[change.view, change.better], guess(change.view))
    for repair in found.changes.repairs:
        together = {
            view: call
            for (view, call), gain in gains.items()
            if (view.seat, view.asking) == repair.turn and 0 < gain == best[view]
        }
        mended = sum(
            share * points(game, hats, lambda v, new=together: new.get(v, guess(v)))
            for hats, share in odds(game).items()
        )
        assert (repair.views, repair.gain) == (len(together), mended - found.verdict.score)

    top = game.players if score == "right" else 1
    assert sum(cause.cost for cause in found.losses) == top - found.verdict.score
    gaps = {hats: points(game, hats, rival) - points(game, hats, guess) for hats in odds(game)}
    assert found.rival.ahead == sum(share for hats, share in odds(game).items() if gaps[hats] > 0)
    widest = sorted((gap for gap in gaps.values() if gap > 0), reverse=True)[:20]
    assert [gaps[tuple(hats)] for hats in to_json(found)["deals"]] == widest


def test_odds_too_big_for_an_array_stay_exact():
    game = load_game("line", players=4, weights=[10**9 + 7, 10**9 - 63])
    guess = arbitrary_strategy(1)
    found, gains = reviewed(game, guess), true_gains(game, guess)
    change = found.changes.best[0]
    assert change.gain == gains[change.view, change.better] == max(gains.values())
    assert found.trial.total > 2**64


def test_a_search_that_runs_out_of_work_says_so_and_stays_true(monkeypatch):
    monkeypatch.setattr(changes, "WORK", 1_600_000)
    game, guess = load_game("line", players=6), arbitrary_strategy(0)
    found, gains = reviewed(game, guess).changes, true_gains(game, guess)
    assert found.best
    assert not found.complete
    assert all(change.gain == gains[change.view, change.better] for change in found.best)


def test_sampled_gains_are_near_the_true_ones():
    game, guess = load_game("line", players=4, weights=[1, 2]), arbitrary_strategy(3)
    gains = true_gains(game, guess)
    found = reviewed(game, guess, samples=4000).changes.best
    assert len(found) >= 3
    for change in found:
        low, high = change.interval
        assert 0 < low < high < low + 0.1
        assert abs(gains[change.view._replace(coin=0), change.better] - change.gain) < high - low


@pytest.mark.parametrize("seed", range(5))
def test_luck_is_never_a_gain(seed):
    """Each of these 405 views comes up often, and all answers to it are equally good."""
    game = load_game("rainbow", players=5, colours=3, score="right")
    found = reviewed(game, "random", samples=20_000, seed=str(seed))
    assert not found.changes.best
    assert set(found.skills) == {Skill.CHANCE}
    assert found.may_be_optimal


def test_a_small_sample_is_not_called_optimal():
    assert not reviewed(load_game("ebert"), "hamming", samples=50).may_be_optimal


def test_a_seat_that_must_take_the_risk_is_not_blamed():
    game = load_game("line", players=30, min_right=30, score="win")
    assert reviewed(game, "parity", samples=20_000).may_be_optimal


def test_a_broken_line_is_reviewed_by_seat():
    game, leaders = load_game(BROKEN_LINE), [group[0] for group in GROUPS]
    broken, misled = next(group[1:3] for group in GROUPS if group[2:])

    def buggy(view):
        return 0 if view.seat == broken and view.seen[:3] == (2, 2, 2) else in_groups(view)

    found = reviewed(game, buggy, samples=1500)
    assert not found.changes.best
    assert [seat for seat, skill in enumerate(found.skills) if skill is Skill.CHANCE] == leaders
    assert found.skills[broken] is found.skills[misled] is Skill.NEARLY
    assert (found.slip.view.seat, found.slip.view.seen[:3]) == (broken, (2, 2, 2))
    assert all(found.users.of[group[0]][:1] == group[1:2] for group in GROUPS)
    assert found.users.unused == [group[0] for group in GROUPS if not group[1:]] != []


def test_a_rival_gains_only_at_the_seats_where_it_really_does():
    def lazy(view):
        return random.randrange(3) if view.seat in GROUPS[0] else in_groups(view)

    random.seed(0)
    found = reviewed(load_game(BROKEN_LINE), lazy, in_groups, samples=400)
    assert list(found.rival.seats) == found.rival.gains_at == GROUPS[0][1:]
    assert set(GROUPS[0]) <= set(found.users.unused)


@pytest.mark.parametrize(
    ("keys", "calls", "losses"),
    [
        ({}, [None] * 3, {"nobody guessed": 8}),
        ({}, [0, None, None], {"the only guess was wrong": 4}),
        (
            {},
            [0, 0, 0],
            {
                "one wrong guess spoiled right ones": 3,
                "several wrong guesses spoiled right ones": 3,
                "all who guessed were wrong together": 1,
            },
        ),
        (
            {"may_pass": False, "max_wrong": 3, "right_counts": [2]},
            [0, 0, 0],
            {"too few were right": 3, "too many were right": 1, "nobody was right": 1},
        ),
    ],
)
def test_causes(keys, calls, losses):
    found = reviewed(load_game("ebert", **keys), lambda view: calls[view.seat])
    assert {cause.name: cause.cost * 8 for cause in found.losses} == losses


def test_a_change_that_makes_the_strategy_fail_is_not_offered():
    def guess(view):
        return {0: 1}[view.heard[0][1]] if view.seat else 0

    found = reviewed(load_game("line", players=2, weights=[1, 3]), guess)
    assert "KeyError" in found.failure
    assert (found.changes.best, found.changes.complete) == ([], False)


@pytest.mark.parametrize("whim", [lambda view: view.coin % 2, lambda _: random.randrange(2)])
def test_chance_after_a_changed_call_makes_the_gains_sampled(whim, monkeypatch):
    monkeypatch.setattr("hatgame.review.trial._USUAL_SAMPLES", 4000)
    random.seed(0)
    game = load_game("line", players=2)
    found = reviewed(game, lambda view: whim(view) if view.seat and view.heard[0][1] else 0)
    (change,) = found.changes.best  # seat 1 is then right half the time, and not never
    assert found.verdict.exact
    assert (change.view.seen, change.better) == ((1,), 1)
    assert change.interval
    assert change.gain == pytest.approx(0.25, abs=0.06)


def test_views_in_words():
    game, met = load_game("badges", players=4, sight="ring"), []
    play_one(game, (0, 1, 1, 0), lambda view: met.append(view) or (1 if view.seat == 3 else None))
    assert view_in_words(met[4]) == (
        "sees red on seat 3, blue on seat 1, and has last heard blue from seat 3, "
        "a pass from seats 1 and 2, at asking 2"
    )
