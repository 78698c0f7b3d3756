"""The keyboard and the table, taking turns."""

import asyncio
import sys
import threading
from contextlib import aclosing, suppress

from hatgame.errors import HatgameError, InputError
from hatgame.text import fold, printable
from hatgame.view import Message
from hatgame_cli.output import say
from hatgame_cli.terminal.narration import Narrator
from hatgame_clients.person import Visit, read_call
from hatgame_clients.player import view_of
from hatgame_protocol.errors import Code

_FATAL = (Code.REPLACED, Code.REMOVED, Code.SERVER_FAULT)
_NO_CLOCK = 3600


class Conversation:
    def __init__(self, visit: Visit, *, coached: bool = False, rounds: int | None = None) -> None:
        self.holds_a_seat = False
        """Whether play has begun and not ended, so that leaving does not free the seat."""
        self._visit = visit
        self._coached = coached
        self._rounds = rounds
        self._narrator = Narrator(coached)
        self._turn: Message | None = None
        self._between_rounds = self._said_ready = False
        # A person's line counts when it is typed. A script's waits for the next question.
        self._scripted = not sys.stdin.isatty()
        self._asking = asyncio.Event()

    async def run(self) -> None:
        """Play until the table ends, or the person quits."""
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._read_keys())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            await self._visit.send("leave")  # it frees the seat, unless play has begun
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if self._turn or self._between_rounds:  # off the prompt's line
                say("")
            self._narrator.farewell()

    async def _listen(self) -> None:
        async with aclosing(self._visit.messages()) as messages:
            async for message in messages:
                kind = message["type"]
                if kind == "error" and message["code"] in _FATAL:
                    self.holds_a_seat = False
                    raise HatgameError(message["message"])
                self.holds_a_seat |= kind == "dealt" or bool(message.get("score", {}).get("rounds"))
                if kind in ("dealt", "welcome"):
                    self._between_rounds = self._said_ready = False
                if self._turn and kind in ("missed", "lost", "welcome", "waiting"):
                    say("")
                    self._ask(None)
                self._narrator.tell(message)
                if kind == "end" or (kind == "review" and message["rounds"] == self._rounds):
                    self.holds_a_seat = False
                    return
                round_over = kind == "review" or (kind == "void" and self._coached)
                if kind == "resting" and not (self._between_rounds or self._said_ready):
                    round_over = self._narrator.seat in message["unready"]
                if kind == "turn" or (kind == "advice" and self._turn):
                    self._ask(message if kind == "turn" else self._turn)
                elif round_over and self._scripted:
                    await self._get_ready()
                elif round_over:
                    self._between_rounds = True
                    print("\nPress Enter for the next round, or type quit. ", end="", flush=True)

    async def _read_keys(self) -> None:
        lines = _lines_of_stdin()
        while True:
            line = await lines.get()
            if self._scripted:
                await self._asking.wait()
            if line is None or not await self._obey(line.strip()):
                return

    async def _obey(self, line: str) -> bool:
        """Act on a line. Return whether to go on."""
        narrator, turn, complaint = self._narrator, self._turn, "it is not your turn"
        if turn:
            try:
                heard = view_of(narrator.game, narrator.seat, turn).heard
                call = read_call(narrator.game, narrator.seat, line, heard)
            except InputError as error:
                complaint = str(error)
            else:
                self._ask(None)
                await self._visit.send("call", id=turn["id"], call=call)
                return True
        word, _, rest = line.partition(" ")
        match fold(word):
            case "quit" | "q" | "exit":
                return False
            case "hint" | "?" if turn and self._coached:
                self._asking.clear()
                await self._visit.send("hint")
                return True
            case "plan":
                narrator.plan()
            case "rules":
                narrator.rules()
            case "say" if rest.strip():
                await self._visit.send("say", text=rest.strip())
            case _ if self._between_rounds:
                await self._get_ready()
            case _ if line or turn:
                say(printable(f"{complaint[0].upper()}{complaint[1:]}."))
        if turn:
            self._ask(self._turn)
        return True

    async def _get_ready(self) -> None:
        self._between_rounds, self._said_ready = False, True
        await self._visit.send("ready")

    def _ask(self, turn: Message | None) -> None:
        first, self._turn = turn is not self._turn, turn
        if turn is None:
            self._asking.clear()
            return
        if first and not self._scripted:
            _discard_half_typed_text()
        clock = f" ({turn['seconds']:.0f} s)" if first and turn["seconds"] <= _NO_CLOCK else ""
        print(f"{self._narrator.question}{clock} ", end="\n" * self._scripted, flush=True)
        self._asking.set()


def _discard_half_typed_text() -> None:
    """What was typed for a turn that ran out must not answer the next."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(0, termios.TCIFLUSH)


def _lines_of_stdin() -> "asyncio.Queue[str | None]":
    """Read on a thread, since no event loop can wait for a terminal on every system."""
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def read() -> None:
        # Unbuffered: a daemon thread that holds a buffer's lock would crash Python as it exits.
        with suppress(RuntimeError), open(0, "rb", buffering=0, closefd=False) as raw:
            for line in raw:
                text = line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff")
                loop.call_soon_threadsafe(lines.put_nowait, text)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
