import json

import pytest

from hatgame.verifier.pool import Workers
from hatgame_server.contest import scheduler
from tests.support import huddlers
from tests.support.huddlers import RAINBOW
from tests.support.tournaments import PAIR, quiet


def program(cup, name, source):
    return {"name": name, "command": ["python", cup.add(f"{name}.py", source)]}


def test_a_randomised_huddle_is_scored_exactly_in_any_kind_of_entry(cup):
    entries = [
        cup.add("bot.py", huddlers.PYTHON),
        program(cup, "new", huddlers.PROGRAM),
        program(cup, "old", huddlers.RELEASED_PROGRAM),
    ]
    results = cup.results(entries, [RAINBOW])
    assert [(row["exact"], row["optimal"]) for row in results.values()] == [("1", True)] * 3


def test_every_chunk_and_mixed_team_has_the_stored_result_even_after_a_stop(cup):
    source = """
        import random, sys
        huddle = lambda game: random.getrandbits(60)
        def setup(game, seat):
            said = []
            def guess(view):
                if not said:
                    said.append(print("agreed", view.huddle, file=sys.stderr))
                return 0
            return guess
    """
    entries = [cup.add("bot.py", source), "constant"]
    games = [PAIR | {"may_pass": True, "askings": 500}]  # which makes chunks small
    keys = {"rounds": 2500, "mode": "sampled", "cross_play": True, "trust": True}

    class StopError(Exception):
        pass

    def stop_half_way(done, total):
        if 0 < done < total:
            raise StopError

    with cup.open(entries, games, **keys) as run, pytest.raises(StopError):
        run.play(stop_half_way)
    cup.hold(entries, games, **keys)
    (stored,) = (json.loads(path.read_text()) for path in (cup.out / "huddles").iterdir())
    said = [line.split()[1] for line in cup.note("bot").splitlines() if "agreed" in line]
    assert said == [stored["result"]] * 3  # in its own match, and in two mixed teams


def test_every_huddle_ends_before_any_hat_is_dealt(cup):
    entries = [cup.add(f"{name}.py", huddlers.PYTHON) for name in "ab"]
    tasks = []
    with cup.open(entries, [RAINBOW, PAIR], trust=True) as run:
        submit = run._workers.submit

        def watched(work, *arguments):
            if work is scheduler.play_chunk:
                assert len(list((cup.out / "huddles").glob("*.json"))) == 4
            tasks.append(work)
            return submit(work, *arguments)

        run._workers = Workers(watched, 2)
        run.play(quiet)
    assert tasks == [scheduler.huddle_of] * 4 + [scheduler.play_chunk] * 4


def test_a_failed_huddle_costs_that_entry_that_game(cup):
    def bot(name, body):
        source = f"import os, time\ndef huddle(game):\n  if game.players == 2: {body}\n"
        return cup.add(f"{name}.py", f"{source}guess = lambda view: 0")

    garbled = """
        import sys
        print('{"type": "join", "huddle": true}', flush=True)
        for line in sys.stdin:
            print('{"type": "huddle", "huddle": [1,}', flush=True)
    """
    causes = {
        bot("late", "time.sleep(60)"): "took more than the 2 s allowed",
        bot("raises", "1 / 0"): "ZeroDivisionError",
        bot("dies", "os._exit(7)"): "ended with status 7",
        bot("big", "return 'x' * 2**21"): "over the limit of 1 MiB",
        bot("odd", "return {1}"): "not JSON",
    }
    entries = [*causes, bot("fine", "return 'x' * (2**20 - 2)")]
    results = cup.hold(entries, [PAIR, RAINBOW], huddle_seconds=2, cross_play={"top": 2})["results"]
    rows = {(row["game"], f"{row['entry']}.py"): row for row in results}
    for name, cause in causes.items():
        failed = rows.pop(("pair", name))
        assert (failed["method"], failed["score"], failed["rounds"]) == ("huddle_failed", 0, 0)
        assert cause in failed["causes"][0]
        assert cause in cup.note(name.removesuffix(".py"))
    assert {(row["method"], row["faults"]) for row in rows.values()} == {("exact", 0)}
    assert 'File "raises.py", line 3' in cup.note("raises")

    cup.out = cup.folder / "again"
    (row,) = cup.results([program(cup, "garbled", garbled)]).values()
    assert "which is no result" in row["causes"][0]


def test_a_program_is_not_told_the_rules_until_its_clock_starts(cup):
    source = """
        import json, select, sys
        early = select.select([sys.stdin], [], [], 0.5)[0] and sys.stdin.readline()
        print('{"type": "join", "huddle": true}', flush=True)
        request = json.loads(input())
        print(json.dumps({"type": "forfeit", "reason": f"early {early}, then {sorted(request)}"}))
    """
    (row,) = cup.results([program(cup, "eager", source)]).values()
    assert "early [], then ['game', 'hears', 'seconds', 'sees', 'type']" in row["causes"][0]


def test_check_holds_the_huddle_on_a_game_of_a_family(cup, hatgame):
    source = "import time\ndef huddle(game, seconds): time.sleep(60 * (seconds < 1))\n"
    words = ["check", cup.add("bot.py", source + "guess = lambda view: 0"), "--trust"]
    words += ["--game", "broken-line", "--players", 3]
    assert "broken-line-1: " in (passed := hatgame(*words).stdout)
    assert "after a huddle of" in passed
    failed = hatgame(*words, "--huddle-seconds", 0.1, status=1).stdout
    assert "took more than the 0.1 s allowed" in failed
