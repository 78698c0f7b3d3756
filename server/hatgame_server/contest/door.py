"""Where remote entries come in: the ordinary protocol, with an entry's token for a table's code.

`TOKEN` leads to the entry's first unfinished game, and `TOKEN-2` to the second game of the file.
"""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic_core import to_json
from websockets.asyncio.server import Server, ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

from hatgame_protocol import MAX_MESSAGE_BYTES, notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.addresses import listen
from hatgame_server.contest.links import Message, parse
from hatgame_server.contest.matches import Match
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.remote import Guest, RemoteSeat, RemoteTable
from hatgame_server.executioner.seating import token_hash

T = TypeVar("T")

_MAX_UNREAD_BYTES = 8 << 20
_SILENT = logging.Logger(__name__, logging.CRITICAL)  # a stranger's bad handshake is no news


class Door:
    def __init__(
        self, plan: Plan, matches: Sequence[Match], tokens: Mapping[str, str], resumed: bool
    ) -> None:
        self.url = ""
        self.tables: dict[str, RemoteTable] = {}
        self._practice = plan.seed is not None
        self._guests = {token_hash(token): Guest(plan.wait) for token in tokens.values()}
        # A bot that sat out a restart must not take a new turn for one that it has answered.
        first_id = int(time.time() * 1e6) if resumed else 1
        for match in matches:
            guest = self._guests[token_hash(tokens[match.line_up[0].name])]
            table = self.tables[match.id] = RemoteTable(match, guest, first_id)
            guest.tables[plan.games.index(match.game) + 1] = table

    @contextmanager
    def open(self, host: str, port: int) -> Iterator[None]:
        """Serve from a thread of its own."""
        listener = listen(host, port)
        self.url = f"ws://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/ws"
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()

        def run(work: Coroutine[Any, Any, T]) -> T:
            return asyncio.run_coroutine_threadsafe(work, loop).result()

        server = run(self._start(listener))
        try:
            yield
        finally:
            run(self._stop(server))
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def end(self, match: Match, score: notices.Score) -> None:
        """Tell the seats their totals, which are on disk by now."""
        table = self.tables[match.id]
        table.over = True
        end = notices.End(reason="finished", practice=self._practice, trust="remote", **dict(score))
        for seat in table.seats:
            if tell := seat.tell:
                tell(dict(end))

    async def _start(self, listener: socket.socket) -> Server:
        return await serve(
            self._attend,
            sock=listener,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            ping_timeout=60,
            close_timeout=2,
            logger=_SILENT,
        )

    async def _stop(self, server: Server) -> None:
        for table in self.tables.values():
            table.over = True
        server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait_closed(), 3)
        for connection in list(server.connections):
            connection.transport.abort()

    async def _attend(self, connection: ServerConnection) -> None:
        visit = _Visit(self, connection)
        try:
            with suppress(ConnectionClosed):
                async for text in connection:
                    try:
                        visit.receive(text)
                    except RefusalError as error:
                        visit.refuse(error)
        finally:
            visit.stand_up()

    def find(self, code: str, seat_token: str | None = None) -> RemoteTable:
        token, _, number = code.strip().lower().partition("-")
        guest = self._guests.get(token_hash(token))
        for game, table in guest.tables.items() if guest else ():
            returning = seat_token is None or seat_token.startswith(table.match.id)
            if number in ("", str(game)) and returning and not table.over:
                return table
        problem = "that entry has no such game left to play" if guest else "no entry has that token"
        raise RefusalError(Code.NO_TABLE, problem)

    def introduce(self, table: RemoteTable) -> dict[str, Any]:
        return {
            "table": table.match.id,
            "game": table.match.game.to_json(),
            "rounds": table.match.rounds,
            "pace": None,
            "practice": self._practice,
            "score": dict(notices.Score()),  # seats are sent no results
        }


class _Visit:
    """One connection."""

    def __init__(self, door: Door, connection: ServerConnection) -> None:
        self._door = door
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        self._place: tuple[RemoteTable, RemoteSeat] | None = None

    def receive(self, text: str | bytes) -> None:
        message = parse(text)
        if self._place and isinstance(message, dict) and "id" in message:
            table, seat = self._place
            if seat.tell == self.tell and seat.answer(message):  # the seat judges the call
                table.guest.heard_from()
                return
        match request := requests.parse_request(text):
            case requests.Watch():
                table = self._door.find(request.code)
                name = table.match.line_up[0].name
                names = [name if seat.tell else None for seat in table.seats]
                self._send({"type": "watching", "names": names, **self._door.introduce(table)})
            case requests.Join():
                self._sit_down(request)
            case requests.Leave():
                self.stand_up()
                self._send({"type": "left"})
            case requests.Call() | requests.Calls() | requests.Forfeit():
                code = Code.TOO_LATE if self._place else Code.NOT_SEATED
                raise RefusalError(code, f"turn {request.id} is not open here", request.id)
            case _:
                raise RefusalError(Code.UNKNOWN_TYPE, "a tournament opens its own tables")

    def refuse(self, error: RefusalError) -> None:
        self._send({"type": "error", "code": error.code, "message": str(error), "id": error.turn})

    def stand_up(self) -> None:
        if self._place and (seat := self._place[1]).tell == self.tell:
            seat.tell = None
            seat.present.clear()
        self._place = None

    def tell(self, message: Message) -> None:
        """Send from any thread."""
        with suppress(RuntimeError):  # the door has closed
            self._loop.call_soon_threadsafe(self._send, message)

    def _sit_down(self, join: requests.Join) -> None:
        """The entry's token is the authority. A seat's token only says where it was sitting."""
        if self._place:
            raise RefusalError(Code.ALREADY_JOINED, "this connection holds a seat already")
        table = self._door.find(join.code, join.token)
        tokens = [f"{table.match.id}.{number}" for number in range(len(table.seats))]
        free = [number for number, seat in enumerate(table.seats) if not seat.tell]
        if join.token is not None:
            if join.token not in tokens:
                raise RefusalError(Code.WRONG_TOKEN, "that token holds no seat at this table")
            number = tokens.index(join.token)
        elif not free:
            raise RefusalError(Code.TABLE_FULL, f"all {len(tokens)} seats are taken")
        elif (number := free[0] if join.seat is None else join.seat) not in free:
            code = Code.SEAT_TAKEN if 0 <= number < len(tokens) else Code.NO_SEAT
            raise RefusalError(code, f"that seat is not free; seat {free[0]} is")

        seat = table.seats[number]
        if seat.tell:
            seat.tell({"type": "error", "code": Code.REPLACED, "message": "resumed elsewhere"})
        place = {"seat": number, "token": tokens[number]}
        self._send({"type": "welcome", **place, **self._door.introduce(table)})
        self._place, seat.tell, seat.wanted_batch = (table, seat), self.tell, join.batch
        seat.repeat_turn()
        seat.present.set()

    def _send(self, message: Message) -> None:
        # Never wait for a peer, which may have stopped reading.
        broadcast([self._connection], to_json(message).decode())
        if self._connection.transport.get_write_buffer_size() > _MAX_UNREAD_BYTES:
            self._connection.transport.abort()
