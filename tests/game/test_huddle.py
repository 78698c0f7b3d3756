import shlex
import sys

import numpy as np
import pytest

from hatgame import StrategyError, load_game, load_strategy, verify
from hatgame.huddle import MAX_BYTES, as_text
from hatgame.view import build_view
from tests.support import huddlers

GAME = load_game("rainbow", players=5)


def program(write, source):
    return "exec:" + shlex.join([sys.executable, str(write("program.py", source))])


@pytest.mark.parametrize("member", ["", ":guess"])
def test_a_randomised_huddle_has_an_exact_score(write, member):
    assert verify(GAME, f"{write('bot.py', huddlers.PYTHON)}{member}").exact.win == 1


@pytest.mark.parametrize("source", [huddlers.PROGRAM, huddlers.RELEASED_PROGRAM])
def test_programs_play_with_a_huddle_or_without(write, source, capfd):
    assert verify(GAME, program(write, source)).exact.win == 1
    assert capfd.readouterr().err == ""


def test_workers_get_the_result_and_do_not_huddle_again(write, tmp_path, monkeypatch):
    monkeypatch.setattr("hatgame.verifier.jobs._STEP_SECONDS", 0)
    monkeypatch.setattr("hatgame.verifier.jobs._WORTH_SHARING_SECONDS", -1)
    source = f"""{huddlers.PYTHON}
import os
def guess_many(views):
    open({str(tmp_path)!r} + f"/{{views.huddle['nonce']}}.{{os.getpid()}}.mark", "w").close()
    return (views.huddle["totals"][views.seat] - views.seen.sum(axis=0)) % views.game.colours
"""
    assert verify("rainbow", write("bot.py", source), workers=2).exact.win == 1
    nonces, processes = zip(*(p.stem.split(".") for p in tmp_path.glob("*.mark")), strict=True)
    assert len(set(nonces)) == 1 < len(set(processes))


def test_a_seat_has_its_own_copy_and_nothing_else_of_the_huddle(write):
    source = """
held = []
def huddle(game, seconds):
    held.append(game)
    return {1: (seconds,), "marks": []}
def guess(view):
    assert not held and view.huddle["1"] == [5] and set(view.huddle["marks"]) <= {view.seat}
    view.huddle["marks"].append(view.seat)
    return 0
"""
    assert verify(load_game("rainbow", players=3), write("bot.py", source)).mean_right == 1


def test_seats_of_one_loaded_strategy_agree_for_each_game(write):
    source = huddlers.PYTHON + "def explain(view): return view.huddle['nonce']"
    strategy = load_strategy(write("bot.py", source))
    views = [build_view(GAME, seat, [0] * 4, [], 1, 0) for seat in range(5)]
    assert sorted(strategy.seat(GAME, view.seat)(view) for view in views) == [0, 1, 2, 3, 4]
    other = build_view(load_game("ebert"), 0, [0, 0], [], 1, 0)
    assert len({strategy.reasons_for(view) for view in [*views, other]}) == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def huddle(): pass", r"called as huddle\(game\)"),
        ("def huddle(game):\n  1 / 0", r"huddle\(\) failed: ZeroDivisionError.*line 2"),
        ("def huddle(game): return {1, 2}", "not JSON: it holds a set"),
        ("def huddle(game): return {(1, 2): 3}", "not JSON: keys must be"),
        ("def huddle(game): return float('nan')", "not JSON"),
        ("def huddle(game): return '\\ud800'", "not JSON"),
        ("def huddle(game): return [[[0] * 10**5] * 10**5] * 10**5", "limit of 1 MiB"),
        ("def huddle(game):\n  loop = []\n  loop.append(loop)\n  return loop", "holds itself"),
    ],
)
def test_a_bad_huddle_is_refused(write, source, message):
    with pytest.raises(StrategyError, match=message):
        verify("ebert", write("bot.py", f"{source}\nguess = lambda view: 0"))


def test_a_result_may_be_just_the_limit_and_hold_numpy_values():
    assert len(as_text("é" * (MAX_BYTES // 2 - 1)).encode()) == MAX_BYTES
    with pytest.raises(StrategyError, match="limit"):
        as_text("é" * (MAX_BYTES // 2))
    assert as_text({"a": np.arange(2), "b": np.int64(3)}) == '{"a":[0,1],"b":3}'


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ('{"type": "forfeit", "reason": "no idea"}', "no idea"),
        ('{"type": "huddle"}', "not a result"),
        ('{"type": "huddle", "huddle": [1,}', "ended with status 0"),
    ],
)
def test_a_programs_bad_huddle_is_refused(write, answer, message):
    join = '{"type": "join", "huddle": true}'
    source = f"import sys\nprint({join!r}, flush=True)\n"
    source += f"for _ in sys.stdin: print({answer!r}, flush=True)"
    with pytest.raises(StrategyError, match=message):
        verify("ebert", program(write, source))


def test_a_game_says_whom_a_seat_sees_and_can_hear():
    line = load_game("line", players=4)
    assert (line.sees(1), line.hears(0), line.hears(2)) == ((2, 3), (), (0, 1))
    assert load_game("line", players=3, order=[[2], [0, 1]]).hears(1) == (2,)
    assert (load_game("ebert").hears(1), load_game("ebert", askings=2).hears(1)) == ((), (0, 2))
