"""Many connections, many tables and many rounds."""

import asyncio
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import quantiles

from crowd import HATGAME, answer_until_the_end, ours, running, seated

IDLE_TABLES = 715  # of 7 seats, and a host
BUSY_TABLES, PERIOD, BUSY_ROUNDS = 1000, 10, 3
FEW, MANY = 50_000, 500_000


async def idle(folder):
    with running(ours(folder / "idle.db")) as server:
        before = server.memory_info().rss
        async with seated(server.url, "rainbow", IDLE_TABLES):
            each = (server.memory_info().rss - before) / (IDLE_TABLES * 7) / 1024
    return [("Memory for each of 5,005 idle seats", f"{each:.1f} KiB", "under 40")]


async def busy(folder):
    waits = []

    async def play(number, seats, start):
        last_call = 0

        def on_call():
            nonlocal last_call
            last_call = time.perf_counter()

        def on_result():
            waits.append(time.perf_counter() - last_call)

        await asyncio.sleep(PERIOD * number / BUSY_TABLES)
        await start()
        return await asyncio.gather(*(answer_until_the_end(s, on_call, on_result) for s in seats))

    settings = {"rounds": BUSY_ROUNDS, "rest": PERIOD, "seconds": 5}
    with running(ours(folder / "busy.db")) as server:
        async with seated(server.url, "rainbow", BUSY_TABLES, **settings) as tables:
            ends = await asyncio.gather(*(play(n, *table) for n, table in enumerate(tables)))
    cuts, forfeits = quantiles(waits, n=100), sum(table[0]["faults"] for table in ends)
    found = f"{forfeits} forfeits; p50 {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms"
    return [("1,000 tables, a round every 10 s: last call to result", found, "no forfeit")]


async def memory(folder):
    peaks = {"serve": [], "run": [], "export": []}
    for rounds in FEW, MANY:
        db = folder / f"{rounds}.db"
        with running(ours(folder / f"served-{rounds}.db")) as server:
            async with seated(server.url, "rainbow", 1, 1000, rounds=rounds) as [(seats, start)]:
                await start()
                await asyncio.gather(*map(answer_until_the_end, seats))
            peaks["serve"].append(_peak_so_far(server.pid))
        peaks["run"].append(
            _peak("run", "rainbow", "-s", "constant", "-n", str(rounds), "--db", db)
        )
        peaks["export"].append(_peak("export", "--db", db))
    return [
        (f"Peak memory of {name} at ten times the rounds", f"{many / few:.2f} times", "flat")
        for name, (few, many) in peaks.items()
    ]


def _peak(*arguments):
    with subprocess.Popen([*HATGAME, *arguments], stdout=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, _peak_so_far(process.pid))
            time.sleep(0.02)
    assert process.returncode == 0
    return peak


def _peak_so_far(pid):
    # Not getrusage, whose figure for a child starts from its parent's.
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


async def start_up(folder):
    commands = {"help": [*HATGAME, "--help"], "typer": [sys.executable, "-c", "import typer"]}
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(15):
        for name, command in commands.items():
            began = time.perf_counter()
            await asyncio.to_thread(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
            best[name] = min(best[name], time.perf_counter() - began)
    found = f"{best['help'] / best['typer']:.2f} times ({best['help'] * 1e3:.0f} ms)"
    return [("hatgame --help, over importing typer", found, "at most 3")]
