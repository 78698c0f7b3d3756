"""A table in motion: it gives the table its deals and the time, and carries out its effects."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

import structlog
from pydantic_core import to_json

from hatgame.dealing import Dealing, Deals
from hatgame_protocol import requests
from hatgame_protocol.errors import RefusalError
from hatgame_server.log.records import Ended, Played
from hatgame_server.log.writer import LogWriter, TableChange
from hatgame_server.table.effects import Address, Audience, Effects
from hatgame_server.table.outbox import Outbox, Peer, encode
from hatgame_server.table.table import Table

_RESOLUTION = 0.002  # a loop may wake a little early

logger = structlog.get_logger()


class Runner:
    def __init__(
        self,
        table: Table,
        dealer: Dealing,
        log: LogWriter,
        outbox: Outbox,
        now: Callable[[], float],
        on_news: Callable[[Table], None],
    ) -> None:
        """`on_news` hears of each deal, step and record: things that everyone may know of."""
        self.table = table
        self.ears: dict[int, list[Peer]] = {}
        """Where each seat's messages go."""
        self.watchers: set[Peer] = set()
        self.on_result: Callable[[Played, list[float], float], None] | None = None
        """Is told of a result once it is public, and how long the moves and the commit took."""
        self._dealer = dealer
        self._log = log
        self._outbox = outbox
        self._moves: list[float] = []
        self._on_news = on_news
        self._loop = asyncio.get_running_loop()
        self.now = now
        self._timer: asyncio.TimerHandle | None = None
        self._timer_deadline = 0.0
        self._dealing = False
        self._step_began = 0.0
        self._steps_held = 0

    def watch(self, peer: Peer) -> None:
        self.watchers.add(peer)
        self.apply(self.table.watch(self.now()), peer)

    def answer(self, seat: int, answer: requests.Answer) -> None:
        now, began = self.now(), self.table.step_began
        try:
            effects = self.table.answer(seat, answer, now)
            self._moves.append(now - began)
            if effects:
                self.apply(effects)
        except RefusalError:
            raise
        except Exception:
            self._give_up()

    def tick(self, deadline: float) -> None:
        self._attempt(lambda: self.apply(self.table.tick(max(deadline, self.now()))))

    def apply(self, effects: Effects, sender: Peer | None = None) -> None:
        table, outbox, deliveries = self.table, self._outbox, []
        encoded, kind, data = None, "", b""
        for to, notice in effects.messages:
            for peer in self.ears.get(to, ()) if type(to) is int else self._audience(to, sender):
                if notice is not encoded:
                    encoded = notice
                    if isinstance(notice, dict):
                        kind, data = notice["type"], to_json(notice)
                    else:
                        kind, data = notice.type, encode(notice)
                deliveries.append((peer, kind, data))
        if records := effects.records:
            change = TableChange(table.id, table.game, table.score.rounds + 1, records)
            self._log.write(change, on_disk=outbox.hold())
            if isinstance(records[0], Played):
                outbox.send(then=partial(self._count, records[0], self._moves, self.now()))
                self._moves = []
        new_step = self._step_began != table.step_began
        if new_step and table.hats_on and outbox.holding:
            self._steps_held += 1
            outbox.send(then=partial(self._start_the_clock, table.step_began))
        self._set_timer()
        to_deal = table.wanted is not None and not self._dealing
        self._dealing |= to_deal
        outbox.send(deliveries, self._deal if to_deal else None)
        if records and isinstance(records[-1], Ended):
            outbox.send(then=self._log_the_end)
        if records or new_step:
            self._step_began = table.step_began
            self._on_news(table)

    def _start_the_clock(self, began: float) -> None:
        """A step's turns have had to wait for the disk, which is no part of its time."""
        self._steps_held -= 1
        if self.table.hats_on and self.table.step_began == began:
            self.table.clock.extend(self.now() - began)
        self._set_timer()

    def _count(self, played: Played, moves: list[float], finished: float) -> None:
        if self.on_result:
            self.on_result(played, moves, self.now() - finished)

    def _log_the_end(self) -> None:
        assert self.table.end
        summary = self.table.end.model_dump(include={"reason", "rounds", "wins", "faults"})
        logger.info("table ended", table=self.table.id, **summary)

    def _audience(self, address: Address, sender: Peer | None) -> Iterable[Peer]:
        match address:
            case Audience.EVERYONE:
                return chain(*self.ears.values(), self.watchers)
            case Audience.WATCHERS:
                return self.watchers
            case _:
                return [sender] if sender else []

    def _deal(self) -> None:
        if (numbers := self.table.wanted) is None:  # it was stopped meanwhile
            return
        if self._dealer.instant:
            self._attempt(lambda: self._put_hats_on(self._dealer.deal(numbers)))
        else:
            dealing = self._loop.run_in_executor(None, self._dealer.deal, numbers)
            dealing.add_done_callback(
                lambda done: self._attempt(lambda: self._put_hats_on(done.result()))
            )

    def _put_hats_on(self, deals: Deals) -> None:
        self._dealing = False
        if self.table.wanted:
            self.apply(self.table.deal(deals, self.now()))
            self._on_news(self.table)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception:
            self._give_up()

    def _give_up(self) -> None:
        """A bug must end its table, and not leave the players waiting for ever."""
        logger.exception("table failed", table=self.table.id)
        self.apply(self.table.stop())

    def _set_timer(self) -> None:
        """Deadlines mostly move later, so a timer is left to ring early, and is then set again."""
        deadline = self.table.clock.deadline
        if self._timer and (self.table.end or (deadline and deadline < self._timer_deadline)):
            self._timer.cancel()
            self._timer = None
        if deadline and not self._timer and not self._steps_held:
            self._timer = self._loop.call_later(deadline - self.now(), self._ring)
            self._timer_deadline = deadline

    def _ring(self) -> None:
        self._timer = None
        if self.now() > self._timer_deadline - _RESOLUTION and not self._steps_held:
            self.tick(self._timer_deadline)
        self._set_timer()
