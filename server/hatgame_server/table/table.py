"""A table: it takes an event and the time, and returns what to commit and what to send.

Invariants:

- A refused request raises RefusalError and changes nothing.
- Until a result, a message is built from its recipient's view and own doings. Nothing tells who
  has answered or who is connected.
- The table never knows the deal secret. It names the deals that it wants in `wanted`, and is given
  them once its records are on disk, so no deadline runs while the log is busy.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal

from hatgame.briefing import briefing
from hatgame.dealing import Deals
from hatgame.errors import FormulaError
from hatgame.rules import Game
from hatgame.scene import scene
from hatgame.views import Small
from hatgame_protocol import MAX_PACKED_BATCH, notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.log import records
from hatgame_server.log.records import Settings
from hatgame_server.table.clock import Clock, Gate
from hatgame_server.table.effects import Address, Audience, Effects
from hatgame_server.table.plays import Batch, BatchSize, Single
from hatgame_server.table.seats import Occupant, Seating, Turns

_RESERVE = MAX_PACKED_BATCH  # deals that one record sets aside, which must cover any batch
_CHAT_KEPT = 50
_MOST_VOID_IN_A_ROW = 20


class Table:
    def __init__(
        self, table_id: str, code: str, place: int, game: Game, settings: Settings
    ) -> None:
        self.id = table_id
        self.code = code
        self.place = place
        """Which of its room's tables it is."""
        self.game = game
        self.settings = settings
        self.seating = Seating(game.players)
        self.clock = Clock()
        """Call `tick` at its deadline."""
        self.score = notices.Score()
        self.started = False
        self.last: dict[str, Any] | None = None
        """The latest result, until the hats go on again."""
        self.void: notices.Void | None = None
        """The same, for a round that a formula spoiled."""
        self.end: notices.End | None = None
        self.restarts = 0
        self.chat: deque[notices.Said] = deque(maxlen=_CHAT_KEPT)
        self.wanted: range | None = None
        """The deal numbers to pass to `deal`, when the table is between rounds."""

        self._gate = Gate(settings, self.clock)
        self._turns = Turns(game)
        self._watched = False
        self._batch_size = BatchSize(game, settings.seconds)
        self._next_deal = self._reserved = self._void_in_a_row = 0
        self._chosen: Small | None = None

        self._play: Single | Batch | None = None
        self.step_began = self._slowest_step = 0.0

    @property
    def hats_on(self) -> bool:
        return self._play is not None

    @property
    def state(self) -> Literal["filling", "ready", "playing", "ended"]:
        if self.end:
            return "ended"
        if self._play or self.wanted:
            return "playing"
        return "ready" if self.seating.full else "filling"

    def recover(
        self,
        score: notices.Score,
        next_deal: int,
        events: Iterable[records.Event],
        awaited: Iterable[int],
        now: float,
    ) -> Effects:
        """Go on from where an earlier server left this table, once the `awaited` seats are back."""
        self.score = score
        for event in events:
            match event:
                case records.Seated():
                    self.seating.take(event.seat, Occupant(event.name, bot=bool(event.bot)))
                case records.Unseated():
                    self.seating.free(event.seat)
                case records.Released():
                    self._gate.open(now)
                case records.Reserved():
                    self._next_deal = self._reserved = event.deals
                    self._turns, self.started = Turns(self.game, event.turns), True
                case records.Voided() | records.Failed():
                    self.restarts += isinstance(event, records.Voided)
                    next_deal = max(next_deal, event.next_deal)
                case records.Ended():
                    self._close(event)
                    return Effects()
        self.restarts += 1
        if self.started:
            self._gate.after_a_restart(awaited)
        out = Effects([records.Voided(next_deal, self._next_deal)])
        self._proceed(now, out)
        return out

    # Coming and going

    def sit(self, seat: int, occupant: Occupant, token_hash: str, now: float) -> Effects:
        """Give a seat to someone who has seen this round from no other."""
        self.seating.take(seat, occupant)
        out = self.rename(seat, occupant.name, token_hash)
        if self.started:
            self._gate.note_ready(seat, now)
        elif self.seating.full:
            self._gate.when_full(self.seating.people, now)
        self._proceed(now, out)
        return out

    def rename(self, seat: int, name: str, token_hash: str) -> Effects:
        (occupant := self.seating.occupants[seat]).name = name
        late = self.hats_on and self._turns.has_had_its_say(seat)
        out = Effects([records.Seated(seat, name, token_hash, late, occupant.bot)])
        self._announce_seats(out)
        return out

    def ready(self, seat: int, now: float) -> Effects:
        if seat not in self._gate.unready or self.state != "ready":
            raise RefusalError(Code.NOT_NOW, "the table is not waiting for you")
        self._gate.note_ready(seat, now)
        self._proceed(now, out := Effects())
        return out

    def greet(self, seat: int, token: str, join: requests.Join, now: float) -> Effects:
        """Tell a seat's new connection where things stand."""
        self.seating.note_options(
            seat, live=join.live, batch=join.batch, person=join.person, features=join.features
        )
        if isinstance(self._play, Single):
            self._play.last_turns.pop(seat, None)  # it may have missed that one
        out = Effects()
        out.send(seat, notices.Welcome(seat=seat, token=token, **self._introduction(join.live)))
        if join.live:
            out.send(seat, self._seats())
            out.messages += [(seat, said) for said in self.chat]
            self._catch_up(seat, now, out)
        if self._play and seat in self._turns.owing:
            turn, seconds = self._turns.latest[seat], self.clock.seconds_left(now)
            out.send(seat, self._play.turn(seat, turn, seconds))
        if self.end:
            out.send(seat, self.end)
        self._gate.note_return(seat, now)
        self._proceed(now, out)
        return out

    def leave(self, seat: int) -> Effects:
        self._refuse_if_started()
        self.seating.free(seat)
        out = Effects([records.Unseated(seat)])
        self._announce_seats(out)
        return out

    def watch(self, now: float) -> Effects:
        self._watched = True
        out = Effects()
        watching = notices.Watching(names=self.seating.names, **self._introduction(live=True))
        out.send(Audience.SENDER, watching)
        self._catch_up(Audience.SENDER, now, out)
        if self.end:
            out.send(Audience.SENDER, self.end)
        return out

    def say(self, seat: int, text: str) -> Effects:
        if self.hats_on:
            raise RefusalError(Code.NOT_NOW, "there is no talking while the hats are on")
        said = notices.Said(seat=seat, name=self.seating.occupants[seat].name, text=text)
        self.chat.append(said)
        return Effects(messages=[(to, said) for to in self.seating.live])

    # The host

    def start(self, now: float) -> Effects:
        self._refuse_if_started()
        self._gate.open(now)
        out = Effects([records.Released()])
        self._proceed(now, out)
        return out

    def next_round(self, chosen: Small | None, now: float) -> Effects:
        """Deal as soon as may be, perhaps with these hats. The table must be `ready`."""
        out = Effects()
        if chosen is not None:
            self._chosen = chosen
            self.settings = replace(self.settings, practice=True)
            out.records.append(records.Chosen())
        self._gate.open(now)
        self._proceed(now, out)
        return out

    def pause(self, paused: bool, now: float) -> Effects:
        """Stop the clock. Calls are still taken, but no step closes and no round begins."""
        out = Effects()
        self._move_on(now, out)  # a step that is due must not be held open with no time left
        self.clock.pause(paused, now)
        out.messages += [(to, self._clock_notice(now)) for to in self._listeners()]
        self._move_on(now, out)
        self._proceed(now, out)
        return out

    def hurry(self, now: float) -> Effects:
        """End the open step as if its time were up."""
        if not self.hats_on or self.clock.paused:
            why = "the room is paused" if self.hats_on else "that table is waiting for no call"
            raise RefusalError(Code.NOT_NOW, why)
        self.clock.set(0, now)
        return self.tick(now)

    def show_spoilers(self, shown: bool) -> Effects:
        self.settings = replace(self.settings, spoilers=shown)
        out = Effects()
        self._announce_seats(out)
        return out

    def stop(self) -> Effects:
        """Close the table. A round in play is void: it is neither logged nor revealed."""
        out = Effects()
        if not self.end:
            self._announce_the_end(records.Ended("stopped"), out)
        return out

    # Playing

    def deal(self, deals: Deals, now: float) -> Effects:
        """Put the hats on. `deals` are those numbered in `wanted`."""
        if self._chosen is not None:
            deals, self._chosen = deals.but_with(self._chosen), None
        rounds = min(len(deals.coins), self.seating.batch)  # a seat may have resumed meanwhile
        kind, seats = (
            (Single, self.seating.remembering) if rounds == 1 else (Batch, self.seating.packing)
        )
        self.wanted = self.last = self.void = None
        self._slowest_step = 0.0
        self._turns.begin_round()
        out = Effects()
        try:
            self._play = play = kind(self.game, self.score.rounds + 1, deals.first(rounds), seats)
        except FormulaError as error:
            self._void(error, now, out)
            return out
        if isinstance(play, Single):
            out.messages += [(to, play.dealt(_seat(to))) for to in self._listeners()]
        self._open_step(play, now, out)
        self._move_on(now, out)
        return out

    def answer(self, seat: int, answer: requests.Answer, now: float) -> Effects | None:
        """Take a seat's answer. Most have no effect until the step's last is in."""
        play = self._play
        self._turns.require_open(seat, answer.id, play is not None and not self.clock.due(now))
        assert play
        if not isinstance(answer, requests.Forfeit):
            play.seal(seat, answer)
        self._turns.accept(seat, answer, play.engine.step.asking)
        live = seat in self.seating.live
        if self._turns.owing and not live:
            return None
        out = Effects()
        if live and (receipt := self._turns.receipt(seat)):
            out.send(seat, receipt)
        self._move_on(now, out)
        return out

    def tick(self, now: float) -> Effects:
        out = Effects()
        self._gate.tick(now)
        self._move_on(now, out)
        self._proceed(now, out)
        return out

    def _move_on(self, now: float, out: Effects) -> None:
        """Close each step whose time is up or, without a fixed pace, whose calls are all in."""
        while (play := self._play) and (
            self.clock.due(now)
            or not (self._turns.owing or self.settings.pace or self.clock.paused)
        ):
            self._close_step(play, now, out)
            if play.engine.over:
                self._finish(play, now, out)
            else:
                self._open_step(play, now, out)

    def _open_step(self, play: Single | Batch, now: float, out: Effects) -> None:
        seconds = self.settings.pace or self.settings.seconds
        self.step_began = now
        self.clock.set(seconds, now)
        if isinstance(play, Single) and (listeners := self._listeners()):
            step = play.step(seconds)
            out.messages += [(to, step) for to in listeners]
        turns, asked = self._turns.latest, play.engine.asked()
        self._turns.open(asked)
        out.messages += [(seat, play.turn(seat, turns[seat], seconds)) for seat in asked]

    def _close_step(self, play: Single | Batch, now: float, out: Effects) -> None:
        for seat in self._turns.owing.copy():
            if passes := self.settings.silence == "pass" and self.game.may_pass:
                play.seal_pass(seat)
            missed = self._turns.miss(seat, play.engine.step.asking, forfeit=not passes)
            if seat in self.seating.live:
                out.send(seat, missed)
        self._slowest_step = max(self._slowest_step, now - self.step_began)
        if isinstance(play, Batch):
            play.advance()
            return
        earlier = len(play.engine.spoken)
        play.advance()
        spoken = play.engine.spoken[earlier:]
        for to in self._listeners():
            out.messages += [(to, event) for event in play.heard(_seat(to), spoken)]

    def _finish(self, play: Single | Batch, now: float, out: Effects) -> None:
        try:
            outcomes = play.finish()
        except FormulaError as error:
            self._void(error, now, out)
            return
        self._void_in_a_row = 0
        out.records.append(played := records.Played(play.number, self._next_deal, outcomes))
        self._announce(play, outcomes, out)
        self._play = None
        (rounds, wins, right, faults), score = played.totals(), self.score
        self._next_deal += rounds
        self._batch_size.learn(rounds, self._slowest_step)
        self.score = notices.Score(
            rounds=score.rounds + rounds,
            wins=score.wins + wins,
            right=score.right + right,
            faults=score.faults + faults,
        )
        if self.score.rounds == self.settings.rounds:
            self._announce_the_end(records.Ended("finished"), out)
            return
        self._gate.after_a_round(self.seating.people, now)
        self._proceed(now, out)

    def _void(self, error: FormulaError, now: float, out: Effects) -> None:
        """Drop a round that the rules cannot settle. The reason shows its deal, which is spent."""
        self._play = None
        self._next_deal += 1
        self._void_in_a_row += 1
        out.records.append(records.Failed(self._next_deal, str(error)))
        self.void = notices.Void(round=self.score.rounds + 1, reason=str(error))
        out.send(Audience.EVERYONE, self.void)
        if self._void_in_a_row == _MOST_VOID_IN_A_ROW:
            self._announce_the_end(records.Ended("stopped"), out)
            return
        self._gate.after_a_round(self.seating.people, now)
        self._proceed(now, out)

    def _proceed(self, now: float, out: Effects) -> None:
        """Ask for the next deals, if nothing stands in the way."""
        if self.state != "ready" or not self._gate.is_open:
            if rest := self._rest(now):
                out.messages += [(to, rest) for to in self._listeners()]
            return
        self.started = True
        settings = self.settings
        singly = settings.pace or settings.rest or settings.manual
        batch = 1 if singly else min(self._batch_size.rounds, self.seating.batch)
        rounds = min(batch, settings.rounds - self.score.rounds)
        self.wanted = range(self._next_deal, self._next_deal + rounds)
        if self.wanted.stop > self._reserved:
            self._reserved += _RESERVE
            turns = self._reserved * self.game.askings + 1
            out.records.append(records.Reserved(self._reserved, turns))

    def _close(self, ended: records.Ended) -> notices.End:
        self._play = self.wanted = None
        self.clock.set(None, 0)
        self.end = notices.End(
            reason=ended.reason,
            practice=self.settings.practice,
            trust=self.settings.trust,
            **self.score.model_dump(),
        )
        return self.end

    # Telling

    def _announce(self, play: Single | Batch, outcomes: Any, out: Effects) -> None:
        if isinstance(play, Single):
            self.last = play.result(outcomes)
            out.send(Audience.EVERYONE, self.last)
            return
        results = cache(lambda packing: play.results(outcomes, packing=packing))
        out.messages += [(to, results(to in self.seating.packing)) for to in self.seating.occupants]
        if self._watched:
            out.send(Audience.WATCHERS, results(False))

    def _announce_the_end(self, ended: records.Ended, out: Effects) -> None:
        out.records.append(ended)
        out.send(Audience.EVERYONE, self._close(ended))

    def step(self, now: float) -> notices.Step | None:
        play = self._play
        return play.step(self.clock.seconds_left(now)) if isinstance(play, Single) else None

    def _rest(self, now: float) -> notices.Resting | None:
        if self.state == "ready" and self._gate.resting and (left := self.clock.seconds_left(now)):
            return notices.Resting(seconds=left, unready=sorted(self._gate.unready))
        return None

    def _introduction(self, live: bool) -> dict[str, Any]:
        return {
            "table": self.id,
            "code": self.code,
            "place": self.place,
            "game": self.game,
            "rounds": self.settings.rounds,
            "pace": self.settings.pace,
            "practice": self.settings.practice,
            "score": self.score,
            "seconds": self.settings.pace or self.settings.seconds,
            "restarts": self.restarts,
            "briefing": briefing(self.game, self.settings.silence) if live else None,
            **scene(self.game),
        }

    def _listeners(self) -> list[Address]:
        return [*self.seating.live, *([Audience.WATCHERS] if self._watched else [])]

    def _seats(self) -> notices.Seats:
        plans = self.seating.plans if self.settings.spoilers else []
        return notices.Seats(names=self.seating.names, plans=plans)

    def _clock_notice(self, now: float) -> notices.Clock:
        return notices.Clock(paused=self.clock.paused, seconds=self.clock.seconds_left(now))

    def _announce_seats(self, out: Effects) -> None:
        if listeners := self._listeners():
            seats = self._seats()
            out.messages += [(to, seats) for to in listeners]

    def _catch_up(self, to: Address, now: float, out: Effects) -> None:
        """Repeat the live events of the round in play."""
        play = self._play
        if isinstance(play, Single):
            out.send(to, play.dealt(_seat(to)))
            out.messages += [(to, event) for event in play.heard(_seat(to), play.engine.spoken)]
            out.send(to, play.step(self.clock.seconds_left(now)))
            if isinstance(to, int) and (receipt := self._turns.receipt(to)):
                out.send(to, receipt)
        out.messages += [(to, news) for news in (self.void, self._rest(now)) if news]
        if self.clock.paused:
            out.send(to, self._clock_notice(now))

    def _refuse_if_started(self) -> None:
        if self.started or self.end:
            raise RefusalError(Code.ALREADY_STARTED, "this table has already started")


def _seat(address: Address) -> int | None:
    return address if isinstance(address, int) else None
