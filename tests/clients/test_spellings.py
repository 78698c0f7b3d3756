"""Guesses of every sort, as people type them and as models are asked for them and reply."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import load_game
from hatgame.errors import InputError
from hatgame.round import Round
from hatgame.words import call_in_words
from hatgame_clients.person import read_call
from hatgame_clients.text import UnreadableReplyError, prompt, read_reply
from tests.support.faces import CHERYL, DATES, NO_REPEATS, NUMBERED, PAIRS, THOUSANDS, YES_OR_NO
from tests.support.formula_games import deal_odds, playable_formula_keys
from tests.support.games import playable_keys

ORDERED = {"players": 2, "question": "hats", "choices": [[0, 0], [0, 1], [1, 0], [1, 1]]}
GAMES = {
    name: load_game(keys)
    for name, keys in {
        **{"numbered": NUMBERED, "pairs": PAIRS, "dates": DATES, "cheryl": CHERYL},
        **{"thousands": THOUSANDS, "truth": YES_OR_NO, "ordered": ORDERED, "once": NO_REPEATS},
    }.items()
}


@pytest.mark.parametrize(
    ("game", "words", "call"),
    [
        ("numbered", "7", 7),
        ("numbered", "\u22121", -1),
        ("thousands", "1234", 1234),
        ("thousands", "pass", None),
        ("pairs", "red blue", (0, 1)),
        ("pairs", "Blue and red", (0, 1)),
        ("pairs", "[2, 3]", (2, 3)),
        ("ordered", "blue, red", (1, 0)),
        ("dates", "May 15", ("May", 15)),
        ("dates", "16 july", ("July", 16)),
        ("cheryl", "7:16", (7, 16)),
        ("truth", "yes", True),
        ("truth", "False", False),
    ],
)
def test_people_and_models_write_a_guess_alike(game, words, call):
    replies = [words, f"I see 1 thing.\n**Final answer:** {words}.", f"So I guess {words}."]
    read = [read_reply(reply, GAMES[game], 0) for reply in replies[: 2 + (call is not None)]]
    assert {repr(each) for each in [read_call(GAMES[game], 0, words), *read]} == {repr(call)}


def test_a_person_may_shorten_a_word_but_not_a_number():
    assert read_call(GAMES["pairs"], 0, "r y") == (0, 3)
    assert read_call(GAMES["numbered"], 0, "40,000") == 40000
    for game, typed, complaint in [
        ("numbered", "4", "type -1, 7 or 40000"),
        ("dates", "may 1", r"type \(July, 16\)"),
        ("pairs", "red", "type"),
        ("thousands", "0", "one of 1, 2, ... 2000"),
        ("numbered", "pass", "may not pass"),
    ]:
        with pytest.raises(InputError, match=complaint):
            read_call(GAMES[game], 0, typed)


@pytest.mark.parametrize(
    ("game", "reply"),
    [
        ("numbered", "Final answer: 1"),
        ("numbered", "Final answer: -7"),
        ("numbered", "Final answer: 7.5"),
        ("numbered", "Final answer: 7 or -1"),
        ("thousands", "Final answer: 1,234,5"),
        ("thousands", "Final answer: 12 + 1"),
        ("thousands", "Let me count.\n1.\nI am not sure."),
        ("pairs", "Final answer: red"),
        ("pairs", "Final answer: red, blue, green"),
        ("pairs", "Final answer: red or blue"),
        ("pairs", "Final answer: red and blue. Make that green."),
        ("dates", "Final answer: May 16"),
        ("thousands", "My hat is 7."),
    ],
)
def test_an_unclear_reply_is_never_guessed_at(game, reply):
    with pytest.raises(UnreadableReplyError):
        read_reply(reply, GAMES[game], 0)


def test_a_guess_that_has_been_made_is_neither_offered_nor_taken():
    game = GAMES["once"]
    play = Round(game, (0, 1, 2), 0)
    play.advance({0: 1})
    view = play.view(1)
    assert "You may answer red, green or yellow." in prompt(view)
    with pytest.raises(UnreadableReplyError, match="blue has been guessed already"):
        read_reply("Blue.", game, 1, view.heard)
    with pytest.raises(InputError, match="blue has been guessed already"):
        read_call(game, 1, "blue", view.heard)
    many = load_game(NO_REPEATS | {"choices": "0..99"})
    play = Round(many, (0, 1, 2), 0)
    play.advance({0: 57})
    assert "the rules allow you (no longer 57)" in prompt(play.view(1))


def test_a_prompt_has_what_is_told_and_asked_and_nothing_to_recall_the_puzzle_by():
    asked = prompt(Round(GAMES["cheryl"], [6], 0).view(1))
    assert "You are told, in private, the second part of d: 16.\n" in asked
    assert "What is d? You may answer (5, 15), (5, 16)," in asked
    bare = {key: CHERYL[key] for key in ("players", "unknowns", "told", "question")}
    assert prompt(Round(load_game(bare), [1], 0).view(1)) == asked  # (5, 16), and not (7, 16)
    assert "hat" not in asked.replace("What", "").replace("that", "")


@settings(max_examples=45)
@given(playable_keys() | playable_formula_keys(), st.randoms(use_true_random=False))
def test_prompts_differ_just_when_views_do_and_every_guess_can_be_written(keys, random):
    game, prompts = load_game(keys), {}
    for deal in random.choices(list(deal_odds(game)), k=8):
        play = Round(game, deal, 0)
        while not play.over:
            views = [*map(play.view, play.asked())]
            prompts |= {view: prompt(view) for view in views}
            play.advance({view.seat: random.choice(view.choices or [None]) for view in views})
    assert len(set(prompts.values())) == len(prompts)
    with pytest.raises(UnreadableReplyError):  # an echo is no answer
        read_reply(prompts.popitem()[1], game, 0)
    for guess in game.calls.guesses(0):
        name = call_in_words(game, guess)
        assert read_call(game, 0, name) == read_reply(f"Final answer: {name}", game, 0) == guess
