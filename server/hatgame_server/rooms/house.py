"""The server's end of the house: a child process that runs bots, the coach and the studio.

A server has two, so that practice and the studio never take the time of a host's bots.

It is sent what its seats are sent, and never the deal. `hatgame_clients.house` is the other end,
and describes the lines that pass between them.
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, NamedTuple

import structlog

from hatgame.errors import InputError
from hatgame.rules import Game
from hatgame.shell import SHIELDED
from hatgame_protocol.errors import Code, RefusalError

RESTART_SECONDS = 1.0
_RESTART_PATIENCE = 15
_SURVEY_SECONDS = 60
_VISITORS_NICENESS = 5
_LINES_AT_ONCE = 20
_FOR_BOTS = ("welcome", "turn", "turns")

logger = structlog.get_logger()


class Offer(NamedTuple):
    strategy: str
    plan: str
    clever: bool
    """Whether it beats guessing blindly."""
    note: str
    equals: list[tuple[str, str]]
    """These two are for a lesson, as in `notices.Lesson`."""


class HousePeer:
    """A house bot's or a coach's connection to a seat."""

    def __init__(self, house: "House", number: int, role: dict[str, object]) -> None:
        self.on_message: Callable[[str, bytes], None] = lambda kind, message: None
        self.on_restart: Callable[[], None] = lambda: None
        self.number = number
        self.role = role
        self._house = house

    def send(self, kind: str, message: bytes) -> None:
        if self.role["coach"] or kind in _FOR_BOTS:
            self._house.write(b'{"to":%d,"message":%s}' % (self.number, message))

    def close(self) -> None:
        self._house.hang_up(self)


class House:
    def __init__(self, command: Sequence[str], studio: "House | None" = None) -> None:
        """The hosts' house is given the visitors', in whose studio their plans are found."""
        self._command = command
        self._studio = studio
        self._up = asyncio.Event()
        self._numbers = count()
        self._peers: dict[int, HousePeer] = {}
        self._questions: dict[int, asyncio.Queue[dict[str, Any]]] = {}
        self._process: asyncio.subprocess.Process | None = None
        self._running: asyncio.Task[None] | None = None
        self._hello: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def start(self) -> None:
        if self._command and not self._running:
            self._running = asyncio.create_task(self._run())

    async def strategies(self) -> list[str]:
        """Name what is on offer, once the process is ready."""
        if not self._command:
            return []
        self.start()
        hello = await asyncio.shield(self._hello)
        if "error" in hello:
            raise InputError(hello["error"])
        with suppress(TimeoutError):  # it is being restarted
            await asyncio.wait_for(self._up.wait(), _RESTART_PATIENCE)
        return list(hello["strategies"])

    async def choose(self, game: Game, wanted: str | None, *, lesson: bool = False) -> Offer:
        """Check that a strategy is on offer and suits the game, or find the best that does."""
        if not await self.strategies():
            raise RefusalError(Code.BAD_STRATEGY, "this server has no house bots")
        question: dict[str, Any] = {"game": game.to_json(), "strategy": wanted, "lesson": lesson}
        if self._studio and wanted and "#" in wanted:
            question |= await self._studio._ask({"plan": wanted})
        answer = await self._ask(question)
        return Offer._make(answer[field] for field in Offer._fields)

    async def _ask(self, question: dict[str, Any]) -> dict[str, Any]:
        try:
            async with asyncio.timeout(_SURVEY_SECONDS):
                await self.strategies()
                with self._asking(question) as answers:
                    answer = await answers.get()
        except TimeoutError:
            answer = {"error": "the house bots cannot get ready for this game in time"}
        if "error" in answer:
            raise RefusalError(Code.BAD_STRATEGY, answer["error"])
        return answer

    async def work(self, job: dict[str, Any], rank: int) -> AsyncIterator[dict[str, Any]]:
        """Have the studio do a job. Yield its `news`, and then its `result` or `error`."""
        if not await self.strategies():
            raise InputError("this server has no studio")
        with self._asking({"job": job, "rank": rank}) as answers:
            while "news" in (answer := await answers.get()):
                yield answer
        yield answer

    @contextmanager
    def _asking(self, question: dict[str, Any]) -> Iterator[asyncio.Queue[dict[str, Any]]]:
        number = next(self._numbers)
        self._questions[number] = answers = asyncio.Queue[dict[str, Any]]()
        self.write(json.dumps({"ask": number, **question}).encode())
        if not self._up.is_set():
            answers.put_nowait({"error": "the house bots' process cannot be restarted"})
        try:
            yield answers
        finally:
            del self._questions[number]
            self.write(b'{"ask":%d}' % number)

    def connect(self, room: str, strategy: str | None, *, coach: bool = False) -> HousePeer:
        peer = HousePeer(self, next(self._numbers), {"room": room, "coach": coach})
        self._peers[peer.number] = peer
        self.cast(peer, strategy)
        return peer

    def cast(self, peer: HousePeer, strategy: str | None) -> None:
        """Say what a peer plays or teaches, from its next `welcome` on."""
        peer.role["strategy"] = strategy
        self.write(json.dumps({"to": peer.number, "role": peer.role}).encode())

    def hang_up(self, peer: HousePeer) -> None:
        if self._peers.pop(peer.number, None):
            self.write(b'{"to":%d}' % peer.number)

    def write(self, line: bytes) -> None:
        if self._process and self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(line + b"\n")

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            with suppress(asyncio.CancelledError):
                await self._running

    async def _run(self) -> None:
        while True:
            self._process = process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=1 << 24,
                **SHIELDED,  # Ctrl-C is for the server, which then ends the house
            )
            assert process.stdin
            assert process.stdout
            if not self._studio and sys.platform != "win32":
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, process.pid, _VISITORS_NICENESS)
            try:
                heard = count(1)
                async for line in process.stdout:
                    self._hear(json.loads(line))
                    if not next(heard) % _LINES_AT_ONCE:
                        await asyncio.sleep(0)  # reading what has arrived gives nobody else a turn
            finally:
                self._up.clear()
                process.stdin.close()
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
            if not self._hello.done():
                self._hello.set_result({"error": "the house bots' process failed to start"})
            if "error" in self._hello.result():
                return
            for answers in self._questions.values():
                answers.put_nowait({"error": "the house bots' process was restarted; try again"})
            logger.error("the house bots' process died, and is being restarted")
            await asyncio.sleep(RESTART_SECONDS)

    def _hear(self, line: dict[str, Any]) -> None:
        if "from" in line:
            if peer := self._peers.get(line["from"]):
                peer.on_message(line["message"]["type"], json.dumps(line["message"]).encode())
        elif "ask" in line:
            if answers := self._questions.get(line.pop("ask")):
                answers.put_nowait(line)
        elif not self._hello.done():
            self._hello.set_result(line)
            self._up.set()
        elif "error" not in line:
            self._up.set()
            for peer in list(self._peers.values()):
                self.write(json.dumps({"to": peer.number, "role": peer.role}).encode())
                peer.on_restart()
