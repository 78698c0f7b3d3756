"""Records as the log's rows. The caller holds the transaction."""

import json
import sqlite3
from dataclasses import asdict
from typing import NamedTuple, Protocol

from hatgame.rules import Game
from hatgame.views import Small
from hatgame_server.executioner.effects import Played
from hatgame_server.executioner.settings import Settings
from hatgame_server.log.packing import pack

_NUMBER = "(SELECT number FROM tables WHERE id = ?)"


class Opening(NamedTuple):
    code: str
    host_token_hash: str
    secret: bytes
    chosen_hats: Small | None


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
        block = record.outcomes
        totals = (block.rounds, int(block.won.sum()), int(block.right.sum()), block.faults)
        db.execute(
            f"INSERT INTO blocks VALUES ({_NUMBER}, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                table.id,
                record.first_round,
                record.first_deal,
                now,
                *totals,
                pack(table.game, block),
            ),
        )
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
