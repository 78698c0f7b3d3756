"""All that one code stands for: its guests, their tables, its watchers and its host.

Most rooms have one table, where guests sit as they come. In a room that gathers, they wait until
the host arranges them at as many tables as it takes.
"""

import asyncio
import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import structlog

from hatgame.dealing import Dealer
from hatgame.text import brief
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.executioner import live
from hatgame_server.executioner.seating import token_hash
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.board import Board
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.keeper import Keeper
from hatgame_server.lobby.outbox import Outbox
from hatgame_server.lobby.peer import Peer, encode
from hatgame_server.lobby.plan import Plan
from hatgame_server.lobby.services import Services
from hatgame_server.lobby.sitting import Sitting
from hatgame_server.log.rows import Opening

if TYPE_CHECKING:
    from hatgame_server.lobby.practice import Practice

MAX_GUESTS = 2000

logger = structlog.get_logger()


class Room:
    def __init__(
        self, room_id: str, code: str, host_token_hash: str, plan: Plan, services: Services
    ) -> None:
        self.id = room_id
        self.code = code
        self.host_token_hash = host_token_hash
        self.plan = plan
        self.locked = self.paused = self.closed = False
        self.spoilers = plan.settings.spoilers
        self.guests: dict[str, Guest] = {}
        """By the hash of their token."""
        self.sittings: list[Sitting] = []
        self.tables_so_far: list[str] = []
        self.outbox = Outbox(services.log)
        self._services = services
        self.board = Board(self)
        self.keeper = Keeper(self, services.keeps_rooms)
        self.practice: Practice | None = None
        self.last_visited = time.monotonic()
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done once the room has closed, and that is on disk and announced."""
        self._present: dict[Peer, Guest] = {}
        self._watchers: dict[Peer, int] = {}
        self.next_guest_id = 0

    @property
    def table(self) -> Table:
        """The first table, which is most rooms' only one."""
        return self.sittings[0].table

    def open(self) -> None:
        if not self.plan.request.gather:
            self._set_table(self.plan)
        self.keeper.keep_room()

    # Guests

    def join(self, peer: Peer, join: requests.Join) -> None:
        if join.token is not None:
            self._resume(peer, join, join.token)
            return
        if self.locked:
            raise RefusalError(Code.LOCKED, "the host has locked this room")
        place = self._free_place(join.seat)
        guest, token = self.admit(join.name, join.plan)
        self.connect(guest, peer, join.model_copy(update={"token": token}))
        if place:
            place[0].sit(guest, place[1])
        self.greet(guest)

    def admit(self, name: str, plan: str = "") -> tuple[Guest, str]:
        """Let someone in, with no seat or connection yet. Return the token too."""
        token = secrets.token_urlsafe(24)
        guest = Guest(self.next_guest_id, name.strip(), token_hash(token), plan)
        self.guests[guest.token_hash] = guest
        self.next_guest_id += 1
        return guest, token

    def connect(self, guest: Guest, peer: Peer, join: requests.Join) -> None:
        self._present[peer] = guest
        guest.connect(peer, join)
        self.board.note_presence(guest)

    def greet(self, guest: Guest) -> None:
        """Tell a guest where it stands, if it is connected. Either way, that is now on record."""
        self.keeper.keep_guest(guest)
        if guest.sitting and not guest.stand_in:
            guest.sitting.greet(guest)
        elif guest.peer and guest.join and guest.join.token:
            waiting = notices.Waiting(
                code=self.code,
                token=guest.join.token,
                game=self.plan.game,
                rules=live.scene(self.plan.game)["rules"],
                handed_over=guest.stand_in is not None,
            )
            self.outbox.tell(guest.peer, waiting)

    def guest_at(self, peer: Peer, turn: int | None = None) -> Guest:
        if peer not in self._present:
            raise RefusalError(Code.NOT_SEATED, "this connection holds no seat; join first", turn)
        return self._present[peer]

    def place_of(self, peer: Peer, turn: int | None = None) -> tuple[Sitting, int]:
        guest = self.guest_at(peer, turn)
        if guest.sitting is None or guest.stand_in:
            raise RefusalError(Code.NOT_SEATED, "you have no seat at the moment", turn)
        return guest.sitting, guest.seat

    def leave(self, peer: Peer) -> None:
        guest = self.guest_at(peer)
        if guest.sitting and not guest.stand_in:
            guest.sitting.free(guest.seat)
        self.forget(peer)
        self.dismiss(guest)
        self.outbox.tell(peer, notices.Left())

    def dismiss(self, guest: Guest, why: str = "") -> None:
        """Make a guest's token worthless, and drop its connection. Its seat is left as it is."""
        del self.guests[guest.token_hash]
        self.keeper.forget_guest(guest)
        self._drop(guest, Code.REMOVED, why)
        if guest.coach:
            guest.coach.close()
        self.board.changed()

    def _resume(self, peer: Peer, join: requests.Join, token: str) -> None:
        guest = self.guests.get(token_hash(token))
        if guest is None or (guest.sitting and join.seat not in (None, guest.seat)):
            raise RefusalError(Code.WRONG_TOKEN, "that token does not hold such a seat here")
        self._drop(guest, Code.REPLACED, "the seat was resumed elsewhere")
        self.connect(guest, peer, join)
        if guest.stand_in and guest.sitting:
            # Safe even in mid-round: it is the only seat from which the guest has seen this one.
            stand_in, guest.stand_in = guest.stand_in, None
            self.dismiss(stand_in)
            guest.sitting.sit(guest, guest.seat)
        self.greet(guest)

    def _drop(self, guest: Guest, code: Code, why: str) -> None:
        if peer := guest.peer:
            self.forget(peer)
            self.outbox.tell(peer, notices.Error(code=code, message=why), then=peer.close)

    def _free_place(self, seat: int | None) -> tuple[Sitting, int] | None:
        """Find a newcomer a seat, or return None if it is to wait."""
        filling = [sitting for sitting in self.sittings if sitting.table.state == "filling"]
        if filling or not self.plan.request.gather:
            sitting = (filling or self.sittings)[0]
            return sitting, sitting.table.seating.find(seat)
        if len(self.guests) >= MAX_GUESTS:
            raise RefusalError(Code.TABLE_FULL, f"a room holds at most {MAX_GUESTS:,} guests")
        return None

    # Other connections

    def watch(self, peer: Peer, watch: requests.Watch) -> None:
        if watch.table >= len(self.sittings) and not self.plan.request.gather:
            raise RefusalError(Code.NO_TABLE, f"this room has no table {brief(watch.table)}")
        self._watchers[peer] = watch.table
        if watch.table < len(self.sittings):
            self.sittings[watch.table].watch(peer)
        if watch.board or watch.table >= len(self.sittings):
            self.board.show_to(peer, host=False)

    def fits_host_token(self, token: str) -> bool:
        return token_hash(token) == self.host_token_hash

    def holds(self, peer: Peer, token: str) -> bool:
        return peer in self._present and self._present[peer].token_hash == token_hash(token)

    def has(self, peer: Peer) -> bool:
        return peer in self._present or peer in self._watchers or peer in self.board.readers

    def forget(self, peer: Peer) -> None:
        """Let a connection go. Its seat stays, and no player is told."""
        if self.board.readers.pop(peer, None):
            self.last_visited = time.monotonic()
        if self._watchers.pop(peer, None) is not None:
            for sitting in self.sittings:
                sitting.watchers.discard(peer)
        if guest := self._present.pop(peer, None):
            guest.connect(None)
            self.last_visited = time.monotonic()
            self.board.note_presence(guest)

    # Tables

    def reseat(self, tables: Sequence[tuple[Plan, Sequence[Guest]]]) -> None:
        """End the tables so far, and seat guests at new ones. House bots not among them go."""
        old, self.sittings = self.sittings, []
        for plan, _ in tables:
            self._set_table(plan)
        self.keeper.keep_room()
        for sitting in old:
            sitting.guests.clear()  # an `end` would stop the bots
            sitting.watchers -= self._watchers.keys()
            sitting.apply(sitting.table.stop())
        seated = [guest for _, guests in tables for guest in guests]
        for guest in self.guests.values():
            guest.sitting = guest.stand_in = None
        for guest in set(self.guests.values()).difference(seated):
            if guest.strategy:
                self.dismiss(guest)
        for sitting, (_, guests) in zip(self.sittings, tables, strict=True):
            for seat, each in enumerate(guests):
                sitting.sit(each, seat)
        for each in self.guests.values():
            self.greet(each)
        for peer, index in self._watchers.items():
            if index < len(self.sittings):
                self.sittings[index].watch(peer)

    def close(self, why: str) -> None:
        if self.closed:
            return
        self.closed = True
        self.keeper.keep_room()
        for sitting in self.sittings:
            sitting.apply(sitting.table.stop())
        for guest in list(self.guests.values()):
            if guest.strategy or not guest.sitting or guest.stand_in:
                self.dismiss(guest, why)
            elif guest.coach:
                self.outbox.send([], then=guest.coach.close)
        self.board.show()
        self.outbox.send([], then=lambda: self.ended.set_result(None))

    def abandon(self, error: notices.Error) -> None:
        """Say that the log has failed, and never release anything more."""
        self.outbox.seal()
        for peer in {*self._present, *self._watchers, *self.board.readers}:
            peer.send(encode(error))
        self.close(error.message)

    def add_sitting(self, table: Table, dealer: Dealer) -> Sitting:
        table.clock.paused = self.paused
        sitting = Sitting(table, dealer, self.outbox, self._services.metrics, self._on_news)
        self.sittings.append(sitting)
        return sitting

    def _set_table(self, plan: Plan) -> None:
        settings = replace(plan.settings, spoilers=self.spoilers)
        table = Table(secrets.token_hex(16), self.code, len(self.sittings), plan.game, settings)
        self.tables_so_far.append(table.id)
        opening = Opening(self.code, self.host_token_hash, plan.secret, plan.chosen_hats)
        self.outbox.commit(table, [opening])
        logger.info("table opened", table=table.id, game=plan.game.name, players=plan.game.players)
        self._services.announce(self.add_sitting(table, plan.dealer))

    def _on_news(self, sitting: Sitting) -> None:
        self.board.note_news(sitting)
        over = sitting.table.end and all(each.table.end for each in self.sittings)
        if over and not self.plan.request.gather:
            self.close("the table has ended")
