"""Read finished rounds back. It works while a server writes, and never hands out a secret."""

import json
import sqlite3
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from hatgame.errors import GameError, InputError
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.text import brief
from hatgame_protocol.notices import Score
from hatgame_server.log import records
from hatgame_server.log.database import DamageError, LogError, open_for_reading

_TABLES = "SELECT number, id, code, opened_at, game, settings FROM tables"
_BLOCK = """SELECT first_round, first_deal, rounds, wins, right_guesses, faults, packed
            FROM blocks WHERE rowid = ? AND table_number = ?"""
_DAMAGE = (sqlite3.DatabaseError, ValueError, LookupError, TypeError, struct.error, OverflowError)
_NO_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
_MOST_BYTES_CHECKED = 32 << 20  # more would hold up a server's start for many seconds

OnDamage = Callable[[str], None]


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
def read_log(path: Path, on_damage: OnDamage | None = None) -> Iterator["LogReader"]:
    with closing(open_for_reading(path)) as db:
        try:
            yield LogReader(db, on_damage)
        except sqlite3.Error as error:
            raise LogError(f"cannot read the log {path}: {error}") from None


def require_whole(path: Path) -> None:
    """Refuse to add to a damaged log, where new results could be lost too."""
    with suppress(InputError), read_log(path) as log:  # the writer deals with what is no log
        if log.size <= _MOST_BYTES_CHECKED:
            log.check_file()
            for table in log.tables():
                for _ in log.packed_blocks(table):
                    pass
        else:
            log.check_length()


class LogReader:
    def __init__(self, db: sqlite3.Connection, on_damage: OnDamage | None = None) -> None:
        """Damage raises DamageError or, with `on_damage`, is named to that and skipped."""
        self.db = db
        self._path = Path(db.execute("PRAGMA database_list").fetchone()[2])
        self._on_damage = on_damage

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def check_length(self) -> None:
        # After a power cut, the rest of a page may be waiting in the write-ahead file.
        if (ahead := Path(f"{self._path}-wal")).exists() and ahead.stat().st_size:
            return
        if self.size % self.db.execute("PRAGMA page_size").fetchone()[0]:
            self._damaged("its end has been cut off")

    def check_file(self) -> None:
        """Find what reading may never come across, such as a row that an index has lost."""
        self.check_length()
        with self._guarding("its structure is broken"):
            if self.db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError

    def tables(self, start: int = 1) -> Iterator[LoggedTable]:
        """Yield the tables from this `number` on, oldest first."""
        with self._guarding("its list of tables is broken"):
            for row in self._rows("tables", "number >= ? ORDER BY number", start):
                with self._guarding(f"the rules of its table number {row} cannot be read"):
                    yield self._table(
                        self.db.execute(f"{_TABLES} WHERE number = ?", [row]).fetchone()
                    )

    def table(self, name: str) -> LoggedTable:
        """Find a table by its id, the start of its id, its code, or `last`."""
        wanted = name.strip().lower()
        rows = self.db.execute(
            f"""{_TABLES} WHERE :name = 'last' OR code = upper(:name) OR instr(id, :name) = 1
                ORDER BY number DESC LIMIT 2""",
            {"name": wanted.encode(errors="replace").decode()},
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
        for first, rounds, packed in self.packed_blocks(table, start):
            yield first, records.unpack(table.game, rounds, packed)

    def packed_blocks(self, table: LoggedTable, start: int = 1) -> Iterator[tuple[int, int, bytes]]:
        """Each is fetched by itself, so that a broken page costs only the blocks on it."""
        where = """table_number = ? AND first_round >= (
                       SELECT coalesce(max(first_round), 0) FROM blocks
                       WHERE table_number = ? AND first_round <= ?
                   ) ORDER BY first_round"""
        name, expected, lost = f"table {table.id[:8]}", start, False
        with self._guarding(f"the list of the rounds of {name} is broken"):
            for row in self._rows("blocks", where, table.number, table.number, start):
                if not (block := self._whole_block(table, row)):
                    lost = True
                    continue
                if lost:
                    self._damaged(f"rounds {expected:,} to {block[0] - 1:,} of {name} are lost")
                yield block
                expected, lost = block[0] + block[1], False
        if lost:
            self._damaged(f"the rounds of {name} are lost from {expected:,} on")

    def _whole_block(self, table: LoggedTable, row: int) -> tuple[int, int, bytes] | None:
        with self._guarding(None):
            *numbers, packed = self.db.execute(_BLOCK, [row, table.number]).fetchone()
            if records.is_whole(table.game, numbers, packed):
                return numbers[0], numbers[2], packed
        return None

    def rounds(self, table: LoggedTable, start: int = 1) -> Iterator[tuple[int, Outcome]]:
        for first, block in self.blocks(table, start):
            numbered = enumerate(block.each(), first)
            yield from ((number, outcome) for number, outcome in numbered if number >= start)

    def played_at(self, table: LoggedTable, number: int) -> datetime:
        query = """SELECT at FROM blocks WHERE table_number = ? AND first_round <= ?
                   ORDER BY first_round DESC LIMIT 1"""
        [moment] = self.db.execute(query, (table.number, number)).fetchone()
        return datetime.fromtimestamp(moment, UTC)

    def events(self, table_number: int, table_id: str) -> Iterator[tuple[int, records.Event]]:
        """Yield each event, oldest first, with the round that was next."""
        query = "SELECT next_round, kind, data FROM events WHERE table_number = ? ORDER BY number"
        with self._guarding(f"who sat at table {table_id[:8]} cannot be read"):
            for next_round, kind, data in self.db.execute(query, [table_number]):
                yield int(next_round), records.EVENTS[kind](**json.loads(data))

    def _rows(self, name: str, where: str, *values: int) -> Iterator[int]:
        """List rows by their ids. If the index is broken, the rows themselves may not be."""
        query = f"SELECT rowid FROM {name} WHERE {where}"
        with self._guarding(f"its index of {name} is broken"):
            rows = (row for (row,) in self.db.execute(query, values))
            # A salvage lists them all first, so that the scan below repeats none.
            yield from list(rows) if self._on_damage else rows
            return
        scan = query.replace(f"FROM {name}", f"FROM {name} NOT INDEXED")
        yield from (row for (row,) in self.db.execute(scan, values))

    @contextmanager
    def _guarding(self, what: str | None) -> Iterator[None]:
        """Skip the rest of the block if it meets damage. With None, the caller names that."""
        try:
            yield
        except _DAMAGE as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NO_DAMAGE:
                raise
            if isinstance(error, GameError) and not self._on_damage:  # it may only be newer
                raise
            if what:
                self._damaged(what)

    def _damaged(self, what: str) -> None:
        if not self._on_damage:
            raise DamageError(self._path, what) from None
        self._on_damage(what)

    def _table(self, row: tuple[int, str, str, float, str, str]) -> LoggedTable:
        number, table_id, code, opened_at, rules, given = row
        game = Game.from_json(json.loads(rules))
        status, settings, restarts = "open", records.Settings(**json.loads(given)), 0
        changes: list[tuple[int, int, records.Seated | None]] = []
        chosen = set()
        for next_round, event in self.events(number, table_id):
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
        score = Score()
        with self._guarding(f"the score of table {table_id[:8]} cannot be read"):
            rounds, wins, right, faults = self.db.execute(
                """SELECT total(rounds), total(wins), total(right_guesses), total(faults)
                   FROM blocks WHERE table_number = ?""",
                [number],
            ).fetchone()
            score = Score(rounds=rounds, wins=wins, right=right, faults=faults)
        return LoggedTable(
            number=number,
            id=table_id,
            code=code,
            opened=datetime.fromtimestamp(opened_at, UTC),
            game=game,
            settings=replace(settings, practice=settings.practice or bool(chosen)),
            status=status,
            score=score,
            restarts=restarts,
            line_ups=list(line_ups.items()),
            chosen_rounds=None if settings.practice else frozenset(chosen),
        )
