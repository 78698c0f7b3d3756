"""One client's conversation, whatever carries it: each message is read, paid for and passed on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial

from hatgame.errors import GameError
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.net.limits import Access, Allowance
from hatgame_server.rooms import orders
from hatgame_server.rooms.lobby import Lobby, Place
from hatgame_server.rooms.plan import Plan, plan_table
from hatgame_server.rooms.practice import Practice, log_bytes, plan_practice
from hatgame_server.rooms.room import Room
from hatgame_server.table.outbox import Peer, encode
from hatgame_server.table.seats import not_seated

MAX_UNANSWERED = 1000
BURST, PER_SECOND = 2000, 100
"""What a connection may spend. An accepted answer is free, and anything else costs 1, 1 more for
each KiB, and this:"""
_COSTS = {
    "say": 50,
    "join": 20,
    "watch": 20,
    "host": 20,
    "ready": 20,
    "rename": 50,
    "practise": 100,
}

ByCode = requests.Join | requests.Watch | requests.Host | requests.Start


class Session:
    def __init__(self, lobby: Lobby, access: Access, peer: Peer, address: str) -> None:
        self.connected = True
        self._lobby = lobby
        self._access = access
        self._peer = peer
        self._address = address
        self._place: Place | None = None
        self._allowance = Allowance(BURST, PER_SECOND)
        self._unanswered = 0
        self._keyed = access.key is None
        self._in_order: asyncio.Lock | None = None

    @property
    def busy(self) -> bool:
        """Whether it is in an open room, or is waiting for an answer."""
        return self._unanswered > 0 or self._at_a_table()

    @property
    def seated(self) -> bool:
        return isinstance(place := self._place, Room) and self._peer in place.guests.connected

    def receive(self, text: bytes) -> None:
        if not self.connected:
            return
        try:
            request = requests.parse_request(text)
            if isinstance(request, requests.Answer):
                runner, seat = self._own_place(request.id).seat_of(self._peer, request.id)
                runner.answer(seat, request)
            elif self.charge(len(text), _COSTS.get(request.type, 0)):
                self._handle(request)
        except RefusalError as refusal:
            place = self._place if refusal.code == Code.ILLEGAL_CALL else None
            if not (place and place.takes_illegal_call(self._peer, text)) and self.charge(
                len(text)
            ):
                self.refuse(refusal)

    def charge(self, size: int, extra: int = 0) -> bool:
        """Return whether the client can afford a message. If not, it is sent away."""
        if self.connected and not self._allowance.spend(1 + size // 1024 + extra):
            self.disconnect()
            self.refuse(RefusalError(Code.TOO_FAST, "too many messages"))
            self._peer.close()
        return self.connected

    def refuse(self, refusal: RefusalError) -> None:
        # Never logged: an error in mid-round would tell who has tried to answer.
        self._tell(notices.Error(code=refusal.code, message=str(refusal), id=refusal.turn))

    def disconnect(self) -> None:
        self.connected = False
        self._move_to(None)

    def _handle(self, request: requests.NoAnswer) -> None:
        peer, place = self._peer, self._place
        match request:
            case requests.Ping():
                self._tell(notices.Pong())
            case requests.Join() | requests.Watch() | requests.Host() | requests.Start():
                # The wait for the log would tell someone who is out of guesses that one was right.
                if self._lobby.is_archived(request.code) and self._access.may_guess(self._address):
                    self._later(partial(self._recall, request))
                else:
                    self._arrive(request)
            case requests.Open():
                if not self._access.fits_key(request.key, self._address):
                    given = "that is not it" if request.key else "none was given"
                    problem = f"opening a table needs this server's key, and {given}"
                    raise RefusalError(Code.WRONG_KEY, problem)
                self._later(partial(self._open, request))
            case requests.Practise():
                self._later(partial(self._practise, request))
            case requests.Leave() if isinstance(place, Room) and place.needs_a_stand_in(peer):
                self._later(partial(orders.let_go, peer, place))
            case requests.Leave():
                self._own_place().leave(peer)
            case requests.Say() if isinstance(place, Room):
                place.say(peer, request.text)
            case requests.Ready() if isinstance(place, Practice):
                place.guests.at(peer)
                self._pay_for_a_round(place.plan)
                self._later(place.next_round)
            case requests.Ready() if isinstance(place, Room):
                runner, seat = place.seat_of(peer)
                runner.apply(runner.table.ready(seat, runner.now()))
            case requests.Rename() if isinstance(place, Room):
                place.rename(peer, request.name)
            case requests.Hint() if isinstance(place, Practice):
                place.guests.at(peer)
                place.hint()
            case requests.Say() | requests.Ready() | requests.Rename() | requests.Hint():
                self._own_place().seat_of(peer)
                raise RefusalError(Code.NOT_NOW, f"this table takes no `{request.type}`")
            case order if isinstance(place, Room) and place.board.readers.get(peer):
                self._later(partial(orders.obey, order, place, peer))
            case _:
                raise RefusalError(Code.NOT_HOST, "only a host may do that; send `host` first")

    def _arrive(self, request: ByCode) -> None:
        """Count a wrong code. A token cannot be guessed, so whoever has one is never locked out."""
        try:
            match request:
                case requests.Join():
                    place = self._enter(request.code, request.token, request.token is not None)
                    place.join(self._peer, request)
                case requests.Watch():
                    self._enter(request.code, None, request.board).watch(self._peer, request)
                case requests.Host():
                    room = self._hosted(request)
                    self._enter(request.code, request.host_token, even_closed=True)
                    room.board.show_to(self._peer, host=True)
                case requests.Start():
                    orders.start(room := self._hosted(request))
                    room.tell(self._peer, notices.Starting())
        except RefusalError as refusal:
            if refusal.code in (Code.NO_TABLE, Code.WRONG_TOKEN):
                self._access.guessed_wrong(self._address)
            raise

    def _enter(self, code: str, token: str | None, even_closed: bool) -> Place:
        if token is None:
            self._access.require_a_guess_left(self._address)
        if not (token and isinstance(self._place, Room) and self._place.holds(self._peer, token)):
            self._require_free()
        self._move_to(place := self._lobby.place(code, token, even_closed=even_closed))
        return place

    def _hosted(self, request: requests.Host | requests.Start) -> Room:
        room = self._lobby.room(request.code, even_closed=True)
        if not room.fits_host_token(request.host_token):
            raise RefusalError(Code.WRONG_TOKEN, "that is not this table's host token")
        return room

    # Requests that have to wait for something

    def _later(self, work: Callable[[], Awaitable[None]]) -> None:
        """Do one after this client's earlier ones."""
        if self._unanswered == MAX_UNANSWERED:
            raise RefusalError(Code.TOO_FAST, "wait for the answers to your earlier requests")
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

        self._lobby.run(attempt)
        self._unanswered += 1

    async def _recall(self, request: ByCode) -> None:
        await self._lobby.recall(request.code)
        if self.connected:
            self._arrive(request)

    async def _open(self, request: requests.Open) -> None:
        self._lobby.require_space()
        async with self._lobby.planning:
            plan = await asyncio.to_thread(plan_table, request)
        self._lobby.open(plan, self._peer)

    async def _practise(self, request: requests.Practise) -> None:
        self._lobby.require_space(practice=True)
        self._require_free()
        keyed = self._access.fits_key(request.key, self._address)
        own_rules = not (keyed or isinstance(request.game, str))
        async with self._lobby.visitors_planning if own_rules else nullcontext():
            plan, offer = await plan_practice(request, self._lobby.visitors_house, keyed)
        self._require_free()
        self._keyed = keyed
        self._pay_for_a_round(plan)
        if self.connected:
            room, _ = self._lobby.new_room(Practice, plan)
            self._move_to(room)
            room.start(self._peer, request, offer)

    def _pay_for_a_round(self, plan: Plan) -> None:
        if not self._keyed:
            self._access.spend_log_space(self._address, log_bytes(plan))

    # Where it is

    def _tell(self, notice: notices.Notice) -> None:
        if self._place:
            self._place.tell(self._peer, notice)  # in order with what it has sent
        else:
            self._peer.send(notice.type, encode(notice))

    def _own_place(self, turn: int | None = None) -> Place:
        if self._place is None:
            raise not_seated(turn)
        return self._place

    def _at_a_table(self) -> bool:
        return self._place is not None and self._place.has(self._peer) and not self._place.closed

    def _require_free(self) -> None:
        if self._at_a_table():
            problem = "this connection is at a table already; use one connection for each seat"
            raise RefusalError(Code.ALREADY_JOINED, problem)

    def _move_to(self, place: Place | None) -> None:
        if self._place:
            self._place.forget(self._peer)
        self._place = place
