"""Each built-in, on every deal of small games."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import load_game, load_strategy
from hatgame.dealing import Dealer, deal_secret
from hatgame.round import replay_views
from hatgame.strategy.loading import installed_strategies
from hatgame.verifier.answers import play
from hatgame.verifier.team import Team
from tests.support.games import playable_keys
from tests.support.oracles import arbitrary_strategy, play_one


def outcomes(name, game, coins=(0,)):
    strategy = load_strategy(name)
    assert strategy.objection(game) is None
    team = [strategy.seat(game, seat) for seat in range(game.players)]
    for coin, hats in product(coins, product(*map(range, game.seat_colours))):
        yield play_one(game, hats, lambda view: team[view.seat](view), coin)


@pytest.mark.parametrize("sight", ["ahead", "all"])
@pytest.mark.parametrize(("name", "colours"), [("parity", 2), ("sum-mod-k", 2), ("sum-mod-k", 3)])
def test_in_a_line_only_the_back_can_be_wrong(name, colours, sight):
    for outcome in outcomes(name, load_game("line", players=5, colours=colours, sight=sight)):
        assert outcome.last_calls == (sum(outcome.deal[1:]) % colours, *outcome.deal[1:])


def test_random_seats_guess_independently_among_their_own_colours():
    game = load_game({"players": 2, "colours": 3, "seat_colours": [2, 3]})
    calls = Counter(outcome.last_calls for outcome in outcomes("random", game, range(1200)))
    assert set(calls) == set(product(range(2), range(3)))
    assert all(1000 < count < 1400 for count in calls.values())


def test_constant():
    assert {outcome.last_calls for outcome in outcomes("constant", load_game("ebert"))} == {
        (0,) * 3
    }


@pytest.mark.parametrize(
    ("name", "game", "changes", "reason"),
    [
        ("parity", "line", {"colours": 3}, "two colours"),
        ("parity", "line", {"hearing": "previous"}, "a line"),
        ("sum-mod-k", "rainbow", {"sight": "ring"}, "full sight"),
        ("sum-mod-k", "ebert", {"seat_colours": [1, 2, 2]}, "every colour"),
        ("hamming", "rainbow", {}, "may pass"),
        ("hamming", "ebert", {"sight": "path"}, "see each other"),
    ],
)
def test_a_built_in_says_why_it_does_not_suit(name, game, changes, reason):
    assert reason in load_strategy(name).objection(load_game(game, **changes))


LINES = st.fixed_dictionaries(
    {"players": st.integers(2, 6), "colours": st.integers(2, 3), "order": st.just("in-turn")},
    optional={"sight": st.just("ahead"), "may_pass": st.just(True)},
)
PASS_GAMES = st.fixed_dictionaries(
    {"players": st.integers(2, 9), "may_pass": st.just(True), "askings": st.integers(1, 2)}
)


@given(playable_keys() | LINES | PASS_GAMES, st.integers(0, 99))
@settings(max_examples=150)
def test_both_forms_and_the_explanation_agree_on_any_view(keys, seed):
    game = load_game(keys)
    deals = Dealer(game, deal_secret(seed)).deal(range(8))
    strategies = [s for s in map(load_strategy, installed_strategies()) if not s.objection(game)]
    teams = [Team(game, strategy) for strategy in strategies]
    stranger = arbitrary_strategy(seed)

    def answer(views):  # strangers play, so that views come up which the built-ins never cause
        for team in teams:
            assert team.all_at_once(views).tolist() == team.one_by_one(views).tolist()
        return np.array([-1 if call is None else call for call in map(stranger, views.each())])

    outcome = next(play(game, deals, answer).each())
    for strategy, view in product(strategies, replay_views(game, outcome, None)):
        call = strategy.seat(game, view.seat)(view)
        word = "pass" if call is None else game.colour_names[call]
        assert word in strategy.reasons_for(view).splitlines()[-1]
        assert strategy.plan_for(game).endswith(".")


def test_sums_too_big_for_16_bits():
    game = load_game("line", players=200, colours=1000)
    deals = Dealer(game, deal_secret(0)).deal(range(20))
    rounds = play(game, deals, Team(game, load_strategy("sum-mod-k")).answer)
    assert rounds.right.min() == 199


def test_an_explanation_shows_its_arithmetic():
    game, strategy = load_game("rainbow", players=3), load_strategy("sum-mod-k")
    (view,) = replay_views(game, play_one(game, [2, 0, 2], lambda view: 0), 1)
    assert "1 - 4, which is 0 modulo 3" in strategy.reasons_for(view)
