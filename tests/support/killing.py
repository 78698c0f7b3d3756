"""Kill a server again and again, and check that play goes on and the log has all that was said."""

import asyncio
import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from hatgame_server.log.reader import read_log
from tests.support.broker import free_port
from tests.support.wire import PATIENCE

GAME = {"players": 3, "colours": 1000}  # so that two deals are never alike by chance
TABLES = 3


class Witness:
    """A seat that always comes back, and remembers what it was told."""

    def __init__(self, url, code):
        self.url, self.hello = url, {"type": "join", "protocol": 1, "code": code}
        self.results, self.turns = {}, []

    async def sit(self):
        while True:
            with suppress(OSError, WebSocketException):
                async with connect(self.url, proxy=None, close_timeout=0) as socket:
                    await socket.send(json.dumps(self.hello))
                    async for text in socket:
                        await self.hear(socket, json.loads(text))
            await asyncio.sleep(0.05)

    async def hear(self, socket, message):
        assert message["type"] in ("welcome", "turn", "result"), message
        if message["type"] == "welcome":
            self.hello["token"], self.table = message["token"], message["table"]
            assert message["score"]["rounds"] >= max(self.results, default=0)
        elif message["type"] == "turn":
            self.turns.append((message["id"], (*message["hats"], message["coin"])))
            await socket.send(json.dumps({"type": "call", "id": message["id"], "call": 0}))
        else:
            assert self.results.setdefault(message["round"], message["hats"]) is message["hats"]


async def play_through_kills(folder, kills):
    """Return how many rounds were announced."""
    db, port, chance = folder / "killed.db", free_port(), random.Random(0)
    url, witnesses, sitting = f"ws://127.0.0.1:{port}/ws", [], []
    command = ("-m", "hatgame_cli", "serve", "--no-key", "--json", "--port", str(port), "--db", db)
    try:
        for _ in range(kills + 1):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            server = await asyncio.create_subprocess_exec(sys.executable, *command, **pipes)
            try:
                assert await server.stdout.readline()
                if not witnesses:
                    witnesses = [Witness(url, code) for code in await _open(url) for _ in range(3)]
                    sitting = [asyncio.create_task(witness.sit()) for witness in witnesses]
                await _each_hears_a_result(witnesses, sitting)
                await asyncio.sleep(chance.uniform(0, 0.1))
            finally:
                server.kill()
                await server.communicate()
    finally:
        for task in sitting:
            task.cancel()
        await asyncio.gather(*sitting, return_exceptions=True)

    with read_log(db) as log:
        for witness in witnesses:
            table = log.table(witness.table)
            logged = {number: list(outcome.deal) for number, outcome in log.rounds(table)}
            assert witness.results.items() <= logged.items(), "an announced round was lost"
            assert list(logged) == list(range(1, len(logged) + 1))
            assert (table.restarts, table.score.faults) == (kills, 0)
            for values in zip(*witness.turns, strict=True):
                assert len(set(values)) == len(values), "a turn id or a deal was used again"
    with closing(sqlite3.connect(db)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    return sum(len(witness.results) for witness in witnesses[::3])


async def _open(url):
    async with connect(url, proxy=None) as host:
        for _ in range(TABLES):
            await host.send(
                json.dumps({"type": "open", "protocol": 1, "game": GAME, "rounds": 10**9})
            )
        return [json.loads(await host.recv())["code"] for _ in range(TABLES)]


async def _each_hears_a_result(witnesses, sitting):
    # Two, since one from before the kill may still be on its way.
    before = [len(witness.results) + 2 for witness in witnesses]
    async with asyncio.timeout(PATIENCE):
        while any(len(w.results) < count for w, count in zip(witnesses, before, strict=True)):
            done, _ = await asyncio.wait(sitting, timeout=0.01)
            for task in done:
                task.result()
