"""The order in which submissions are scored, and what the judge writes down about each.

Entrants take turns. One whose submission took a long time waits that much longer for the next.
"""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hatgame.verifier.intervals import Interval
from hatgame_server.contest.scores import Luck
from hatgame_server.hosting.entrants import named
from hatgame_server.hosting.store import Row, Store

_MOST_CRASHES = 5
_IN_ORDER = """
    SELECT number, entrant, name, reference, at, file, waiting, stage FROM submissions
    JOIN entrants ON id = entrant WHERE waiting > 0 AND NOT withdrawn
    ORDER BY stage IS NULL, waiting, row_number() OVER (
        PARTITION BY entrant, waiting ORDER BY CASE waiting WHEN 1 THEN number ELSE -number END
    ), due, number
"""


class Verdict(NamedTuple):
    """What came of a submission."""

    notes: str
    score: float | None = None
    """None if it failed."""
    interval: Interval | None = None
    luck: Luck = Luck(np.zeros(0, np.float32), 0)
    games: Sequence[Row] = ()
    samples: Sequence[Row] = ()
    hidden_notes: str = ""


def waiting(store: Store) -> list[Row]:
    return store.rows(_IN_ORDER)


def take(store: Store) -> Row | None:
    job = next((row for row in waiting(store) if not row["stage"]), None)
    if job:
        with store.transaction():
            set_stage(store, job, "building")
            store.run("UPDATE entrants SET due = ? WHERE id = ?", time.time(), job["entrant"])
    return job and job | {"taken": time.time()}


def set_stage(store: Store, job: Row, stage: str) -> None:
    store.run("UPDATE submissions SET stage = ? WHERE number = ?", stage, job["number"])


def finish(store: Store, job: Row, verdict: Verdict) -> None:
    """One transaction stores the result and ends the wait, so nothing is scored twice."""
    now, luck = time.time(), verdict.luck
    with store.transaction():
        result = store.run(
            "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(job["number"], now, verdict.score, json.dumps(verdict.interval)),
            *(json.dumps(verdict.samples), luck.unseen, luck.folds.astype("<f4").tobytes()),
            *(json.dumps(verdict.games), verdict.notes, verdict.hidden_notes),
        )
        store.run(
            """UPDATE submissions SET waiting = 0, stage = NULL, crashes = 0, result = ?, score = ?
               WHERE number = ?""",
            *(result, verdict.score, job["number"]),
        )
        due = now + (now - job["taken"])
        store.run("UPDATE entrants SET due = ? WHERE id = ?", due, job["entrant"])


def crashed(store: Store, job: Row) -> None:
    """Give up on a submission that keeps taking the judge down, or the final would never start."""
    with store.transaction():
        counted = "UPDATE submissions SET crashes = crashes + 1 WHERE number = ? RETURNING crashes"
        if store.rows(counted, job["number"])[0]["crashes"] >= _MOST_CRASHES:
            problem = f"Scoring it broke down {_MOST_CRASHES} times. Please tell the organiser.\n"
            finish(store, job, Verdict(problem))


def give_back(store: Store) -> None:
    """Return to the queue whatever a judge had in hand when it stopped."""
    store.run("UPDATE submissions SET stage = NULL WHERE stage IS NOT NULL")


def rescore(store: Store, names: Sequence[str] = ()) -> int:
    """Queue these entrants' submissions again, or everyone's. Say how many are now waiting."""
    with store.transaction():
        store.require_unfinished()
        again = "UPDATE submissions SET waiting = 2 WHERE waiting = 0"
        for name in names:
            store.run(f"{again} AND entrant = ?", named(store, name)["id"])
        if not names:
            store.run(again)
        return len(waiting(store))
