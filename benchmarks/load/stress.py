"""What visitors, stalls and deaf watchers can do to a host's table, at full size."""

import asyncio
import json
import time
from contextlib import AsyncExitStack

from crowd import HATGAME, answer_until_the_end, ask, dial, running, seated

KEY = "stress"
PRACTICES, LINES, WATCHERS = 10_000, 120, 40


async def measure(folder):
    rows = []
    for trial in _churn, _crowd, _stall, _deaf:
        db = folder / f"{trial.__name__}.db"
        with running([*HATGAME, "serve", "--key", KEY, "--json", "--port", "0", "--db", db]) as it:
            rows.append(await trial(it))
    return rows


async def _until(socket, *kinds):
    while (message := json.loads(await socket.recv()))["type"] not in kinds:
        pass
    return message


def _megabytes(server):
    return server.memory_info().rss >> 20


async def _churn(server):
    async def visit(times):
        for _ in range(times // 10):  # a connection may ask for only so many at once
            async with dial(server.url) as socket:
                for _ in range(10):
                    await ask(socket, "practise", game="ebert")
                    await socket.send('{"type":"leave"}')
                    await _until(socket, "end")

    before = _megabytes(server)
    await asyncio.gather(*(visit(PRACTICES // 10) for _ in range(10)))
    async with dial(server.url) as host:
        answer = (await ask(host, "open", game="ebert", key=KEY))["type"]
    found = f"{answer}; {before} to {_megabytes(server)} MB"
    return f"A host's table after {PRACTICES:,} practices begun and left", found, "opened"


async def _crowd(server):
    async def practise():
        async with dial(server.url) as socket:
            await socket.send('{"type":"practise","protocol":1,"game":"line","seat":99}')
            return (await _until(socket, "turn", "error"))["type"] == "turn"

    async with dial(server.url) as host, dial(server.url) as watcher:
        opened = await ask(host, "open", game="rainbow", key=KEY, rounds=10**6, seconds=2, rest=0.1)
        await ask(host, "host", code=opened["code"], host_token=opened["host_token"])
        await ask(watcher, "watch", code=opened["code"])
        await ask(host, "fill")
        ending, started = asyncio.create_task(_until(watcher, "end")), time.perf_counter()
        boards = asyncio.create_task(_until(host, "error"))
        begun = sum(await asyncio.gather(*(practise() for _ in range(LINES))))
        await host.send('{"type":"close"}')
        end = await ending
        boards.cancel()
    found = f"{end['faults']} in {end['rounds']} rounds; {begun} reached seat 99"
    found += f" in {time.perf_counter() - started:.0f} s"
    return f"House bots' forfeits beside {LINES} new lines of 100", found, "none"


async def _stall(server):
    async with seated(server.url, "rainbow", 10, rounds=500, seconds=1, key=KEY) as tables:
        for _, start in tables:
            await start()
        playing = asyncio.gather(*(answer_until_the_end(s) for seats, _ in tables for s in seats))
        for _ in range(3):
            await asyncio.sleep(0.3)
            server.suspend()
            await asyncio.sleep(1.5)
            server.resume()
        forfeits = sum(end["faults"] for end in (await playing)[::7])
    return "Forfeits over three stalls of 1.5 s, with 1 s turns", str(forfeits), "none"


async def _deaf(server):
    async with AsyncExitStack() as stack:
        host = await stack.enter_async_context(dial(server.url))
        code = (await ask(host, "open", game="rainbow", key=KEY, rounds=10**6))["code"]
        for _ in range(WATCHERS):
            await ask(watcher := await dial(server.url), "watch", code=code)
            watcher.transport.pause_reading()
            stack.callback(watcher.transport.abort)
        sizes = [_megabytes(server)]
        seats = [await stack.enter_async_context(dial(server.url)) for _ in range(7)]
        for seat in seats:
            await ask(seat, "join", code=code, batch=1000, features=["packed"])

        def note():
            sizes.append(_megabytes(server))

        await asyncio.gather(*(answer_until_the_end(seat, on_result=note) for seat in seats))
    found = f"{sizes[0]} MB, then at most {max(sizes)}, and {sizes[-1]} at the end"
    return f"Memory with {WATCHERS} watchers that never read", found, "bounded"
