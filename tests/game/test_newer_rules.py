"""The newer keys in the rules core: dealing, both engines, the verifier and the log's packing."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import Game, GameError, StrategyError, load_game, verify
from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.space import deal_space, every_deal
from hatgame.gamefile.deals import read_deals
from hatgame.round import Round, replay_views
from hatgame.rounds import Outcomes, Rounds
from hatgame.view import NO_CALL
from hatgame_server.log.records import pack, unpack
from tests.game.test_dealing import assert_follows, columns
from tests.support import formula_games as oracle
from tests.support.formula_games import playable_formula_keys
from tests.support.games import playable_keys
from tests.support.oracles import arbitrary_strategy, play_one

FORFEIT = "forfeit"


def whim(view):
    calls = [*view.choices, *view.choices, FORFEIT, *[None] * 3 * view.game.may_pass]
    return random.Random(repr(view[1:])).choice(calls)


def play_many(game, deals):
    def code(view):
        return NO_CALL if (call := whim(view)) == FORFEIT else game.calls.code(call)

    rounds = Rounds(game, *deals)
    while not rounds.over:
        rounds.advance({s: np.array([*map(code, rounds.views(s).each())]) for s in rounds.asked()})
    return rounds.outcome()


@settings(max_examples=150)
@given(playable_formula_keys(), st.integers(0, 999))
def test_both_engines_the_replay_the_log_and_python_agree(keys, seed):
    game = load_game(keys)
    assert pickle.loads(pickle.dumps(game)) == game == Game.from_json(game.to_json())
    outcomes = play_many(game, Dealer(game, deal_secret(seed)).deal(range(8)))
    assert list(unpack(game, 8, pack(game, outcomes, [0] * 6)).each()) == list(outcomes.each())

    for outcome in outcomes.each():
        deal, views = outcome.deal, []
        one = Round(game, deal, outcome.coin)
        while not one.over:
            views += (asked := [one.view(seat) for seat in one.asked()])
            one.advance({v.seat: whim(v) for v in asked if whim(v) != FORFEIT})
        assert one.outcome() == outcome
        assert list(replay_views(game, outcome, None)) == views
        assert pack(game, outcome, [0] * 6) == pack(game, Outcomes.of(outcome), [0] * 6)

        assert all(view.told == oracle.told_by_python(game, deal, view.seat) for view in views)
        calls = tuple(map(game.calls.call, outcome.last_calls))
        for seat, (call, right) in enumerate(zip(calls, outcome.marks, strict=True)):
            if call is None:
                assert not right
            elif game.right_when:
                assert right == oracle.python_value(
                    game.right_when, game, deal, calls=calls, me=seat
                )
            else:
                assert right == (call == oracle.asked_by_python(game, deal, seat))
        if game.win_when:
            names = {"calls": calls, "right": outcome.marks}
            wins = oracle.python_value(game.win_when, game, deal, **names)
            assert outcome.won == (wins and not outcome.faults)
        guesses = [call for call in calls if call is not None]
        assert game.repeats or len(set(guesses)) == len(guesses)


@settings(max_examples=50)
@given(playable_keys(), st.integers(0, 999))
def test_the_classic_keys_fast_paths_equal_the_formulas_that_they_stand_for(keys, seed):
    classic = load_game(keys)
    enough = f"in {[*classic.right_counts]}" if classic.right_counts else f">= {classic.min_right}"
    wrong = "sum(calls[i] is not None and not right[i] for i in seats)"
    spelled = load_game(
        keys,
        choices=list(range(classic.colours))
        if min(classic.seat_colours) == classic.colours
        else None,
        right_when="calls[me] == hats[me]",
        win_when=f"sum(right) {enough} and {wrong} <= {classic.max_wrong}",
    )
    deals = Dealer(classic, deal_secret(seed)).deal(range(20))
    for one, other in zip(*(play_many(g, deals).each() for g in (classic, spelled)), strict=True):
        assert other == one._replace(won=one.won and not one.faults)


@settings(max_examples=60)
@given(playable_formula_keys(), st.integers(1, 7))
def test_deals_are_listed_once_each_and_dealt_by_their_odds(keys, step):
    game = load_game(keys)
    odds, space = oracle.deal_odds(game), deal_space(game)
    assert sorted(columns(every_deal(game))) == sorted(odds)
    parts = [space.deals(range(n, min(n + step, space.size))) for n in range(0, space.size, step)]
    assert np.array_equal(np.concatenate(parts, axis=1), every_deal(game))
    assert_follows(odds, columns(Dealer(game, deal_secret(0)).deal(range(5000)).rows))


@settings(max_examples=60)
@given(playable_formula_keys(), st.integers(0, 99))
def test_the_verifier_is_exact(keys, seed):
    game, guess = load_game(keys), arbitrary_strategy(seed)
    played = [(odds, play_one(game, deal, guess)) for deal, odds in oracle.deal_odds(game).items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hatgame.verifier.jobs.chunk_size", lambda game: 7)
        patch.setattr("hatgame.verifier.determinism._REPEATED", 0)
        verdict = verify(game, guess)
    assert verdict.exact.win == sum(odds * outcome.won for odds, outcome in played)
    assert verdict.exact.mean_right == sum(odds * outcome.right for odds, outcome in played)


def test_a_key_at_its_default_and_the_words_for_people_change_no_fingerprint():
    defaults = {"repeats": True, "noise": 0, "open_ended": False, "question": "hats[ me ]"}
    about = {"title": "T", "story": "One.\n\nTwo.", "source": "Folklore", "level": 1}
    game = load_game("ebert", weights=[[1, 1]] * 3, **defaults, **about)
    assert (game.fingerprint, game.features) == (load_game("ebert").fingerprint, set())
    assert game.story == "One.\n\nTwo."


def test_a_misheard_guess_is_scored_as_spoken_and_all_hear_the_same():
    game = load_game("line", players=3, noise="1/10")
    verdict = verify(game, lambda view: view.heard[0][1] if view.heard else view.hats[2])
    assert [seat.right for seat in verdict.seats] == [0.5, 0.5, 0.9]
    play = Round(game, (1, 1, 0, 1, 0), 0)
    play.advance({0: 1})
    play.advance({1: 1})
    assert play.view(1).heard[0] == play.view(2).heard[0] == (0, 0)
    play.advance({2: 0})
    assert play.outcome().to_json(game)["calls"][0] == {
        "seat": 0,
        "asking": 1,
        "call": 1,
        "heard_as": 0,
    }
    assert play.outcome().marks == (True, True, True)


def test_hats_and_calls_are_the_games_numbers():
    game = load_game({"players": 2, "numbers": [10, 30, 20], "total": 40, "min_right": "all"})
    assert verify(game, lambda view: 40 - view.seen[0]).exact.win == 1
    assert verify(game, lambda view: 10).losing_deal == (10, 30)
    with pytest.raises(StrategyError, match="called 0; a legal call is one of 10, 30, 20"):
        verify(game, lambda view: 0)
    with pytest.raises(GameError, match=r"\[10, 10\] breaks this game's where"):
        read_deals(game, [["10", 10]])


def test_a_repeated_guess_is_an_illegal_call():
    game = load_game({"players": 2, "order": "in-turn", "repeats": False})
    with pytest.raises(StrategyError, match="that nobody has guessed yet"):
        verify(game, lambda view: 0)
    assert verify(game, lambda view: view.choices[0]).exact.mean_right == 1


def test_choices_default_to_the_values_that_the_question_takes():
    keys = {"players": 3, "numbers": "1..3", "question": "sum(hats)"}
    assert load_game(keys, where="hats[0] == hats[1] == hats[2]").choices == (3, 6, 9)
    assert load_game(keys, players=100).choices == tuple(range(100, 301))
    assert load_game(keys, question="all(hats)").choices == (True,)
    assert load_game({"players": 2, "question": "hats[1:]"}).choices == ((0,), (1,))


def test_a_rare_condition_keeps_the_other_deals_odds():
    unknowns = {"a": "1..99", "b": "1..99", "c": "1..99"}
    keys = {"players": 2, "colours": 2, "weights": [1, 3], "unknowns": unknowns, "choices": [1]}
    game = load_game(keys, where="a == b == c == 7 and hats[0] == hats[1]")
    assert verify(game, lambda view: 1).exact.win == Fraction(9, 10)
    assert_follows(
        {(0, 0, 6, 6, 6): 0.1, (1, 1, 6, 6, 6): 0.9},
        columns(Dealer(game, deal_secret(0)).deal(range(2000)).rows),
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": "6 // hats[0] > 1"}, r"where: .* divides by zero when hats = \(0, "),
        ({"told": "hats[me + 1]"}, "told: .* past the end of a list when hats"),
        (
            {"may_pass": True, "win_when": "sum(calls)"},
            r"passed when hats.* calls = \(None, None\)",
        ),
        ({"right_when": "1 % (calls[0] + hats[1] - 2)"}, r"hats = \(0, 1\) and calls = \(1, 0\)"),
        ({"where": "sum(hats) > 2"}, "no legal deal; loosen where"),
        ({"players": 99, "where": "sum(hats) > 90"}, "too rare"),
        ({"unknowns": {"x": "1..1000000000"}}, "x: 1,000,000,000 values are too many"),
        ({"unknowns": {"me": "1..2"}}, "me already means something"),
        ({"unknowns": {"x": "1..2"}, "supply": [1, 1]}, "supply: this game has no hats"),
        ({"numbers": "9..1"}, "is empty"),
        ({"numbers": [1, 1]}, "1 is listed twice"),
        ({"numbers": "1..3", "colours": 2}, "cannot go together"),
        ({"win_when": "right[0]", "max_wrong": 0}, "cannot go together"),
        ({"told": ["1", "2", "3"]}, "told: it needs one entry per seat"),
        ({"choices": [[0, 1]]}, "no guess could be right"),
        ({"repeats": False}, "one at a time"),
        ({"repeats": False, "players": 3, "order": "in-turn"}, "seat 2 may have no guess left"),
        ({"noise": 2, "order": "in-turn"}, "a chance from 0 to 1"),
        ({"open_ended": True}, "as a range"),
        ({"dialogue": ["True", {"sya": "1"}]}, "statement 2: .*did you mean 'say'"),
        ({"dialogue": ["True", "knows(2)"]}, "dialogue, statement 2: .* from 0 to 1"),
        ({"answer": "all(knows(0, h) for h in hats)"}, "h keeps its value in every deal"),
        ({"right_when": "calls[me] == 'red'"}, "a colour's name needs no quotes"),
        ({"win_when": "count(calls, 'pass') == 1"}, "a pass is None"),
        ({"win_when": "right"}, "win_when: .* a list is always true"),
        ({"dialogue": "[knows(i) for i in seats]"}, "statement 1: .* a list is always true"),
        ({"numbers": "1..3", "answer": "sure(0, hats[0])"}, "never 0"),
        ({"where": "hats[0] == 1 or 2"}, r"x in \(1, 2\)"),
        ({"where": "hats[0] == (red or blue)"}, r"x in \(1, 2\)"),
        ({"answer": "knows(0, red)"}, "always known"),
        ({"unknowns": {"d": ["Mon", "Tue"]}, "where": "d != 'mon'"}, "spells it 'Mon'"),
        ({"unknowns": {"d": ["Mon", "Tue"]}, "where": "d != Mon"}, "text needs quotes"),
        ({"unknowns": {"x": "1..2", "where": "x > 1"}}, "move it above"),
        ({"numbers": "1..3", "choices": "4..6"}, "no guess could be right"),
        ({"numbers": "1.."}, "open_ended = true"),
        ({"players": 1000, "told": "sum(hats)"}, "told: with 1,000 players"),
    ],
)
def test_rules_that_cannot_work_are_refused_with_the_cause(keys, message):
    with pytest.raises(GameError, match=message):
        load_game({"players": 2, **keys})


def test_a_guard_keeps_a_formula_from_failing():
    game = load_game({"players": 2, "colours": 3, "where": "hats[0] and 2 // hats[0] == hats[1]"})
    assert columns(every_deal(game)) == [(1, 2), (2, 1)]


def test_a_game_with_no_hats_and_no_question_is_only_for_deduce():
    with pytest.raises(GameError, match="cannot be played: it has no hats"):
        verify({"players": 2, "unknowns": {"x": "1..3"}}, "random")


def test_a_range_needs_no_quotes_and_a_formula_is_told_that_it_does(write):
    text = "players = 2\nnumbers = -1..3\nunknowns = { x = 1..9 }\n"
    game = load_game(write("game.toml", text))
    assert (game.numbers, game.unknowns) == ((-1, 0, 1, 2, 3), (("x", "1..9"),))
    with pytest.raises(GameError, match="put each formula in quotes"):
        load_game(write("game.toml", text + "where = x < hats[0]"))


def test_guesses_that_matter_only_to_win_when_need_no_question():
    keys = {"players": 2, "unknowns": {"x": "0..1", "y": "0..1"}, "told": ["x", "y"]}
    game = load_game(keys, choices=[0, 1], win_when="(calls[0] + calls[1]) % 2 == x * y")
    assert verify(game, "constant").exact == (Fraction(3, 4), Fraction(3, 2))
    rooms = {"players": 2, "choices": ["left", "right"], "win_when": "calls[0] != calls[1]"}
    assert verify(rooms, lambda view: view.choices[view.seat]).exact.win == 1
    with pytest.raises(GameError, match="cannot be played"):
        verify(load_game(keys, choices=[0, 1], win_when="right[calls[0]]"), "constant")


def test_many_answers_to_a_question_of_yes_or_no_may_be_truths(write):
    source = "guess = lambda view: view.seen[0] == 1\nguess_many = lambda views: views.seen[0] == 1"
    verdict = verify({"players": 2, "question": "all(hats)"}, write("bot.py", source))
    assert verdict.exact.mean_right == Fraction(3, 2)
