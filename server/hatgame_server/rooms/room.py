"""All that one code stands for: its guests, their tables, its watchers and its host.

Most rooms have one table, where guests sit as they come. In a room that gathers, they wait until
the host arranges them at as many tables as it takes.

Whatever a restart would need is kept in the log as it changes. `restart.py` reads it back.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import structlog

from hatgame.briefing import briefing
from hatgame.dealing import Dealing
from hatgame.rules import Game
from hatgame.scene import scene
from hatgame.text import brief
from hatgame_protocol import MAX_PLAN, VERSION, notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.log import records
from hatgame_server.log.writer import LogWriter, RoomStore
from hatgame_server.rooms.guests import Guest, GuestList
from hatgame_server.rooms.house import House, Offer
from hatgame_server.rooms.plan import Plan
from hatgame_server.rooms.scoreboard import Scoreboard, guest_row, table_row
from hatgame_server.table.effects import Effects
from hatgame_server.table.outbox import Outbox, Peer, encode
from hatgame_server.table.runner import Runner
from hatgame_server.table.seats import choose_seat, require_features, token_hash
from hatgame_server.table.table import Table
from hatgame_server.table.uptime import Uptime

MAX_GUESTS = 2000
ABSENT_SECONDS = 30 * 60

logger = structlog.get_logger()


@dataclass
class Services:
    """What the rooms of one server share."""

    log: LogWriter
    house: House
    visitors_house: House
    uptime: Uptime
    keeps_rooms: bool
    """Whether rooms are to come back after a restart."""
    observers: list[Callable[[Runner], None]] = field(default_factory=list)
    """Each is shown every table that is to be played."""


def implied_join(token: str, features: Iterable[str], *, live: bool = False) -> requests.Join:
    """The `join` of a guest whom the server seats unasked."""
    return requests.Join(
        type="join", protocol=VERSION, code="", token=token, features=tuple(features), live=live
    )


class Room:
    ABANDONED_SECONDS = 2 * 3600

    def __init__(
        self, room_id: str, code: str, host_token_hash: str, plan: Plan, services: Services
    ) -> None:
        self.id = room_id
        self.code = code
        self.host_token_hash = host_token_hash
        self.plan = plan
        self.services = services
        self.locked = self.paused = self.closed = False
        self.spoilers = plan.settings.spoilers
        self.chat = True
        self.runners: list[Runner] = []
        self.tables_so_far: list[str] = []
        self.seatings = 0
        self.outbox = Outbox()
        self.board = Scoreboard(self.outbox, self._describe)
        self.store = RoomStore(
            services.log if services.keeps_rooms else None, room_id, self.outbox.hold
        )
        self.guests = GuestList(self.outbox, self.store, self.board.changed)
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done once the room has closed, and that is on disk and announced."""
        self._watchers: dict[Peer, int] = {}
        self._last_visited = time.monotonic()

    @property
    def table(self) -> Table:
        """The first table, which is most rooms' only one."""
        return self.runners[0].table

    @property
    def hosted(self) -> bool:
        """Whether it lasts until its host closes it, through any number of tables and restarts."""
        return self.plan.request.gather

    @property
    def house(self) -> House:
        return self.services.house

    # What a connection may ask

    def join(self, peer: Peer, join: requests.Join) -> None:
        if join.token is not None:
            self._resume(peer, join, join.token)
            return
        if self.locked:
            raise RefusalError(Code.LOCKED, "the host has locked this room")
        require_features(self.plan.game, join.features)
        namesake = self.guests.named(join.name) if join.person else None
        if namesake and not join.returning:
            raise _name_taken(namesake)
        place = None if namesake else self._free_place(join.seat)
        if not place and len(self.guests.by_token_hash) >= MAX_GUESTS:
            raise RefusalError(Code.TABLE_FULL, f"a room holds at most {MAX_GUESTS:,} guests")
        guest, token = self.guests.admit(join.name, join.plan)
        guest.claims = namesake.id if namesake else None
        self.guests.connect(guest, peer, join.model_copy(update={"token": token}))
        if place:
            guest.sit(*place)
        self.greet(guest)

    def watch(self, peer: Peer, watch: requests.Watch) -> None:
        if watch.table >= len(self.runners) and not self.plan.request.gather:
            raise RefusalError(Code.NO_TABLE, f"this room has no table {brief(watch.table)}")
        self._watchers[peer] = watch.table
        if watch.table < len(self.runners):
            self.runners[watch.table].watch(peer)
        if watch.board or watch.table >= len(self.runners):
            self.board.show_to(peer, host=False)

    def seat_of(self, peer: Peer, turn: int | None = None) -> tuple[Runner, int]:
        guest = self.guests.at(peer, turn)
        if guest.runner is None or guest.stand_in:
            raise RefusalError(Code.NOT_SEATED, "you have no seat at the moment", turn)
        return guest.runner, guest.seat

    def takes_illegal_call(self, peer: Peer, text: bytes) -> bool:
        return False  # it is refused, and may be corrected

    def say(self, peer: Peer, text: str) -> None:
        runner, seat = self.seat_of(peer)
        if not self.chat:
            raise RefusalError(Code.NOT_NOW, "the host has turned the chat off")
        effects = runner.table.say(seat, text)
        if not self.closed:
            lines = [said.model_dump() for said in runner.table.chat]
            self.store.keep(records.Chat(lines), runner.table.id)
        runner.apply(effects)

    def rename(self, peer: Peer, name: str) -> None:
        guest, name = self.guests.at(peer), name.strip()
        if not name:
            raise RefusalError(Code.BAD_MESSAGE, "a name needs more than spaces")
        if guest.round_in_play or self.closed:  # a name could spell out a hat
            raise RefusalError(Code.NOT_NOW, "a name can change only between rounds")
        if (namesake := self.guests.named(name)) and namesake is not guest:
            raise _name_taken(namesake)
        guest.name, guest.claims = name, None
        if (runner := guest.runner) and not guest.stand_in and not runner.table.end:
            runner.apply(runner.table.rename(guest.seat, name, guest.token_hash))
        self.greet(guest)
        self.board.changed()

    def needs_a_stand_in(self, peer: Peer) -> bool:
        """Whether this is a person who cannot go without leaving a table short."""
        guest = self.guests.at(peer)
        table = guest.runner.table if guest.runner and not guest.stand_in else None
        return bool(guest.is_person and table and table.started and not table.end)

    def leave(self, peer: Peer) -> None:
        guest = self.guests.at(peer)
        guest.stand_up()
        self.forget(peer)
        self.guests.dismiss(guest)
        self.tell(peer, notices.Left())

    def require_open(self) -> None:
        if self.closed:
            raise RefusalError(Code.NO_TABLE, "this room has closed")

    def tell(self, peer: Peer, notice: notices.Notice) -> None:
        self.outbox.tell(peer, notice)

    def has(self, peer: Peer) -> bool:
        return peer in self.guests.connected or peer in self._watchers or peer in self.board.readers

    def fits_host_token(self, token: str) -> bool:
        return token_hash(token) == self.host_token_hash

    def holds(self, peer: Peer, token: str) -> bool:
        guest = self.guests.with_token(token)
        return guest is not None and guest.peer is peer

    def forget(self, peer: Peer) -> None:
        """Let a connection go. Its seat stays, and no player is told."""
        if self.board.readers.pop(peer, None):
            self._last_visited = time.monotonic()
        if self._watchers.pop(peer, None) is not None:
            for runner in self.runners:
                runner.watchers.discard(peer)
        if guest := self.guests.connected.get(peer):
            self.guests.connect(guest, None)
            self._last_visited = time.monotonic()

    # Guests

    def admit_bot(self, offer: Offer, name: str = "") -> Guest:
        strategy = offer.strategy.partition("#")[0]  # the rest tells the solver's plans apart
        name = name or (strategy if self.spoilers else "bot")  # "parity" would be a spoiler
        guest, _ = self.guests.admit(name, offer.plan[:MAX_PLAN])
        guest.strategy = offer.strategy
        self.connect_bot(guest)
        return guest

    def connect_bot(self, guest: Guest) -> None:
        peer = self.house.connect(self.id, guest.strategy)
        # A house bot never resumes, so it is not told its token.
        self.guests.connect(guest, peer, implied_join("house", Game.known_features()))

        def answer(kind: str, message: bytes) -> None:
            with suppress(RefusalError):  # it was too slow, or has lost its seat
                request = requests.parse_request(message)
                if isinstance(request, requests.Answer):
                    runner, seat = self.seat_of(peer)
                    runner.answer(seat, request)

        peer.on_message, peer.on_restart = answer, lambda: self.greet(guest)

    def greet(self, guest: Guest) -> None:
        """Tell a guest where it stands, if it is connected. Either way, that is now on record."""
        self.store.keep(guest.state, guest.token_hash)
        if not (guest.peer and (join := guest.join) and join.token):
            return
        if (runner := guest.runner) and not guest.stand_in:
            runner.apply(runner.table.greet(guest.seat, join.token, join, runner.now()))
        else:
            played = self.table.game if self.runners else self.plan.game
            waiting = notices.Waiting(
                code=self.code,
                token=join.token,
                game=self.plan.game,
                rules=scene(played)["rules"],
                briefing=self._briefing(played),
                name=guest.name,
                handed_over=guest.stand_in is not None,
                returning=guest.claims is not None,
            )
            self.tell(guest.peer, waiting)

    def _resume(self, peer: Peer, join: requests.Join, token: str) -> None:
        guest = self.guests.with_token(token)
        if guest is None or (guest.runner and join.seat not in (None, guest.seat)):
            raise RefusalError(Code.WRONG_TOKEN, "that token does not hold such a seat here")
        require_features(self.plan.game, join.features)
        self.guests.hang_up(guest, Code.REPLACED, "the seat was resumed elsewhere")
        self.guests.connect(guest, peer, join)
        if guest.stand_in and guest.runner:
            # Safe even in mid-round: it is the only seat from which the guest has seen this one.
            stand_in, guest.stand_in = guest.stand_in, None
            self.guests.dismiss(stand_in)
            guest.sit(guest.runner, guest.seat)
        self.greet(guest)

    def _free_place(self, seat: int | None) -> tuple[Runner, int] | None:
        """Find a newcomer a seat, or return None if it is to wait."""
        filling = [runner for runner in self.runners if runner.table.state == "filling"]
        if filling or not self.plan.request.gather:
            runner = (filling or self.runners)[0]
            table = runner.table
            return runner, choose_seat(table.game.players, table.seating.occupants, seat)
        return None

    # Tables

    def open_table(self, plan: Plan) -> None:
        place = len(self.runners)
        self.seatings += not place
        settings = replace(
            plan.settings, spoilers=self.spoilers, seating=self.seatings, place=place
        )
        table = Table(secrets.token_hex(16), self.code, place, plan.game, settings)
        table.clock.paused = self.paused
        self.tables_so_far.append(table.id)
        secret, chosen = plan.secret, plan.chosen_hats
        opened = records.Opened(self.code, settings, self.host_token_hash, secret, chosen)
        self.run_table(table, plan.dealer, Effects([opened]))
        logger.info("table opened", table=table.id, game=plan.game.name, players=plan.game.players)

    def run_table(self, table: Table, dealer: Dealing, first: Effects) -> None:
        log, now = self.services.log, self.services.uptime.now
        runner = Runner(table, dealer, log, self.outbox, now, self._on_news)
        self.runners.append(runner)
        runner.apply(first)
        for observe in () if table.end else self.services.observers:
            observe(runner)

    def reseat(self, tables: Sequence[tuple[Plan, Sequence[Guest]]]) -> None:
        """End the tables so far, and seat guests at new ones. House bots not among them go."""
        old, self.runners = self.runners, []
        for plan, _ in tables:
            self.open_table(plan)
        self.keep()
        for runner in old:
            runner.ears.clear()  # an `end` would stop the bots
            runner.watchers -= self._watchers.keys()
            self._stop(runner)
        seated = {guest for _, guests in tables for guest in guests}
        for guest in self.guests:
            guest.runner = guest.stand_in = None
            if guest.strategy and guest not in seated:
                self.guests.dismiss(guest)
        for runner, (_, guests) in zip(self.runners, tables, strict=True):
            for seat, guest in enumerate(guests):
                guest.sit(runner, seat)
        for guest in self.guests:
            self.greet(guest)
        for peer, index in self._watchers.items():
            if index < len(self.runners):
                self.runners[index].watch(peer)

    def _stop(self, runner: Runner) -> None:
        self.store.forget(records.Chat, runner.table.id)
        runner.apply(runner.table.stop())

    def _on_news(self, table: Table) -> None:
        self.board.changed()
        over = table.end and all(runner.table.end for runner in self.runners)
        if over and not self.plan.request.gather:
            self.close("the table has ended")

    def _briefing(self, game: Game) -> notices.Briefing:
        return notices.Briefing(**briefing(game, self.plan.settings.silence))

    def _describe(self) -> notices.Board:
        games = {runner.table.game for runner in self.runners} or {self.plan.game}
        first, *others = map(self._briefing, games)
        guests = sorted(
            map(guest_row, self.guests),
            key=lambda guest: (guest.table is None, guest.table or 0, guest.seat or 0),
        )
        return notices.Board(
            code=self.code,
            game=self.plan.game,
            rules=scene(self.plan.game)["rules"],
            briefing=first if all(first == other for other in others) else None,
            seconds=self.plan.settings.seconds,
            manual=self.plan.settings.manual,
            paused=self.paused,
            locked=self.locked,
            spoilers=self.spoilers,
            chat=self.chat,
            closed=self.closed,
            tables=[table_row(runner.table, runner.now()) for runner in self.runners],
            waiting=[guest.name for guest in guests if guest.table is None],
            guests=guests,
        )

    # Ending

    def tidy(self, now: float) -> None:
        """Clear away the guests who have walked off, or the room itself if they all have."""
        people = [guest for guest in self.guests if not guest.strategy]
        attended = any(guest.peer for guest in people) or any(self.board.readers.values())
        if not attended and now - self._last_visited > self.ABANDONED_SECONDS:
            self.close("the room was abandoned")
            return
        for guest in people:
            # Once play has begun, a seat is never freed: a newcomer might have seen from another.
            table = guest.runner and guest.runner.table
            in_play = guest.stand_in or (table and (table.started or table.end))
            if guest.away_since and now - guest.away_since > ABSENT_SECONDS and not in_play:
                guest.stand_up()
                self.guests.dismiss(guest)

    def close(self, why: str) -> None:
        if self.closed:
            return
        self.closed = True
        self.keep()
        for runner in self.runners:
            self._stop(runner)
        for guest in self.guests:
            if guest.strategy or not guest.runner or guest.stand_in:
                self.guests.dismiss(guest, why)
            elif guest.coach:
                self.outbox.send(then=guest.coach.close)
        self.board.show()
        self.outbox.send(then=lambda: self.ended.set_result(None))

    def shut_down(self) -> None:
        """The server is stopping. A hosted room waits for the next, with its clocks stopped."""
        if not (self.hosted and self.store.log):
            self.close("the server has shut down")
        for runner in self.runners:
            runner.table.clock.pause(True, runner.now())

    def abandon(self, error: notices.Error) -> None:
        """Say that the log has failed, and never release anything more."""
        self.outbox.seal()
        for peer in {*self.guests.connected, *self._watchers, *self.board.readers}:
            peer.send(error.type, encode(error))
        self.close(error.message)

    # The log

    def keep(self) -> None:
        self.store.keep(self._state())

    def _state(self) -> records.RoomState:
        return records.RoomState(
            code=self.code,
            host_token_hash=self.host_token_hash,
            request=self.plan.request.model_dump(exclude={"hats"}),
            practice=None,
            tables=[runner.table.id for runner in self.runners],
            tables_so_far=self.tables_so_far.copy(),
            locked=self.locked,
            paused=self.paused,
            spoilers=self.spoilers,
            closed=self.closed,
            seatings=self.seatings,
            chat=self.chat,
        )


def _name_taken(namesake: Guest) -> RefusalError:
    return RefusalError(Code.NAME_TAKEN, f"someone here is already called {namesake.name}")
