"""However the work is shared or interrupted, the same secret gives the same rounds."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from hatgame.errors import InputError
from hatgame.verifier.pool import Workers, local_workers
from hatgame_server.log.reader import read_log
from tests.support.tournaments import Cup, wait_for

# Many askings make a chunk small, so that a few thousand rounds are several tasks.
GAME = {"name": "pair", "players": 2, "may_pass": True, "askings": 500}
ROUNDS = 2500
KEYS = {"games": [GAME], "rounds": ROUNDS, "mode": "sampled", "seed": "x"}
BOT = """
    import time
    time.sleep(0.3)  # leaves the test time to interrupt
    guess = lambda view: (view.coin >> view.seat ^ view.seen[0]) & 1
"""


def outcome(cup):
    with read_log(cup.out / "rounds.db") as log:
        (table,) = log.tables()
        rounds = list(log.rounds(table))
    assert [number for number, _ in rounds] == list(range(1, ROUNDS + 1))
    assert table.status == "finished"
    return rounds, (cup.out / "results.json").read_text()


def logged(cup):
    with suppress(InputError), read_log(cup.out / "rounds.db") as log:
        return sum(table.score.rounds for table in log.tables())
    return 0


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    cup = Cup(tmp_path_factory.mktemp("one"))
    with ThreadPoolExecutor(1) as one:
        cup.hold([cup.add("bot.py", BOT)], **KEYS, workers=Workers(one.submit, 1))
    return outcome(cup)


def test_two_workers(cup, expected):
    with local_workers(2) as workers:
        cup.hold([cup.add("bot.py", BOT)], **KEYS, workers=workers)
    assert outcome(cup) == expected


def test_a_killed_run_resumes(cup, expected, hatgame):
    entries = [cup.add("bot.py", BOT)]
    process = hatgame.start("tournament", cup.file(entries, **KEYS), "--out", "out", "--workers", 1)
    promise = process.stderr.readline().split()[-1]
    with pytest.raises(InputError, match="another tournament is running"):
        cup.hold(entries, **KEYS)
    wait_for(lambda: logged(cup))
    process.kill()
    process.communicate()  # which waits for its workers too, as they hold the pipes
    assert logged(cup) < ROUNDS

    with pytest.raises(InputError, match="rounds has changed; --trust has changed"):
        cup.hold(entries, **KEYS | {"rounds": 5}, trust=True)
    with pytest.raises(InputError, match="the entry bot has changed"):
        cup.hold([cup.add("bot.py", BOT + "# better")], **KEYS)

    assert cup.hold([cup.add("bot.py", BOT)], **KEYS)["secret_hash"] == promise
    assert outcome(cup) == expected


def test_a_killed_worker_is_one_line_that_says_what_to_do(cup, hatgame):
    plan = cup.file([cup.add("bot.py", BOT)], **KEYS)
    process = hatgame.start("tournament", plan, "--out", "out", "--workers", 1)
    assert "SHA-256" in process.stderr.readline()
    children = psutil.Process(process.pid).children()
    next(child for child in children if "LokyProcess" in str(child.cmdline())).kill()
    [line] = process.communicate()[1].splitlines()
    assert process.returncode == 1
    assert "a worker process died" in line
    assert "run the same command again to resume" in line


def test_a_cluster_that_loses_a_worker(cup, expected, hatgame, cluster):
    scheduler, workers, elsewhere = cluster
    plan = cup.file([cup.add("bot.py", BOT)], **KEYS)
    process = hatgame.start("tournament", plan, "--out", "out", "--scheduler", scheduler.address)
    assert "SHA-256" in process.stderr.readline()
    (cup.folder / "bot.py").unlink()  # so no worker can be reading the organiser's copy
    busy = wait_for(lambda: [w.name for w in list(scheduler.workers.values()) if w.processing])
    workers[busy[0]].kill()
    assert process.wait() == 0, process.stderr.read()
    assert outcome(cup) == expected
    assert "<h2>Standings" in (cup.out / "report.html").read_text(encoding="utf-8")

    # The verifier sends the survivor a file, and what that imports.
    cup.add("beside.py", "def mark(): open('worked-here', 'w').close()")
    source = """
        import time, beside
        guess = lambda view: (view.seat - sum(view.seen)) % 5
        def guess_many(views):
            beside.mark()
            time.sleep(0.02)
            return (views.seat - views.seen.sum(axis=0)) % 5
    """
    words = ["rainbow", "--colours", 5, "-s", cup.add("many.py", source)]
    verdict = hatgame("verify", *words, "--scheduler", scheduler.address, "--json").stdout
    assert (json.loads(verdict)["exact"]["win"], json.loads(verdict)["deals"]) == ("1", 5**7)
    assert (elsewhere / "worked-here").exists()
