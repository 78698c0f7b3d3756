"""A class contest: 40 Python entries on 10 broken lines of 24, with a 1 s huddle and 1,000 rounds.

It runs the command as an organiser would, first with local workers and then on a Dask cluster of
two processes, and requires the same results. It needs bubblewrap. `--local` skips the cluster.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENTRIES, GAMES, ROUNDS, TARGET_SECONDS = 40, 10, 1000, 12 * 60
STRONG = Path(__file__).parent.parent / "examples" / "broken_line" / "strong.py"
# Each entry searches for a counted number of steps, so that its plan repeats. It then spins until
# its time is nearly up, so that the huddles cost all that they may.
ENTRY = """
PLACINGS = 24 * {tries}
search = huddle


def huddle(game, seconds):
    stop = time.monotonic() + 0.95 * seconds
    plan = search(game)
    while time.monotonic() < stop:
        pass
    return plan
"""


def hold(folder, out, *flags):
    command = [
        sys.executable,
        "-m",
        "hatgame_cli",
        "tournament",
        "cup.json",
        "--out",
        out,
        "--json",
    ]
    started = time.perf_counter()
    done = subprocess.run([*command, *flags], cwd=folder, stdout=subprocess.PIPE, check=True)
    seconds, results = time.perf_counter() - started, json.loads(done.stdout)
    played = [(row["rounds"], row["faults"], row["trust"]) for row in results["results"]]
    assert played == [(ROUNDS, 0, "sandboxed")] * ENTRIES * GAMES
    return seconds, results


def main():
    with tempfile.TemporaryDirectory() as folder:
        for number in range(ENTRIES):
            source = STRONG.read_text() + ENTRY.format(tries=1 + number**2)
            Path(folder, f"bot{number}.py").write_text(source)
        games = [{"family": "broken-line", "count": GAMES, "players": 24}]
        plan = {"games": games, "entries": ["*.py"], "rounds": ROUNDS, "huddle_seconds": 1}
        plan |= {"scoring": "gain", "solver": False, "seed": "benchmark"}
        Path(folder, "cup.json").write_text(json.dumps(plan))

        seconds, local = hold(folder, "local", "--workers", "2")
        ranks = len({row["rank"] for row in local["standings"]})
        print(f"{ENTRIES} entries, {GAMES} games: {seconds:.0f} s, with {ranks} distinct ranks.")
        print(f"  {seconds / TARGET_SECONDS:.2f} times 12 minutes; target under 1.", flush=True)
        if "--local" in sys.argv:
            return

        from distributed import LocalCluster

        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
            seconds, on_dask = hold(folder, "dask", "--scheduler", cluster.scheduler_address)
        assert on_dask == local
        print(f"On Dask: {seconds:.0f} s, with the same results.")


if __name__ == "__main__":
    main()
