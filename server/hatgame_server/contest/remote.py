"""A remote entry's table at one game, as the thread that plays it sees it."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from itertools import count

from hatgame_server.contest.links import LateError, Link, Message
from hatgame_server.contest.matches import Match
from hatgame_server.sandbox.process import StoppedError

_POLL_SECONDS = 0.05


class Guest:
    """A remote entry. It may play its games one after another, so they share one patience."""

    def __init__(self, wait: float) -> None:
        self.tables: dict[int, RemoteTable] = {}
        """By the game's number, from 1."""
        self._wait = wait
        self.heard_from()

    def heard_from(self) -> None:
        self.awaited_until = time.monotonic() + self._wait


class RemoteSeat:
    """It outlives its connections. `tell` sends on the present one, and never blocks."""

    ahead = 1

    def __init__(self, first_id: int, seconds: float) -> None:
        self.batch = self.wanted_batch = 1
        self.ids: Iterator[int] = count(first_id)
        self.tell: Callable[[Message], None] | None = None
        self.present = threading.Event()
        self.turn: Message | None = None
        self._seconds = seconds
        self._answers: queue.SimpleQueue[Message] = queue.SimpleQueue()

    def wait_until_ready(self) -> None:
        if not self.present.wait(self._seconds):
            raise LateError(f"lost its connection for over {self._seconds:g} seconds")
        self.batch = self.wanted_batch

    def send(self, turns: list[Message], rounds: int) -> None:
        (self.turn,) = turns
        self.repeat_turn()

    def repeat_turn(self) -> None:
        if (tell := self.tell) and (turn := self.turn):
            tell(turn)

    def answer(self, message: Message) -> bool:
        """Take the first answer to the open turn, and no other, so that nothing piles up."""
        if not (turn := self.turn) or message.get("id") != turn["id"]:
            return False
        self.turn = None
        self._answers.put(message)
        return True

    def receive(self, deadline: float) -> Message | None:
        try:
            return self._answers.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            self.turn = None
            return None

    def close(self) -> str:
        return ""  # the connection is kept for the next chunk


class RemoteTable:
    def __init__(self, match: Match, guest: Guest, first_id: int) -> None:
        self.match = match
        self.guest = guest
        self.over = False
        self._started = False
        seconds = match.limits.startup_for(match.game)
        self.seats = [RemoteSeat(first_id, seconds) for _ in match.line_up]

    def connect(self, seat: int) -> Link:
        while not self._started:
            self._started = all(seat.present.is_set() for seat in self.seats)
            if not self._started:
                if self.over or time.monotonic() > self.guest.awaited_until:
                    self.over = True
                    raise StoppedError("did not take all its seats in time")
                time.sleep(_POLL_SECONDS)
        return self.seats[seat]
