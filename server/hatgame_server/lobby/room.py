"""A table with its clients, timer and dealer. Its messages have one way out, behind the log."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from hatgame.dealing import Dealer, Deals
from hatgame_protocol import requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Error, Notice, Opened
from hatgame_server.executioner.effects import Address, Audience, Effects
from hatgame_server.executioner.seating import token_hash
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.peer import Peer, encode
from hatgame_server.log.writer import LogWriter, Opening


@dataclass
class _Held:
    on_disk: bool
    deliveries: list[Callable[[], object]] = field(default_factory=list)


class Room:
    def __init__(self, table: Table, code: str, dealer: Dealer, log: LogWriter) -> None:
        self.table = table
        self.code = code
        self._loop = asyncio.get_running_loop()
        self.ended: asyncio.Future[None] = self._loop.create_future()
        """Done once the table's end is on disk and announced."""
        self._dealer = dealer
        self._log = log
        self._host_token_hash = ""
        self._peers: dict[int, Peer] = {}
        self._seats: dict[Peer, int] = {}
        self._watchers: set[Peer] = set()
        self._held: deque[_Held] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_deadline: float | None = None
        self._dealing = False

    def open(self, opening: Opening, opened: Opened, host: Peer | None) -> None:
        self._host_token_hash = opening.host_token_hash
        held = _Held(False, [partial(host.send, encode(opened))] if host else [])
        self._held.append(held)
        self._log.append(self.table, [opening], partial(self._committed, held))

    def join(self, peer: Peer, join: requests.Join) -> None:
        seat, effects = self.table.join(join, secrets.token_urlsafe(24), self._loop.time())
        if replaced := self._peers.get(seat):
            self.forget(replaced)
            self.tell(replaced, Error(code=Code.REPLACED, message="the seat was resumed elsewhere"))
            self._hold(_Held(True, [replaced.close]))
        self._peers[seat], self._seats[peer] = peer, seat
        self._apply(effects, peer)

    def watch(self, peer: Peer) -> None:
        self._watchers.add(peer)
        self._apply(self.table.watch(self._loop.time()), peer)

    def leave(self, peer: Peer) -> None:
        effects = self.table.leave(self._seat_of(peer))
        self.forget(peer)
        self._apply(effects, peer)

    def answer(self, peer: Peer, answer: requests.Answer) -> None:
        self._apply(self.table.answer(self._seat_of(peer, answer.id), answer, self._loop.time()))

    def start(self, peer: Peer, host_token: str) -> None:
        if token_hash(host_token) != self._host_token_hash:
            raise RefusalError(Code.WRONG_TOKEN, "that is not this table's host token")
        self._apply(self.table.start(), peer)

    def stop(self) -> None:
        self._apply(self.table.stop())

    def has(self, peer: Peer) -> bool:
        return peer in self._seats or peer in self._watchers

    def forget(self, peer: Peer) -> None:
        """Let a connection go. Its seat stays, and nobody is told."""
        self._watchers.discard(peer)
        if peer in self._seats:
            del self._peers[self._seats.pop(peer)]

    def tell(self, peer: Peer, notice: Notice) -> None:
        """Send one client a message, in order with those that the table has sent it."""
        self._hold(_Held(True, [partial(peer.send, encode(notice))]))

    def abandon(self, error: Error) -> None:
        """Say that the log has failed, and never release anything more."""
        self.table.stop()
        self._held.append(_Held(on_disk=False))
        self._set_timer()
        for peer in self._recipients(Audience.EVERYONE, None):
            peer.send(encode(error))

    def _seat_of(self, peer: Peer, turn: int | None = None) -> int:
        if peer not in self._seats:
            raise RefusalError(Code.NOT_SEATED, "this connection holds no seat; join first", turn)
        return self._seats[peer]

    def _apply(self, effects: Effects, sender: Peer | None = None) -> None:
        held = _Held(on_disk=not effects.records)
        for address, notice in effects.messages:
            if peers := self._recipients(address, sender):
                data = encode(notice)
                held.deliveries += [partial(peer.send, data) for peer in peers]
        if effects.records:
            self._log.append(self.table, effects.records, partial(self._committed, held))
        self._set_timer()
        self._hold(held)

    def _recipients(self, address: Address, sender: Peer | None) -> Iterable[Peer]:
        match address:
            case Audience.EVERYONE:
                return [*self._seats, *self._watchers]
            case Audience.WATCHERS:
                return self._watchers
            case Audience.SENDER:
                return [sender] if sender else []
            case seat:
                return [self._peers[seat]] if seat in self._peers else []

    def _hold(self, held: _Held) -> None:
        self._held.append(held)
        self._release()

    def _committed(self, held: _Held) -> None:
        held.on_disk = True
        self._release()

    def _release(self) -> None:
        while self._held:
            if not self._held[0].on_disk:
                return
            for deliver in self._held.popleft().deliveries:
                deliver()
        if self.table.end and not self.ended.done():
            self.ended.set_result(None)
        elif self.table.wanted and not self._dealing:
            self._deal(self.table.wanted)

    def _deal(self, numbers: range) -> None:
        if self._dealer.instant:
            self._put_hats_on(self._dealer.deal(numbers))
        else:
            self._dealing = True
            dealing = self._loop.run_in_executor(None, self._dealer.deal, numbers)
            dealing.add_done_callback(lambda done: self._put_hats_on(done.result()))

    def _put_hats_on(self, deals: Deals) -> None:
        self._dealing = False
        if self.table.wanted:  # unless it was stopped meanwhile
            self._apply(self.table.deal(deals, self._loop.time()))

    def _set_timer(self) -> None:
        deadline = self.table.deadline
        if deadline != self._timer_deadline:
            if self._timer:
                self._timer.cancel()
            self._timer_deadline = deadline
            self._timer = self._loop.call_at(deadline, self.tick, deadline) if deadline else None

    def tick(self, deadline: float) -> None:
        # A loop may wake a little early, within its clock's resolution.
        self._apply(self.table.tick(max(deadline, self._loop.time())))
