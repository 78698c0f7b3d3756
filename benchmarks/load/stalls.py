"""How long the heaviest games that a client may ask for keep everyone else waiting."""

import asyncio
import time

from crowd import ask, dial, ours, running

HEAVY = [
    {"players": 100, "may_pass": True, "askings": 100, "at_least": {"red": 1}},
    {"players": 1000, "colours": 10, "total": [17], "sight": "ahead", "order": "in-turn"},
    {"players": 1000, "colours": 1000},
]
SECONDS_EACH = 15


async def measure(folder):
    longest = 0
    with running(ours(folder / "stalls.db")) as server:
        async with dial(server.url) as bystander:
            for game in HEAVY:
                playing = asyncio.create_task(_play_with_house_bots(server.url, game))
                while not playing.done():
                    began = time.perf_counter()
                    await ask(bystander, "ping")
                    longest = max(longest, time.perf_counter() - began)
                    await asyncio.sleep(0.02)
                await playing
    return [("Longest wait for a pong, beside the heaviest games", f"{longest:.2f} s", "no stall")]


async def _play_with_house_bots(url, game):
    async with dial(url) as host:
        opened = await ask(host, "open", game=game, rounds=10**6)
        await ask(host, "host", code=opened["code"], host_token=opened["host_token"])
        await ask(host, "fill", strategy="hamming" if "askings" in game else "constant")
        draining = asyncio.create_task(_drain(host))
        await asyncio.sleep(SECONDS_EACH)
        await host.send('{"type":"close"}')
        draining.cancel()


async def _drain(socket):
    async for _ in socket:
        pass
