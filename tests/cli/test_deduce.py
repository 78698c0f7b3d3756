import pytest

from tests.support.puzzles import DIALOGUES, puzzle

LINE = "players = 6\nsight = 'ahead'\norder = 'in-turn'\nmay_pass = true\nat_least = { red = 1 }\n"


@pytest.mark.parametrize("limit", [(), ("--limit", 0), ("--limit", 32)])
def test_the_conclusion_does_not_depend_on_how_many_deals_are_listed(hatgame, write, limit):
    words = ["deduce", write("line.toml", LINE), "--calls", "pass,pass,pass,pass,pass", *limit]
    assert hatgame(*words).stdout.splitlines()[-1] == "Certainly red: seat 5"
    assert hatgame.json(*words)["certain"] == [None] * 5 + [0]


def test_a_dialogue_in_json(hatgame):
    found, (left, answers) = hatgame.json("deduce", "sum-and-product"), DIALOGUES["sum-and-product"]
    assert [found["start"], *(step["remaining"] for step in found["steps"])] == left
    assert (found["remaining"], found["answers"], found["deals"]) == (1, answers, [[4, 13]])
    assert found["steps"][0]["examples"][0]["deal"] == [2, 3]
    assert "seat 1 is told 6, which fits only this deal" in found["steps"][0]["examples"][0]["why"]


def test_a_dialogue_in_words(hatgame):
    about = ["--set", "title=[bold]Neighbours", "--set", "story=Two numbers differ by one."]
    shown = hatgame("deduce", "next-door-numbers", *about, "--set", "open_ended=false").stdout
    assert shown.startswith("[bold]Neighbours\nTwo numbers differ by one.\n")
    assert (
        "1. Seat 0 does not know their own hat.\n   That rules out 2 deals, and leaves 20." in shown
    )
    assert "add open_ended = true" in shown.splitlines()[-1]


def test_calls_take_the_place_of_the_dialogue_and_say_so(hatgame):
    changes = ["--set", "may_pass=true", "--set", "order=in-turn", "--set", "question=d"]
    found = hatgame.json("deduce", puzzle("cheryl"), *changes, "--calls", "pass,5:19")
    assert (found["deals"], found["answers"]) == ([[[5, 19]]], [[5, 19]])
    assert "the file's dialogue" in found["notes"][0]


def test_i_knew_that_said_after_it_was_heard_gets_a_hint(hatgame):
    spoken = 'dialogue=["not knows(1, x)", "sure(0, not knows(1,x))"]'
    [note] = hatgame.json("deduce", "sum-and-product", "--set", spoken)["notes"]
    assert note.endswith("leave out statement 1.")
