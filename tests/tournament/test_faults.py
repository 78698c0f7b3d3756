"""Shell scripts stand in for most bad bots, since they start in no time."""

import pytest

from hatgame.view import NO_CALL
from hatgame_server.log.reader import read_log

ROUNDS = 20
PROGRAM = """
read welcome
read warm_up
echo 'a banner does no harm'
echo '{{"type":"call","id":1,"call":0}}'
id=1
while read turn; do
    id=$((id + 1))
    call=0
    {}
    echo '{{"type":"call","id":'$id',"call":'$call'}}'
done
"""


def program(cup, misdeed):
    return {"path": cup.add("bot.sh", PROGRAM.format(misdeed)), "command": ["sh", "bot.sh"]}


@pytest.mark.parametrize(
    ("misdeed", "faults", "cause"),
    [
        ("[ $id = 5 ] && echo thinking", 2, "wrote 'thinking' to stdout"),
        ("[ $id = 5 ] && call=2", 2, "called 2; a legal call is a colour's number from 0 to 1"),
        ("[ $id = 5 ] && call=true", 2, "called True"),
        ("[ $id = 5 ] && call=null", 2, "called null"),
        ("[ $id = 5 ] && call=-2", 2, "called -2"),
        ("[ $id = 16 ] && echo oops >&2 && exit 3", 2, "ended with status 3: oops"),
        ("exit 0", 2 * ROUNDS, "ended with status 0"),
        ("id=99", 2 * ROUNDS, "wrong id"),
        ("yes >&2", 2 * ROUNDS, "wrote too much"),
        ("yes | tr -d '\\n'", 2 * ROUNDS, "wrote too much"),
    ],
)
def test_a_programs_fault_forfeits_just_those_rounds(cup, misdeed, faults, cause):
    result = cup.results([program(cup, misdeed)], mode="sampled", rounds=ROUNDS)["bot"]
    assert (result["rounds"], result["faults"]) == (ROUNDS, faults)
    assert cause in result["causes"][0]
    assert cause in cup.note("bot")
    assert len(cup.note("bot")) < 100_000


def test_a_hung_team_is_not_waited_for(cup):
    """Waiting out each deadline would take this past the test's time limit many times over."""
    entry, game = program(cup, "sleep 1000"), {"players": 20, "name": "many"}
    result = cup.results([entry], [game], rounds=5000, seconds=0.1)["bot"]
    assert (result["score"], result["faults"]) == (0, 20 * 5000)
    assert result["causes"] == ["It gave no answer within 0.1 seconds"]


def test_a_program_that_never_starts_forfeits(cup):
    entry = {"path": cup.add("bot.sh", "sleep 1000"), "command": "sh bot.sh"}
    result = cup.results([entry], rounds=ROUNDS, startup=0.5)["bot"]
    assert result["faults"] == 2 * ROUNDS
    assert result["causes"] == [
        "It was not ready within 0.5 seconds (does it flush after each line?)"
    ]


def test_a_batch_with_bad_calls_loses_only_those(cup):
    script = """
        read welcome; read warm_up
        echo '{"type":"join","batch":1000}'; echo '{"type":"call","id":1,"call":0}'
        read turns; echo '{"type":"calls","id":2,"calls":[1,1.0,true,-1,99999999999999999999,0]}'
    """
    entry = {"path": cup.add("bot.sh", script), "command": "sh bot.sh"}
    assert cup.results([entry], mode="sampled", rounds=6)["bot"]["faults"] == 2 * 4


def test_batches_that_are_sent_ahead_are_lost_only_one_at_a_time(cup):
    source = """
        import itertools, os
        asked = itertools.count(1)
        def guess(view):
            if view.seat == 1 and next(asked) == 35:
                os._exit(1)
            return view.seen[0] ^ view.seat
    """
    result = cup.results([cup.add("bot.py", source)], mode="sampled", rounds=115, batch=10)["bot"]
    assert result["causes"] == ["It ended with status 1"]
    with read_log(cup.out / "rounds.db") as log:
        rounds = [outcome for _, outcome in log.rounds(*log.tables())]
    lost = [number for number, outcome in enumerate(rounds) if NO_CALL in outcome.last_calls]
    assert lost == [*range(30, 40), *range(70, 80), *range(110, 115)]
    assert {outcome.right for number, outcome in enumerate(rounds) if number not in lost} == {1}


def test_python_bots_may_print_and_be_slow_to_start(cup):
    source = """
        import time
        def setup(game, seat):
            time.sleep(3 * seat)
            return lambda view: print(view) or 0
    """
    result = cup.results([cup.add("bot.py", source)], mode="sampled", rounds=100, seconds=2)["bot"]
    assert result["faults"] == 0
    assert "View(game=" in cup.note("bot")


def test_python_errors_reach_the_author(cup):
    entries = [
        cup.add("divides.py", "def guess(view):\n    return 1 // view.seen[0]"),
        cup.add("broken.py", "def guess(view)\n    return 0"),
    ]
    results = cup.results(entries, rounds=ROUNDS)
    assert (results["divides"]["exact"], results["divides"]["faults"]) == ("1/2", 4)
    assert "ZeroDivisionError" in results["divides"]["causes"][0]
    assert "return 1 // view.seen[0]" in cup.note("divides")
    assert (results["broken"]["score"], results["broken"]["faults"]) == (0, 2 * ROUNDS)
    assert "SyntaxError: expected ':' (broken.py, line 1)" in cup.note("broken")


def test_check_tells_good_from_bad(cup, hatgame):
    good, bad = program(cup, ":"), cup.add("bad.py", "guess = lambda view: None")
    plan = cup.file([good, bad, {"name": "far", "remote": True}], rounds=ROUNDS)
    report = hatgame("tournament", plan, "--check", "--workers", 1, status=1).stdout
    assert "bot conforms (sandboxed)" in report
    assert "bad does not conform" in report
    assert "is a return missing?" in report
    assert "far is remote" in report
    found = hatgame.json("check", "bad.py", "--game", "ebert", "--players", 2, "--seconds", 30)
    assert (found["ok"], found["entries"][0]["games"][0]["rounds"]) == (True, 1000)


def test_a_team_that_dawdles_runs_out_of_its_time_for_the_game(cup):
    slow = cup.add("slow.py", "import time\nguess = lambda view: time.sleep(0.2) or 0")
    [result] = cup.results([slow], mode="sampled", rounds=100, game_seconds=0.5).values()
    assert (result["faults"], result["score"]) == (200, 0)
    assert "game_seconds" in cup.note("slow")
