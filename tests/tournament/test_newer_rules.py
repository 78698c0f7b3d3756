"""The newer keys in tournaments, duels and reviews."""

from fractions import Fraction

import pytest
from hypothesis import given, settings

from hatgame import StrategyError, load_game, load_strategy, verify
from hatgame.review import review
from hatgame.review.fields import to_json
from hatgame.round import Round
from hatgame.strategy.loading import as_strategy
from hatgame.verifier.baseline import random_baseline
from hatgame.verifier.scoring import Method
from hatgame_cli.report import render_report
from tests.support.formula_games import deal_odds, playable_formula_keys
from tests.support.oracles import arbitrary_strategy
from tests.support.programs import need
from tests.support.puzzles import puzzle
from tests.support.tournaments import STARTER

PETS = {
    "name": "pets",
    "players": 2,
    "unknowns": {"pet": [["<cat>", 1], ["<cat>", 2], ["dog", 2]]},
    "told": "pet[me]",
    "question": "pet",
    "min_right": "all",
}
FITTING = "def guess(view):\n    return [c for c in view.choices if c[view.seat] == view.told][{}]"


def test_entries_are_scored_exactly_and_an_older_program_stands_down(cup):
    need("node", "nodejs")
    entries = [cup.add("first.py", FITTING.format(0)), STARTER, "parity"]
    results = cup.hold(entries, [PETS], executioners=["learner"], duel_rounds=60, seed="x")
    rows = {row["entry"]: row for row in results["results"]}
    assert (rows["first"]["exact"], results["games"][0]["baseline"]["exact"]) == ("1/3", "1/9")
    assert rows["bot"]["why"].endswith("features: choices, question, told, unknowns")
    assert not rows["parity"]["suited"]
    [duel] = (row for row in results["duels"] if row["entry"] == "first")
    assert (duel["replaced"], duel["score"] < 0.1) == (0, True)
    report = render_report(results)
    assert ("pet was (" in report, "<cat>" in report) == (True, False)


def test_a_repeat_forfeits_and_a_formula_that_fails_only_loses_its_round(cup):
    failing = {"name": "failing", "players": 3, "numbers": "1..1000", "told": "hats[me]"}
    failing["win_when"] = "1 // (sum(calls) - 3)"
    unique = {"name": "unique", "players": 2, "order": "in-turn", "repeats": False}
    ones = cup.add("ones.py", "def guess(view):\n    return 1")
    rows = cup.hold([ones], [failing, unique], rounds=20, mode="sampled")["results"]
    assert [(row["rounds"], row["faults"]) for row in rows] == [(20, 0), (20, 20)]
    assert (rows[0]["score"], "nobody has guessed yet" in rows[1]["causes"][0]) == (0, True)


def test_the_verifier_too_refuses_an_older_program():
    need("node", "nodejs")
    with pytest.raises(StrategyError, match="must list these rules in features: win_when"):
        verify(puzzle("rooms-3x2"), STARTER)


def at_random(game, deal, made=()):
    play = Round(game, deal, 0)
    for calls in made:
        play.advance(calls)
    if play.over:
        return play.outcome().won if game.score == "win" else play.outcome().right
    ways = [{}]
    for seat in play.asked():
        ways = [way | {seat: call} for way in ways for call in play.view(seat).choices or [None]]
    return Fraction(sum(at_random(game, deal, (*made, way)) for way in ways), len(ways))


@settings(max_examples=25)
@given(playable_formula_keys(most_players=2))
def test_the_baseline_and_the_random_strategy_are_those_of_guessing_at_random(keys):
    game = load_game(keys)
    truth = sum(odds * at_random(game, deal) for deal, odds in deal_odds(game).items())
    score, interval = random_baseline(game, "average")
    assert score == (pytest.approx(truth, abs=0.01) if interval else truth)
    assert verify(game, "random", samples=20_000).score == pytest.approx(truth, abs=0.03)
    assert verify(game, "constant").exact


@settings(max_examples=15)
@given(playable_formula_keys())
def test_a_reviews_best_change_gains_what_it_says(keys):
    game, guess = load_game(keys), arbitrary_strategy(1)
    found = review(game, [as_strategy(guess)], Method(), load_strategy("constant"))
    assert to_json(found)["score"] <= found.bound.value
    for change in found.changes.best[:1]:

        def changed(view, change=change):
            same = (view[1:6], view.told) == (change.view[1:6], change.view.told)
            return change.better if same else guess(view)

        assert verify(game, changed).score - found.verdict.score == change.gain
