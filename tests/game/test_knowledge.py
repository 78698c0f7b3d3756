from itertools import product

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from hatgame import GameError, StrategyError, load_game, load_strategy, verify
from hatgame.dealing import Deals
from hatgame.dealing.space import every_deal
from hatgame.knowledge.deduction import Deduction
from hatgame.knowledge.worlds import list_worlds
from hatgame.round import Round, replay_views
from hatgame.verifier.answers import play
from hatgame.verifier.team import Team
from hatgame.view import PASS
from tests.support.games import game_keys
from tests.support.oracles import arbitrary_strategy, logicians, play_one

LOGICIAN = load_strategy("logician")
BAG = load_game("line", players=3, colours=["red", "blue"], supply=[3, 2], may_pass=True)


def guess(view):
    return LOGICIAN.seat(view.game, view.seat)(view)


@st.composite
def puzzles(draw):
    """Draw games with something to deduce, many of them with twins."""
    keys = draw(game_keys()) | {"may_pass": True, "askings": draw(st.integers(1, 4))}
    keys.setdefault("at_least", {"0": draw(st.integers(0, 2))})
    if draw(st.booleans()):
        n = keys["players"] = draw(st.integers(3, 5))
        left, right = range(cut := draw(st.integers(1, n - 1))), range(cut, n)
        rows = [list(right if seat in left else left) for seat in range(n)]
        keys |= {"seat_colours": None, "deals": None, "right_counts": None, "max_wrong": 0}
        keys["sight"] = draw(st.sampled_from(["all", rows]))
        keys["hearing"] = draw(st.sampled_from(["all", "none", rows]))
        keys["order"] = draw(st.sampled_from(["together", [list(right), list(left)]]))
    try:
        return load_game(keys)
    except GameError:
        reject()


@given(puzzles())
@settings(max_examples=200)
def test_it_speaks_just_when_a_search_of_every_deal_would(game):
    expected, hats = logicians(game), every_deal(game)
    deals = Deals(hats, np.zeros(hats.shape[1], np.uint32))
    rounds = play(game, deals, Team(game, LOGICIAN).answer)
    assert {outcome.deal: outcome for outcome in rounds.each()} == expected
    for deal in list(expected)[:: 1 + len(expected) // 3]:
        assert play_one(game, deal, guess) == expected[deal]


@given(puzzles(), st.data())
@settings(max_examples=150)
def test_deduce_keeps_just_the_deals_on_which_logicians_say_that(game, data):
    scripts = {deal: [c.call for c in o.calls(game)] for deal, o in logicians(game).items()}
    script = data.draw(st.sampled_from(sorted(scripts.values(), key=str)))
    words = [
        "pass" if call is None else data.draw(st.sampled_from(["guess", call, call, 0]))
        for call in script
    ]
    deduction = Deduction(game)
    assert deduction.remaining == len(scripts)
    for index, _ in enumerate(deduction.hear(words)):
        fits = {"pass": [None], "guess": range(game.colours)}.get(words[index], [words[index]])
        scripts = {deal: calls for deal, calls in scripts.items() if calls[index] in fits}
        assert deduction.remaining == len(scripts)
        assert sorted(deduction.deals()) == sorted(scripts)
        worn = [{deal[seat] for deal in scripts} for seat in range(game.players)]
        assert deduction.certain() == [min(hats) if len(hats) == 1 else None for hats in worn]


@given(puzzles(), st.integers(0, 99), st.booleans())
def test_its_reasons_end_in_its_call_whatever_the_others_do(game, seed, erring):
    deals, other = every_deal(game).T.tolist(), arbitrary_strategy(seed)
    deal = deals[seed % len(deals)]
    outcome = play_one(game, deal, lambda v: other(v) if erring and v.seat == 0 else guess(v))
    for view in replay_views(game, outcome, None):
        call, last = guess(view), LOGICIAN.reasons_for(view).splitlines()[-1]
        assert "I pass" in last if call is None else f"Only {game.colour_names[call]} " in last


@pytest.mark.parametrize(("players", "reds"), [(5, 1), (5, 3), (5, 5), (40, 7)])
def test_r_reds_speak_at_asking_r_and_the_blues_next(players, reds):
    hats = [1] * (players - reds) + [0] * reds
    outcome = play_one(load_game("badges", players=players), hats, guess)
    assert outcome.last_calls == tuple(hats)
    assert outcome.last_askings == tuple(reds + hat for hat in hats)


def test_without_the_announcement_nobody_ever_speaks():
    assert verify(load_game("badges", at_least=None), "logician").seats == ((0, 0, 1),) * 5


def test_three_red_from_a_bag_of_three_red_and_two_blue():
    outcome = play_one(BAG, [0, 0, 0], guess)
    assert outcome.last_calls == (PASS, PASS, 0)
    (view,) = replay_views(BAG, outcome, 2)
    assert "seat 1 would have said red, but it passed" in LOGICIAN.reasons_for(view)


def test_when_someone_errs_it_passes_and_says_why():
    round_ = Round(load_game("badges", players=3), [0, 0, 0], 0)
    round_.advance({0: 1, 1: None, 2: None})
    assert guess(round_.view(1)) is None
    assert "someone has erred" in LOGICIAN.reasons_for(round_.view(1))


def test_symmetry_is_used_where_the_rules_have_it():
    assert list_worlds(load_game("badges", players=40)).hats.shape == (40, 40)
    rows = load_game({"players": 4, "sight": [[2, 3], [2, 3], [0, 1], [0, 1]]})
    assert list_worlds(rows).twins == [[0, 1], [2, 3]]
    assert Deduction(load_game("badges", players=100)).remaining == 2**100 - 1


def test_rare_deals_are_few_enough_without_symmetry():
    game = load_game("line", supply=[99, 1], may_pass=True)
    assert verify(game, "logician").exact == (1, 100)


@pytest.mark.parametrize(
    ("game", "changes", "reason"),
    [
        ("line", {"may_pass": True}, "too many deals"),
        ("badges", {"players": 1000, "sight": "ring"}, "too many deals"),
        ("badges", {"players": 1000}, "too many deals and askings"),
        ("rainbow", {}, "may_pass"),
    ],
)
def test_it_refuses_clearly(game, changes, reason):
    with pytest.raises(StrategyError, match=reason):
        verify(load_game(game, **changes), "logician")


def test_deduce_on_the_bag():
    deduction = Deduction(BAG)
    assert [deduction.remaining for _ in deduction.hear(["PASS", " pass", "Red"])] == [6, 4, 4]
    assert sorted(deduction.deals()) == [(*behind, 0) for behind in product((0, 1), repeat=2)]


def test_what_is_certain_among_too_many_deals_to_list():
    deduction = Deduction(load_game("badges", players=40))
    list(deduction.hear(["pass"] * 760 + ["guess"]))  # so seat 0 is one of 20 reds
    assert deduction.remaining > 10**10
    assert deduction.certain() == [0] + [None] * 39
