"""Read back what a server needs to go on after a restart, secrets included."""

import json
import secrets
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hatgame_server.log import records
from hatgame_server.log.database import open_for_writing
from hatgame_server.log.reader import LoggedTable, LogReader, read_log


class KeptTable(NamedTuple):
    logged: LoggedTable
    secret: bytes
    chosen_hats: list[list[int]] | None
    next_deal: int
    """The first after those of its finished rounds."""
    events: list[records.Event]


class KeptRoom(NamedTuple):
    id: str
    state: records.RoomState
    parts: dict[records.PartName, records.Part]
    tables: list[KeptTable]


def made_up_key(path: Path) -> str:
    """Make up a server's key, once for each log, so that a host's link outlasts a restart."""
    with closing(open_for_writing(path)) as db:
        db.execute("INSERT OR IGNORE INTO server VALUES ('key', ?)", [secrets.token_hex(12)])
        return str(db.execute("SELECT value FROM server WHERE name = 'key'").fetchone()[0])


def list_rooms(path: Path) -> list[tuple[str, str, bool]]:
    """Give each kept room's id, its code, and whether it has closed."""
    with read_log(path) as log:
        return log.db.execute(
            """SELECT room, json_extract(state, '$.code'), json_extract(state, '$.closed')
               FROM room_parts WHERE kind = 'room'"""
        ).fetchall()


def read_room(path: Path, room: str) -> KeptRoom:
    with read_log(path) as log:
        rows = log.db.execute("SELECT kind, name, state FROM room_parts WHERE room = ?", [room])
        parts = {
            (records.PARTS[kind], name): records.PARTS[kind](**json.loads(state))
            for kind, name, state in rows
        }
        state = parts[records.RoomState, ""]
        assert isinstance(state, records.RoomState)
        return KeptRoom(room, state, parts, [_table(log, each) for each in state.tables])


def _table(log: LogReader, table_id: str) -> KeptTable:
    logged = log.table_with_id(table_id)
    assert logged  # it was committed together with its room
    secret, chosen, next_deal = log.db.execute(
        """SELECT secret, chosen_hats, (
               SELECT first_deal + rounds FROM blocks WHERE table_number = number
               ORDER BY first_round DESC LIMIT 1
           ) FROM tables WHERE number = ?""",
        [logged.number],
    ).fetchone()
    events = [event for _, event in log.events(logged.number, logged.id)]
    return KeptTable(logged, secret, json.loads(chosen or "null"), next_deal or 0, events)
