"""A damaged log says so, and gives up all that is whole."""

import json
import os
import random
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from hatgame import HatgameError
from hatgame_server.log.database import DamageError, open_for_writing, sqlite_uri
from hatgame_server.log.reader import read_log, require_whole
from tests.support.command import Command
from tests.support.venues import open_venue

ROUNDS = 1500


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The bytes of a log with two tables, and their rounds."""
    db = tmp_path_factory.mktemp("whole") / "log.db"
    command = Command(db.parent, db)
    for game in "rainbow", "ebert":
        command.json("run", game, "-s", "constant", "-n", str(ROUNDS))
    return db.read_bytes(), salvaged(db)[0]


def salvaged(db):
    damage = []
    with read_log(db, on_damage=damage.append) as log:
        log.check_file()
        rounds = {(each.number, *pair) for each in log.tables() for pair in log.rounds(each)}
    return rounds, damage


def largest_block(db):
    with closing(sqlite3.connect(db)) as raw:
        return raw.execute(
            "SELECT first_round, rounds, packed FROM blocks ORDER BY rounds DESC"
        ).fetchone()


def test_overwritten_rounds_are_named_and_the_rest_are_exported(hatgame, db, whole):
    db.write_bytes(data := whole[0])
    first, lost, packed = largest_block(db)
    at = data.index(packed[2000:2064])
    db.write_bytes(data[:at] + b"\xff" * 64 + data[at + 64 :])
    done = hatgame("export", status=1)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(rows) == 2 * ROUNDS - lost
    assert min(hat for row in rows for hat in row["hats"]) == 0
    last = first + lost - 1
    assert (f"from {first:,} on" if last == ROUNDS else f"{first:,} to {last:,} of") in done.stderr


async def test_a_log_that_was_cut_short_is_not_served(db, whole):
    db.write_bytes(whole[0][:-100])
    with pytest.raises(DamageError, match=r"cut off.*hatgame export"):
        async with open_venue(db):
            pass
    rounds, damage = salvaged(db)
    assert (db.read_bytes(), damage[0]) == (whole[0][:-100], "its end has been cut off")
    assert rounds <= whole[1]
    assert len(rounds) >= ROUNDS


def test_no_damage_changes_or_loses_a_round_unnoticed(db, whole):
    (data, rounds), chance, noticed = whole, random.Random(0), 0
    for page in range(0, len(data), 4096):
        at = page + chance.choice([0, 4096 - 64, chance.randrange(4096 - 64)])
        db.write_bytes(data[:at] + chance.randbytes(64) + data[at + 64 :])
        try:
            found, damage = salvaged(db)
        except HatgameError:
            continue  # the file's own header or schema
        assert found <= rounds
        assert damage or found == rounds
        if found != rounds:
            noticed += 1
            with pytest.raises(DamageError):
                require_whole(db)
    assert noticed > 5


def test_reading_a_read_only_log_leaves_nothing_beside_it(db, whole, monkeypatch):
    db.write_bytes(whole[0])
    db.chmod(0o400)
    # As for any user but root, who may write to everything.
    monkeypatch.setattr(os, "access", lambda path, mode: bool(path.stat().st_mode & 0o200))
    assert salvaged(db) == (whole[1], [])
    assert list(db.parent.iterdir()) == [db]
    db.chmod(0o600)
    open_for_writing(db).close()
    db.with_name("log.db-shm").touch(0o400)
    with pytest.raises(HatgameError, match=r"log\.db-shm is read-only"):
        open_for_writing(db)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/logs/a b?#%.db"), "file:///logs/a%20b%3F%23%25.db"),
        (PureWindowsPath(r"C:\logs\log.db"), "file:///C:/logs/log.db"),
        (PureWindowsPath(r"\\server\share\log.db"), "file:////server/share/log.db"),
    ],
)
def test_a_path_becomes_a_uri_with_no_host(path, uri):
    assert sqlite_uri(path) == uri
