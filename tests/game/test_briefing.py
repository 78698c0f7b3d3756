import pytest
from hypothesis import given

from hatgame import load_game
from hatgame.briefing import briefing
from tests.support.formula_games import playable_formula_keys
from tests.support.games import playable_keys


@pytest.mark.parametrize(
    ("name", "fact", "sums"),
    [
        ("badges", "At least one hat is red.", False),
        ("ebert", "You all win if someone is right and nobody is wrong.", False),
        ("line", "You all win if all of you, or all but one, are right.", False),
        ("rainbow", "You all win if someone is right.", True),
    ],
)
def test_what_a_classic_turns_on(name, fact, sums):
    told = briefing(load_game(name), "forfeit")
    assert (told["fact"], told["sums"]) == (fact, sums)


@given(playable_keys() | playable_formula_keys())
def test_any_game_is_told_in_three_lines(keys):
    told = briefing(load_game(keys), "pass")
    assert [line[-1:] for line in told["story"]] == ["."] * 3
    assert (told["silence"] == "that counts as a pass") == load_game(keys).may_pass
