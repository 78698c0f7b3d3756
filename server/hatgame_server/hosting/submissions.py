"""Accepting a submission, and telling its author and the organiser about it."""

import json
import math
import time
from pathlib import Path, PurePosixPath

from hatgame.bundle import Bundle, File, is_litter
from hatgame.errors import InputError
from hatgame.languages.sources import is_for_python, language_of, unknown_language
from hatgame.text import counted
from hatgame.times import in_words, iso
from hatgame.zips import safe_path, unzipped, zipped
from hatgame_server.hosting import queue
from hatgame_server.hosting.entrants import COUNTS
from hatgame_server.hosting.store import ClosedError, Row, Store

_HOUR = 3600
_WITH_NAMES = "SELECT submissions.*, name FROM submissions JOIN entrants ON id = entrant"


class TooSoonError(InputError):
    def __init__(self, per_hour: int, allowed: float) -> None:
        self.seconds = math.ceil(allowed - time.time())
        super().__init__(
            f"the limit is {counted(per_hour, 'submission')} an hour; you may send the next at "
            f"{in_words(math.ceil(allowed))}, in {counted(math.ceil(self.seconds / 60), 'minute')}"
        )


def rounded(score: float | None) -> float | None:
    """Every digit of a provisional score is one that a bot could use to spell out a hidden game."""
    return score and round(score, 4)


def require_welcome(store: Store, entrant: Row) -> None:
    store.require_open()
    if entrant["withdrawn"]:
        raise ClosedError("the organiser has withdrawn this entry")
    recent, per_hour = _within_the_hour(store, entrant), store["submissions_per_hour"]
    if len(recent) >= per_hour:
        raise TooSoonError(per_hour, recent[-per_hour] + _HOUR)


def accept(store: Store, entrant: Row, file: str, data: bytes) -> int:
    """Store one file or a zip, and return the submission's number once it is on disk."""
    name = safe_path(PurePosixPath(file.replace("\\", "/")).name).name
    if not data:
        raise InputError(f"{name} is empty")
    if name.lower().endswith(".zip"):
        files = unzipped(data).files
    elif is_litter(name):
        raise InputError(f"{name} was left by a system or a tool; send your bot's own file")
    else:
        files = (File(name, data, executable=data.startswith((b"#!", b"\x7fELF"))),)
    first, *more = files
    if not (more or first.executable or language_of(first.name) or is_for_python(first.name)):
        advice = "send your bot's source, or one zip of it"
        raise InputError(f"{unknown_language(Path(first.name))}; {advice}")
    packed = zipped(files)
    with store.transaction():
        require_welcome(store, entrant)  # in here, so that none can slip in behind the final
        sent = "INSERT INTO submissions (entrant, at, file) VALUES (?, ?, ?)"
        number = store.run(sent, entrant["id"], time.time(), name)
        store.run("INSERT INTO sources VALUES (?, ?)", number, packed)
    return number


def choose(store: Store, entrant: Row, number: int | None) -> None:
    """Pick the submission for the final. None goes back to the latest that is scored."""
    with store.transaction():
        store.require_open()
        row = None if number is None else find(store, number, entrant)
        if number is not None and (not row or row["score"] is None):
            raise InputError(f"you have no scored submission {number}")
        store.run("UPDATE entrants SET chosen = ? WHERE id = ?", number, entrant["id"])


def find(store: Store, number: int, owner: Row | None) -> Row | None:
    """With no owner, anyone's."""
    row = store.row(f"{_WITH_NAMES} WHERE number = ?", min(abs(number), 2**62))
    return row if row and (not owner or row["entrant"] == owner["id"]) else None


def source(store: Store, number: int) -> Bundle:
    """A reference bot has none here."""
    row = store.row("SELECT zip FROM sources WHERE submission = ?", number)
    return unzipped(row["zip"]) if row else Bundle()


def history(store: Store, entrant: Row) -> Row:
    [picked] = store.rows(
        f"SELECT chosen, {COUNTS} AS counts FROM entrants WHERE id = ?", entrant["id"]
    )
    rows = store.rows(f"{_WITH_NAMES} WHERE entrant = ? ORDER BY number DESC", entrant["id"])
    left = store["submissions_per_hour"] - len(_within_the_hour(store, entrant))
    return {
        "entry": entrant["name"],
        "withdrawn": bool(entrant["withdrawn"]),
        **picked,
        "left_this_hour": max(0, left),
        "submissions": list(map(summary, rows)),
    }


def summary(row: Row) -> Row:
    status = "queued" if row["waiting"] == 1 else "failed" if row["score"] is None else "scored"
    return {
        "submission": row["number"],
        "entry": row["name"],
        "file": row["file"],
        "at": iso(row["at"]),
        "status": status,
        "stage": row["stage"] or ("waiting" if row["waiting"] else None),
        "score": rounded(row["score"]),
    }


def details(store: Store, row: Row, *, with_hidden: bool) -> Row:
    results = store.rows("SELECT * FROM results WHERE submission = ? ORDER BY id", row["number"])
    results = [result for result in results if result["id"] <= (row["result"] or 0)]
    order = [job["number"] for job in queue.waiting(store)] if row["waiting"] else []
    told = summary(row) | {
        "ahead": order.index(row["number"]) if row["number"] in order else None,
        "earlier_scores": [rounded(result["score"]) for result in results[:-1]],
    }
    if not results:
        return told | {"interval": None, "games": [], "samples": [], "notes": ""}
    result, interval = results[-1], json.loads(results[-1]["interval"])
    return told | {
        "interval": interval and list(map(rounded, interval)),
        "games": json.loads(result["games"]),
        "samples": json.loads(result["samples"]),
        "notes": result["notes"] + result["hidden_notes"] * with_hidden,
    }


def _within_the_hour(store: Store, entrant: Row) -> list[float]:
    query = "SELECT at FROM submissions WHERE entrant = ? AND at > ? ORDER BY at"
    return [row["at"] for row in store.rows(query, entrant["id"], time.time() - _HOUR)]
