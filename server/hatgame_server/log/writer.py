"""The one writer. It works off the event loop, and commits all that is waiting in one go."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from hatgame_server.executioner.effects import Played, Record
from hatgame_server.executioner.table import Table
from hatgame_server.log import rows
from hatgame_server.log.database import LogError, open_for_writing

_GATHER_SECONDS = 0.005

OnDisk = Callable[[], None]


class _Event(NamedTuple):
    table: Table
    next_round: int
    record: rows.Opening | Record


class LogWriter:
    """Each method commits after all that came before, and then calls back. After a failure, never.

    All that is given within one turn of the event loop is committed together, or not at all.
    """

    def __init__(self, path: Path, on_failure: Callable[[LogError], None]) -> None:
        self._path = path
        self._on_failure = on_failure
        self._db = open_for_writing(path)
        self._thread = ThreadPoolExecutor(1, "hatgame-log")
        self._waiting: list[_Event | rows.Kept] = []
        self._callbacks: list[OnDisk] = []
        self._task: asyncio.Task[None] | None = None
        self._failed = False

    def append(
        self, table: Table, records: Sequence[rows.Opening | Record], on_disk: OnDisk
    ) -> None:
        self._add([_Event(table, table.score.rounds + 1, record) for record in records], on_disk)

    def keep(self, kept: rows.Kept, on_disk: OnDisk) -> None:
        self._add([kept], on_disk)

    async def drain(self) -> None:
        while self._task:
            await asyncio.shield(self._task)

    def close(self) -> None:
        self._failed = True
        self._thread.shutdown()
        self._db.close()

    def _add(self, entries: Sequence[_Event | rows.Kept], on_disk: OnDisk) -> None:
        if not self._failed:
            self._waiting += entries
            self._callbacks.append(on_disk)
            self._task = self._task or asyncio.create_task(self._commit_all())

    async def _commit_all(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                entries, self._waiting = self._waiting, []
                callbacks, self._callbacks = self._callbacks, []
                await loop.run_in_executor(self._thread, self._commit, entries)
                for on_disk in callbacks:
                    loop.call_soon(on_disk)  # apart, so that one table cannot fail another
                if len(self._callbacks) > 1:  # it is busy, and a commit costs as much as a round
                    await asyncio.sleep(_GATHER_SECONDS)
        except Exception as error:
            self._failed = True
            self._on_failure(LogError(f"cannot write the log {self._path}: {error}"))
        finally:
            self._task = None

    def _commit(self, entries: list[_Event | rows.Kept]) -> None:
        now, blocks = time.time(), []
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for entry in entries:
                if isinstance(entry, rows.Kept):
                    rows.keep(self._db, entry)
                elif isinstance(entry.record, Played):
                    blocks.append((entry.table, entry.record))
                else:
                    rows.insert(self._db, *entry, now)
            rows.insert_blocks(self._db, blocks, now)
