"""One bot's seat, held across as many connections as it takes."""

import asyncio
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from websockets.exceptions import WebSocketException

from hatgame import HatgameError, Strategy, StrategyError
from hatgame.strategy.program import Message
from hatgame.text import printable
from hatgame_clients.faults import Faults
from hatgame_clients.link import Link, LinkError, open_link
from hatgame_clients.occupants import Relay, Thinker
from hatgame_clients.player import TURNS
from hatgame_protocol import MAX_BATCH, MAX_NAME
from hatgame_protocol.errors import Code

FIRST_RETRY_SECONDS = 0.1
LONGEST_RETRY_SECONDS = 5.0
GIVE_UP_SECONDS = 120.0

_FATAL = (Code.REPLACED, Code.SERVER_FAULT)
_HARMLESS = (Code.ALREADY_CALLED, Code.TOO_LATE, Code.ILLEGAL_CALL)  # or reported in other words


def retry_delays() -> Iterator[float]:
    """Yield doubling delays, each a little random so that a crowd does not return as one."""
    longest = FIRST_RETRY_SECONDS
    while True:
        yield longest * random.uniform(0.5, 1)
        longest = min(2 * longest, LONGEST_RETRY_SECONDS)


class Seat:
    def __init__(self, strategy: Strategy, number: int | None, name: str, faults: Faults) -> None:
        self.number = number
        self._strategy = strategy
        self._name = name or _public_name(strategy)
        self._faults = faults
        self._loop = asyncio.get_running_loop()
        self._token: str | None = None
        self._occupant: Thinker | Relay | None = None
        self._replies: asyncio.Queue[Message | StrategyError] = asyncio.Queue()
        self._turn: Message | None = None
        self._answer: Message | None = None
        self._delays = retry_delays()
        self._last_seated = time.monotonic()

    async def play(self, url: str, code: str) -> Message:
        """Play until the table ends, and return its `end`."""
        try:
            while True:
                try:
                    async with open_link(url) as link:
                        return await self._sit(link, code)
                except LinkError as error:
                    await self._back_off(error)
        finally:
            if self._occupant:
                await asyncio.to_thread(self._occupant.close)

    async def _back_off(self, error: LinkError) -> None:
        if time.monotonic() - self._last_seated > GIVE_UP_SECONDS:
            raise error
        self._faults.report("link", f"Reconnecting, because {error}")
        await asyncio.sleep(next(self._delays))

    async def _sit(self, link: Link, code: str) -> Message:
        is_program = bool(self._strategy.command)
        welcome = await link.request(
            "join",
            "welcome",
            code=code,
            name=self._name,
            seat=self.number,
            token=self._token,
            batch=1 if is_program else MAX_BATCH,
        )
        self.number, self._token = welcome["seat"], welcome["token"]
        tasks = [asyncio.create_task(self._listen(link)), asyncio.create_task(self._speak(link))]
        try:
            if self._occupant is None:
                kind = Relay if is_program else Thinker
                self._occupant = kind(self._strategy, welcome, self._faults, self._reply)
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            return (tasks[0] if tasks[0] in done else tasks[1]).result()
        except (HatgameError, asyncio.CancelledError):
            if self._turn is None:  # the table may not have started: do not block the seat
                with suppress(WebSocketException):
                    await link.send({"type": "leave"})
            raise
        finally:
            self._last_seated = time.monotonic()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _listen(self, link: Link) -> Message:
        while True:
            message = await link.receive()
            kind = message["type"]
            if kind in TURNS and self._turn and message["id"] == self._turn["id"]:
                if self._answer:  # repeated after a resume, so our answer was lost
                    self._replies.put_nowait(self._answer)
                continue
            if kind in (*TURNS, "result", "results"):
                self._move_on(message)
            elif kind == "error" and message["code"] in _FATAL:
                raise HatgameError(f"seat {self.number} has stopped: {message['message']}")
            elif kind == "error" and message["code"] not in _HARMLESS:
                self._faults.report(message["code"], f"Seat {self.number}: {message['message']}")
            if self._occupant:
                self._occupant.tell(message)
            if kind == "end":
                return message

    def _move_on(self, message: Message) -> None:
        # Only play shows that a link is sound: a welcome may be followed at once by another drop.
        self._delays = retry_delays()
        if self._turn and not self._answer:
            late = f"{self._strategy.name} made no call within {self._turn['seconds']:g} seconds"
            self._faults.report("late", f"Seat {self.number} missed its turn: {late}.")
        if message["type"] in TURNS:
            self._turn, self._answer = message, None

    async def _speak(self, link: Link) -> Message:
        while not isinstance(reply := await self._replies.get(), StrategyError):
            if self._turn and reply.get("id") == self._turn["id"]:
                self._answer = reply
            await link.send(reply)
        raise reply

    def _reply(self, reply: Message | StrategyError) -> None:
        with suppress(RuntimeError):  # a slow strategy may finish after the loop has closed
            self._loop.call_soon_threadsafe(self._replies.put_nowait, reply)


def _public_name(strategy: Strategy) -> str:
    """Leave out folders and arguments, which are not for other people's eyes."""
    if strategy.command:
        return f"exec:{PurePath(strategy.command[0]).name}"[:MAX_NAME]
    return printable(PurePath(strategy.name).name)[:MAX_NAME]
