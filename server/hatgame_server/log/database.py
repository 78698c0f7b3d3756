"""The log's file: its schema, and opening it without harming anything else."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

from hatgame.errors import HatgameError, InputError

APPLICATION_ID = int.from_bytes(b"HATS")
BUSY_SECONDS = 10

_TABLES_AND_ROUNDS = (
    """CREATE TABLE tables (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        code TEXT NOT NULL,
        opened_at REAL NOT NULL,
        game TEXT NOT NULL,      -- the canonical form, as JSON
        settings TEXT NOT NULL,  -- JSON
        host_token_hash TEXT NOT NULL,
        secret BLOB NOT NULL,
        chosen_hats TEXT         -- JSON
    )""",
    """CREATE TABLE events (
        number INTEGER PRIMARY KEY,
        table_number INTEGER NOT NULL REFERENCES tables,
        at REAL NOT NULL,
        next_round INTEGER NOT NULL,
        kind TEXT NOT NULL,
        data TEXT NOT NULL       -- JSON
    )""",
    "CREATE INDEX events_by_table ON events (table_number)",
    """CREATE TABLE blocks (
        table_number INTEGER NOT NULL REFERENCES tables,
        first_round INTEGER NOT NULL,
        first_deal INTEGER NOT NULL,
        at REAL NOT NULL,
        rounds INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        right_guesses INTEGER NOT NULL,
        faults INTEGER NOT NULL,
        packed BLOB NOT NULL,
        PRIMARY KEY (table_number, first_round)
    )""",
)
_ROOMS = (
    """CREATE TABLE kept (      -- what a restart needs; a room's rows go when it does
        room TEXT NOT NULL,
        guest TEXT NOT NULL,     -- the hash of its token, or empty for the room itself
        state TEXT NOT NULL,     -- JSON
        PRIMARY KEY (room, guest)
    )""",
)
_LASTING_ROOMS = (
    "ALTER TABLE blocks ADD COLUMN packing INTEGER NOT NULL DEFAULT 1",
    "CREATE TABLE server (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE room_parts (
        room TEXT NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        state TEXT NOT NULL,     -- JSON
        PRIMARY KEY (room, kind, name)
    )""",
    """INSERT INTO room_parts
       SELECT room, CASE guest WHEN '' THEN 'room' ELSE 'guest' END, guest, state FROM kept""",
    # The ids of guests who had gone were not kept, so leave them a wide berth.
    """INSERT INTO room_parts
       SELECT room, 'next_guest', '',
              json_object('id', 10000 + max(coalesce(json_extract(state, '$.id'), 0)))
       FROM kept GROUP BY room""",
    "DROP TABLE kept",
)
_MIGRATIONS = (_TABLES_AND_ROUNDS, _ROOMS, _LASTING_ROOMS)
"""Each takes a log to the next version. Add to them; never change one."""
SCHEMA_VERSION = len(_MIGRATIONS)


class Schema(NamedTuple):
    application_id: int
    migrations: Sequence[Sequence[str]]


_LOG = Schema(APPLICATION_ID, _MIGRATIONS)


class LogError(HatgameError):
    """The log failed while in use."""


class DamageError(LogError):
    def __init__(self, path: Path, what: str) -> None:
        advice = "`hatgame export` saves every round that is whole; then use another --db"
        super().__init__(f"the log {path} is damaged: {what}. {advice}")


def open_for_writing(path: Path, schema: Schema = _LOG) -> sqlite3.Connection:
    with _explained(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            # The owner's alone: it holds the deal secrets of tables in play.
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        for each in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
            if each.exists() and not os.access(each, os.W_OK):
                problem = f"cannot write the log {path}: {each.name} is read-only"
                raise InputError(f"{problem}; make it writable, with any -wal and -shm beside it")
        db = sqlite3.connect(
            path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        with _closed_on_error(db):
            _version(db, path, schema)  # refuse a foreign file before changing anything in it
            _use_wal(db)
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops short of the disk
            with db:
                db.execute("BEGIN IMMEDIATE")
                for statement in chain(*schema.migrations[_version(db, path, schema) :]):
                    db.execute(statement)
                # Even with nothing to change, these prove that the file can be written.
                db.execute(f"PRAGMA application_id = {schema.application_id}")
                db.execute(f"PRAGMA user_version = {len(schema.migrations)}")
        return db


def claim(path: Path, if_taken: str) -> sqlite3.Connection:
    """Become the one server or tournament that runs this log, until the result is closed."""
    # SQLite's own lock, since it works on every system and dies with its process.
    with _explained(path, "write"):
        lock = sqlite3.connect(f"{path.resolve()}-lock", timeout=0, isolation_level=None)
        with _closed_on_error(lock):
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise InputError(if_taken) from None
        return lock


def open_for_reading(path: Path) -> sqlite3.Connection:
    with _explained(path, "read"):
        if not path.exists():
            raise InputError(f"there is no log at {path}; play a game first, or name one with --db")
        # A reader of a WAL file needs to make files beside it, unless nothing can be writing.
        # They would take a read-only log's mode, and stay read-only after it.
        writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
        frozen = not writable and not Path(f"{path}-wal").exists()
        uri = f"{sqlite_uri(path.resolve())}?mode=ro{'&immutable=1' if frozen else ''}"
        db = sqlite3.connect(uri, timeout=BUSY_SECONDS, uri=True)
        with _closed_on_error(db):
            db.execute("PRAGMA writable_schema = ON")  # or a file that was cut short cannot be read
            if not _version(db, path):
                raise InputError(f"{path} is empty: no game has been logged in it")
        return db


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network drive's server is made part of the path."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), "/:")


def _version(db: sqlite3.Connection, path: Path, schema: Schema = _LOG) -> int:
    """Return a log's version, or 0 for a blank file, and refuse anything else."""
    application, version, objects = db.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
           FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    # SQLite takes a file of one byte for an empty database.
    if not (application or version or objects) and path.stat().st_size != 1:
        return 0
    if application != schema.application_id:
        raise InputError(
            f"{path} is not a hatgame log, so it was left alone; name another with --db"
        )
    if version > len(schema.migrations):
        raise InputError(
            f"{path} is a log of a newer hatgame (schema {version}); upgrade to use it"
        )
    return int(version)


def _use_wal(db: sqlite3.Connection) -> None:
    # This pragma ignores the busy timeout when two processes create a log at the same moment.
    give_up = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)


@contextmanager
def _closed_on_error(db: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        db.close()
        raise


@contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; the log is a file, such as {path / 'hats.db'}")
        yield
    except FileExistsError as error:
        raise InputError(
            f"cannot {verb} the log {path}: {error.filename} is not a folder"
        ) from None
    except OSError as error:
        raise InputError(f"cannot {verb} the log {path}: {error.strerror}") from None
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            problem = f"{path} is not a hatgame log, or else its start has been overwritten"
            raise InputError(f"{problem}; name another with --db") from None
        if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
            raise DamageError(path, "SQLite finds it malformed") from None
        raise InputError(f"cannot {verb} the log {path}: {error}") from None
