"""Kill a server again and again, and check that play goes on and the log has all that was said."""

import asyncio
import json
import random
import sqlite3
from contextlib import AsyncExitStack, closing, suppress

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from hatgame_server.log.reader import read_log
from tests.support.broker import free_port
from tests.support.command import Command
from tests.support.contests import PERFECT, Hosted
from tests.support.wire import KEY, PATIENCE, Venue, until

GAME = {"players": 3, "colours": 1000}  # so that two deals are never alike by chance
ENDLESS = {"rounds": 10**9, "rest": 0.005}  # which leaves the judge some time
NO_QUOTA = {"submissions_per_hour": 100_000}
TABLES = 2
PUPILS = 5  # so that a house bot makes up the second of their tables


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
        assert message["type"] in ("waiting", "welcome", "turn", "result"), message
        if message["type"] == "waiting":
            self.hello["token"] = message["token"]
        elif message["type"] == "welcome":
            self.hello["token"], self.table = message["token"], message["table"]
            assert message["score"]["rounds"] >= max(self.results, default=0)
        elif message["type"] == "turn":
            self.turns.append((message["id"], (*message["hats"], message["coin"])))
            await socket.send(json.dumps({"type": "call", "id": message["id"], "call": 0}))
        else:
            assert self.results.setdefault(message["round"], message["hats"]) is message["hats"]


class Entrant:
    """It always has a submission in the queue, and remembers what it was told of each."""

    def __init__(self, hosted):
        self.hosted, self.scores, self.queued = hosted.invite("entrant"), {}, None

    def attend(self, patient):
        if self.queued is None:
            source = f"{PERFECT}# {len(self.scores)}\n"
            self.queued = self.hosted.submit("entrant", source)
        route = f"/submissions/{self.queued}"
        told = self.hosted.until(route, lambda told: told["status"] != "queued" or not patient)
        if told["status"] != "queued":
            self.scores[self.queued], self.queued = told["score"], None

    def check(self):
        kept = {number: self.hosted.get(f"/submissions/{number}", KEY) for number in self.scores}
        assert {number: each["score"] for number, each in kept.items()} == self.scores
        assert set(self.scores.values()) == {1}, "a kill was charged to an entry"


async def play_through_kills(folder, kills):
    """Tables, a class and a contest are in play. Count the rounds and scores announced."""
    db, port, chance = folder / "killed.db", free_port(), random.Random(0)
    hosted, witnesses, sitting = Hosted(Command(folder, db)), [], []
    try:
        for life in range(kills + 1):
            await asyncio.to_thread(hosted.start, "--port", port, contest=NO_QUOTA)
            reading = asyncio.create_task(asyncio.to_thread(hosted.process.stderr.read))
            if not witnesses:
                entrant = Entrant(hosted)
                await _seat_everyone(hosted.url, witnesses, sitting)
            await _each_hears_a_result(witnesses, sitting)
            await asyncio.to_thread(entrant.attend, patient=life % 10 == 0)
            if life == kills:
                await asyncio.to_thread(entrant.check)
            await asyncio.sleep(chance.uniform(0, 2 if life % 10 == 5 else 0.1))
            hosted.process.kill()
            await reading
            hosted.command.stop_all()
    finally:
        hosted.command.stop_all()
        hosted.http.close()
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
    rounds = {(witness.table, number) for witness in witnesses for number in witness.results}
    return len(rounds), len(entrant.scores)


async def _seat_everyone(url, witnesses, sitting):
    def sit(code, count):
        witnesses.extend(newcomers := [Witness(url, code) for _ in range(count)])
        sitting.extend(asyncio.create_task(witness.sit()) for witness in newcomers)

    async with AsyncExitStack() as stack:
        venue = Venue(url, stack)
        for _ in range(TABLES):
            sit((await venue.open(GAME, **ENDLESS))["code"], GAME["players"])
        code, host, _ = await venue.room(GAME, manual=False, **ENDLESS)
        sit(code, PUPILS)
        await until(lambda: all("token" in witness.hello for witness in witnesses))
        board = await host.order("arrange", fill=True, strategy="constant")
        assert len(board["tables"]) == 2, board
        await host.order("deal")


async def _each_hears_a_result(witnesses, sitting):
    # Two, since one from before the kill may still be on its way.
    before = [len(witness.results) + 2 for witness in witnesses]
    async with asyncio.timeout(PATIENCE):
        while any(len(w.results) < count for w, count in zip(witnesses, before, strict=True)):
            done, _ = await asyncio.wait(sitting, timeout=0.01)
            for task in done:
                task.result()
