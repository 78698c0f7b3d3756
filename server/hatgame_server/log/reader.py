"""Read finished rounds back. It works while a server writes, and never hands out a secret."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from hatgame.errors import InputError
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.text import brief
from hatgame_protocol.notices import Score
from hatgame_server.log import records
from hatgame_server.log.database import LogError, open_for_reading

_TABLES = "SELECT number, id, code, opened_at, game, settings FROM tables"


class LoggedTable(NamedTuple):
    number: int
    id: str
    code: str
    opened: datetime
    game: Game
    settings: records.Settings
    status: str
    """`finished`, `stopped`, or `open`: in play, or waiting for its server to start again."""
    score: Score
    restarts: int
    """How often it came back after a restart, voiding any round in play."""
    line_ups: list[tuple[int, list[records.Seated | None]]]
    """Who sat where, from round 1 and from each round in which a seat changed hands."""
    chosen_rounds: frozenset[int] | None
    """Those whose hats the host chose. None if every round is practice."""

    @property
    def names(self) -> list[str | None]:
        return _names(self.line_ups[-1][1])

    def seated_in(self, number: int) -> list[records.Seated | None]:
        return self.line_ups[bisect_right(self.line_ups, number, key=lambda pair: pair[0]) - 1][1]

    def names_in(self, number: int) -> list[str | None]:
        return _names(self.seated_in(number))

    def is_practice(self, number: int) -> bool:
        return self.chosen_rounds is None or number in self.chosen_rounds

    def to_json(self) -> dict[str, Any]:
        return {
            "table": self.id,
            "code": self.code,
            "opened": self.opened.isoformat(timespec="seconds"),
            "game": self.game.name,
            "fingerprint": self.game.fingerprint,
            "players": self.game.players,
            "colours": self.game.colours,
            "names": self.names,
            "status": self.status,
            **self.score.model_dump(),
            "restarts": self.restarts,
            "practice": self.settings.practice,
            "trust": self.settings.trust,
        }


def _names(seated: list[records.Seated | None]) -> list[str | None]:
    return [each.name if each else None for each in seated]


@contextmanager
def read_log(path: Path) -> Iterator["LogReader"]:
    with closing(open_for_reading(path)) as db:
        try:
            yield LogReader(db)
        except sqlite3.Error as error:
            raise LogError(f"cannot read the log {path}: {error}") from None


class LogReader:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def tables(self, start: int = 1) -> Iterator[LoggedTable]:
        """Yield the tables from this `number` on, oldest first."""
        rows = self.db.execute(f"{_TABLES} WHERE number >= ? ORDER BY number", [start])
        return map(self._table, rows)

    def table(self, name: str) -> LoggedTable:
        """Find a table by its id, the start of its id, its code, or `last`."""
        wanted = name.strip().lower()
        rows = self.db.execute(
            f"""{_TABLES} WHERE ?1 = 'last' OR code = upper(?1) OR instr(id, ?1) = 1
                ORDER BY number DESC LIMIT 2""",
            [wanted.encode(errors="replace").decode()],
        ).fetchall()
        if not rows:
            raise InputError(f"the log has no table {brief(name)}; `hatgame tables` lists them")
        if len(rows) > 1 and wanted != "last":
            raise InputError(
                f"{brief(name)} fits several tables; name one by its id, from `hatgame tables`"
            )
        return self._table(rows[0])

    def tables_named(self, name: str) -> list[LoggedTable]:
        """Find a table as `table` does, or all that a room's code has stood for."""
        code = name.strip().upper().encode(errors="replace").decode()
        rows = self.db.execute(f"{_TABLES} WHERE code = ? ORDER BY number", [code]).fetchall()
        return list(map(self._table, rows)) or [self.table(name)]

    def table_with_id(self, table_id: str) -> LoggedTable | None:
        """Find a table for a stranger, who must know the whole id."""
        row = self.db.execute(f"{_TABLES} WHERE id = ?", [table_id]).fetchone()
        return row and self._table(row)

    def blocks(self, table: LoggedTable, start: int = 1) -> Iterator[tuple[int, Outcomes]]:
        """Yield each block with its first round's number, from the one that holds `start`."""
        rows = self.db.execute(
            """SELECT first_round, rounds, packed FROM blocks
               WHERE table_number = ?1 AND first_round >= (
                   SELECT max(first_round) FROM blocks WHERE table_number = ?1 AND first_round <= ?2
               ) ORDER BY first_round""",
            (table.number, start),
        )
        return (
            (first, records.unpack(table.game, rounds, packed)) for first, rounds, packed in rows
        )

    def rounds(self, table: LoggedTable, start: int = 1) -> Iterator[tuple[int, Outcome]]:
        for first, block in self.blocks(table, start):
            numbered = enumerate(block.each(), first)
            yield from ((number, outcome) for number, outcome in numbered if number >= start)

    def played_at(self, table: LoggedTable, number: int) -> datetime:
        query = """SELECT at FROM blocks WHERE table_number = ? AND first_round <= ?
                   ORDER BY first_round DESC LIMIT 1"""
        [moment] = self.db.execute(query, (table.number, number)).fetchone()
        return datetime.fromtimestamp(moment, UTC)

    def events(self, table_number: int) -> Iterator[tuple[int, records.Event]]:
        """Yield each event, oldest first, with the round that was next."""
        query = "SELECT next_round, kind, data FROM events WHERE table_number = ? ORDER BY number"
        for next_round, kind, data in self.db.execute(query, [table_number]):
            yield next_round, records.EVENTS[kind](**json.loads(data))

    def _table(self, row: tuple[int, str, str, float, str, str]) -> LoggedTable:
        number, table_id, code, opened_at, rules, given = row
        game = Game.from_json(json.loads(rules))
        status, settings, restarts = "open", records.Settings(**json.loads(given)), 0
        changes: list[tuple[int, int, records.Seated | None]] = []
        chosen = set()
        for next_round, event in self.events(number):
            match event:
                case records.Seated():
                    changes.append((next_round + event.late, event.seat, event))
                case records.Unseated():
                    changes.append((next_round, event.seat, None))
                case records.Chosen():
                    chosen.add(next_round)
                case records.Voided():
                    restarts += 1
                case records.Ended():
                    status = event.reason
        seated: list[records.Seated | None] = [None] * game.players
        line_ups = {1: seated}
        for first_round, seat, occupant in sorted(changes, key=lambda change: change[0]):
            if first_round not in line_ups:
                seated = line_ups[first_round] = seated.copy()
            seated[seat] = occupant
        rounds, wins, right, faults = self.db.execute(
            """SELECT total(rounds), total(wins), total(right_guesses), total(faults)
               FROM blocks WHERE table_number = ?""",
            [number],
        ).fetchone()
        return LoggedTable(
            number=number,
            id=table_id,
            code=code,
            opened=datetime.fromtimestamp(opened_at, UTC),
            game=game,
            settings=replace(settings, practice=settings.practice or bool(chosen)),
            status=status,
            score=Score(rounds=rounds, wins=wins, right=right, faults=faults),
            restarts=restarts,
            line_ups=list(line_ups.items()),
            chosen_rounds=None if settings.practice else frozenset(chosen),
        )
