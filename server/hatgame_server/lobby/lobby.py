"""The open rooms, by code."""

import asyncio
import hmac
import secrets
import time
from collections.abc import Coroutine, Sequence
from pathlib import Path

import structlog

from hatgame.text import brief
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Error, Opened
from hatgame_server.executioner.seating import token_hash
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.allowance import Addresses
from hatgame_server.lobby.house import House
from hatgame_server.lobby.metrics import Metrics
from hatgame_server.lobby.peer import Peer
from hatgame_server.lobby.plan import Plan
from hatgame_server.lobby.reopening import reopen
from hatgame_server.lobby.room import Room
from hatgame_server.lobby.services import Services
from hatgame_server.lobby.tidying import tidy
from hatgame_server.log.database import LogError
from hatgame_server.log.recovery import kept_rooms
from hatgame_server.log.writer import LogWriter

MAX_ROOMS = 10_000
MAX_PRACTICE_ROOMS = 300
LINGER_SECONDS = 300
HOSTED_LINGER_SECONDS = 12 * 3600
TIDY_SECONDS = 60

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and no O or I to misread

logger = structlog.get_logger()


class Lobby:
    def __init__(self, db: Path, key: str | None, house: Sequence[str], keeps_rooms: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self.failure: asyncio.Future[LogError] = self._loop.create_future()
        self.ready = asyncio.Event()
        """Set once any rooms from before a restart are back, so that their codes work."""
        self.db = db
        self.house = House(house)
        self.addresses = Addresses()
        self.planning = asyncio.Lock()
        """Finding how to deal can take seconds of CPU, so it is done for one table at a time."""
        self._log = LogWriter(db, self._fail)
        metrics = Metrics(self._count_tables, self._count_seats)
        self.services = Services(self._log, metrics, keeps_rooms)
        self._tidying = self._loop.call_later(TIDY_SECONDS, self.tidy)
        self._key = key
        self._rooms: dict[str, Room] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False

    @property
    def has_key(self) -> bool:
        return self._key is not None

    def fits_key(self, key: str | None, address: str) -> bool:
        if self._key is None or not key:
            return self._key is None
        self.addresses.require_a_guess_left(address)
        if not (fits := hmac.compare_digest(token_hash(key), token_hash(self._key))):
            self.addresses.guessed_wrong(address)
        return fits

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
        practising = (room.practice and not room.closed for room in self._rooms.values())
        if practice and sum(map(bool, practising)) >= MAX_PRACTICE_ROOMS:
            problem = f"{MAX_PRACTICE_ROOMS} people are practising here, which is the most"
            raise RefusalError(Code.SERVER_FULL, problem)

    def open(self, plan: Plan, host: Peer | None = None) -> Room:
        self.require_space()
        code = None
        while code is None or code in self._rooms:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        host_token = secrets.token_urlsafe(24)
        room = Room(secrets.token_hex(16), code, token_hash(host_token), plan, self.services)
        self._add(room)
        room.open()
        table = room.table.id if room.sittings else ""
        if host:
            room.outbox.tell(host, Opened(table=table, code=code, host_token=host_token))
        return room

    async def reopen_rooms(self) -> None:
        """Bring back what a killed server left open. Call it before any client can connect."""
        kept = kept_rooms(self.db)
        if any(guest["strategy"] for room in kept for guest in room.guests.values()):
            await self.house.strategies()
        for room in kept:
            try:
                self._add(reopen(room, self.services, self.house))
            except ValueError as error:  # rules that this version refuses must not stop the rest
                logger.error(
                    "a room cannot be reopened", tables=room.state["tables"], why=str(error)
                )

    def tidy(self, now: float | None = None) -> None:
        self._tidying.cancel()
        self._tidying = self._loop.call_later(TIDY_SECONDS, self.tidy)
        self.addresses.forget_the_innocent()
        for room in self._rooms.values():
            if not room.closed:
                tidy(room, now or time.monotonic())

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
            room.keeper.forget_room()
        await self._log.drain()
        await asyncio.sleep(0)  # the writer's callbacks

    def close(self) -> None:
        self._log.close()

    def _open_tables(self) -> list[Table]:
        tables = (sitting.table for room in self._rooms.values() for sitting in room.sittings)
        return [table for table in tables if not table.end]

    def _count_tables(self) -> int:
        return len(self._open_tables())

    def _count_seats(self) -> int:
        return sum(len(table.seating.occupants) for table in self._open_tables())

    def _add(self, room: Room) -> None:
        self._rooms[room.code] = room
        room.ended.add_done_callback(lambda _: self._linger(room))

    def _linger(self, room: Room) -> None:
        """Keep a closed room for those who come back for the score, or a host for the CSV."""
        hosted = room.plan.request.gather and not room.practice
        self._loop.call_later(
            HOSTED_LINGER_SECONDS if hosted else LINGER_SECONDS, self._forget, room
        )

    def _forget(self, room: Room) -> None:
        if self._rooms.pop(room.code, None):
            room.keeper.forget_room()

    def _fail(self, error: LogError) -> None:
        self._stop_opening()
        self.failure.set_result(error)
        notice = Error(code=Code.SERVER_FAULT, message="the server cannot write its log")
        for room in self._rooms.values():
            room.abandon(notice)

    def _stop_opening(self) -> None:
        self._closing = True
        self._tidying.cancel()
        for task in self._tasks:
            task.cancel()
