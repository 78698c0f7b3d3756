"""The one writer. It works off the event loop, and commits all that is waiting in one go."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from hatgame_server.executioner.effects import Record
from hatgame_server.executioner.table import Table
from hatgame_server.log.database import LogError, open_for_writing
from hatgame_server.log.rows import Opening, insert

__all__ = ["LogWriter", "Opening"]


class _Entry(NamedTuple):
    table: Table
    next_round: int
    records: Sequence[Opening | Record]
    on_disk: Callable[[], None]


class LogWriter:
    def __init__(self, path: Path, on_failure: Callable[[LogError], None]) -> None:
        self._path = path
        self._on_failure = on_failure
        self._db = open_for_writing(path)
        self._thread = ThreadPoolExecutor(1, "hatgame-log")
        self._waiting: list[_Entry] = []
        self._task: asyncio.Task[None] | None = None
        self._failed = False

    def append(
        self, table: Table, records: Sequence[Opening | Record], on_disk: Callable[[], None]
    ) -> None:
        """Commit these records after all earlier ones, then call back. After a failure, never."""
        if self._failed:
            return
        self._waiting.append(_Entry(table, table.score.rounds + 1, records, on_disk))
        if self._task is None:
            self._task = asyncio.create_task(self._commit_all())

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
                entries, self._waiting = self._waiting, []
                await loop.run_in_executor(self._thread, self._commit, entries)
                for entry in entries:
                    loop.call_soon(entry.on_disk)  # apart, so that one table cannot fail another
        except Exception as error:
            self._failed = True
            self._on_failure(LogError(f"cannot write the log {self._path}: {error}"))
        finally:
            self._task = None

    def _commit(self, entries: list[_Entry]) -> None:
        now = time.time()
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for entry in entries:
                for record in entry.records:
                    insert(self._db, entry.table, entry.next_round, record, now)
