import hashlib
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings

from hatgame import GameError, load_game
from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.counted import Counted
from hatgame.dealing.legal import legal
from hatgame.dealing.samplers import Filtered
from hatgame.dealing.space import every_deal
from hatgame.dealing.stream import Stream
from hatgame.dealing.tilted import ByCounts, ByTotal
from hatgame.gamefile.building import build_game
from hatgame.gamefile.deals import read_deals
from tests.support.games import game_keys, odds, playable_keys


def deal(keys, count, seed=1):
    return Dealer(load_game(keys), deal_secret(seed)).deal(range(count))


def assert_follows(expected, drawn):
    """A chi-squared test, with a limit that fair dealing passes by a wide margin."""
    seen, count = Counter(drawn), len(drawn)
    assert set(seen) <= set(expected)
    chi = sum((seen[key] - count * p) ** 2 / (count * p) for key, p in expected.items())
    assert chi < len(expected) + 7 * math.sqrt(2 * len(expected)) + 10


def columns(hats):
    return list(map(tuple, hats.T.tolist()))


def test_golden_deals():
    deals = deal("rainbow", 2)
    assert columns(deals.rows) == [(5, 2, 2, 2, 0, 3, 5), (2, 3, 3, 3, 6, 5, 3)]
    assert deals.coins.tolist() == [4180397327, 2704139789]


@pytest.mark.parametrize(
    ("keys", "digest"),
    [
        ({"players": 100}, "c797c97ac1e4"),
        ({"players": 9, "colours": 1000}, "dbc43284a6b0"),
        (
            {"players": 9, "weights": [1, "1.00000000000000000001"], "seat_colours": [1] + [2] * 8},
            "a6ac21ad67d8",
        ),
        ({"players": 9, "colours": 3, "weights": [0.1, 0.2, 0.7]}, "d16533ec9af8"),
        ({"players": 9, "supply": [6, 5]}, "9fd3b6545973"),
        ({"players": 9, "at_least": {"red": 1}}, "43120a56485c"),
        ({"players": 2, "deals": [[0, 1], [1, 1]]}, "a38311f552b6"),
        ({"players": 30, "colours": 3, "sight": "ring", "neighbours_differ": True}, "11143b4331eb"),
        ({"players": 200, "colours": 200, "total": [900]}, "9e4010880faf"),
        ({"players": 60, "colours": 50, "at_least": dict.fromkeys(range(50), 1)}, "f3935d081d5b"),
    ],
)
def test_golden_digests_for_each_way_of_dealing(keys, digest):
    hats = deal(keys, 50).rows.astype("<i2", order="C")
    assert hashlib.sha256(hats.tobytes()).hexdigest()[:12] == digest


@pytest.mark.parametrize("name", ["line", "badges"])
def test_a_deal_does_not_depend_on_how_it_is_asked_for(name):
    whole = deal(name, 2100)
    dealer = Dealer(load_game(name), deal_secret(1))
    for start, stop in [(2099, 2100), (0, 1), (300, 1500), (1023, 1025)]:
        part = dealer.deal(range(start, stop))
        assert np.array_equal(part.rows, whole.rows[:, start:stop])
        assert np.array_equal(part.coins, whole.coins[start:stop])


def test_secrets():
    assert deal_secret(0) == deal_secret("0") != deal_secret(1)
    assert deal_secret() != deal_secret()
    assert len(deal_secret()) == 32


@pytest.mark.parametrize("bound", [3, 13, 3000])
def test_no_modulo_bias(bound):
    """The values that a bare remainder would favour come up no more than their share."""
    favoured = (256 if bound < 16 else 65536) % bound
    drawn = Stream(b"secret", "test", 0).integers(bound, 10_000_000)
    assert (drawn < favoured).mean() == pytest.approx(favoured / bound, abs=0.0008)


@given(game_keys())
@example({"players": 3, "colours": 2, "at_least": {"0": 2, "1": 1}, "supply": [2, 1]})
def test_rules_are_refused_exactly_when_they_have_no_legal_deal(keys):
    # The reader refuses some of these counts at a glance, so they go in behind its back.
    game = replace(
        build_game(keys | {"supply": None, "at_least": None}),
        supply=tuple(keys.get("supply", ())),
        at_least=tuple(keys.get("at_least", {}).get(str(n), 0) for n in range(keys["colours"])),
    )
    if deals := odds(game):
        assert set(columns(every_deal(load_game(keys)))) == set(deals)
    else:
        with pytest.raises(GameError, match="no legal deal"):
            load_game(keys)


@settings(max_examples=60)
@given(playable_keys())
def test_deals_follow_the_odds(keys):
    assert_follows(odds(load_game(keys)), columns(deal(keys, 5000).rows))


@pytest.mark.parametrize(
    ("method", "keys"),
    [
        (Counted, {"supply": [3, 1, 2], "total": [2, 5], "at_least": {0: 1}}),
        (Counted, {"weights": [1, 2, 4], "sight": "next", "neighbours_differ": True}),
        (Counted, {"seat_colours": [3, 2, 3, 1], "at_least": {1: 1, 2: 1}}),
        (ByTotal, {"total": [1, 2, 7]}),
        (ByTotal, {"total": [0, 4, 6], "weights": [1, 3, 2], "seat_colours": [2, 3, 3, 2]}),
        (ByCounts, {"at_least": {0: 2}, "weights": [1, 3, 2]}),
        (ByCounts, {"at_least": {0: 1, 2: 1}, "supply": [2, 1, 5]}),
    ],
)
def test_the_methods_for_large_games_follow_the_odds_of_small_ones(method, keys):
    game = load_game({"players": 4, "colours": 3, **keys})
    sampler = method(game) if method is Counted else Filtered(game, method(game), 1000)
    assert_follows(odds(game), columns(sampler.draw(Stream(b"secret", "test", 0), 20_000)))


@pytest.mark.parametrize(
    "keys",
    [
        {"colours": 1000, "supply": [1] * 1000},
        {"colours": 1000, "total": [3, 998_990]},
        {"colours": 1000, "at_least": dict.fromkeys(range(1000), 1)},
        {"colours": 3, "weights": ["1e-9", 1, "1e9"], "at_least": {0: 500}},
        {"colours": 10, "supply": [300] * 10, "at_least": {0: 290, 1: 200}},
    ],
    ids=lambda keys: "+".join(keys),
)
def test_the_largest_games_are_dealt(keys):
    game = load_game({"players": 1000, **keys})
    hats = Dealer(game, deal_secret(1)).deal(range(3)).rows
    assert legal(game, hats).all()
    assert len(set(columns(hats))) == 3


def test_rules_too_hard_to_deal_are_refused():
    with pytest.raises(GameError, match=r"too rare.*neighbours_differ"):
        load_game({"players": 200, "colours": 200, "neighbours_differ": True})


def test_chosen_hats_rotate_and_must_be_legal():
    game = load_game("badges", players=2)
    chosen = read_deals(game, [["Red", 1], [1, "0"]])
    deals = Dealer(game, deal_secret(), chosen).deal(range(1, 4))
    assert columns(deals.rows) == [(1, 0), (0, 1), (1, 0)]
    with pytest.raises(GameError, match="at_least"):
        read_deals(game, [[0, 0], ["blue", "blue"]])
    with pytest.raises(GameError, match="one entry per seat"):
        read_deals(game, [[0]])
