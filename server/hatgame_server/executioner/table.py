"""A table: it takes an event and the time, and returns what to commit and what to send.

Invariants:

- A refused request raises RefusalError and changes nothing.
- Until a result, a message is built from its recipient's view and own doings. Nothing tells who
  has answered or who is connected.
- The table never knows the deal secret. It names the deals that it wants in `wanted`, and is given
  them once its records are on disk, so no deadline runs while the log is busy.
"""

from typing import Any

from hatgame.dealing import Deals
from hatgame.rules import Game
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.executioner import effects, live
from hatgame_server.executioner.batching import BatchSize
from hatgame_server.executioner.effects import Address, Audience, Effects
from hatgame_server.executioner.plays import Batch, Single
from hatgame_server.executioner.seating import Seating
from hatgame_server.executioner.settings import Settings

_RESERVE = 10_000


class Table:
    def __init__(self, table_id: str, game: Game, settings: Settings) -> None:
        self.id = table_id
        self.game = game
        self.settings = settings
        self.score = notices.Score()
        self.started = False
        self.end: notices.End | None = None
        self.wanted: range | None = None
        """The deal numbers to pass to `deal`, when the table is between rounds."""
        self.deadline: float | None = None
        """When to call `tick`."""

        self._seating = Seating(game.players)
        self._waiting_for_host = settings.wait
        self._watched = False
        self._batch_size = BatchSize(game, settings.seconds)
        self._next_deal = self._reserved = 0

        self._play: Single | Batch | None = None
        self._step_began = self._slowest_step = 0.0
        self._turn = [0] * game.players  # each seat's latest turn id
        self._answered = [0] * game.players  # each seat's latest turn id that it answered
        self._owing: set[int] = set()

    # Coming and going

    def join(self, join: requests.Join, new_token: str, now: float) -> tuple[int, Effects]:
        out = Effects()
        if join.token is None:
            seat, token = self._seating.take(join, new_token), new_token
            occupant = self._seating.occupants[seat]
            out.records.append(effects.Seated(seat, occupant.name, occupant.token_hash))
        else:
            seat, token = self._seating.resume(join, join.token), join.token
        out.send(seat, notices.Welcome(seat=seat, token=token, **self._introduction()))

        if join.token is None:
            self._announce_seats(out)
            self._start_if_ready(out)
        elif join.live:
            out.send(seat, notices.Seats(names=self._seating.names))
            self._catch_up(seat, now, out)
        if self._play and seat in self._owing:
            out.send(seat, self._play.turn(seat, self._turn[seat], self._seconds_left(now)))
        if self.end:
            out.send(seat, self.end)
        return seat, out

    def leave(self, seat: int) -> Effects:
        self._refuse_if_started()
        self._seating.free(seat)
        out = Effects([effects.Unseated(seat)], [(Audience.SENDER, notices.Left())])
        self._announce_seats(out)
        return out

    def watch(self, now: float) -> Effects:
        self._watched = True
        out = Effects()
        out.send(
            Audience.SENDER, notices.Watching(names=self._seating.names, **self._introduction())
        )
        self._catch_up(Audience.SENDER, now, out)
        return out

    def start(self) -> Effects:
        self._refuse_if_started()
        self._waiting_for_host = False
        out = Effects(messages=[(Audience.SENDER, notices.Starting())])
        self._start_if_ready(out)
        return out

    def stop(self) -> Effects:
        """Close the table. A round in play is void: it is neither logged nor revealed."""
        out = Effects()
        if not self.end:
            self._close(effects.Ended("stopped"), out)
        return out

    # Playing

    def deal(self, deals: Deals, now: float) -> Effects:
        """Put the hats on. `deals` are those numbered in `wanted`."""
        rounds = min(len(deals.coins), self._seating.batch)  # a seat may have resumed meanwhile
        kind = Single if rounds == 1 else Batch
        deals = Deals(deals.hats[:, :rounds], deals.coins[:rounds])
        self._play = play = kind(self.game, self.score.rounds + 1, deals)
        self.wanted, self._slowest_step = None, 0.0
        out = Effects()
        if isinstance(play, Single):
            out.messages += [(to, live.dealt(play, to)) for to in self._listeners()]
        self._open_step(play, now, out)
        self._move_on(now, out)
        return out

    def answer(self, seat: int, answer: requests.Answer, now: float) -> Effects:
        turn = answer.id
        if not 1 <= turn <= self._turn[seat]:
            raise RefusalError(Code.NOT_YOUR_TURN, f"this seat has had no turn {turn}", turn)
        if turn == self._answered[seat]:
            raise RefusalError(Code.ALREADY_CALLED, f"turn {turn} has its answer already", turn)
        if not self._play or turn < self._turn[seat] or seat not in self._owing or self._due(now):
            raise RefusalError(Code.TOO_LATE, f"turn {turn} is over", turn)
        if not isinstance(answer, requests.Forfeit):
            self._play.seal(seat, answer)
        self._answered[seat] = turn
        self._owing.remove(seat)
        out = Effects()
        if seat in self._seating.live:
            out.send(seat, notices.Receipt(id=turn))
        self._move_on(now, out)
        return out

    def tick(self, now: float) -> Effects:
        out = Effects()
        self._move_on(now, out)
        return out

    def _move_on(self, now: float, out: Effects) -> None:
        """Close each step whose time is up or, without a fixed pace, whose calls are all in."""
        while self._play and (self._due(now) or not (self._owing or self.settings.pace)):
            play = self._play
            self._close_step(play, now, out)
            if play.engine.over:
                self._finish(play, out)
            else:
                self._open_step(play, now, out)

    def _open_step(self, play: Single | Batch, now: float, out: Effects) -> None:
        seconds = self.settings.pace or self.settings.seconds
        self._step_began, self.deadline = now, now + seconds
        if isinstance(play, Single):
            out.messages += [(to, live.step(play, seconds)) for to in self._listeners()]
        for seat in play.engine.asked():
            self._owing.add(seat)
            self._turn[seat] += 1
            out.send(seat, play.turn(seat, self._turn[seat], seconds))

    def _close_step(self, play: Single | Batch, now: float, out: Effects) -> None:
        if self.settings.silence == "pass" and self.game.may_pass:
            for seat in self._owing:
                play.seal_pass(seat)
        self._owing.clear()
        self._slowest_step = max(self._slowest_step, now - self._step_began)
        if isinstance(play, Batch):
            play.advance()
            return
        earlier = len(play.engine.spoken)
        play.advance()
        spoken = play.engine.spoken[earlier:]
        for to in self._listeners():
            out.messages += [(to, event) for event in live.heard(play, to, spoken)]

    def _finish(self, play: Single | Batch, out: Effects) -> None:
        outcomes, result = play.finish()
        out.records.append(effects.Played(play.number, self._next_deal, outcomes))
        out.send(Audience.EVERYONE, result)
        self._play = self.deadline = None
        self._next_deal += outcomes.rounds
        self._batch_size.learn(outcomes.rounds, self._slowest_step)
        self.score = notices.Score(
            rounds=self.score.rounds + outcomes.rounds,
            wins=self.score.wins + int(outcomes.won.sum()),
            right=self.score.right + int(outcomes.right.sum()),
            faults=self.score.faults + outcomes.faults,
        )
        if self.score.rounds == self.settings.rounds:
            self._close(effects.Ended("finished"), out)
        else:
            self._want_deals(out)

    def _want_deals(self, out: Effects) -> None:
        batch = 1 if self.settings.pace else min(self._batch_size.rounds, self._seating.batch)
        rounds = min(batch, self.settings.rounds - self.score.rounds)
        self.wanted = range(self._next_deal, self._next_deal + rounds)
        if self.wanted.stop > self._reserved:
            self._reserved += _RESERVE
            turns = self._reserved * self.game.askings + 1
            out.records.append(effects.Reserved(self._reserved, turns))

    def _start_if_ready(self, out: Effects) -> None:
        if self._seating.full and not self._waiting_for_host:
            self.started = True
            self._want_deals(out)

    def _close(self, ended: effects.Ended, out: Effects) -> None:
        self._play = self.deadline = self.wanted = None
        self.end = notices.End(
            reason=ended.reason,
            practice=self.settings.practice,
            trust=self.settings.trust,
            **self.score.model_dump(),
        )
        out.records.append(ended)
        out.send(Audience.EVERYONE, self.end)

    # Telling

    def _introduction(self) -> dict[str, Any]:
        return {
            "table": self.id,
            "game": self.game,
            "rounds": self.settings.rounds,
            "pace": self.settings.pace,
            "practice": self.settings.practice,
            "score": self.score,
        }

    def _listeners(self) -> list[Address]:
        return [*self._seating.live, *([Audience.WATCHERS] if self._watched else [])]

    def _announce_seats(self, out: Effects) -> None:
        seats = notices.Seats(names=self._seating.names)
        out.messages += [(to, seats) for to in self._listeners()]

    def _catch_up(self, to: Address, now: float, out: Effects) -> None:
        """Repeat the live events of the round in play."""
        play = self._play
        if isinstance(play, Single):
            out.send(to, live.dealt(play, to))
            out.messages += [(to, event) for event in live.heard(play, to, play.engine.spoken)]
            out.send(to, live.step(play, self._seconds_left(now)))
            if isinstance(to, int) and 0 < self._answered[to] == self._turn[to]:
                out.send(to, notices.Receipt(id=self._turn[to]))

    def _due(self, now: float) -> bool:
        return self.deadline is not None and now >= self.deadline

    def _seconds_left(self, now: float) -> float:
        return round(max(0.0, (self.deadline or now) - now), 3)

    def _refuse_if_started(self) -> None:
        if self.started or self.end:
            raise RefusalError(Code.ALREADY_STARTED, "this table has already started")
