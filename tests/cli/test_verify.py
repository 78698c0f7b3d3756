"""`verify`, `compare`, `deduce` and `replay --explain`, as a user runs them."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest

from hatgame import figures, load_game, verify

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("call", ["view.seen[0]", "(view.coin >> view.seat) % 4"])
def test_the_command_shown_reproduces_the_losing_deal(hatgame, write, call):
    noisy = "import os\nprint('noise')\nos.write(1, b'noise')\n"
    write("my bot.py", f"{noisy}def guess(view):\n    return {call}")
    rules = ["rainbow", "--players", 4, "--set", "sight = ring"]
    found = hatgame.json("verify", *rules, "-s", "my bot.py", "--seed", "a b")
    assert (found["exact"] is None) == ("coin" in call) == ("--seed" in found["reproduce"])
    last = hatgame.play(*shlex.split(found["reproduce"])[2:])[-1]
    assert (last["hats"], last["won"]) == (found["losing_deal"], False)


def test_only_an_exact_result_says_always(hatgame):
    assert "always wins" in hatgame("verify", "rainbow", "-s", "sum-mod-k").stdout
    sampled = hatgame("verify", "rainbow", "-s", "sum-mod-k", "--samples", 5000).stdout
    assert "No losing deal found in 5,000" in sampled
    assert "always" not in sampled
    assert "trusted" in sampled
    assert "review" not in sampled
    lost = hatgame("verify", "line", "-s", "constant").stdout
    assert "hatgame run line -s constant --hats" in lost
    assert lost.endswith("hatgame review line -s constant\n")


def test_compare(hatgame):
    args = ["compare", "ebert", "constant", "hamming", EXAMPLES / "contrarian.py", "parity"]
    found = hatgame.json(*args)
    assert [(row["rank"], row["beats_next"]) for row in found["standings"]] == [
        *[(1, False), (1, True), (3, False), (3, None)]
    ]
    assert {row["strategy"] for row in found["standings"][2:]} == {"constant", "random"}
    assert [row["strategy"] for row in found["unranked"]] == ["parity"]
    shown = hatgame(*args).stdout
    assert re.search(r"hamming +3/4 \(75%\) +exact +equal *\n", shown)
    assert re.findall("hatgame review.*", shown) == [
        "hatgame review ebert -s constant --against hamming"
    ]


def test_deduce(hatgame):
    args = ["deduce", "badges", "--players", 3, "--calls"]
    found = hatgame.json(*args, "pass,pass,pass,guess,pass")
    assert (found["remaining"], found["deals"]) == (1, [[0, 1, 0]])
    assert [step["remaining"] for step in found["steps"]] == [6, 5, 4, 2, 1]
    assert "Certainly red: seat 0" in hatgame(*args, "pass pass pass red").stdout
    assert "No deal fits" in hatgame(*args, "blue").stdout
    assert "call 2, 'rde'" in hatgame.refusal(*args, "pass,rde")
    assert "over after 3 calls" in hatgame.refusal(*args, "red,red,red,red")


def test_plans(hatgame):
    plans = hatgame.json("strategies", "--plans", "line")["plans"]
    assert set(plans) == {"constant", "parity", "random", "sum-mod-k"}
    assert "If the count is odd, say black" in plans["parity"]


def test_forty_logicians_live(hatgame):
    hats = [1, 0, 1, 1] * 10
    (played,) = hatgame.play("badges", "--players", 40, "-s", "logician", "--hats", str(hats))
    guesses = {
        c["seat"]: (c["asking"], c["call"]) for c in played["calls"] if c["call"] is not None
    }
    assert guesses == {seat: (10 + hat, hat) for seat, hat in enumerate(hats)}


def test_replay_explains_but_never_runs_code_that_the_log_names(hatgame, write, tmp_path):
    write("bot.py", "open('ran', 'w').close()\ndef guess(view):\n    return 0")
    hatgame("run", "ebert", "-s", "hamming", "-s", "bot.py", "--hats", "0,0,1")
    (tmp_path / "ran").unlink()
    shown = hatgame("replay", "last", "--explain").stdout
    assert "They differ, so I pass" in shown
    assert "these seats: 1. Name one with --strategy" in shown
    assert not (tmp_path / "ran").exists()
    found = hatgame.json("replay", "last", 1, "-s", EXAMPLES / "contrarian.py")["explanations"]
    assert [each["followed"] for each in found] == [True, False, True]
    assert found[2]["steps"] == ["I see red and red.", "I say blue."]


@pytest.mark.parametrize(
    ("game", "strategy", "win"),
    [
        ("ring.toml", "constant", 1 - Fraction(2, 3) ** 4),
        ("facing_rows.toml", "constant", 1 - Fraction(2, 3) ** 4),
        ("majority.toml", "sum-mod-k", "1/2"),
        ("biased.toml", EXAMPLES / "contrarian.py", "27/100"),
        ("three_red_two_blue.toml", "logician", "1"),
    ],
)
def test_the_examples(game, strategy, win):
    assert verify(load_game(EXAMPLES / game), strategy).exact.win == Fraction(win)


def test_rounding_never_turns_nearly_into_exactly():
    assert figures.percent(1 - 1 / 7**7) == "99.9999%"
    assert figures.percent(1 / 9**9) == "0.0000003%"
    assert [figures.percent(share) for share in (0, 0.1, 0.875, 1)] == [
        "0%",
        "10%",
        "87.5%",
        "100%",
    ]
    assert [figures.decimal(mean) for mean in (0, 9.5, 99.9999991, 100)] == [
        "0",
        "9.5",
        "99.9999991",
        "100",
    ]


def test_several_strategies_are_one_team_seated_as_in_run(hatgame):
    """Seats 0 and 2 pass unless they see a pair, and then say the other colour. Seat 1 says 0.

    Seat 1 is right in 000, 001, 100 and 101. Only in 000 does another seat guess wrong. The right
    guesses are its 4, and 2 for each of the others.
    """
    team = ["ebert", "-s", "hamming", "-s", "constant"]
    found = hatgame.json("verify", *team)
    assert found["strategy"] == "hamming + constant"
    assert found["exact"] == {"win": "3/8", "mean_right": "1"}
    assert [seat["passed"] for seat in found["seats"]] == [0.5, 0, 0.5]
    assert sum(played["won"] for played in hatgame.play(*team, "--every-deal")) == 3
    assert found["reproduce"] == "hatgame run ebert -s hamming -s constant --hats 0,0,0"
    assert "4 strategies cannot share 3 seats" in hatgame.refusal("verify", *team, *team[1:])
