"""The rules in words: right, complete when asked, and otherwise short."""

from dataclasses import replace

import pytest
from hypothesis import given, settings

from hatgame import load_game
from hatgame.compiled import compiled
from hatgame.words import claim_in_words, rules_in_words
from tests.support.games import playable_keys


def test_the_pass_game():
    assert rules_in_words(load_game("ebert")) == [
        "There are 3 players, in seats 0, 1 and 2. They are one team.",
        "Each player wears a hat that is red or blue.",
        "Each hat is chosen by its own roll of the dice, and no colour is favoured.",
        "Each player sees every hat but their own.",
        "Each player guesses the colour of their own hat, or passes.",
        "Everyone answers at the same moment.",
        "The team wins if at least 1 guess is right and no guess is wrong.",
        "A pass is neither right nor wrong.",
    ]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"players": 12}, "12 players, in seats 0 to 11."),
        ({"colours": 20}, "red, orange, yellow, green or 16 other colours."),
        ({"seat_colours": [1, 2, 1]}, "In seats 0 and 2, a hat can only be red."),
        ({"sight": "ahead"}, "seat 0 at the back"),
        (
            {"sight": [[1, 2], [0], []]},
            "Seat 0 sees seats 1 and 2. Seat 1 sees seat 0. Seat 2 sees no",
        ),
        ({"order": "in-turn"}, "one at a time"),
        ({"order": [[2], [0, 1]]}, "First seat 2. Then seats 0 and 1."),
        ({"order": "in-turn", "hearing": "previous"}, "the seat just below"),
        ({"order": "in-turn", "hearing": [[], [], [0]]}, "Seat 2 hears seat 0."),
        ({"may_pass": True, "askings": 4}, "up to 4 times in all"),
        ({"weights": [1, 9]}, "red 1 in 10 and blue 9 in 10."),
        ({"weights": [0.123456789, 0.876543211]}, "red about 12.346%"),
        ({"supply": [3, 2]}, "It has 3 red and 2 blue. The spare hats stay hidden."),
        ({"at_least": {"red": 1, "blue": 2}}, "1 hat is red and at least 2 hats are blue."),
        ({"total": [0, 2]}, "Count red as 0 and blue as 1. Then the hats add up to 0 or 2."),
        ({"colours": 3, "neighbours_differ": True}, "Nobody wears the same colour"),
        ({"deals": [[0, 0, 1], [1, 1, 0]]}, "(red, red, blue) or (blue, blue, red)."),
        ({"min_right": "all"}, "wins if everyone guesses right."),
        ({"min_right": 0}, "always wins"),
        ({"right_counts": [0, 3]}, "the number of right guesses is 0 or 3."),
        ({"max_wrong": 2}, "at most 2 guesses are wrong."),
        ({"score": "right"}, "a point for each right guess"),
    ],
)
def test_each_key_is_stated(keys, words):
    assert words in " ".join(rules_in_words(load_game({"players": 3} | keys)))
    assert words not in " ".join(rules_in_words(load_game({"players": 3})))


@settings(max_examples=30)
@given(playable_keys())
def test_changing_any_one_rule_changes_the_words(keys):
    game = load_game(keys)
    other = load_game({"players": game.players, "colours": game.colours})
    changes = ["seat_colours", "may_pass", "askings", "supply", "at_least", "total", "deals"]
    changes += ["neighbours_differ", "max_wrong", "right_counts", "sight sight_lists"]
    changes += ["order order_lists"] + ["hearing hearing_lists"] * (game.schedule.length > 1)
    for fields in changes:
        changed = replace(game, **{name: getattr(other, name) for name in fields.split()})
        same = rules_in_words(changed, complete=True) == rules_in_words(game, complete=True)
        assert same == (changed == game), fields


def test_the_name_and_description_are_never_used():
    game = load_game("badges")
    assert rules_in_words(replace(game, name="x", description="y")) == rules_in_words(game)


def test_the_largest_game_is_short_unless_it_must_be_complete():
    n = 1000
    scattered = [[(seat + 2 * step) % n for step in range(1, 20)] for seat in range(n)]
    keys = {"players": n, "colours": n, "sight": scattered, "hearing": scattered}
    keys |= {"order": [[seat] for seat in reversed(range(n))], "weights": list(range(1, n + 1))}
    keys |= {"seat_colours": list(range(1, n + 1)), "right_counts": list(range(0, n, 2))}
    conditions = {"at_least": (1,) * n, "total": tuple(range(0, n, 2)), "deals": ((0,) * n,)}
    game = replace(load_game(keys), **conditions)
    short = rules_in_words(game)
    assert len(short) <= 15
    assert max(map(len, short)) < 300
    assert "Seat 999 hears seats 1, 3, 5," in " ".join(rules_in_words(game, complete=True))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x < y <= 3 and prime(x)", "x is less than y, y is at most 3 and x is prime"),
        ("not (x < y and prime(x))", "x is at least y or x is not prime"),
        ("x == 1 or x > 2 and y > 2", "x is 1, or both x is more than 2 and y is more than 2"),
        ("x % 2 != 0", "x is odd"),
        ("not x % 2 == 1", "x is even"),
        ("x * y + 1 != 7", "x times y plus 1 is not 7"),
        ("not all(hats[i] == 0 for i in seats)", "for some seat i, seat i's hat is not red"),
        ("not any(hats)", "nobody wears blue"),
        ("count(hats, blue) in (0, 2)", "the number of blue hats is 0 or 2"),
        ("sure(0, not knows(1, x))", "seat 0 knows that seat 1 does not know x"),
        ("not knows(1, x > 2)", "seat 1 does not know whether x is more than 2"),
        ("not any(knows(i) for i in seats)", "nobody knows their own hat"),
        # English has no brackets, and cannot add colours.
        ("x * (y + 1) == 6", None),
        ("(x + y) * 2 == 6", None),
        ("x - (y - 1) == 2", None),
        ("hats[0] + hats[1] == 1", None),
        ("all(hats[i] == 0 for i in seats) or x == 1", None),
    ],
)
def test_a_formula_is_put_in_english_unless_that_could_be_misread(formula, words):
    game = load_game({"players": 2, "colours": 2, "unknowns": {"x": "1..4", "y": "1..4"}})
    said = claim_in_words(game, compiled(game).ask("answer", formula))
    assert said == (words or f"`{formula}` holds")


def test_the_rules_state_every_newer_key_and_explain_a_formula_that_they_quote():
    keys = {"players": 2, "colours": 3, "unknowns": {"x": "1..9"}, "order": "in-turn"}
    plain = rules_in_words(load_game(keys))
    for key, value, phrase in [
        ("where", "x > 2", "Everyone knows that x is more than 2."),
        ("open_ended", True, "went on for ever"),
        ("weights", [[1, 1, 1], [1, 1, 2]], "Seat 1: red 1 in 4, blue 1 in 4 and green 1 in 2."),
        ("told", ["x", "hats[1]"], "Seat 1 is told, in private, seat 1's hat."),
        ("question", "x", "Each player is asked x."),
        ("choices", ["red", "green"], "A guess is red or green."),
        ("right_when", "calls[me] + 1 > hats[me]", "In them, red is 0, blue is 1 and green is 2."),
        ("win_when", "right[1]", "The team wins if seat 1 is right."),
        ("repeats", False, "already been made"),
        ("noise", 0.1, "1 in 10 of being misheard"),
    ]:
        added = set(rules_in_words(load_game(keys | {key: value}))) - set(plain)
        assert any(phrase in rule for rule in added), added
