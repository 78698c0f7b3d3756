"""How fast the verifier is, as ratios from one run. Start-up is left out.

Machines are noisy, so the contenders take turns and each keeps its best time.
"""

import resource
import sys
import time
from collections import namedtuple
from itertools import product
from pathlib import Path

from hatgame import load_game, verify

TURNS = 3
TWO_LINE_BOT = Path(__file__).parent.parent / "examples" / "two_lines.py"
PLAIN_PARITY = "hatgame_clients.strategies.parity:guess"  # the function alone: no guess_many

RAINBOW, BIG_RAINBOW, LINE = (
    load_game("rainbow"),
    load_game("rainbow", players=9),
    load_game("line"),
)
LoopView = namedtuple("LoopView", "game seat seen")


def guess(view):
    return (view.seat - sum(view.seen)) % view.game.colours


def plain_loop():
    """What anyone would write first: ask every seat about every deal."""
    wins = 0
    for deal in product(range(7), repeat=7):
        right = 0
        for seat in range(7):
            right += guess(LoopView(RAINBOW, seat, deal[:seat] + deal[seat + 1 :])) == deal[seat]
        wins += right > 0
    assert wins == 7**7


def always_wins(game, strategy, deals, **options):
    def work():
        verdict = verify(game, strategy, **options)
        assert (verdict.deals, verdict.win) == (deals, 1)
        assert bool(verdict.exact) == ("samples" not in options)

    return work


def best_times(contenders):
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(TURNS):
        for name, (work, repeats) in contenders.items():
            for _ in range(repeats):
                started = time.perf_counter()
                work()
                best[name] = min(best[name], time.perf_counter() - started)
    return best


def peak_mebibytes():
    unit = 1 if sys.platform == "darwin" else 1024
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return max(resource.getrusage(who).ru_maxrss for who in whose) * unit / 2**20


def main():
    best = best_times(
        {
            "loop": (plain_loop, 1),
            "built-in": (always_wins(RAINBOW, "sum-mod-k", 7**7), 5),
            "function": (always_wins(RAINBOW, TWO_LINE_BOT, 7**7), 2),
            "big": (always_wins(BIG_RAINBOW, "sum-mod-k", 9**9), 1),
            "big, one core": (always_wins(BIG_RAINBOW, "sum-mod-k", 9**9, workers=1), 1),
            "line": (always_wins(LINE, "parity", 10_000, samples=10_000, workers=1), 3),
            "plain line": (always_wins(LINE, PLAIN_PARITY, 10_000, samples=10_000, workers=1), 1),
        }
    )
    print(f"The plain loop takes {best['loop']:.2f} s for 7^7, and plain parity ", end="")
    print(f"{best['plain line']:.2f} s for 10,000 deals of the line.\n")
    rows = [
        ("7^7, built-in", "built-in", best["loop"] / best["built-in"], "faster; target 200"),
        ("7^7, plain function", "function", best["loop"] / best["function"], "faster; target 8"),
        ("9^9, built-in", "big", best["big"] / best["loop"], "the loop's 7^7; target 2 at most"),
        ("9^9, on one core", "big, one core", best["big, one core"] / best["loop"], "the same"),
        ("line of 100, built-in", "line", best["plain line"] / best["line"], "faster; target 50"),
    ]
    for label, name, ratio, meaning in rows:
        print(f"{label:22} {best[name]:7.3f} s {ratio:7.1f} times {meaning}")
    print(f"\nThe largest process reached {peak_mebibytes():.0f} MiB; target under 256.")


if __name__ == "__main__":
    main()
