import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatgame import load_game
from hatgame.dealing import Dealer, deal_secret
from hatgame.round import Round, replay_views
from hatgame.rounds import Rounds
from hatgame.view import NO_CALL, PASS
from tests.support.games import playable_keys

FORFEIT = "forfeit"


def play(keys, hats, *steps):
    """Play scripted steps, each a call for every seat that is asked."""
    game = Round(load_game({"players": len(hats), **keys}), hats, coin=7)
    for calls in steps:
        pairs = zip(game.asked(), calls, strict=True)
        game.advance({seat: call for seat, call in pairs if call != FORFEIT})
    return game


def test_a_view_in_a_line():
    view = play({"sight": "ahead", "order": "in-turn"}, [1, 0, 1, 0], [0], [1]).view(2)
    assert (view.seat, view.seen, view.hats) == (2, (0,), (None, None, None, 0))
    assert (view.heard, view.asking, view.coin) == (((0, 0), (1, 1)), 1, 7)


def test_a_seat_hears_only_whom_the_rules_say():
    game = play({"order": [[2, 0], [1]], "hearing": "previous"}, [0, 0, 0], [1, 0])
    assert game.view(1).heard == ((0, 1),)


def test_a_guess_is_final_and_a_pass_is_asked_again():
    game = play({"may_pass": True, "askings": 3}, [0, 1, 1], [None, 1, None], [None, None])
    assert game.asked() == [0, 2]
    assert game.view(0).heard == ((1, 1), (2, None), (2, None))
    game.advance({0: 1, 2: None})
    outcome = game.outcome()
    assert (game.over, outcome.right, outcome.wrong) == (True, 1, 1)
    assert [call[:3] for call in outcome.calls(game.game)] == [
        *[(0, 1, None), (1, 1, 1), (2, 1, None)],
        *[(0, 2, None), (2, 2, None)],
        *[(0, 3, 1), (2, 3, None)],
    ]


def test_a_forfeit_sounds_like_passing_from_then_on():
    game = play({"may_pass": True, "askings": 3}, [0, 1], [FORFEIT, None], [None])
    assert game.view(1).heard == ((0, None), (0, None))


def test_a_forfeit_sounds_like_colour_0_where_none_may_pass_but_is_wrong():
    game = play({"order": "in-turn"}, [0, 1], [FORFEIT])
    assert game.view(1).heard == ((0, 0),)
    game.advance({1: 1})
    outcome = game.outcome()
    assert (outcome.right, outcome.wrong, outcome.faults) == (1, 1, 1)
    assert outcome.to_json(game.game)["calls"][0] == {
        "seat": 0,
        "asking": 1,
        "call": None,
        "forfeit": True,
    }


@pytest.mark.parametrize(
    ("keys", "calls", "won"),
    [
        ({}, [0, 1, 1], True),
        ({}, [1, 1, 1], False),
        ({"min_right": "majority"}, [0, 0, 1], True),
        ({"min_right": "all"}, [0, 0, 1], False),
        ({"may_pass": True, "max_wrong": 0}, [0, None, None], True),
        ({"may_pass": True, "max_wrong": 0}, [None, None, None], False),
        ({"may_pass": True, "max_wrong": 0}, [0, None, FORFEIT], False),
        ({"right_counts": [0, 3]}, [1, 1, 1], True),
        ({"right_counts": [0, 3]}, [0, 1, 1], False),
        ({"right_counts": [0, 3]}, [1, 1, FORFEIT], False),
        ({"right_counts": [1], "max_wrong": 1}, [0, 1, 1], False),
    ],
)
def test_scoring_when_all_wear_colour_0(keys, calls, won):
    assert play(keys, [0, 0, 0], calls).outcome().won is won


@given(playable_keys(), st.integers(0, 999))
def test_both_engines_and_the_replay_agree(keys, seed):
    game = load_game(keys)

    def decide(seat, seen, heard, asking, coin):
        choices = [*range(game.seat_colours[seat]), NO_CALL, *[PASS] * 3 * game.may_pass]
        return random.Random(repr((seat, seen, heard, asking, coin))).choice(choices)

    deals = Dealer(game, deal_secret(seed)).deal(range(6))
    many = Rounds(game, *deals)
    while not many.over:
        calls = {}
        for seat in many.asked():
            views, calls[seat] = many.views(seat), []
            for i, coin in enumerate(views.coin.tolist()):
                said = [(who, int(column[i])) for who, column in views.heard]
                heard = tuple((who, None if c == PASS else c) for who, c in said if c != NO_CALL)
                seen = tuple(views.seen[:, i].tolist())
                calls[seat].append(decide(seat, seen, heard, views.asking, coin))
            assert all(row.base is None for row in views.visible)
        many.advance({seat: np.array(column) for seat, column in calls.items()})

    for outcome in many.outcome().each():
        one, views = Round(game, outcome.deal, outcome.coin), []
        while not one.over:
            views += (asked := [one.view(seat) for seat in one.asked()])
            calls = {v.seat: decide(v.seat, v.seen, v.heard, v.asking, v.coin) for v in asked}
            one.advance({s: None if c == PASS else c for s, c in calls.items() if c != NO_CALL})
        assert one.outcome() == outcome
        for seat in range(game.players):
            assert list(replay_views(game, outcome, seat)) == [v for v in views if v.seat == seat]
