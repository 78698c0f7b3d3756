"""Each built-in, on every deal of small games."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from hatgame import load_game, load_strategy
from hatgame.round import Round


def outcomes(name, game, coins=(0,)):
    strategy = load_strategy(name)
    assert strategy.objection(game) is None
    team = [strategy.seat(game, seat) for seat in range(game.players)]
    for coin, hats in product(coins, product(*map(range, game.seat_colours))):
        play = Round(game, hats, coin)
        while not play.over:
            play.advance({seat: team[seat](play.view(seat)) for seat in play.asked()})
        yield play.outcome()


@pytest.mark.parametrize(("players", "colours", "right"), [(4, 4, 1), (6, 3, 2), (2, 2, 1)])
def test_sum_mod_k_together(players, colours, right):
    game = load_game("rainbow", players=players, colours=colours)
    assert {outcome.right for outcome in outcomes("sum-mod-k", game)} == {right}


@pytest.mark.parametrize("sight", ["ahead", "all"])
@pytest.mark.parametrize(("name", "colours"), [("parity", 2), ("sum-mod-k", 2), ("sum-mod-k", 3)])
def test_in_a_line_only_the_back_can_be_wrong(name, colours, sight):
    for outcome in outcomes(name, load_game("line", players=5, colours=colours, sight=sight)):
        assert outcome.last_calls == (sum(outcome.hats[1:]) % colours, *outcome.hats[1:])


@pytest.mark.parametrize(("players", "odds"), [(2, "1/2"), (3, "3/4"), (6, "3/4"), (7, "7/8")])
def test_hamming(players, odds):
    wins = sum(outcome.won for outcome in outcomes("hamming", load_game("ebert", players=players)))
    assert Fraction(wins, 2**players) == Fraction(odds)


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
