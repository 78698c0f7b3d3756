"""The standings that everyone sees: each entrant's latest scored submission, and then the final."""

import json
import math
import threading
from bisect import bisect_left

import numpy as np

from hatgame.times import iso
from hatgame.verifier.intervals import shared_ranks
from hatgame_server.contest.scores import Luck
from hatgame_server.hosting.store import Row, Store
from hatgame_server.hosting.submissions import rounded

_PLOTTED = 8
_POINTS = 200


class Board:
    """Worked out once for each change, however many people are watching."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._version: object = None
        self._text = b""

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
    rows = _provisional(latest)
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
        """SELECT entrant, name, reference, submissions.at, results.score,
                  interval, samples, unseen, folds
           FROM entrants JOIN submissions ON number = (
               SELECT number FROM submissions
               WHERE entrant = entrants.id AND score IS NOT NULL AND (at < ? OR reference NOT NULL)
               ORDER BY number DESC LIMIT 1
           ) JOIN results ON results.id = result
           WHERE NOT withdrawn ORDER BY results.score DESC, number""",
        before,
    )


def _provisional(latest: list[Row]) -> list[Row]:
    def really_differ(one: Row, other: Row) -> bool:
        a, b = (Luck(np.frombuffer(row["folds"], "<f4"), row["unseen"]) for row in (one, other))
        return bool(one["score"] - other["score"] > a.margin(b))

    return [
        {
            "entry": row["name"],
            "rank": rank,
            "score": rounded(row["score"]),
            "interval": (ends := json.loads(row["interval"])) and list(map(rounded, ends)),
            "reference": bool(row["reference"]),
            "at": iso(row["at"]),
            "samples": json.loads(row["samples"]),
        }
        for row, rank in zip(latest, shared_ranks(latest, really_differ), strict=True)
    ]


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
