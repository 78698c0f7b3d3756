"""The child process that fills a table with bots, so that no strategy runs beside the deal.

Its parent writes two JSON lines for each table, and gets a line back for each:

    {"game": {...}, "strategies": [one per seat]}    load and check them
    {"url": "...", "code": "..."}                    play to the end

The reply is `{}`, or `{"error": "...", "input": true}`. It stops when its stdin closes.
"""

import asyncio
import gc
import json
import threading
from contextlib import suppress
from typing import Any, TextIO

from hatgame import Game, HatgameError, Strategy
from hatgame.errors import InputError
from hatgame_clients.bot import load_team, play_team
from hatgame_clients.loops import fastest_loop
from hatgame_clients.runner import private_stdio


async def work(inbox: TextIO, outbox: TextIO) -> None:
    orders: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    loop, working = asyncio.get_running_loop(), asyncio.create_task(_obey(orders, outbox))

    def read_orders() -> None:
        for line in inbox:
            loop.call_soon_threadsafe(orders.put_nowait, json.loads(line))
        loop.call_soon_threadsafe(working.cancel)

    threading.Thread(target=read_orders, daemon=True).start()
    with suppress(asyncio.CancelledError):
        await working


async def _obey(orders: asyncio.Queue[dict[str, Any]], outbox: TextIO) -> None:
    team: list[Strategy] = []
    while True:
        order, reply = await orders.get(), {}
        try:
            if "game" in order:
                seats = [(spec, seat) for seat, spec in enumerate(order["strategies"])]
                team = load_team(Game.from_json(order["game"]), seats)
            else:
                seated = [(strategy, seat) for seat, strategy in enumerate(team)]
                await play_team(order["url"], order["code"], seated)
        except HatgameError as error:
            reply = {"error": str(error), "input": isinstance(error, InputError)}
        print(json.dumps(reply), file=outbox)


if __name__ == "__main__":
    gc.set_threshold(20_000)  # a large table's turns are many small lists, with no cycles
    with asyncio.Runner(loop_factory=fastest_loop) as runner:
        runner.run(work(*private_stdio()))
