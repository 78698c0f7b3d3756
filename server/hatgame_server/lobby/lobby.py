"""The open rooms, by code."""

import asyncio
import hmac
import secrets
from collections.abc import Coroutine, Sequence
from pathlib import Path

from hatgame.text import brief
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Error, Opened
from hatgame_server.executioner.seating import token_hash
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.house import House
from hatgame_server.lobby.metrics import Metrics
from hatgame_server.lobby.peer import Peer
from hatgame_server.lobby.plan import Plan
from hatgame_server.lobby.practice import Practice
from hatgame_server.lobby.room import Room
from hatgame_server.lobby.services import Services
from hatgame_server.log.database import LogError
from hatgame_server.log.writer import LogWriter

MAX_ROOMS = 10_000
MAX_PRACTICE_ROOMS = 300
LINGER_SECONDS = 300

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and no O or I to misread


class Lobby:
    def __init__(self, db: Path, key: str | None, house: Sequence[str] = ()) -> None:
        self.failure: asyncio.Future[LogError] = asyncio.get_running_loop().create_future()
        self.db = db
        self.house = House(house)
        self.practices: dict[Room, Practice] = {}
        self.planning = asyncio.Lock()
        """Finding how to deal can take seconds of CPU, so it is done for one table at a time."""
        self._log = LogWriter(db, self._fail)
        self.services = Services(self._log, Metrics(self._count_tables, self._count_seats))
        self._key = key
        self._rooms: dict[str, Room] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False

    def is_key(self, key: str | None) -> bool:
        return self._key is not None and self.fits_key(key)

    def fits_key(self, key: str | None) -> bool:
        return not self._key or hmac.compare_digest(token_hash(key or ""), token_hash(self._key))

    def room(self, code: str, *, even_closed: bool = False) -> Room:
        """Find an open room. Those who were away at its end may still come for the score."""
        room = self._rooms.get(code.strip().upper())
        if room is None:
            raise RefusalError(Code.NO_TABLE, f"no open table has the code {brief(code)}")
        if room.closed and not even_closed:
            raise RefusalError(Code.NO_TABLE, f"the table with the code {brief(code)} has ended")
        return room

    def require_space(self, *, practice: bool = False) -> None:
        if self._closing:
            raise RefusalError(Code.SERVER_FULL, "this server is shutting down")
        if len(self._rooms) >= MAX_ROOMS:
            raise RefusalError(Code.SERVER_FULL, f"this server holds at most {MAX_ROOMS:,} rooms")
        if practice and len(self.practices) >= MAX_PRACTICE_ROOMS:
            problem = f"{MAX_PRACTICE_ROOMS} people are practising here, which is the most"
            raise RefusalError(Code.SERVER_FULL, problem)

    def open(self, plan: Plan, host: Peer | None = None) -> Room:
        self.require_space()
        code = None
        while code is None or code in self._rooms:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        host_token = secrets.token_urlsafe(24)
        self._rooms[code] = room = Room(code, token_hash(host_token), plan, self.services)
        table = room.table.id if room.sittings else ""
        if host:
            room.outbox.tell(host, Opened(table=table, code=code, host_token=host_token))
        room.ended.add_done_callback(lambda _: self._retire(room))
        return room

    def run(self, work: Coroutine[None, None, None]) -> None:
        """Do a client's slow request in the background. It is dropped if the server stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def stop(self) -> None:
        """End every table, and wait until that is on disk and announced."""
        self._stop_opening()
        for room in self._rooms.values():
            room.close("the server has shut down")
        await self._log.drain()
        await asyncio.sleep(0)  # the writer's callbacks
        await self.house.close()

    def close(self) -> None:
        self._log.close()

    def _open_tables(self) -> list[Table]:
        tables = (sitting.table for room in self._rooms.values() for sitting in room.sittings)
        return [table for table in tables if not table.end]

    def _count_tables(self) -> int:
        return len(self._open_tables())

    def _count_seats(self) -> int:
        return sum(len(table.seating.occupants) for table in self._open_tables())

    def _retire(self, room: Room) -> None:
        self.practices.pop(room, None)
        asyncio.get_running_loop().call_later(LINGER_SECONDS, self._rooms.pop, room.code)

    def _fail(self, error: LogError) -> None:
        self._stop_opening()
        self.failure.set_result(error)
        notice = Error(code=Code.SERVER_FAULT, message="the server cannot write its log")
        for room in self._rooms.values():
            room.abandon(notice)

    def _stop_opening(self) -> None:
        self._closing = True
        for task in self._tasks:
            task.cancel()
