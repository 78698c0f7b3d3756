"""The classic results, played by the command over real websockets and read from the log."""

import re
import signal
import sys
import time

import pytest


def test_rainbow_has_exactly_one_right_in_every_round(hatgame):
    summary = hatgame.json("run", "rainbow", "--strategy", "sum-mod-k", "--rounds", 2000)
    rounds = hatgame.rounds(summary["table"])
    assert [summary[key] for key in ("rounds", "wins", "right", "faults")] == [2000, 2000, 2000, 0]
    assert (summary["practice"], summary["trust"]) == (False, "trusted")
    assert [row["round"] for row in rounds] == list(range(1, 2001))
    assert len({tuple(row["hats"]) for row in rounds}) > 1950
    for row in rounds:
        assert sum(call["call"] == row["hats"][call["seat"]] for call in row["calls"]) == 1


@pytest.mark.parametrize(("strategy", "k"), [("parity", 2), ("sum-mod-k", 3), ("sum-mod-k", 10)])
def test_in_a_line_of_100_only_the_back_is_ever_wrong(hatgame, strategy, k):
    rounds = hatgame.play("line", "-s", strategy, "--colours", k, "--rounds", 400, "--seed", 1)
    for row in rounds:
        assert row["won"]
        assert [call["call"] for call in row["calls"]][1:] == row["hats"][1:]
    assert sum(row["right"] == 100 for row in rounds) / 400 == pytest.approx(1 / k, abs=0.07)


@pytest.mark.parametrize(("players", "wins"), [(3, 6), (7, 112)])
def test_hamming_on_each_deal(hatgame, players, wins):
    rounds = hatgame.play("ebert", "-s", "hamming", "--players", players, "--every-deal")
    assert len({tuple(row["hats"]) for row in rounds}) == len(rounds) == 2**players
    assert sum(row["won"] for row in rounds) == wins


def test_a_seed_gives_the_same_deals_whoever_plays(hatgame):
    def deals(strategy, seed):
        rounds = hatgame.play("ebert", "-s", strategy, "--rounds", 50, "--seed", seed)
        assert rounds[0]["practice"]
        return [(row["hats"], row["coin"]) for row in rounds]

    unbatched = f"exec:'{sys.executable}' -m hatgame_clients.stdio random"
    assert deals("hamming", 0) == deals(unbatched, 0) != deals("hamming", 1)


def test_a_run_points_out_its_first_loss_and_a_bot_that_only_passes(hatgame, write):
    shown = hatgame("run", "ebert", "-s", "hamming", "--hats", "0,0,1", "--hats", "1,1,1").stdout
    assert re.search(r"The first loss: +hatgame replay \w+ 2\b", shown)
    assert "Every call was a pass" not in shown
    write("quiet.py", "def guess(view):\n    pass")
    assert "Every call was a pass" in hatgame("run", "ebert", "-s", "quiet.py").stdout


def test_a_mixed_team_with_chosen_hats_and_changed_rules(hatgame, write):
    write("one.py", "def guess(view):\n    print('thinking')\n    return 1")
    rules = ["--players", 3, "--colors", "tan,teal", "--set", "min_right=", "--set", "sight=ring"]
    done = hatgame("run", "line", "-s", "constant", "-s", "one.py", "--hats", "tan,1,TEAL", *rules)
    assert "mixed team" in done.stderr
    assert "thinking" in done.stderr
    assert "thinking" not in done.stdout
    (row,) = hatgame.rounds("last")
    assert (row["hats"], row["right"], row["won"]) == ([0, 1, 1], 2, True)
    assert row["names"] == ["constant", "one.py", "constant"]


def test_strategies_run_outside_the_servers_process(hatgame, write):
    write("bot.py", "import sys\nguess = lambda view: int('hatgame_server' in sys.modules)")
    write("random.py", "raise SystemExit('this is not the standard library')")
    assert hatgame.json("run", "ebert", "-s", "bot.py", "--hats", "0,0,0")["right"] == 3


def test_the_starters_run(hatgame):
    hatgame("new", "bot")
    hatgame("new", "game", "games/mine")
    summary = hatgame.json("run", "games/mine.toml", "-s", "bot.py")
    assert (summary["game"], summary["rounds"], summary["faults"]) == ("mine", 10, 0)
    assert "already exists" in hatgame.refusal("new", "bot")


def test_the_listings(hatgame):
    names = [game["name"] for game in hatgame.json("games")["games"]]
    assert names == ["badges", "ebert", "line", "rainbow"]
    suits = {row["name"]: row["suits"] for row in hatgame.json("strategies")["strategies"]}
    assert (suits["parity"], suits["random"]) == (["line"], names)
    assert "1 red" in hatgame("games", "badges").stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["rainbwo", "-s", "random"], "did you mean 'rainbow'"),
        (["rainbow", "-s", "parity"], "parity does not suit rainbow"),
        (["rainbow", "-s", "broken.py"], "ValueError: oops (broken.py, line 1)"),
        (["rainbow", "-s", "random", "--set", "sight"], "KEY=VALUE"),
        (["rainbow", "-s", "random", "--set", "sigth=ring"], "did you mean 'sight'"),
        (["rainbow", "-s", "random", "--seconds", "nan"], "seconds"),
        (["badges", "-s", "random", "--hats", "1,1,1,1,1"], "at_least"),
        (["line", "-s", "random", "--every-deal"], "too many deals"),
        (["ebert", "-s", "random", "--db", "broken.py"], "not a hatgame log"),
        (["ebert", "-s", "random", "--db", "broken.py/log.db"], "is not a folder"),
        (["ebert", "-s", "random", "--db", "."], "is a folder"),
    ],
)
def test_bad_input_gets_a_plain_message(hatgame, write, args, message):
    write("broken.py", "raise ValueError('oops')")
    assert message in hatgame.refusal("run", *args, "--json")


def test_a_strategy_that_kills_its_process(hatgame, write):
    write("bot.py", "import os\nguess = lambda view: os._exit(7)")
    assert "status 7" in hatgame.refusal("run", "ebert", "-s", "bot.py", status=1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_the_rounds_so_far(hatgame, write, tmp_path):
    write(
        "bot.py",
        "import itertools\nn = itertools.count()\n"
        "def guess(view):\n    if next(n) == 9:\n        open('going', 'w').close()\n    return 0",
    )
    process = hatgame.start("run", "ebert", "-s", "bot.py", "--rounds", 10**9)
    while not (tmp_path / "going").exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()
    assert (process.returncode, "Traceback" in stderr) == (130, False)
    (table,) = hatgame.json("tables")["tables"]
    assert table["status"] == "stopped"
    assert table["rounds"] > 0
