"""Known puzzles and their answers.

`tests/puzzles/` holds those that the library lacks, or states with other kinds of value.

The answers were computed by model-written programs that share no code with hatgame, and agree with
published ones where those were found.
"""

from pathlib import Path

DIALOGUES = {
    "sum-and-product": ([2352, 145, 86, 1], [[4, 13]]),
    "cheryl": ([10, 5, 3, 1], [[7, 16]]),
    "teaser-2903": ([360, 144, 48, 20, 2], [[3, 5, 1, 4], [3, 5, 4, 1]]),
    "seven-stamps": ([25, 21, 9], [2]),
    "cafe": ([1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1], [10]),
    "dining-cryptographers": ([32, 32, 32, 32], [True]),
    "lying-hats": (None, [[0, 0, 1, 0, 1]]),
    "sum-hats": (None, [[20, 30]]),
    "next-door-numbers": (None, [[4, 3]]),
}
"""The deals left at the start and after each statement, where those are known, and the answers."""

OPTIMA = {
    "levine-2": "5/16",
    "rooms-3x2": "1",
    "two-guesses-of-4": "1",
    "odds-by-seat-a": "9/10",
    "told-only-a-count": "11/16",
    "the-king-must-be-right": "2/3",
    "no-repeats-3": "5/2",
}
"""The best average score."""


def puzzle(name):
    own = Path(__file__).parent.parent / "puzzles" / f"{name}.toml"
    return own if own.exists() else name
