"""The contest's SQLite file, and its calendar.

It is apart from the server's log, so that a big upload or a busy judge never delays a round.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hatgame.errors import InputError
from hatgame.times import in_words, iso
from hatgame_server.log.database import Schema, open_for_writing

Row = dict[str, Any]

_FIRST = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",  # JSON
    """CREATE TABLE entrants (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        folded TEXT NOT NULL UNIQUE,
        token_hash TEXT UNIQUE,
        roster TEXT NOT NULL DEFAULT '{}',     -- JSON: the cells of its row
        reference TEXT,                        -- a reference bot's fingerprint
        withdrawn INTEGER NOT NULL DEFAULT 0,
        chosen INTEGER REFERENCES submissions,
        due REAL NOT NULL DEFAULT 0            -- the earliest is served first
    )""",
    """CREATE TABLE submissions (
        number INTEGER PRIMARY KEY,
        entrant INTEGER NOT NULL REFERENCES entrants,
        at REAL NOT NULL,
        file TEXT NOT NULL,
        waiting INTEGER NOT NULL DEFAULT 1,    -- 0 if not, 1 to be scored, 2 to be scored again
        stage TEXT,                            -- while the judge has it
        crashes INTEGER NOT NULL DEFAULT 0,
        result INTEGER REFERENCES results,     -- the latest
        score REAL                             -- that result's, so that the board reads less
    )""",
    "CREATE INDEX submissions_by_entrant ON submissions (entrant, number)",
    "CREATE INDEX submissions_waiting ON submissions (waiting) WHERE waiting > 0",
    """CREATE TABLE sources (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        zip BLOB NOT NULL
    )""",
    """CREATE TABLE results (                  -- scoring again adds a row, and changes none
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        at REAL NOT NULL,
        score REAL,                            -- null if it failed
        interval TEXT NOT NULL,                -- JSON
        samples TEXT NOT NULL,                 -- JSON
        unseen REAL NOT NULL,
        folds BLOB NOT NULL,                   -- little-endian 32-bit floats
        games TEXT NOT NULL,                   -- JSON
        notes TEXT NOT NULL,
        hidden_notes TEXT NOT NULL             -- what its bot said about hidden games
    )""",
    "CREATE INDEX results_by_submission ON results (submission)",
)
_SCHEMA = Schema(int.from_bytes(b"HATC"), migrations=[_FIRST])
_NEVER = 1e12


class ClosedError(InputError):
    """It is too late for this."""


class Store:
    """Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "contest.db"
        self.samples = folder / "samples.db"
        self.kit = folder / "kit.zip"
        self.final = folder / "final"
        self._db = open_for_writing(self.path, _SCHEMA)
        self._db.row_factory = sqlite3.Row
        self._lock = threading.RLock()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is done inside is on disk by its end, or none of it. They nest."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield

    def rows(self, query: str, *values: object) -> list[Row]:
        with self._lock:
            return list(map(dict, self._db.execute(query, values)))

    def row(self, query: str, *values: object) -> Row | None:
        return next(iter(self.rows(query, *values)), None)

    def run(self, statement: str, *values: object) -> int:
        """Return the id of the row that it adds, if it adds one."""
        with self._lock:
            return self._db.execute(statement, values).lastrowid or 0

    @property
    def version(self) -> tuple[int, int]:
        """It changes whenever either process changes anything."""
        with self._lock:
            return self._db.execute("PRAGMA data_version").fetchone()[0], self._db.total_changes

    def __getitem__(self, name: str) -> Any:
        row = self.row("SELECT value FROM settings WHERE name = ?", name)
        return row and json.loads(row["value"])

    def __setitem__(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    # The calendar

    @property
    def phase(self) -> str:
        """`open`, then `closed` while the queue and the final are played, and then `final`."""
        if self["finished"]:
            return "final"
        return "open" if time.time() < (self["closes"] or _NEVER) else "closed"

    @property
    def frozen_at(self) -> float | None:
        """If the board is frozen, it leaves out what has been sent since this moment."""
        hours, closes = self["freeze_hours"], self["closes"]
        moment = self["freezes"] or (closes - 3600 * hours if hours and closes else _NEVER)
        return moment if moment <= time.time() and self.phase != "final" else None

    def calendar(self) -> Row:
        return {"phase": self.phase, "closes": iso(self["closes"]), "frozen": iso(self.frozen_at)}

    def require_open(self) -> None:
        if self.phase != "open":
            now = in_words(time.time())
            raise ClosedError(f"the contest closed at {in_words(self['closes'])}; it is now {now}")

    def require_unfinished(self) -> None:
        if self.phase == "final":
            raise ClosedError("the final has been played and its games revealed, so it is too late")

    def close_now(self) -> None:
        with self.transaction():
            if self.phase == "open":
                self["freezes"] = self.frozen_at or _NEVER  # so that no score is taken back
                self["closes"] = time.time()

    def extend(self, closes: float) -> None:
        with self.transaction():
            self.require_unfinished()
            if closes <= time.time():
                raise InputError(f"{in_words(closes)} has passed; to end it now, close it")
            if self.phase == "closed":
                self["freezes"] = None
            self["closes"] = closes

    def freeze(self, frozen: bool) -> None:
        with self.transaction():
            self.require_unfinished()
            self["freezes"] = (self.frozen_at or time.time()) if frozen else _NEVER
