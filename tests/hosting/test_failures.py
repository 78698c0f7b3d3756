"""Whatever is killed, each accepted submission is scored, and only once."""

import random
import sqlite3
import time
from contextlib import closing

from hatgame_server.hosting.entrants import named
from hatgame_server.hosting.store import Store
from hatgame_server.hosting.submissions import accept
from tests.support.contests import FAIR, PERFECT
from tests.support.tournaments import wait_for

SLOW = "import time; time.sleep(0.2)\n"


def results(hosted):
    with closing(sqlite3.connect(hosted.folder / "contest.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return db.execute("SELECT submission, score FROM results ORDER BY submission").fetchall()


def playing(hosted):
    hosted.until("/queue", lambda news: any(job["stage"] == "built" for job in news["queue"]))


def test_the_server_is_killed_again_and_again(hosted):
    hosted.start().invite("Ada")
    chance, accepted = random.Random(0), []
    for pause in 0, chance.uniform(0, 1), chance.uniform(1, 2):
        accepted.append((hosted.submit("Ada", FAIR), 0.75))
        time.sleep(pause)
        hosted.kill()
        hosted.start()
    accepted.append((hosted.submit("Ada", SLOW + PERFECT), 1))
    hosted.post("/close")
    hosted.until("/queue", lambda news: news["final_progress"] or news["phase"] == "final")
    hosted.kill()
    hosted.start().until("/standings", lambda board: board["final"])
    assert results(hosted) == accepted
    assert hosted.board() == {"Ada": 1}


def test_a_worker_and_then_the_judge_are_lost(hosted):
    hosted.start().invite("Ada")
    first = hosted.submit("Ada", SLOW + FAIR)
    playing(hosted)
    [worker] = [each for each in hosted.judge.children() if "LokyProcess" in str(each.cmdline())]
    worker.kill()
    assert "a worker process died" in hosted.settle()["last_fault"]["cause"]

    second = hosted.submit("Ada", SLOW + PERFECT)
    playing(hosted)
    hosted.judge.kill()
    assert "killed" in hosted.settle()["last_fault"]["cause"]
    assert results(hosted) == [(first, 0.75), (second, 1)]


def test_a_stored_submission_that_cannot_be_read_fails_alone(hosted):
    hosted.start().invite("Ada")
    with closing(Store(hosted.folder)) as store, store.transaction():
        number = accept(store, named(store, "Ada"), "bot.py", FAIR.encode())
        store.run("UPDATE sources SET zip = ?", b"damaged")
    assert hosted.settle()["last_fault"] is None
    assert "cannot be unpacked" in hosted.get(f"/submissions/{number}", "Ada")["notes"]


def test_a_cluster_loses_a_worker(hosted, cluster):
    scheduler, workers, _ = cluster
    hosted.start("--scheduler", scheduler.address).invite("Ada")
    number = hosted.submit("Ada", SLOW + FAIR)
    busy = wait_for(lambda: [w.name for w in list(scheduler.workers.values()) if w.processing])
    workers[busy[0]].kill()
    assert hosted.close()["standings"][0]["score"] == 0.75
    assert results(hosted) == [(number, 0.75)]
