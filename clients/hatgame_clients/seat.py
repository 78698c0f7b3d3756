"""One bot's seat, held across as many connections as it takes."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path

from hatgame import Game, HatgameError, Strategy, StrategyError
from hatgame.text import printable
from hatgame.view import Message
from hatgame_clients.faults import Faults
from hatgame_clients.link import Link, LinkError, open_link
from hatgame_clients.occupants import Relay, Thinker
from hatgame_clients.player import TURNS, heard_in
from hatgame_clients.retrying import Retries
from hatgame_protocol import MAX_NAME, MAX_PACKED_BATCH, MAX_PLAN, SINCE
from hatgame_protocol.errors import Code
from hatgame_protocol.packed import FEATURE as PACKED

_FATAL = (Code.REPLACED, Code.REMOVED, Code.SERVER_FAULT)
_HARMLESS = (Code.ALREADY_CALLED, Code.TOO_LATE, Code.ILLEGAL_CALL)  # or reported in other words


class Seat:
    def __init__(
        self, strategy: Strategy, number: int | None, name: str, plan: str, faults: Faults
    ) -> None:
        self.number = number
        self.table = ""
        self._plan = plan[:MAX_PLAN]
        self._strategy = strategy
        self._name = name or _public_name(strategy)
        self._faults = faults
        self._loop = asyncio.get_running_loop()
        self._token: str | None = None
        self._occupant: Thinker | Relay | None = None
        self._replies: asyncio.Queue[Message | StrategyError] = asyncio.Queue()
        self._turn: Message | None = None
        self._answer: Message | None = None
        self._retries = Retries()

    async def play(self, url: str, code: str) -> Message:
        """Play until the table ends, and return its `end`."""
        try:
            while True:
                try:
                    async with open_link(url) as link:
                        return await self._sit(link, code)
                except LinkError as error:
                    self._faults.report("link", f"Reconnecting, because {error}")
                    await self._retries.wait(error)
        finally:
            if self._occupant:
                await asyncio.to_thread(self._occupant.close)

    async def _sit(self, link: Link, code: str) -> Message:
        greeting = await link.request(
            "join",
            "welcome",
            "waiting",
            code=code,
            name=self._name,
            plan=self._plan,
            seat=None if self._token else self.number,
            token=self._token,
            batch=1 if self._strategy.command or self._strategy.costly else MAX_PACKED_BATCH,
            features=[*await asyncio.to_thread(self._strategy.features), PACKED, SINCE],
        )
        self._token = greeting["token"]
        listening = self._listen(link, greeting)
        tasks = [asyncio.create_task(listening), asyncio.create_task(self._speak(link))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            return (tasks[0] if tasks[0] in done else tasks[1]).result()
        except (HatgameError, asyncio.CancelledError):
            if self._turn is None:  # the table may not have started: do not block the seat
                await link.send_if_open({"type": "leave"})
            raise
        finally:
            self._retries.was_connected()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _settle(self, welcome: Message) -> None:
        """Start afresh at a new table, to which a host may move a seat at any time."""
        if welcome["table"] == self.table:
            return
        # A new game needs a new huddle, which must not hold up the link.
        await asyncio.to_thread(self._strategy.huddle_for, Game.from_json(welcome["game"]))
        if old := self._occupant:
            self._occupant = None
            await asyncio.to_thread(old.close)
        self.table, self.number = welcome["table"], welcome["seat"]
        self._turn = self._answer = None
        kind = Relay if self._strategy.command else Thinker
        self._occupant = kind(
            self._strategy, welcome, self._faults, partial(self._reply, self.table)
        )

    async def _listen(self, link: Link, greeting: Message) -> Message:
        if greeting["type"] == "welcome":
            await self._settle(greeting)
        while True:
            message = await link.receive()
            kind = message["type"]
            if kind == "welcome":
                await self._settle(message)
                continue
            if kind in TURNS and self._turn and message["id"] == self._turn["id"]:
                if self._answer:  # repeated after a resume, so our answer was lost
                    self._replies.put_nowait(self._answer)
                continue
            if kind == "turn":
                self._complete(message)
            if kind in (*TURNS, "result", "results", "void"):
                self._move_on(message)
            elif kind == "error" and message["code"] in _FATAL:
                raise HatgameError(f"seat {self.number} has stopped: {message['message']}")
            elif kind == "error" and message["code"] not in _HARMLESS:
                self._faults.report(message["code"], f"Seat {self.number}: {message['message']}")
            if self._occupant:
                self._occupant.tell(message)
            if kind == "end":
                return message

    def _complete(self, turn: Message) -> None:
        """Give a turn all that its seat has heard."""
        earlier: tuple[object, ...] = ()
        if (since := turn.pop("since", None)) is not None:
            if not self._turn or self._turn["id"] != since:
                raise LinkError("a turn was lost on its way")
            earlier = self._turn["heard"]
        turn["heard"] = earlier + heard_in(turn)

    def _move_on(self, message: Message) -> None:
        # Only play shows that a link is sound: a welcome may be followed at once by another drop.
        self._retries.start_afresh()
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

    def _reply(self, table: str, reply: Message | StrategyError) -> None:
        # A slow strategy may finish after its table has ended, or the loop has closed.
        with suppress(RuntimeError):
            if table == self.table:
                self._loop.call_soon_threadsafe(self._replies.put_nowait, reply)


def _public_name(strategy: Strategy) -> str:
    """Leave out folders and arguments, which are not for other people's eyes."""
    if strategy.spec.startswith("exec:"):
        return f"exec:{Path(strategy.command[0]).name}"[:MAX_NAME]
    return printable(Path(strategy.name).absolute().name)[:MAX_NAME]
