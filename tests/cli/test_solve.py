"""`solve`, as a user runs it."""

import json
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from websockets.sync.client import connect

from hatgame import HatgameError, load_game, solve, verify
from tests.support.wire import PATIENCE

ROWS = "players = 5\ncolours = 3\nsight = [[2, 3, 4], [2, 3, 4], [0, 1], [0, 1], [0, 1]]"


def test_a_sure_win_is_found_saved_and_played_over_websockets(hatgame, write):
    write("rows.toml", ROWS)
    found = hatgame.json("solve", "rows.toml", "--objective", "worst", "--out", "rows.json")
    assert (found["status"], found["value"], found["bound"]) == ("optimal", "1", "1")
    played = hatgame.json("run", "rows.toml", "--strategy", "rows.json", "--rounds", 500)
    assert (played["wins"], played["faults"]) == (500, 0)


def test_the_plan_comes_first_and_a_simpler_one_can_be_had(hatgame, tmp_path):
    shown = hatgame("solve", "ebert", "--players", 5).stdout
    assert (
        shown.index("Optimal:     25/32")
        < shown.index("Simpler:     3/4")
        < shown.index("No better")
    )
    found = hatgame.json("solve", "ebert", "--players", 5, "--simple", "--out", "easy.json")
    assert (found["value"], found["short"], found["status"]) == ("3/4", True, "best-found")
    assert verify(load_game("ebert", players=5), tmp_path / "easy.json").score == Fraction(3, 4)


def test_with_no_sure_win_it_says_why_and_writes_the_proof(hatgame, tmp_path):
    ring = "--players", 5, "--colours", 3, "--set", "sight=ring", "--objective", "worst"
    shown = hatgame("solve", "rainbow", *ring, "--proof", "why").stdout
    assert shown.splitlines()[2].startswith("There is no sure win: a SAT solver")
    assert "says" not in shown
    assert (tmp_path / "why/proof.drat").stat().st_size
    assert (
        hatgame.json("solve", "rainbow", "--objective", "worst", "--proof", "no")["proof"] is None
    )
    assert not (tmp_path / "no").exists()


def test_a_start_is_improved(hatgame, write):
    write("bot.py", "def guess(view):\n    return 0 if view.seat == 0 else None\n")
    found = hatgame.json("solve", "ebert", "--colours", 3, "--start", "bot.py")
    assert (found["start"]["exact"]["win"], found["value"]) == ("1/3", "5/9")


def test_a_start_is_kept_when_there_is_no_time_to_beat_it(tmp_path):
    game = load_game("ebert", colours=3)
    solve(game).save(tmp_path / "best.json")

    def one_red(view):
        return {0: 0, 2: 1}.get(view.seen.count(0))

    assert solve(game, time_limit=1e-9).value == Fraction(1, 3)
    for start in one_red, tmp_path / "best.json":
        solution = solve(game, time_limit=1e-9, start=start)
        assert (solution.value, solution.kept_start) == (Fraction(5, 9), False)


def test_a_bot_too_large_to_tabulate_is_still_never_lost(tmp_path):
    game = load_game(
        {
            "players": 40,
            "told": "hats[me], sum(hats)",
            "sight": "none",
            "score": "right",
            "colours": 50,
        }
    )
    solution = solve(game, time_limit=0.5, start=lambda view: view.told[0])
    assert (solution.value, solution.kept_start) == (40, True)
    with pytest.raises(HatgameError, match="nothing beat"):
        solution.save(tmp_path / "best.json")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal to send")
def test_ctrl_c_keeps_the_best_so_far(hatgame, tmp_path):
    process = hatgame.start("solve", "ebert", "--players", 10, "--out", "ten.json", "--json")
    assert "bound 921/1024" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    found = json.loads(process.communicate(timeout=50)[0])
    assert (process.returncode, found["status"], found["interrupted"]) == (0, "best-found", True)
    game = load_game("ebert", players=10)
    assert verify(game, tmp_path / "ten.json").score == Fraction(found["value"])


def test_even_no_time_gives_a_strategy_and_a_bound():
    solution = solve(load_game("ebert", players=9), time_limit=1e-9)
    assert (solution.status, solution.interrupted) == ("best-found", False)
    assert (solution.value, solution.bound) == (Fraction(7, 8), Fraction(460, 512))


def test_a_bad_path_is_refused_before_the_search(hatgame, write):
    write("game.json", '{"players": 3}')
    assert "is the game file" in hatgame.refusal("solve", "game.json", "--out", "./game.json")


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("ebert", {"objective": "best"}, "average or worst, not 'best'"),
        ("ebert", {"time_limit": 0}, "above 0"),
        ("ebert", {"time_limit": float("nan")}, "above 0"),
        (load_game("badges", players=100), {}, "10,000 turns a round, and the limit is 3,000"),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(HatgameError, match=message):
        solve(game, **options)


def test_without_the_extra_bounds_work_and_the_command_says_what_to_install():
    script = """
import sys
sys.modules["ortools"] = sys.modules["pysat"] = None
from hatgame import load_game
from hatgame.solver.bounds import proved_bound
from hatgame_cli.__main__ import main
print(proved_bound(load_game("ebert", players=5), "average", 10).value)
sys.argv = ["hatgame", "solve", "ebert"]
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "13/16\n")
    assert 'pip install ".[solver]"' in done.stderr


def test_a_strategy_file_can_be_offered_as_a_house_bot(hatgame):
    solved = Path(__file__).parents[1] / "released/v1/strategies/lookup.json"
    _, url = hatgame.serve("--offer", f"best={solved}")
    with connect(url, proxy=None) as me:
        me.send(
            json.dumps({"type": "practise", "protocol": 1, "game": "ebert", "strategy": "best"})
        )
        while (message := json.loads(me.recv(PATIENCE)))["type"] != "review":
            if message["type"] == "turn":
                one, other = (hat for hat in message["hats"] if hat is not None)
                me.send(
                    json.dumps({"type": "call", "id": 1, "call": 1 - one if one == other else None})
                )
    [played] = hatgame.rounds("last")
    assert (message["followed"], played["won"]) == (True, len(set(played["hats"])) == 2)
