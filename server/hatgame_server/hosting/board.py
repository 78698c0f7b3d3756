"""The standings that everyone sees: each entrant's latest scored submission, and then the final."""

import json
import math
import threading
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from hatgame.times import iso
from hatgame.verifier.intervals import shared_ranks
from hatgame_server.contest.scores import Luck
from hatgame_server.hosting.store import Row, Store
from hatgame_server.hosting.submissions import rounded

_PLOTTED = 8
_POINTS = 200
_REMEMBERED = 1 << 14  # a result never changes, so a new score costs only its own row


class Board:
    """Worked out once for each change, however many people are watching."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._version: object = None
        self._text = b""
        self.as_json()  # so that the first reader waits no longer than the rest

    def as_json(self) -> bytes:
        with self._lock:
            version = self._store.version, self._store.calendar()
            if version != self._version:
                self._text = json.dumps(board(self._store, self._store.frozen_at)).encode()
                self._version = version
            return self._text


def board(store: Store, frozen_at: float | None) -> Row:
    before, final = frozen_at or math.inf, store["final"]
    latest = _latest(store, before)
    rows = _provisional(store, latest)
    people = [row for row in latest if not row["reference"]]
    return {
        "name": store["name"],
        **store.calendar(),
        "final": bool(final),
        "secret_hash": store["secret_hash"],
        "secret": final and store["secret"],
        "standings": _final(final["standings"], rows) if final else rows,
        "progress": [_progress(store, row, before) for row in people[:_PLOTTED]],
    }


def _latest(store: Store, before: float) -> list[Row]:
    """Best first. Of equals, the earlier."""
    return store.rows(
        """SELECT entrant, name, reference, score, result
           FROM entrants JOIN submissions ON number = (
               SELECT number FROM submissions
               WHERE entrant = entrants.id AND score IS NOT NULL AND (at < ? OR reference NOT NULL)
               ORDER BY number DESC LIMIT 1
           ) WHERE NOT withdrawn ORDER BY score DESC, number""",
        before,
    )


def _provisional(store: Store, latest: list[Row]) -> list[Row]:
    def really_differ(one: Row, other: Row) -> bool:
        return bool(one["score"] - other["score"] > _margin(store, one["result"], other["result"]))

    return [
        {"entry": row["name"], "rank": rank, "reference": bool(row["reference"])}
        | _result(store, row["result"])[0]
        for row, rank in zip(latest, shared_ranks(latest, really_differ), strict=True)
    ]


@lru_cache(maxsize=_REMEMBERED)
def _result(store: Store, result: int) -> tuple[Row, Luck]:
    [row] = store.rows(
        """SELECT submissions.at, results.score, interval, samples, unseen, folds
           FROM results JOIN submissions ON number = submission WHERE id = ?""",
        result,
    )
    ends = json.loads(row["interval"])
    shown = {"score": rounded(row["score"]), "interval": ends and list(map(rounded, ends))}
    shown |= {"at": iso(row["at"]), "samples": json.loads(row["samples"])}
    return shown, Luck(np.frombuffer(row["folds"], "<f4"), row["unseen"])


@lru_cache(maxsize=_REMEMBERED)
def _margin(store: Store, one: int, other: int) -> float:
    return _result(store, one)[1].margin(_result(store, other)[1])


def _final(standings: list[Row], provisional: list[Row]) -> list[Row]:
    """Those who are withdrawn afterwards leave no gap in the ranks."""
    earlier = {row["entry"]: row for row in provisional}
    kept = [earlier[row["entry"]] | row for row in standings if row["entry"] in earlier]
    ranks = [row["rank"] for row in kept]
    return [row | {"rank": bisect_left(ranks, row["rank"]) + 1} for row in kept]


def _progress(store: Store, row: Row, before: float) -> Row:
    points = store.rows(
        """SELECT at, score FROM submissions WHERE entrant = ? AND score IS NOT NULL AND at < ?
           ORDER BY number DESC LIMIT ?""",
        *(row["entrant"], before, _POINTS),
    )
    scores = [(iso(point["at"]), rounded(point["score"])) for point in reversed(points)]
    return {"entry": row["name"], "scores": scores}
