"""How long a large tournament takes, and whether its memory grows with its rounds.

It runs the command as an organiser would, from the start to the report. It needs bubblewrap.
`python benchmarks/tournament.py SOURCE` also runs another version's source, and gives ratios.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

from costs import compare, cost

GAMES = ["rainbow", {"game": "ebert", "players": 7}, {"game": "line", "players": 7}]
BOT = "def guess(view):\n    return (view.seat + {} - sum(view.seen)) % view.game.colours\n"


def hold(entries, games, rounds, source=None):
    """Return the cost, and each result's score and interval."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(entries):
            Path(folder, f"bot{number}.py").write_text(BOT.format(number))
        plan = {
            "games": games,
            "entries": ["*.py"],
            "rounds": rounds,
            "mode": "sampled",
            "seed": "1",
        }
        Path(folder, "cup.json").write_text(json.dumps(plan))
        spent = cost(["tournament", "cup.json", "--out", "out", "--workers", 2], folder, source)
        assert spent.status == 0, spent.output
        results = json.loads(Path(folder, "out", "results.json").read_text())["results"]
    assert len(results) == entries * len(games)
    assert {(r["rounds"], r["faults"], r["trust"]) for r in results} == {(rounds, 0, "sandboxed")}
    return spent, [(r["game"], r["entry"], r["score"], r["interval"]) for r in results]


def main():
    compare("20 entries, 3 games, 100,000 rounds each", partial(hold, 20, GAMES, 100_000), 0.5)
    compare("One entry, 10,000 rounds of the line of 100", partial(hold, 1, ["line"], 10_000), 0.33)

    small, large = (hold(2, GAMES, rounds)[0].peak for rounds in (100_000, 1_000_000))
    print(f"2 entries, 3 games: {small:.0f} MiB at 100,000 rounds, and {large:.0f} at 1,000,000.")
    print(f"  {large / small:.2f} times; target 1.5 at most.")


if __name__ == "__main__":
    main()
