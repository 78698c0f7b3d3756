"""How long a large tournament takes, and whether its memory grows with its rounds.

It runs the command as an organiser would, from the start to the report. It needs bubblewrap.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAMES = ["rainbow", {"game": "ebert", "players": 7}, {"game": "line", "players": 7}]
BOT = "def guess(view):\n    return (view.seat + {} - sum(view.seen)) % view.game.colours\n"


def hold(entries, games, rounds):
    """Return the seconds taken, and the peak MiB of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(entries):
            Path(folder, f"bot{number}.py").write_text(BOT.format(number))
        plan = {"games": games, "entries": ["*.py"], "rounds": rounds, "mode": "sampled"}
        Path(folder, "cup.json").write_text(json.dumps(plan))
        command = [sys.executable, "-m", "hatgame_cli", "tournament", "cup.json", "--out", "out"]
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--workers", "2"], cwd=folder, stdout=subprocess.DEVNULL
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started

        results = json.loads(Path(folder, "out", "results.json").read_text())["results"]
        assert process.returncode == 0
        assert len(results) == entries * len(games)
        assert {(r["rounds"], r["faults"], r["trust"]) for r in results} == {
            (rounds, 0, "sandboxed")
        }
    return seconds, usage.ru_maxrss / 1024


def main():
    seconds, peak = hold(20, GAMES, 100_000)
    print(f"20 entries, 3 games, 100,000 rounds each: {seconds:.0f} s and {peak:.0f} MiB.")
    print(f"  {seconds / 180:.2f} times 3 minutes; target under 1.")

    small, large = (hold(2, GAMES, rounds)[1] for rounds in (100_000, 1_000_000))
    print(f"2 entries, 3 games: {small:.0f} MiB at 100,000 rounds, and {large:.0f} at 1,000,000.")
    print(f"  {large / small:.2f} times; target 1.5 at most.")

    print(f"One entry, 10,000 rounds of the line of 100: {hold(1, ['line'], 10_000)[0]:.0f} s.")


if __name__ == "__main__":
    main()
