"""Read back the rooms that a server left open, deal secrets included."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from hatgame_server.executioner.past import Past
from hatgame_server.executioner.seating import Occupant
from hatgame_server.log.database import LogError, open_for_reading
from hatgame_server.log.reader import LoggedTable, LogReader

State = dict[str, Any]


class KeptTable(NamedTuple):
    logged: LoggedTable
    secret: bytes
    chosen_hats: list[list[int]] | None
    past: Past


class KeptRoom(NamedTuple):
    id: str
    state: State
    guests: dict[str, State]
    tables: list[KeptTable]


def kept_rooms(path: Path) -> list[KeptRoom]:
    rooms: dict[str, dict[str, State]] = defaultdict(dict)
    with closing(open_for_reading(path)) as db:
        try:
            for room, guest, state in db.execute("SELECT room, guest, state FROM kept"):
                rooms[room][guest] = json.loads(state)
            own = {room: guests.pop("") for room, guests in rooms.items() if "" in guests}
            return [
                KeptRoom(room, state, rooms[room], [_table(db, each) for each in state["tables"]])
                for room, state in own.items()
            ]
        except sqlite3.Error as error:
            raise LogError(f"cannot read the log {path}: {error}") from None


def _table(db: sqlite3.Connection, table_id: str) -> KeptTable:
    reader = LogReader(db)
    logged = reader.table_with_id(table_id)
    assert logged  # it was committed together with its room
    secret, chosen, next_deal = db.execute(
        """SELECT secret, chosen_hats, (
               SELECT first_deal + rounds FROM blocks WHERE table_number = number
               ORDER BY first_round DESC LIMIT 1
           ) FROM tables WHERE number = ?""",
        [logged.number],
    ).fetchone()
    past = Past(logged.score, logged.status, next_deal=next_deal or 0)
    for kind, _, data in reader.events(logged.number):
        match kind:
            case "seated":
                past.occupants[data["seat"]] = Occupant(data["name"], data["token_hash"])
            case "unseated":
                del past.occupants[data["seat"]]
            case "reserved":
                past.reserved_deals, past.reserved_turns = data["deals"], data["turns"]
            case "voided":
                past.next_deal = max(past.next_deal, data["next_deal"])
            case "released":
                past.released = True
    return KeptTable(logged, secret, json.loads(chosen or "null"), past)
