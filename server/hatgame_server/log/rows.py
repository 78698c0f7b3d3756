"""Records as the log's rows. The caller holds the transaction."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple, Protocol

from hatgame.rules import Game
from hatgame.views import Small
from hatgame_server.executioner.effects import Played
from hatgame_server.executioner.settings import Settings
from hatgame_server.log.packing import pack

_NUMBER = "(SELECT number FROM tables WHERE id = ?)"
_ROWS_AT_ONCE = 50


class Opening(NamedTuple):
    code: str
    host_token_hash: str
    secret: bytes
    chosen_hats: Small | None


class Kept(NamedTuple):
    """A room's state or a guest's, as a restart will need it. None forgets it."""

    room: str
    guest: str
    state: str | None


class Logged(Protocol):
    """What the log needs to know of a table."""

    id: str
    game: Game
    settings: Settings


def insert(
    db: sqlite3.Connection, table: Logged, next_round: int, record: NamedTuple, now: float
) -> None:
    """Any record but an opening or a block of rounds is an event, named after its class."""
    if isinstance(record, Played):
        insert_blocks(db, [(table, record)], now)
    elif isinstance(record, Opening):
        rules = (json.dumps(table.game.to_json()), json.dumps(asdict(table.settings)))
        chosen = None if record.chosen_hats is None else json.dumps(record.chosen_hats.T.tolist())
        db.execute(
            "INSERT INTO tables VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (table.id, record.code, now, *rules, record.host_token_hash, record.secret, chosen),
        )
    else:
        kind, data = type(record).__name__.lower(), json.dumps(record._asdict())
        db.execute(
            f"INSERT INTO events VALUES (NULL, {_NUMBER}, ?, ?, ?, ?)",
            (table.id, now, next_round, kind, data),
        )


def insert_blocks(
    db: sqlite3.Connection, blocks: Sequence[tuple[Logged, Played]], now: float
) -> None:
    # Many rows to a statement: each statement hands the interpreter to the event loop and back.
    for start in range(0, len(blocks), _ROWS_AT_ONCE):
        some, values = blocks[start : start + _ROWS_AT_ONCE], list[object]()
        for table, played in some:
            values += (table.id, played.first_round, played.first_deal, now, *played.totals())
            values.append(pack(table.game, played.outcomes))
        rows = ", ".join([f"({_NUMBER}, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(some))
        db.execute(f"INSERT INTO blocks VALUES {rows}", values)


def keep(db: sqlite3.Connection, kept: Kept) -> None:
    if kept.state is not None:
        db.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", kept)
    else:  # a room takes its guests with it
        db.execute("DELETE FROM kept WHERE room = ?1 AND ?2 IN (guest, '')", kept[:2])
