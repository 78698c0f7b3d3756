"""One client's conversation, whatever carries it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from hatgame.errors import GameError
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.lobby import hosting
from hatgame_server.lobby.allowance import Allowance
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.lobby.peer import Peer, encode, error_notice
from hatgame_server.lobby.plan import plan_table
from hatgame_server.lobby.practice import Practice, plan_practice, start_practice
from hatgame_server.lobby.room import Room

MAX_UNANSWERED = 1000
BURST, PER_SECOND = 2000, 100
"""What a connection may spend. An accepted answer is free, and anything else costs 1, 1 more for
each KiB, and this:"""
_COSTS = {"say": 50, "join": 20, "watch": 20, "host": 20, "ready": 20, "practise": 100}
_GUESSED = (Code.NO_TABLE, Code.WRONG_TOKEN)


class Session:
    def __init__(self, lobby: Lobby, peer: Peer, address: str) -> None:
        self._address = address
        self._lobby = lobby
        self._peer = peer
        self._room: Room | None = None
        self.connected = True
        self._allowance = Allowance(BURST, PER_SECOND)
        self._unanswered = 0
        self._in_order: asyncio.Lock | None = None

    @property
    def busy(self) -> bool:
        """Whether it is in an open room, or is waiting for an answer."""
        return self._unanswered > 0 or self._in_a_room()

    def receive(self, text: bytes) -> None:
        if not self.connected:
            return
        try:
            request = requests.parse_request(text)
            if isinstance(request, requests.Answer):
                sitting, seat = self._own_room(request.id).place_of(self._peer, request.id)
                sitting.answer(seat, request)
            elif self.charge(len(text), _COSTS.get(request.type, 0)):
                self._handle(request)
        except RefusalError as refusal:
            if self.charge(len(text)):
                self.refuse(refusal)

    def charge(self, size: int, extra: int = 0) -> bool:
        """Return whether the client can afford a message. If not, it is sent away."""
        if self.connected and not self._allowance.spend(1 + size // 1024 + extra):
            self._peer.send(encode(error_notice(RefusalError(Code.TOO_FAST, "too many messages"))))
            self.disconnect()
            self._peer.close()
        return self.connected

    def refuse(self, refusal: RefusalError) -> None:
        # Never logged: an error in mid-round would tell who has tried to answer.
        self._tell(error_notice(refusal))

    def disconnect(self) -> None:
        self.connected = False
        self._move_to(None)

    def _handle(self, request: requests.NoAnswer) -> None:
        peer = self._peer
        match request:
            case requests.Ping():
                self._tell(notices.Pong())
            case requests.Join():
                with self._guessing(request.token):
                    self._enter(request.code, request.token).join(peer, request)
            case requests.Watch():
                with self._guessing():
                    self._enter(request.code).watch(peer, request)
            case requests.Host():
                self._hosted(request)
                self._enter(request.code, request.host_token).board.show_to(peer, host=True)
            case requests.Start():
                self._start(self._hosted(request))
            case requests.Leave():
                self._leave(self._own_room())
            case requests.Say():
                sitting, seat = self._own_room().place_of(peer)
                sitting.apply(sitting.table.say(seat, request.text))
            case requests.Open():
                self._require_key(request.key)
                self._later(partial(self._open, request))
            case requests.Practise():
                self._later(partial(self._practise, request))
            case requests.Ready():
                self._later(self._own_practice().next_round)
            case requests.Hint():
                self._own_practice().hint()
            case order:
                if not (self._room and self._room.board.readers.get(peer)):
                    raise RefusalError(Code.NOT_HOST, "only a host may do that; send `host` first")
                self._later(partial(hosting.obey, order, self._room, self._lobby.house))

    async def _open(self, request: requests.Open) -> None:
        self._lobby.require_space()
        async with self._lobby.planning:
            plan = await asyncio.to_thread(plan_table, request)
        self._lobby.open(plan, self._peer)

    async def _practise(self, request: requests.Practise) -> None:
        lobby = self._lobby
        lobby.require_space(practice=True)
        self._require_free()
        keyed = lobby.fits_key(request.key, self._address)
        plan, offer = await plan_practice(request, lobby.house, keyed)
        lobby.require_space(practice=True)
        self._require_free()
        if self.connected:
            self._move_to(room := lobby.open(plan))
            start_practice(room, lobby.house, self._peer, request, offer)

    def _start(self, room: Room) -> None:
        if room.closed or not room.sittings:
            raise RefusalError(Code.NO_TABLE, "this room has no table to start")
        for sitting in room.sittings:
            sitting.apply(sitting.table.start(sitting.now()))
        room.outbox.tell(self._peer, notices.Starting())

    def _leave(self, room: Room) -> None:
        if room.practice:
            room.guest_at(self._peer)
            room.close("the practice is over")
        else:
            room.leave(self._peer)

    def _later(self, work: Callable[[], Awaitable[None]]) -> None:
        """Do a request that has to wait for something, after this client's earlier ones."""
        if self._unanswered == MAX_UNANSWERED:
            raise RefusalError(Code.TOO_FAST, "wait for the answers to your earlier requests")
        self._unanswered += 1
        in_order = self._in_order = self._in_order or asyncio.Lock()

        async def attempt() -> None:
            try:
                async with in_order:
                    await work()
            except RefusalError as refusal:
                self.refuse(refusal)
            except GameError as error:
                self.refuse(RefusalError(Code.BAD_GAME, str(error)))
            finally:
                self._unanswered -= 1

        self._lobby.run(attempt())

    def _tell(self, notice: notices.Notice) -> None:
        if self._room:
            self._room.outbox.tell(self._peer, notice)  # in order with what the room has sent
        else:
            self._peer.send(encode(notice))

    def _require_key(self, key: str | None) -> None:
        if not self._lobby.fits_key(key, self._address):
            given = "that is not it" if key else "none was given"
            problem = f"opening a table needs this server's key, and {given}"
            raise RefusalError(Code.WRONG_KEY, problem)

    def _hosted(self, request: requests.Host | requests.Start) -> Room:
        with self._guessing(request.host_token):
            room = self._lobby.room(request.code, even_closed=True)
            if not room.fits_host_token(request.host_token):
                raise RefusalError(Code.WRONG_TOKEN, "that is not this table's host token")
        return room

    @contextmanager
    def _guessing(self, token: str | None = None) -> Iterator[None]:
        """Count a wrong code. A token cannot be guessed, so whoever has one is never locked out."""
        if token is None:
            self._lobby.addresses.require_a_guess_left(self._address)
        try:
            yield
        except RefusalError as refusal:
            if refusal.code in _GUESSED:
                self._lobby.addresses.guessed_wrong(self._address)
            raise

    def _own_room(self, turn: int | None = None) -> Room:
        if self._room is None:
            raise RefusalError(Code.NOT_SEATED, "this connection holds no seat; join first", turn)
        return self._room

    def _own_practice(self) -> Practice:
        room = self._own_room()
        room.guest_at(self._peer)
        if room.practice is None:
            raise RefusalError(Code.NOT_NOW, "that is only for practice")
        return room.practice

    def _in_a_room(self) -> bool:
        return self._room is not None and self._room.has(self._peer) and not self._room.closed

    def _require_free(self) -> None:
        if self._in_a_room():
            problem = "this connection is at a table already; use one connection for each seat"
            raise RefusalError(Code.ALREADY_JOINED, problem)

    def _enter(self, code: str, token: str | None = None) -> Room:
        if not (token and self._room and self._room.holds(self._peer, token)):
            self._require_free()
        self._move_to(room := self._lobby.room(code, even_closed=token is not None))
        return room

    def _move_to(self, room: Room | None) -> None:
        if self._room:
            self._room.forget(self._peer)
        self._room = room
