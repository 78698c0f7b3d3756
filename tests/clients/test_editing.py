"""The studio's form writes into the text, and a mistake is placed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame.gamefile.keys import KEYS
from hatgame.library import entries
from hatgame_clients.studio.editing import read


@pytest.mark.parametrize(
    ("text", "changes", "after"),
    [
        ("Players = 2  # us\n", {"players": "3"}, "Players = 3  # us\n"),
        (
            "players = 2\nsupply = [1, 1]\n",
            {"weights": "[0.1, 1]", "supply": ""},
            "players = 2\nweights = [0.1, 1]\n",
        ),
        (
            'players = 2\ncolors = ["a", "b"]',
            {"colours": "3"},
            'players = 2\ncolors = ["a", "b", "red"]\n',
        ),
        ('{"players": 2}', {"title": "1984"}, 'players = 2\ntitle = "1984"\n'),
        (
            "players = 2\nsight = ring",
            {"may_pass": "true"},
            'players = 2\nsight = "ring"\nmay_pass = true\n',
        ),
        ("players = 2\nmax_wrong = 0\n", {"max_wrong": " "}, "players = 2\n"),
        (
            "players = 2\n",
            {"dialogue": 'hats[0] == 1\n\n{ say = "hats[1]" }'},
            'players = 2\ndialogue = ["hats[0] == 1", {say = "hats[1]"}]\n',
        ),
    ],
)
def test_a_change_touches_only_its_line(text, changes, after):
    answer = read(None, text, changes, keyed=False)
    assert (answer["text"], answer.get("problem")) == (after, None)


@pytest.mark.parametrize(
    ("text", "key", "line"),
    [
        ("players = 2\n\nMay-Pass = 7", "may_pass", 3),
        ("players = 2\nsihgt = 'ring'", "sihgt", 2),
        ("players = 2\nsight = [\nmay_pass = true", None, 3),
        ("sight = 'ring'", "players", None),
        ("players = 2\nwhere = '1 // hats[0]'", "where", 2),
        ("weights = [1, 2]\nplayers = 2\nsupply = [1, 1]", "weights", 1),
        ("title = 'Many'\nplayers = 101", "players", 2),
    ],
)
def test_a_mistake_has_its_key_and_line(text, key, line):
    problem = read(None, text, {}, keyed=False)["problem"]
    assert (problem["key"], problem["line"]) == (key, line)


def test_a_long_dotted_key_is_refused_before_it_is_edited():
    problem = read(None, "\n" + "a." * 7000 + "a = 1", {"players": "3"}, keyed=False)["problem"]
    assert ("at most 8 dotted parts" in problem["message"], problem["line"]) == (True, 2)


def test_a_rule_that_clashes_is_shown_and_not_deleted():
    answer = read(None, "players = 2\nwin_when = 'right[0]'", {"min_right": "2"}, keyed=False)
    assert answer["fields"]["win_when"] == "right[0]"
    assert "win_when and min_right cannot go together" in answer["problem"]["message"]
    assert "close the quote" in read(None, 'sight = "ring\n', {}, keyed=False)["problem"]["message"]


def essence(puzzle):
    return (
        puzzle["game"]["fingerprint"],
        puzzle["game"]["story"],
        puzzle["hints"],
        puzzle["solution"],
    )


def test_every_puzzle_survives_being_typed_back_into_the_form():
    for entry in entries().values():
        first = read(None, entry.text, {}, keyed=False)
        again = read(None, "", first["fields"], keyed=False)
        assert essence(again["puzzle"]) == essence(first["puzzle"]), entry.name


TYPED = st.text("0123456789 .,-\"'[]{}=\\#\nea\x00é", max_size=8) | st.sampled_from(
    [
        "true",
        "inf",
        "nan",
        "1e400",
        "1979-05-27",
        "07:32:00",
        "[{a = 1}, [2.5]]",
        "{a.b = 1}",
        "0x10",
    ]
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(KEYS), TYPED, min_size=1, max_size=2))
def test_whatever_is_typed_leaves_a_text_that_the_form_can_read(changes):
    answer = read(None, "players = 2\n[unknowns]\nx = '1..2'\n", changes, keyed=False)
    assert answer["fields"].keys() - changes.keys() <= {"players", "unknowns"}
    assert read(None, answer["text"], {}, keyed=False)["fields"] == answer["fields"]
