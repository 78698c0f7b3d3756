"""The rules of the queue, the calendar and the board, on a store with no judge."""

import time

import pytest

from hatgame.errors import InputError
from hatgame.times import in_words, read_time
from hatgame_server.contest.scores import Luck, entries_parts
from hatgame_server.hosting import entrants, final, queue, submissions
from hatgame_server.hosting.board import board
from hatgame_server.hosting.roster import people_named
from hatgame_server.hosting.store import ClosedError
from hatgame_server.hosting.terms import read_terms
from tests.support.tournaments import Cup, quiet


def send(store, *names):
    entrants.invite(store, people_named(dict.fromkeys(names)))
    return [submissions.accept(store, entrants.named(store, name), "b.py", b"1") for name in names]


def judge(store, *scores):
    served = []
    for score in scores:
        queue.finish(store, job := queue.take(store), queue.Verdict("", score))
        served.append(job["name"])
    return served


def test_entrants_take_turns_however_many_they_send(store):
    send(store, "Ada", "Ada", "Ada", "Ada", "Bo", "Bo")
    served = judge(store, 0)
    send(store, "Cy")
    assert served + judge(store, *[0] * 6) == ["Ada", "Bo", "Cy", "Ada", "Bo", "Ada", "Ada"]


def test_a_rescore_waits_for_new_work_and_keeps_the_board(store):
    send(store, "Ada", "Ada")
    judge(store, 0.1, 0.2)
    queue.rescore(store)
    send(store, "Bo")
    assert [job["number"] for job in queue.waiting(store)] == [3, 2, 1]
    assert board(store, None)["standings"][0]["score"] == 0.2


def test_a_submission_that_keeps_crashing_the_judge_fails(store):
    send(store, "Ada")
    crashes = 0
    while job := queue.take(store):
        queue.crashed(store, job)
        queue.give_back(store)
        crashes += 1
    assert (crashes, submissions.summary(submissions.find(store, 1, None))["status"]) == (
        5,
        "failed",
    )


def test_one_too_many_is_told_when_to_come_back(store):
    store["submissions_per_hour"] = 2
    send(store, "Ada", "Ada", "Bo")
    store.run("UPDATE submissions SET at = ? WHERE number = 1", first := int(time.time()) - 3000)
    with pytest.raises(submissions.TooSoonError, match=f"{in_words(first + 3600)}, in 10 minutes"):
        send(store, "Ada")
    store.run("UPDATE submissions SET at = at - 601 WHERE number = 1")
    assert send(store, "Ada") == [4]


def test_the_final_waits_for_the_queue_and_an_extension_calls_it_off(store):
    send(store, "Ada", "Ada", "Bo")
    store["closes"] = read_time("2020-03-01T18:00:00Z")
    with pytest.raises(ClosedError, match="closed at 2020-03-01 18:00:00 UTC; it is now"):
        send(store, "Bo")
    assert final.line_up(store) is None
    judge(store, 0.5, None, None)
    assert [(each["name"], each["number"]) for each in final.line_up(store)] == [("Ada", 1)]
    store.extend(time.time() + 3600)
    assert final.line_up(store) is None
    assert send(store, "Bo") == [4]


def test_the_board_freezes_for_the_last_hours(store):
    store["freeze_hours"], store["closes"] = 2, time.time() + 3 * 3600
    assert store.frozen_at is None
    store.extend(time.time() + 3600)
    assert (moment := store.frozen_at) == store["closes"] - 7200
    store.close_now()
    assert store.frozen_at == moment


def test_closing_early_takes_no_score_off_the_board(store):
    store["freeze_hours"], store["closes"] = 2, time.time() + 3 * 3600
    store.close_now()
    assert store.frozen_at is None


def test_entries_scored_apart_tie_as_they_would_in_one_tournament(store, tmp_path):
    cup = Cup(tmp_path)
    bots = {
        "Best": "(view.seat - view.seen[0]) % 2",
        "Nearly": "(view.seat - view.seen[0] + (view.coin % 20 == view.seat == 0)) % 2",
        "Red": "0",
        "Blue": "1",
    }
    files = [cup.add(f"{name}.py", f"guess = lambda view: {call}") for name, call in bots.items()]
    with cup.open(
        files, [{"players": 2}], mode="sampled", rounds=3000, seed="x", trust=True
    ) as run:
        together = run.play(quiet)["standings"]
        for row in together:
            own = [result for result in run.results if result.entry == row["entry"]]
            luck = Luck.of(list(entries_parts(run.plan, run.events, own)), run.log)
            send(store, row["entry"])
            queue.finish(store, queue.take(store), queue.Verdict("", row["score"], None, luck))
    ranks = [row["rank"] for row in board(store, None)["standings"]]
    assert ranks == [row["rank"] for row in together] == [1, 2, 3, 3]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[contest]\nclose = "2027-03-01T18:00Z"', "closes"),
        ("[contest]\ncloses = 2027-03-01", "a day and a time"),
        ("[contest]\nrounds = 5", "Other keys go above that line"),
        ("[contest]\nsubmissions_per_hour = 0", "submissions_per_hour"),
        ('[contest]\nfinal_games = ["rainbo"]', "final_games: .*rainbow"),
        ('entries = [{ name = "cy", remote = true }]', "no remote entries"),
    ],
)
def test_a_mistake_in_the_file(write, text, problem):
    with pytest.raises(InputError, match=f"cup.toml: .*{problem}"):
        read_terms(write("cup.toml", f'games = ["ebert"]\n{text}'))
