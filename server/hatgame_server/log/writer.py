"""Records as rows, and the server's one writer, which commits all that is waiting in one go."""

import asyncio
import json
import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from hatgame.rules import Game
from hatgame_server.log import records
from hatgame_server.log.database import LogError, open_for_writing

_GATHER_SECONDS = 0.025
_LATELY_SECONDS = 0.25
_BLOCKS_AT_ONCE = 50
_NUMBER = "(SELECT number FROM tables WHERE id = ?)"
_KINDS = {shape: kind for kind, shape in [*records.EVENTS.items(), *records.PARTS.items()]}

OnDisk = Callable[[], None]


class TableChange(NamedTuple):
    table: str
    game: Game
    next_round: int
    records: Sequence[records.Record]


class RoomChange(NamedTuple):
    room: str
    name: records.PartName
    part: records.Part | None
    """None forgets it. A room takes its other parts with it."""


Change = TableChange | RoomChange


class _Gathering:
    """A commit costs as much as several rounds, so quick tables wait a moment for each other.

    A table that plays alone, or among slow ones, never waits.
    """

    def __init__(self) -> None:
        self._lately: deque[tuple[float, list[str]]] = deque()
        self._rounds = Counter[str]()
        """How many each table has had in those commits."""
        self._tables: list[str] = []
        self._enough = 0
        self._go = asyncio.Event()

    def add(self, change: Change) -> None:
        if isinstance(change, TableChange) and isinstance(change.records[0], records.Played):
            self._tables.append(change.table)
            if len(self._tables) < self._enough:
                return
        self._go.set()

    async def wait(self) -> None:
        if not self._go.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._go.wait()
        self._go.clear()
        self._lately.append((now := time.monotonic(), self._tables))
        self._rounds.update(self._tables)
        while self._lately[0][0] < now - _LATELY_SECONDS:
            self._rounds -= Counter(self._lately.popleft()[1])
        quick = sum(count > 1 for count in self._rounds.values())
        self._tables, self._enough = [], quick * 3 // 4  # not all, so that play goes on meanwhile


class LogWriter:
    """It works off the event loop. All that it is given in one turn of the loop lands together."""

    def __init__(self, path: Path, on_failure: Callable[[LogError], None]) -> None:
        self._path = path
        self._on_failure = on_failure
        self._db = open_for_writing(path)
        self._thread = ThreadPoolExecutor(1, "hatgame-log")
        self._waiting: list[Change] = []
        self._callbacks: list[OnDisk] = []
        self._task: asyncio.Task[None] | None = None
        self._gathering = _Gathering()
        self._failed = False

    def write(self, change: Change, on_disk: OnDisk) -> None:
        """Commit after all that came before, and then call back. After a failure, never."""
        if not self._failed:
            self._waiting.append(change)
            self._callbacks.append(on_disk)
            self._gathering.add(change)
            self._task = self._task or asyncio.create_task(self._commit_all())

    async def drain(self) -> None:
        while self._task:
            await asyncio.shield(self._task)

    def close(self) -> None:
        self._failed = True
        self._thread.shutdown()
        self._db.close()

    async def _commit_all(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                await self._gathering.wait()
                changes, self._waiting = self._waiting, []
                callbacks, self._callbacks = self._callbacks, []
                await loop.run_in_executor(self._thread, commit, self._db, changes)
                for on_disk in callbacks:
                    loop.call_soon(on_disk)  # apart, so that one table cannot fail another
        except Exception as error:
            self._failed = True
            self._on_failure(LogError(f"cannot write the log {self._path}: {error}"))
        finally:
            self._task = None


class RoomStore:
    """One room's parts in the log. `hold` keeps the room's messages behind each change."""

    def __init__(self, log: LogWriter | None, room: str, hold: Callable[[], OnDisk]) -> None:
        self.log = log
        """None if the room is not to be kept."""
        self.parts: dict[records.PartName, records.Part] = {}
        self._room = room
        self._hold = hold

    def keep(self, part: records.Part, name: str = "") -> None:
        key = type(part), name
        if self.log and self.parts.get(key) != part:  # so that a resume need not wait for the disk
            self.parts[key] = part
            self.log.write(RoomChange(self._room, key, part), self._hold())

    def forget(self, kind: type[records.Part], name: str = "") -> None:
        if self.log and self.parts.pop((kind, name), None):
            self.log.write(RoomChange(self._room, (kind, name), None), self._hold())


def commit(db: sqlite3.Connection, changes: Sequence[Change]) -> None:
    """Write all of these, or none."""
    now, blocks = time.time(), []
    with db:
        db.execute("BEGIN IMMEDIATE")
        for change in changes:
            if isinstance(change, RoomChange):
                _change_room(db, change)
                continue
            for record in change.records:
                if isinstance(record, records.Played):
                    firsts, totals = record[:2], record.totals()
                    packed = records.pack(change.game, record.outcomes, firsts + totals)
                    blocks.append((change.table, *firsts, now, *totals, packed))
                elif isinstance(record, records.Opened):
                    _open_table(db, change, record, now)
                else:
                    kind, data = _KINDS[type(record)], json.dumps(record._asdict())
                    db.execute(
                        f"INSERT INTO events VALUES (NULL, {_NUMBER}, ?, ?, ?, ?)",
                        (change.table, now, change.next_round, kind, data),
                    )
        # Many rows to a statement: each statement hands the interpreter to the event loop and back.
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
            some = blocks[start : start + _BLOCKS_AT_ONCE]
            rows = [f"({_NUMBER}, ?, ?, ?, ?, ?, ?, ?, ?, {records.PACKING})"] * len(some)
            values = [value for block in some for value in block]
            db.execute(f"INSERT INTO blocks VALUES {', '.join(rows)}", values)


def _open_table(
    db: sqlite3.Connection, change: TableChange, opened: records.Opened, now: float
) -> None:
    rules = json.dumps(change.game.to_json()), json.dumps(asdict(opened.settings))
    chosen = None if opened.chosen_hats is None else json.dumps(opened.chosen_hats.T.tolist())
    db.execute(
        "INSERT INTO tables VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (change.table, opened.code, now, *rules, opened.host_token_hash, opened.secret, chosen),
    )


def _change_room(db: sqlite3.Connection, change: RoomChange) -> None:
    room, (shape, name), part = change
    if part is not None:
        row = room, _KINDS[shape], name, json.dumps(part._asdict(), default=str)
        db.execute("INSERT OR REPLACE INTO room_parts VALUES (?, ?, ?, ?)", row)
    elif shape is records.RoomState:
        db.execute("DELETE FROM room_parts WHERE room = ?", [room])
    else:
        query = "DELETE FROM room_parts WHERE room = ? AND kind = ? AND name = ?"
        db.execute(query, (room, _KINDS[shape], name))
