"""`review`: its first line, and the command as a user runs it."""

import re
import shlex
import sys

import pytest

from hatgame import load_game, load_strategy
from hatgame.review import review
from hatgame.strategy.loading import as_strategy
from hatgame.verifier.scoring import Method
from hatgame_cli.findings import main_finding
from tests.support.reviewed import BROKEN_LINE, GROUPS, in_groups

HAMMING = """
def label(me, seat):
    return {wrong} if seat == 3 and {who} else seat + 1

def guess(view):
    syndrome = 0
    for seat, hat in enumerate(view.hats):
        syndrome ^= label(view.seat, seat) if hat else 0
    return 1 if syndrome == 0 else 0 if syndrome == label(view.seat, view.seat) else None
"""


def first_line(game, guess, **method):
    return main_finding(review(game, [as_strategy(guess)], Method(workers=1, **method))).sentence


@pytest.mark.parametrize("wrong", [0, 6, 8])
@pytest.mark.parametrize(
    ("who", "broken"), [("me == 3", 3), ("me == 1", 1), ("me != 3", 3), ("True", 3)]
)
def test_a_wrong_label_is_traced_to_its_seat(write, who, broken, wrong):
    bot = write("bot.py", HAMMING.format(who=who, wrong=wrong))
    shared = (who, wrong) == ("True", 6)  # then nothing tells the two seats with that label apart
    expected = "Look at seats 3 and 5:" if shared else f"Look at seat {broken}:"
    assert first_line(load_game("ebert", players=7), bot).startswith(expected)


def test_a_wrong_label_is_traced_in_a_sample(write):
    bot = write("bot.py", HAMMING.format(who="me == 1", wrong=6))
    line = first_line(load_game("ebert", players=31), bot, samples=1500)
    assert line.startswith("Look at seat 1:")


def test_a_flipped_view_is_spelled_out():
    hamming = load_strategy("hamming").setup(None, 0)

    def flipped(view):
        return 0 if view.seat == 4 and not any(view.seen) else hamming(view)

    assert first_line(load_game("ebert", players=7), flipped) == (
        "Seat 4 should say blue, not red, when it sees red on seats 0 to 3, 5 and 6. "
        "That gains 1/128 (0.78%), which makes the team optimal."
    )


def test_first_lines_on_a_broken_line():
    game, last = load_game(BROKEN_LINE), GROUPS[0][-1]
    lone = [str(group[0]) for group in GROUPS if not group[1:]]

    def off_by_one(when):
        return lambda view: (in_groups(view) + (view.seat == last and when(view))) % 3

    waste = first_line(game, in_groups, samples=300)
    assert re.findall(r"\d+", waste.partition("whose")[0]) == lone
    always = first_line(game, off_by_one(lambda view: True), samples=300)
    assert always == f"Look at seat {last}, whose guesses are worse than chance."
    rarely = first_line(game, off_by_one(lambda view: view.coin % 20 == 0), samples=300)
    assert rarely.startswith(f"Look at seat {last}: it is nearly always right")


def test_an_optimal_bot_is_shown_no_losses(hatgame):
    shown = hatgame("review", "ebert", "-s", "hamming", "--against", "constant").stdout
    assert shown.startswith("hamming is optimal")
    assert not re.search("should|Play it|by cause", shown)


def test_the_last_line_plays_a_deal_that_only_the_rival_wins(hatgame, write):
    write("my bot.py", "print('noise')" + HAMMING.format(who="me == 3", wrong=6))
    args = ["review", "ebert", "--players", 7, "-s", "my bot.py", "--against", "hamming"]
    found, lines = hatgame.json(*args), hatgame(*args).stdout.splitlines()
    assert (found["score"], found["bound"], found["exact"]) == (0.75, 0.875, "3/4")
    assert sum(found["losses"].values()) == 0.25
    assert {(change["seat"], change["gain"]) for change in found["changes"]} == {(3, 1 / 128)}
    assert len(found["deals"]) == 16
    assert len(lines) <= 24
    assert (lines[0], lines[-1]) == (found["finding"], f"Play it:  {found['reproduce']}")
    (played,) = hatgame.play(*shlex.split(found["reproduce"])[2:])
    assert (played["hats"], played["won"]) == (found["deals"][0], False)


def test_a_random_huddle_is_held_once(hatgame, write, tmp_path):
    write(
        "bot.py",
        "import random\n"
        "def huddle(game):\n"
        "    with open('plans', 'a') as plans:\n"
        "        print(seat := random.randrange(1, 4), file=plans)\n"
        "    return seat\n"
        "def guess(view):\n"
        "    parity = sum(view.seen) + sum(call for _, call in view.heard)\n"
        "    return (parity + (view.seat == view.huddle)) % 2\n",
    )
    found = hatgame.json("review", "line", "--players", 4, "-s", "bot.py")
    (plan,) = (tmp_path / "plans").read_text().split()
    assert found["finding"].startswith(f"Look at seat {plan}:")


def test_a_program_that_dies_of_a_changed_call_is_still_reviewed(hatgame, write):
    write(
        "bot.py",
        "import json, sys\n"
        "for turn in map(json.loads, sys.stdin):\n"
        "    if turn['type'] == 'turn':\n"
        "        call = sum(said for _, said in turn['heard'])\n"
        "        print(json.dumps({'type': 'call', 'id': turn['id'], 'call': call}), flush=True)\n",
    )
    program = f"exec:{shlex.quote(sys.executable)} -S bot.py"
    found = hatgame.json("review", "line", "--players", 2, "--set", "may_pass=true", "-s", program)
    assert "heard=((0, None),)" in found["failure"]
    assert [(c["view"]["hats"], c["better"], c["gain"]) for c in found["changes"]] == [
        ([None, 1], 1, 0.5)
    ]


def test_too_many_samples_are_refused(hatgame):
    refusal = hatgame.refusal("review", "line", "-s", "parity", "--samples", 10**9)
    assert "at most 100,000 samples" in refusal
