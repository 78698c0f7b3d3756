"""Ask a team's seats about many views. Whatever goes wrong becomes a forfeit, and a cause.

A seat that stops is started again, but only so often: a dead bot must cost little time.
"""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat

import numpy as np

from hatgame.calls import Heard
from hatgame.rounds import all_legal
from hatgame.rules import Game
from hatgame.text import brief, printable
from hatgame.verifier.exact import Numbers
from hatgame.view import NO_CALL, PASS, Message, single_turn
from hatgame.views import Coins, Small, Views
from hatgame_server.contest.links import (
    Connect,
    LateError,
    Link,
    UnsuitedError,
)
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.process import StoppedError
from hatgame_server.table.columns import Packer, calls_in, turn_columns

BATCHES_AHEAD = 10  # that a seat which takes packed columns may be sent before it has answered one
MOST_STOPS = 3  # of one seat, in a chunk
_MOST_LATE = 5  # of all of an entry's seats, in a chunk
# Processes that start in turn take a tenth less CPU in all than a crowd that shares the cores.
_STARTING_AT_ONCE = max(1, (os.cpu_count() or 1) // 2)
_MOST_STRAYS = 1000
_MOST_CAUSES = 5
_MOST_STDERRS = 3
_LONGEST_CAUSE = 300


@dataclass
class FaultReport:
    """What an entry's author needs to know: why it forfeited, and what it wrote to stderr."""

    causes: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)
    late: int = 0
    """How many deadlines its seats have missed in this chunk."""
    replaced: int = 0
    """Of an executioner, how many of his deals had to be replaced by fair ones."""

    @property
    def given_up(self) -> bool:
        return self.late >= _MOST_LATE

    def blame(self, cause: str) -> None:
        _add(self.causes, shorten(cause), _MOST_CAUSES)

    def keep(self, stderr: str) -> None:
        _add(self.stderr, printable(stderr.strip(), keep="\n\t"), _MOST_STDERRS)


def shorten(text: str) -> str:
    """Make a bot's words safe to show, on one line."""
    return printable(" ".join(text[:_LONGEST_CAUSE].split()))[:_LONGEST_CAUSE]


def _add(kept: list[str], text: str, most: int) -> None:
    if text and text not in kept and len(kept) < most:
        kept.append(text)


class Seat:
    def __init__(
        self, game: Game, number: int, limits: Limits, connect: Connect, report: FaultReport
    ) -> None:
        self.stops = 0
        self._game = game
        self._number = number
        self._seconds = limits.seconds
        self._batch = limits.batch_for(game)
        self._connect = connect
        self._report = report
        self._blame = report.blame
        self._link: Link | None = None
        self._retired = False
        self.ends = math.inf
        """When its team's time for the chunk is up."""

    @property
    def reads_ahead(self) -> bool:
        return bool(self._link and self._link.packs and self._link.batch >= self._batch)

    def start(self) -> None:
        try:
            self._link = None if self._report.given_up else self._connect(self._number)
        except StoppedError as error:
            self._stop(error, for_good=True)

    def let_start(self) -> None:
        if self._link:
            self._link.let_start()

    def wait_until_ready(self, may_decline: bool = False) -> None:
        try:
            if self._link and not self._report.given_up:
                self._link.wait_until_ready()
        except LateError as error:
            self._report.late = _MOST_LATE  # so long a wait is allowed only once
            self._stop(error, for_good=True)
        except UnsuitedError:
            if may_decline:
                raise
            self._stop(StoppedError("declined a game that it had accepted"), for_good=True)
        except StoppedError as error:
            self._stop(error, for_good=True)

    def close(self) -> None:
        if self._link:
            self._report.keep(self._link.close())
            self._link = None

    def answer(self, views: Views, rounds: Numbers, pack: Packer) -> Small:
        """Get a call, or NO_CALL, for each view. `rounds` are their numbers."""
        calls = np.full(views.rounds, NO_CALL, np.int16)
        done = 0
        while done < views.rounds and (link := self._working_link()):
            batched = link.batch > 1 and self._game.calls.plain
            size = min(self._batch, link.batch) if batched else 1
            ahead = BATCHES_AHEAD if self.reads_ahead else 1
            most = size * ahead if batched else min(self._batch, link.ahead)
            some = np.arange(done, min(done + most, views.rounds))
            try:
                if batched:
                    answers = self._ask_in_batches(link, views, rounds, some, size, pack)
                else:
                    answers = self._ask_singly(link, views.take(some), rounds[some])
                for answer in answers:
                    calls[done : done + size] = answer
                    done += size
            except StoppedError as error:
                done += size  # only the message in hand is lost
                self._stop(error)
        return calls

    def _working_link(self) -> Link | None:
        if self._report.given_up:
            self.close()
        elif not (self._link or self._retired):
            self.start()
            self.wait_until_ready()
        return self._link

    def _stop(self, error: StoppedError, for_good: bool = False) -> None:
        self.stops += 1
        self._report.late += isinstance(error, LateError)
        self._retired = for_good or self.stops == MOST_STOPS
        self._blame(f"It {error}")
        self.close()

    def _ask_in_batches(
        self, link: Link, views: Views, rounds: Numbers, some: Numbers, size: int, pack: Packer
    ) -> Iterator[Small | int]:
        asked, turns = [], []
        for part in np.split(some, range(size, len(some), size)):
            asked.append(own := views if len(part) == views.rounds else views.take(part))
            columns = turn_columns(own, rounds[part], pack if link.packs else None)
            turns.append(
                {"type": "turns", "id": next(link.ids), **columns, "seconds": self._seconds}
            )
        link.send(turns, len(some))
        return map(partial(self._calls_for, link), asked, turns)

    def _calls_for(self, link: Link, views: Views, turn: Message) -> Small | int:
        reply = self._reply(link, turn)
        if reply is None:
            return NO_CALL
        calls = reply.get("calls")
        if isinstance(calls, str) and (codes := calls_in(calls, views.rounds)) is not None:
            if all_legal(views, codes):
                return codes
            calls = codes.tolist()
        if not isinstance(calls, list) or len(calls) != views.rounds:
            self._blame(f"It answered a batch with {brief(reply)}, not with a call for each round")
            return NO_CALL
        with suppress(OverflowError):
            if set(map(type, calls)) == {int}:
                codes = np.array(calls, np.int16)
                if all_legal(views, codes):
                    return codes
        heard = [view.heard for view in views.each()] if not self._game.repeats else repeat(())
        judged = (self._judge(*pair, PASS, reply) for pair in zip(calls, heard))  # noqa: B905
        return np.fromiter(judged, np.int16)

    def _ask_singly(self, link: Link, views: Views, rounds: Numbers) -> Iterator[int]:
        asked = list(views.each())
        each = zip(asked, rounds.tolist(), strict=True)
        turns = [single_turn(next(link.ids), view, number, self._seconds) for view, number in each]
        link.send(turns, len(turns))
        for view, turn in zip(asked, turns, strict=True):
            if (reply := self._reply(link, turn)) is None:
                yield NO_CALL
            elif "call" in reply:
                yield self._judge(reply["call"], view.heard, None, reply)
            else:
                self._blame('It answered a turn without a "call"')
                yield NO_CALL

    def _reply(self, link: Link, turn: Message) -> Message | None:
        """Wait for the answer to a turn. Return None if the turn is forfeited."""
        deadline, spoiled = time.monotonic() + self._seconds, False
        for _ in range(_MOST_STRAYS):
            message = link.receive(min(deadline, self.ends))
            if time.monotonic() >= self.ends:
                self._report.late = _MOST_LATE
                raise LateError("used up its team's time for the game, which is game_seconds")
            if message is None:
                raise LateError(f"gave no answer within {self._seconds:g} seconds")
            if isinstance(message, str) or message["type"] not in ("call", "calls", "forfeit"):
                if isinstance(message, str) or message["type"] not in ("join", "ready"):
                    self._blame(f"It wrote {brief(message)} to stdout; log to stderr instead")
                    spoiled = True
            elif type(message.get("id")) is not int or message["id"] > turn["id"]:
                raise StoppedError("answered with the wrong id; repeat each turn's, in order")
            elif message["id"] == turn["id"]:  # else it repeats an answer, or is too late with one
                if message["type"] == "forfeit":
                    self._blame(_reason(message))
                return None if spoiled or message["type"] == "forfeit" else message
        raise StoppedError("wrote line after line that was no answer")

    def _judge(self, call: object, heard: Heard, passing: int | None, reply: Message) -> int:
        if passing and call == NO_CALL and type(call) is int:
            self._blame(_reason(reply))
            return NO_CALL
        meant = None if type(call) is int and call == passing else call
        code = self._game.calls.read(self._number, meant, heard)
        if code is not None and not (passing and call is None):
            return code
        legal = self._game.legal_calls(self._number, "null" if passing is None else str(passing))
        self._blame(f"It called {'null' if call is None else brief(call)}; a legal call is {legal}")
        return NO_CALL


def _reason(reply: Message) -> str:
    reason = reply.get("reason")
    return reason if reason and isinstance(reason, str) else "It gave up a turn"


class Team:
    """The seats of one line-up, for the length of one chunk."""

    def __init__(
        self, game: Game, limits: Limits, connect: Connect, reports: Sequence[FaultReport]
    ) -> None:
        """`reports` has an item for each seat. The seats of one entry share theirs."""
        self._seats = [Seat(game, seat, limits, connect, each) for seat, each in enumerate(reports)]
        self._seconds = limits.game_seconds or math.inf
        self._coins: Coins | None = None
        self._pack = Packer()

    @property
    def has_stopped(self) -> bool:
        return any(seat.stops for seat in self._seats)

    @property
    def reads_ahead(self) -> bool:
        """Whether every seat may be sent several whole batches at once."""
        return all(seat.reads_ahead for seat in self._seats)

    def ask(self, views: Views, rounds: Numbers) -> Small:
        if views.coin is not self._coins:  # a new batch, which shares no column with the last
            self._coins, self._pack = views.coin, Packer()
        return self._seats[views.seat].answer(views, rounds, self._pack)

    @contextmanager
    def seated(self, may_decline: bool) -> Iterator["Team"]:
        """No clock runs until every seat is ready. Raise UnsuitedError if the entry declines."""
        first, *rest = self._seats
        with ExitStack() as stack:
            for seat in reversed(self._seats):
                stack.callback(seat.close)
            for group in [first], rest:  # an entry that declines is spared most of the work
                for number, seat in enumerate(group):
                    if number >= _STARTING_AT_ONCE:
                        group[number - _STARTING_AT_ONCE].let_start()
                    seat.start()
                for seat in group:
                    seat.wait_until_ready(may_decline)
            for seat in self._seats:
                seat.ends = time.monotonic() + self._seconds
            yield self
