"""A hosted contest: `python benchmarks/hosting.py [one] [rush] [board]`. It needs bubblewrap.

Each submission plays 10 broken lines of 24 for 1,000 rounds, and uses all of its 1 s huddle.
While 40 of them are being scored, a class of 28 plays on the same server with 1 s for each turn.
"""

import asyncio
import json
import random
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1]))

import numpy as np
from contest import ENTRY, STRONG
from load.crowd import seated

from hatgame_server.contest.scores import Luck
from hatgame_server.hosting import entrants, queue, submissions
from hatgame_server.hosting.roster import people_named
from hatgame_server.hosting.store import Store
from tests.support.command import Command
from tests.support.contests import Hosted
from tests.support.wire import KEY

RULES = {
    "games": [{"family": "broken-line", "count": 10, "players": 24}],
    **{"rounds": 1000, "huddle_seconds": 1, "seconds": 2, "startup": 15},
    **{"scoring": "gain", "solver": False},
}


def source(number):
    return STRONG.read_text() + ENTRY.format(tries=1 + number**2)


def one(hosted):
    hosted.start("--workers", 2, **RULES).invite("Ada")
    times = []
    for number in range(3):
        started, before = time.perf_counter(), hosted.get("/standings")["standings"]
        hosted.submit("Ada", source(10 * number))
        while hosted.get("/standings")["standings"] == before:
            time.sleep(0.25)
        times.append(f"{time.perf_counter() - started:.1f} s")
    print(f"From sending to the board: {', '.join(times)}; target 30 s.")


def rush(hosted):
    names = [f"entrant {number}" for number in range(40)]
    hosted.start("--workers", 2, **RULES).invite(*names)
    started, over, waits = time.perf_counter(), threading.Event(), []
    lesson = threading.Thread(target=lambda: asyncio.run(play(hosted.url, over, waits)))
    lesson.start()
    try:
        sent = []
        for number, name in enumerate(names):
            sent.append(hosted.submit(name, source(number)))
            time.sleep(1)
        while hosted.get("/queue", KEY)["waiting"]:
            time.sleep(2)
    finally:
        over.set()
        lesson.join()
    told = [hosted.get(f"/submissions/{number}", KEY) for number in sent]
    clean = sum(
        each["score"] is not None and not any(g["note"] for g in each["games"]) for each in told
    )
    print(f"{clean} of 40 were scored with no fault, in {time.perf_counter() - started:.0f} s.")
    missed = sum(missed for _, missed in waits)
    slowest = 1000 * max(seconds for seconds, _ in waits)
    print(f"  The class had {len(waits):,} turns, and missed {missed}; target 0.")
    print(f"  From a call to its round's result took at most {slowest:.0f} ms.")


async def play(url, over, waits):
    async def pupil(seat, socket):
        async for text in socket:
            message = json.loads(text)
            if message["type"] == "turn":
                await asyncio.sleep(0.5)
                called = time.perf_counter()
                await socket.send(json.dumps({"type": "call", "id": message["id"], "call": 0}))
            elif message["type"] == "result":
                missed = "forfeit" in message["calls"][seat]
                waits.append((time.perf_counter() - called, missed))
                if over.is_set():
                    return

    async with seated(url, "rainbow", 4, rounds=10**6, seconds=1, key=KEY) as tables:
        for _, start in tables:
            await start()
        await asyncio.gather(*(pupil(*each) for seats, _ in tables for each in enumerate(seats)))


def board(hosted):
    hosted.start().kill()
    chance, noise = random.Random(0), np.random.default_rng(0)
    with closing(Store(hosted.folder)) as store:

        def score(name):
            number = submissions.accept(store, entrants.named(store, name), "bot.py", b"pass")
            job = submissions.find(store, number, None) | {"taken": time.time()}
            mark, luck = chance.random(), Luck(noise.normal(0, 3e-5, 1024).astype("f4"), 0)
            samples = [{"game": "broken-line-sample-1", "table": "0" * 32}]
            verdict = queue.Verdict("." * 500, mark, (mark - 0.002, mark + 0.002), luck)
            queue.finish(store, job, verdict._replace(samples=samples))

        names = [f"entrant {number}" for number in range(500)]
        with store.transaction():
            entrants.invite(store, people_named(names))
            for name in names * 20:
                score(name)
        hosted.start()
        fresh, again = [], []
        for name in names[:50]:
            with store.transaction():  # so that the judge does not take it first
                score(name)
            for times in fresh, again:
                started = time.perf_counter()
                assert len(hosted.get("/standings")["standings"]) == 500
                times.append(1000 * (time.perf_counter() - started))
    for when, times in ("just after a new score", fresh), ("with nothing new", again):
        figures = f"median {median(times):.0f} ms, slowest {max(times):.0f} ms"
        print(f"A board of 500 with 10,000 submissions, {when}: {figures}; target 100 ms.")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("one", "rush", "board"):
        with tempfile.TemporaryDirectory() as folder:
            command = Command(Path(folder), Path(folder, "log.db"))
            try:
                globals()[part](Hosted(command))
            finally:
                command.stop_all()
