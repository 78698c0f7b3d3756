"""The rooms of one server, by code."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import structlog

from hatgame.text import brief
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.log.database import LogError
from hatgame_server.log.recovery import list_rooms
from hatgame_server.log.writer import LogWriter
from hatgame_server.rooms.house import House
from hatgame_server.rooms.plan import Plan
from hatgame_server.rooms.practice import Practice
from hatgame_server.rooms.restart import bring_back
from hatgame_server.rooms.room import Room, Services
from hatgame_server.table.outbox import Peer
from hatgame_server.table.seats import token_hash
from hatgame_server.table.table import Table
from hatgame_server.table.uptime import Uptime

R = TypeVar("R", bound=Room)

MAX_ROOMS = 10_000
MAX_PRACTICE_ROOMS = 300
LINGER_SECONDS = 300
TIDY_SECONDS = 60

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and no O or I to misread

logger = structlog.get_logger()


class Referee(Protocol):
    def answer(self, seat: int, answer: requests.Answer) -> None: ...


class Place(Protocol):
    """What a code leads to: a room, or a remote entry's match in a contest."""

    closed: bool

    def join(self, peer: Peer, join: requests.Join) -> None: ...
    def watch(self, peer: Peer, watch: requests.Watch) -> None: ...
    def seat_of(self, peer: Peer, turn: int | None = None) -> tuple[Referee, int]: ...
    def takes_illegal_call(self, peer: Peer, text: bytes) -> bool: ...
    def leave(self, peer: Peer) -> None: ...
    def tell(self, peer: Peer, notice: notices.Notice) -> None: ...
    def has(self, peer: Peer) -> bool: ...
    def forget(self, peer: Peer) -> None: ...


FindMatch = Callable[[str, str | None], Place]
"""Takes a code and any seat's token, and refuses with `no_table` if they lead nowhere."""


class Lobby:
    def __init__(
        self, db: Path, house: Sequence[str], keeps_rooms: bool, find_match: FindMatch | None
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self.failure: asyncio.Future[LogError] = self._loop.create_future()
        self.ready = asyncio.Event()
        """Set once any rooms from before a restart are back, so that their codes work."""
        self.db = db
        self.visitors_house = House(house)
        self.house = House(house, studio=self.visitors_house)
        self.planning = asyncio.Lock()
        """Finding how to deal can take seconds of CPU, so it is done for one table at a time."""
        self.visitors_planning = asyncio.Lock()
        """The same for visitors' own games, which no host should have to wait for."""
        log = LogWriter(db, self._fail)
        self.services = Services(log, self.house, self.visitors_house, Uptime(), keeps_rooms)
        self._find_match = find_match
        self._tidying = self._loop.call_later(TIDY_SECONDS, self.tidy)
        self._rooms: dict[str, Room] = {}
        self._practices: set[Room] = set()
        self._past_practices: dict[Room, asyncio.TimerHandle] = {}
        self._archive: dict[str, str] = {}
        """The ids, by code, of the rooms that are only in the log."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = False

    # Finding

    def room(self, code: str, *, even_closed: bool = False) -> Room:
        """Find an open room. Those who were away at its end may still come for the score."""
        room = self._rooms.get(_standard(code))
        if room is None:
            raise RefusalError(Code.NO_TABLE, f"no open table has the code {brief(code)}")
        if room.closed and not even_closed:
            raise RefusalError(Code.NO_TABLE, f"the table with the code {brief(code)} has ended")
        return room

    def place(self, code: str, token: str | None, *, even_closed: bool) -> Place:
        if self._find_match and _standard(code) not in self._rooms:
            return self._find_match(code, token)
        return self.room(code, even_closed=even_closed)

    def is_host(self, token: str) -> bool:
        hashed = token_hash(token)
        return any(r.host_token_hash == hashed and not r.closed for r in self._rooms.values())

    def open_tables(self) -> list[Table]:
        tables = (runner.table for room in self._rooms.values() for runner in room.runners)
        return [table for table in tables if not table.end]

    # Opening

    def require_space(self, *, practice: bool = False) -> None:
        """Practice has rooms of its own, and so never takes a host's."""
        hosts_rooms = len(self._rooms) - len(self._practices) - len(self._past_practices)
        if not practice and hosts_rooms >= MAX_ROOMS:
            raise RefusalError(Code.SERVER_FULL, f"this server holds at most {MAX_ROOMS:,} rooms")
        if practice and len(self._practices) >= MAX_PRACTICE_ROOMS:
            problem = f"{MAX_PRACTICE_ROOMS} people are practising here, which is the most"
            raise RefusalError(Code.SERVER_FULL, problem)

    def open(self, plan: Plan, host: Peer | None = None) -> Room:
        room, host_token = self.new_room(Room, plan)
        if not plan.request.gather:
            room.open_table(plan)
        room.keep()
        if host:
            table = room.table.id if room.runners else ""
            room.tell(host, notices.Opened(table=table, code=room.code, host_token=host_token))
        return room

    def new_room(self, kind: type[R], plan: Plan) -> tuple[R, str]:
        """Make an empty room. Return its host token too."""
        self.require_space(practice=kind is Practice)
        code = None
        while code is None or code in self._rooms or code in self._archive:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        host_token = secrets.token_urlsafe(24)
        room = kind(secrets.token_hex(16), code, token_hash(host_token), plan, self.services)
        self._add(room)
        return room, host_token

    async def reopen_rooms(self) -> None:
        """Bring back what the last server left open. Call it before any client can connect."""
        for room_id, code, closed in list_rooms(self.db):
            self._archive[code] = room_id
            if not closed:
                await self.recall(code)

    def is_archived(self, code: str) -> bool:
        return _standard(code) in self._archive

    async def recall(self, code: str) -> None:
        """Fetch a room from the log, if that is where it is."""
        if not self.is_archived(code := _standard(code)):
            return
        async with self.planning:
            if room_id := self._archive.get(code):
                try:
                    self._add(await bring_back(self.db, room_id, self.services))
                except ValueError as error:  # rules that this version refuses must stop no other
                    logger.error("a room cannot be reopened", room=room_id, why=str(error))
                del self._archive[code]

    def _add(self, room: Room) -> None:
        self._rooms[room.code] = room
        if isinstance(room, Practice):
            self._practices.add(room)
        room.ended.add_done_callback(lambda _: self._linger(room))

    def _linger(self, room: Room) -> None:
        timer = self._loop.call_later(LINGER_SECONDS, self._put_away, room)
        if room in self._practices:
            self._practices.remove(room)
            self._past_practices[room] = timer
            if len(self._past_practices) > MAX_PRACTICE_ROOMS:
                self._put_away(next(iter(self._past_practices)))

    def _put_away(self, room: Room) -> None:
        del self._rooms[room.code]
        if timer := self._past_practices.pop(room, None):
            timer.cancel()
        if room.store.log:
            self._archive[room.code] = room.id

    # Running and stopping

    def tidy(self, now: float | None = None) -> None:
        self._tidying.cancel()
        self._tidying = self._loop.call_later(TIDY_SECONDS, self.tidy)
        for room in self._rooms.values():
            if not room.closed:
                room.tidy(now or time.monotonic())

    def run(self, work: Callable[[], Coroutine[None, None, None]]) -> None:
        """Do a client's slow request in the background. It is dropped if the server stops."""
        if self._closing:
            raise RefusalError(Code.SERVER_FULL, "this server is shutting down")
        task = asyncio.create_task(work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def stop(self) -> None:
        """Bring play to a halt, and wait until that is on disk and announced."""
        self._stop_opening()
        for room in self._rooms.values():
            room.shut_down()
        await self.services.log.drain()
        await asyncio.sleep(0)  # the writer's callbacks

    def close(self) -> None:
        self.services.uptime.close()
        self.services.log.close()

    def _fail(self, error: LogError) -> None:
        self._stop_opening()
        self.failure.set_result(error)
        notice = notices.Error(code=Code.SERVER_FAULT, message="the server cannot write its log")
        for room in self._rooms.values():
            room.abandon(notice)

    def _stop_opening(self) -> None:
        self._closing = True
        self._tidying.cancel()
        for task in self._tasks:
            task.cancel()


def _standard(code: str) -> str:
    return code.strip().upper()
