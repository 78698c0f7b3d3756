"""The open tables, by code."""

import asyncio
import hmac
import secrets
from pathlib import Path

import structlog

from hatgame.errors import GameError
from hatgame.text import brief
from hatgame_protocol import requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Error, Opened
from hatgame_server.executioner.seating import token_hash
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.peer import Peer, encode, error_notice
from hatgame_server.lobby.plan import Plan, plan_table
from hatgame_server.lobby.room import Room
from hatgame_server.log.database import LogError
from hatgame_server.log.writer import LogWriter, Opening

MAX_TABLES = 10_000
LINGER_SECONDS = 300

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and no O or I to misread

logger = structlog.get_logger()


class Lobby:
    def __init__(self, db: Path, key: str | None) -> None:
        self.failure: asyncio.Future[LogError] = asyncio.get_running_loop().create_future()
        self._log = LogWriter(db, self._fail)
        self._key = key
        self._rooms: dict[str, Room] = {}
        self._one_at_a_time = asyncio.Lock()
        self._requests: set[asyncio.Task[None]] = set()
        self._closing = False

    def room(self, code: str, *, resuming: bool = False) -> Room:
        """Find an open table. A seat that was away at the end may still come for the score."""
        room = self._rooms.get(code.strip().upper())
        if room is None:
            raise RefusalError(Code.NO_TABLE, f"no open table has the code {brief(code)}")
        if room.table.end and not resuming:
            raise RefusalError(Code.NO_TABLE, f"the table with the code {brief(code)} has ended")
        return room

    def open(self, plan: Plan, host: Peer | None = None) -> Room:
        code = None
        while code is None or code in self._rooms:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))
        table = Table(secrets.token_hex(16), plan.game, plan.settings)
        self._rooms[code] = room = Room(table, code, plan.dealer, self._log)
        opened = Opened(table=table.id, code=code, host_token=secrets.token_urlsafe(24))
        opening = Opening(code, token_hash(opened.host_token), plan.secret, plan.chosen_hats)
        room.open(opening, opened, host)
        room.ended.add_done_callback(lambda _: self._retire(room))
        logger.info("table opened", table=table.id, game=plan.game.name, players=plan.game.players)
        return room

    def request_table(self, request: requests.Open, host: Peer) -> None:
        """Open a table for a client, which gets `opened` or an error in due course."""
        if self._key and not hmac.compare_digest(
            token_hash(request.key or ""), token_hash(self._key)
        ):
            given = "that is not it" if request.key else "none was given"
            problem = f"opening a table needs this server's key, and {given}"
            raise RefusalError(Code.WRONG_KEY, problem)
        if self._closing:
            raise RefusalError(Code.SERVER_FULL, "this server is shutting down")
        if len(self._rooms) + len(self._requests) >= MAX_TABLES:
            raise RefusalError(Code.SERVER_FULL, f"this server holds at most {MAX_TABLES:,} tables")
        task = asyncio.create_task(self._plan_and_open(request, host))
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    async def stop(self) -> None:
        """End every table, and wait until that is on disk and announced."""
        self._stop_opening()
        for room in self._rooms.values():
            room.stop()
        await self._log.drain()
        await asyncio.sleep(0)  # the writer's callbacks

    def close(self) -> None:
        self._log.close()

    async def _plan_and_open(self, request: requests.Open, host: Peer) -> None:
        try:
            # Finding how to deal can take seconds. The lock keeps tables in the order asked for.
            async with self._one_at_a_time:
                self.open(await asyncio.to_thread(plan_table, request), host)
        except GameError as error:
            host.send(encode(error_notice(RefusalError(Code.BAD_GAME, str(error)))))

    def _retire(self, room: Room) -> None:
        if room.table.end and not self.failure.done():
            summary = room.table.end.model_dump(include={"reason", "rounds", "wins", "faults"})
            logger.info("table ended", table=room.table.id, **summary)
        asyncio.get_running_loop().call_later(LINGER_SECONDS, self._rooms.pop, room.code)

    def _fail(self, error: LogError) -> None:
        self._stop_opening()
        self.failure.set_result(error)
        notice = Error(code=Code.SERVER_FAULT, message="the server cannot write its log")
        for room in self._rooms.values():
            room.abandon(notice)

    def _stop_opening(self) -> None:
        self._closing = True
        for task in self._requests:
            task.cancel()
