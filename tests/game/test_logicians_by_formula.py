"""The logician, its reasons and `--calls`, in games with the newer keys."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from hatgame import GameError, load_game, load_strategy
from hatgame.dealing import Deals
from hatgame.dealing.space import every_deal
from hatgame.gamefile.deals import spell
from hatgame.knowledge.account import account_of_calls
from hatgame.knowledge.deduction import Deduction
from hatgame.knowledge.worlds import list_worlds
from hatgame.layout import layout_of
from hatgame.round import replay_views
from hatgame.verifier.answers import play
from hatgame.verifier.team import Team
from tests.support.formula_games import playable_formula_keys
from tests.support.oracles import arbitrary_strategy, logicians, play_one
from tests.support.puzzles import puzzle

LOGICIAN = load_strategy("logician")
IN_TURN = {"may_pass": True, "order": "in-turn"}


def guess(view):
    return LOGICIAN.seat(view.game, view.seat)(view)


def outcomes(game):
    rows = every_deal(game)
    deals = Deals(rows, np.zeros(rows.shape[1], np.uint32))
    return {each.deal: each for each in play(game, deals, Team(game, LOGICIAN).answer).each()}


@st.composite
def games(draw):
    keys = draw(playable_formula_keys()) | {"may_pass": True, "askings": draw(st.integers(1, 2))}
    keys.setdefault("told", draw(st.sampled_from([None, "x" if "unknowns" in keys else "hats[0]"])))
    try:
        game = load_game(keys)
    except GameError:
        reject()
    if "calls[me - 1]" in game.right_when or np.prod(layout_of(game).sizes) > 250:
        reject()
    return game


@given(games(), st.integers(0, 999))
@settings(max_examples=40)
def test_it_guesses_explains_and_deduces_as_a_search_of_every_deal_would(game, seed):
    expected = logicians(game)
    assert outcomes(game) == expected
    deal, other = list(expected)[seed % len(expected)], arbitrary_strategy(seed)
    assert play_one(game, deal, guess) == expected[deal]

    outcome = play_one(game, deal, lambda v: other(v) if seed % 2 and v.seat == 0 else guess(v))
    for view in replay_views(game, outcome, None):
        last = LOGICIAN.reasons_for(view).splitlines()[-1]
        assert last.endswith("I pass." if guess(view) is None else "I say it.")

    def heard(outcome):
        return [c.get("heard_as", c["call"]) for c in outcome.to_json(game)["calls"]]

    script, deduction = heard(expected[deal])[: 1 + seed % 4], Deduction(game)
    list(deduction.hear(["pass" if call is None else spell(call) for call in script]))
    fitting = (each for each in expected.values() if heard(each)[: len(script)] == script)
    deals = sorted({each.deal[: layout_of(game).facts] for each in fitting})
    assert (deduction.remaining, sorted(deduction.deals())) == (len(deals), deals)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("sum-hats", {"askings": 2}),
        ("sum-hats", {"repeats": False}),
        ("next-door-numbers", {"askings": 4, "order": "together", "question": "sum(hats)"}),
    ],
)
def test_with_no_top_it_plays_as_with_a_top_that_is_out_of_reach(name, changes):
    keys = IN_TURN | changes | {"dialogue": None}
    endless = outcomes(game := load_game(puzzle(name), numbers="1..4", **keys))
    far = outcomes(roomy := load_game(puzzle(name), numbers="1..90", open_ended=False, **keys))
    for deal, outcome in endless.items():
        assert outcome.calls(game) == far[deal].calls(roomy)


def test_with_no_top_calls_lead_back_to_the_hats_and_reasons_reach_past_it():
    game = load_game("sum-hats", askings=2, **IN_TURN)
    assert account_of_calls(game, ["pass", "pass", "pass", "50"], 10).deals == [(50, 20, 30)]
    *_, view = replay_views(game, play_one(game, (49, 19, 29), guess), 0)
    assert "If mine were 10, seat 2 would have said 30 at asking 1" in LOGICIAN.reasons_for(view)
    view, *_ = replay_views(game, play_one(game, (49, 19, 29), guess), 1)
    assert "mine is 20 or 80" in LOGICIAN.reasons_for(view)


@pytest.mark.parametrize(
    ("changes", "sets"),
    [
        ({"where": "count(hats, red) != 2 and blue in hats"}, 1),
        ({"win_when": "right[0]", "max_wrong": None}, 1),
        ({"where": "hats[0] <= hats[1]"}, 3),
        ({"where": "hats not in [(0, 0, 1)]"}, 3),
        ({"told": "me * hats[0]"}, 3),
    ],
)
def test_seats_are_twins_only_if_no_formula_can_tell_them_apart(changes, sets):
    game = load_game("badges", players=3, **changes)
    assert len(list_worlds(game).twins) == sets
    assert outcomes(game) == logicians(game)


@pytest.mark.parametrize(
    ("source", "changes", "reason"),
    [
        ("badges", {"right_when": "calls[me] == calls[0]"}, "reads other seats' calls"),
        ("next-door-numbers", {"noise": "1/4"}, "fixed list of guesses"),
        ("next-door-numbers", {"where": None}, "endlessly many"),
    ],
)
def test_it_stands_down_with_the_reason(source, changes, reason):
    assert reason in LOGICIAN.objection(load_game(source, **IN_TURN, **changes))
