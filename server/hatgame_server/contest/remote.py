"""Remote entries. They join through the ordinary server, with an entry's token for a code.

`TOKEN` leads to the entry's first unfinished game, and `TOKEN-2` to the second game of the file.
A match is played by a thread of its own, just as a local entry's is, while its connections belong
to the server's event loop.
"""

import asyncio
import queue
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from pydantic_core import to_json

from hatgame.view import Message
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.contest.folder import Folder
from hatgame_server.contest.links import LateError, Link, parse
from hatgame_server.contest.matches import Match
from hatgame_server.contest.plan import Plan
from hatgame_server.sandbox.process import StoppedError
from hatgame_server.table.outbox import Peer, encode
from hatgame_server.table.seats import choose_seat, not_seated, require_features, token_hash

_POLL_SECONDS = 0.05


class RemoteSeat:
    """A link that outlives its connections."""

    ahead = 1
    packs = False  # a turn may be sent again, to a new connection that takes only lists

    def __init__(self, first_id: int, seconds: float) -> None:
        self.batch = self._wanted_batch = 1
        self.ids: Iterator[int] = count(first_id)
        self.peer: Peer | None = None
        self.present = threading.Event()
        self._turn: Message | None = None
        self._seconds = seconds
        self._answers: queue.SimpleQueue[Message] = queue.SimpleQueue()

    # On the event loop

    def connect(self, peer: Peer, batch: int) -> None:
        self._loop = asyncio.get_running_loop()
        self.peer, self._wanted_batch = peer, batch
        if turn := self._turn:
            self.tell(turn)
        self.present.set()

    def disconnect(self) -> None:
        self.peer = None
        self.present.clear()

    def answer(self, message: Message) -> bool:
        """Take the first answer to the open turn, and no other, so that nothing piles up."""
        if not (turn := self._turn) or message.get("id") != turn["id"]:
            return False
        self._turn = None
        self._answers.put(message)
        return True

    # In the match's thread

    def tell(self, message: Message) -> None:
        if peer := self.peer:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(peer.send, message["type"], to_json(message))

    def let_start(self) -> None:
        pass  # it uses no core of ours

    def wait_until_ready(self) -> None:
        if not self.present.wait(self._seconds):
            raise LateError(f"lost its connection for over {self._seconds:g} seconds")
        self.batch = self._wanted_batch

    def send(self, turns: list[Message], rounds: int) -> None:
        [self._turn] = turns
        self.tell(turns[0])

    def receive(self, deadline: float) -> Message | None:
        try:
            return self._answers.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            self._turn = None
            if not self.peer:
                raise LateError("lost its connection during a turn") from None
            return None

    def close(self) -> str:
        return ""  # the connection is kept for the next chunk


class RemoteTable:
    """One match, as a place that a code leads to. A seat is free whenever it has no connection."""

    def __init__(self, match: Match, plan: Plan, heard: dict[str, float], first_id: int) -> None:
        self.match = match
        self.closed = self._started = False
        self._entry = match.line_up[0].name
        self._wait, self._practice = plan.wait, plan.seed is not None
        self._heard = heard
        seconds = match.limits.startup_for(match.game)
        self._seats = [RemoteSeat(first_id, seconds) for _ in match.line_up]
        self._numbers: dict[Peer, int] = {}

    def connect(self, seat: int) -> Link:
        while not self._started:
            self._started = all(seat.present.is_set() for seat in self._seats)
            if not self._started:
                heard = self._heard.setdefault(self._entry, time.monotonic())
                if self.closed or time.monotonic() > heard + self._wait:
                    self.closed = True
                    raise StoppedError("did not take all its seats in time")
                time.sleep(_POLL_SECONDS)
        return self._seats[seat]

    def end(self, score: notices.Score) -> None:
        """Tell the seats their totals, which are on disk by now."""
        self.closed = True
        end = notices.End(reason="finished", practice=self._practice, trust="remote", **dict(score))
        for seat in self._seats:
            seat.tell(dict(end))

    # What a session may ask

    def join(self, peer: Peer, join: requests.Join) -> None:
        """The entry's token is the authority. A seat's token only says where it was sitting."""
        require_features(self.match.game, join.features)
        tokens = [f"{self.match.id}.{number}" for number in range(len(self._seats))]
        if join.token is None:
            number = choose_seat(len(tokens), set(self._numbers.values()), join.seat)
        elif join.token in tokens:
            number = tokens.index(join.token)
        else:
            raise RefusalError(Code.WRONG_TOKEN, "that token holds no seat at this table")
        if old := self._seats[number].peer:
            self.forget(old)
            self.tell(old, notices.Error(code=Code.REPLACED, message="it was resumed elsewhere"))
            old.close()
        self._numbers[peer] = number
        self.tell(
            peer, notices.Welcome(seat=number, token=tokens[number], **self._about(join.code))
        )
        self._seats[number].connect(peer, join.batch)

    def watch(self, peer: Peer, watch: requests.Watch) -> None:
        names = [self._entry if seat.peer else None for seat in self._seats]
        self.tell(peer, notices.Watching(names=names, **self._about(watch.code)))

    def seat_of(self, peer: Peer, turn: int | None = None) -> tuple["RemoteTable", int]:
        if peer not in self._numbers:
            raise not_seated(turn)
        return self, self._numbers[peer]

    def answer(self, seat: int, answer: requests.Answer) -> None:
        if not self._seats[seat].answer(dict(answer)):
            raise RefusalError(Code.TOO_LATE, f"turn {answer.id} is not open", answer.id)
        self._heard[self._entry] = time.monotonic()

    def takes_illegal_call(self, peer: Peer, text: bytes) -> bool:
        """The match judges it, so that it costs just what it would cost a local entry."""
        message, seat = parse(text), self._numbers.get(peer)
        return seat is not None and isinstance(message, dict) and self._seats[seat].answer(message)

    def leave(self, peer: Peer) -> None:
        self.forget(peer)
        self.tell(peer, notices.Left())

    def tell(self, peer: Peer, notice: notices.Notice) -> None:
        peer.send(notice.type, encode(notice))

    def has(self, peer: Peer) -> bool:
        return peer in self._numbers

    def forget(self, peer: Peer) -> None:
        if peer in self._numbers:
            self._seats[self._numbers.pop(peer)].disconnect()

    def _about(self, code: str) -> Message:
        match, score = self.match, notices.Score()  # seats are sent no results
        about = {"table": match.id, "code": code, "game": match.game, "rounds": match.rounds}
        return about | {"pace": None, "practice": self._practice, "score": score}


@contextmanager
def admitting(
    matches: Sequence[Match], plan: Plan, folder: Folder, host: str, port: int
) -> Iterator[tuple[str, dict[str, RemoteTable]]]:
    """Run a server for these matches, in a thread. Yield its address, and their tables by id."""
    # Here, since most tournaments have no use for a web server.
    from anyio.from_thread import start_blocking_portal

    from hatgame_server.server import Config, run_server

    # A bot that sat out a restart must not take a new turn for one that it has answered.
    first_id = int(time.time() * 1e6) if folder.resumed else 1
    # An entry may play its games one after another, so they share one patience.
    heard: dict[str, float] = {}
    tables = {match.id: RemoteTable(match, plan, heard, first_id) for match in matches}
    names = {token_hash(token): name for name, token in folder.tokens.items()}

    games = [name for item in plan.games for name in item.names]

    def find(code: str, seat_token: str | None) -> RemoteTable:
        token, _, number = code.strip().lower().partition("-")
        name = names.get(token_hash(token))
        for match in matches:
            wanted = number in ("", str(games.index(match.game.name) + 1))
            returning = seat_token is None or seat_token.startswith(match.id)
            if (
                match.line_up[0].name == name
                and wanted
                and returning
                and not tables[match.id].closed
            ):
                return tables[match.id]
        problem = "that entry has no such game left to play" if name else "no entry has that token"
        raise RefusalError(Code.NO_TABLE, problem)

    key = secrets.token_urlsafe()  # which nobody is told: a tournament opens its own tables
    config = Config(db=folder.log, key=key, host=host, port=port, private=True, find_match=find)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(run_server(config)) as server,
    ):
        try:
            yield server.url, tables
        finally:
            for table in tables.values():
                table.closed = True
