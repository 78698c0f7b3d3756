"""The server's CPU time per round, with everything on, beside the floor's.

Machines are noisy, so the two take turns in short bursts, and each keeps its median.
"""

import asyncio
from operator import sub
from statistics import median
from time import perf_counter

from crowd import FLOOR, answer_until_the_end, cpu_seconds, ours, running, seated

BURSTS = 5


async def cpu_per_round(server, game, tables, rounds, batch=1):
    async with seated(server.url, game, tables, batch, rounds=rounds) as filled:
        before = cpu_seconds(server)
        for _, start in filled:
            await start()
        ends = await asyncio.gather(
            *(answer_until_the_end(s) for seats, _ in filled for s in seats)
        )
        spent = cpu_seconds(server) - before
    assert {(end["rounds"], end["faults"]) for end in ends} == {(rounds, 0)}
    return spent / (tables * rounds)


async def lone_wait(server):
    """The median time from a round's last call to its result, with no other table in play."""
    calls, results = [], []
    async with seated(server.url, "rainbow", 1, rounds=500) as [(seats, start)]:
        await start()
        notes = [lambda times=times: times.append(perf_counter()) for times in (calls, results)]
        await asyncio.gather(*(answer_until_the_end(seat, *notes) for seat in seats))
    return median(map(sub, results[::7], calls[6::7]))


async def measure(folder):
    with running(FLOOR) as floor, running(ours(folder / "speed.db")) as server:
        trials = {
            "floor": (floor, "rainbow", 20, 150),
            "ours": (server, "rainbow", 20, 150),
            "batches": (server, "rainbow", 2, 400_000, 10_000),
            "broadcast": (floor, "line", 5, 2),
            "line": (server, "line", 5, 12),
        }
        times = {name: [] for name in trials}
        for _ in range(BURSTS):
            for name, trial in trials.items():
                times[name].append(await cpu_per_round(*trial))
        wait = await lone_wait(server)
    cost = {name: median(each) for name, each in times.items()}

    def row(label, top, bottom, target):
        spent = f"{cost[top] * 1e6:,.1f} / {cost[bottom] * 1e6:,.1f} µs"
        return label, f"{cost[top] / cost[bottom]:.2f} times ({spent})", target

    return [
        row("CPU per round, 20 tables, over the floor's", "ours", "floor", "at most 0.75"),
        row(
            "Rounds per CPU second in batches, over the floor's", "floor", "batches", "at least 250"
        ),
        row(
            "Rounds per CPU second in a line of 100, over broadcasting",
            "broadcast",
            "line",
            "at least 10",
        ),
        ("A lone table: last call to result", f"{wait * 1e3:.2f} ms", "a commit's time"),
    ]
