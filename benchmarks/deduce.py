"""How long `deduce` takes after start-up, from reading the file to the last explanation."""

import subprocess
import sys
import time
from pathlib import Path

from hatgame import load_game
from hatgame.families import read_family
from hatgame.gamefile import library_names
from hatgame.knowledge.account import account_of

ROUND = ["not knows(0)", "not knows(1)", "not knows(2)"]
HARDER = {
    "sum hats to 150, 6 statements": (
        "sum-hats",
        {"numbers": "1..150", "dialogue": [*ROUND, *ROUND[:2], "knows(2) and hats[2] == 144"]},
    ),
    "sum hats to 60, 9 statements": (
        "sum-hats",
        {"numbers": "1..60", "dialogue": [*ROUND * 2, *ROUND[:2], "knows(2)"]},
    ),
    "consecutive to 50, 31 statements": (
        "next-door-numbers",
        {"numbers": "1..50", "dialogue": [*ROUND[:2] * 15, "knows(0)"]},
    ),
    "sum and product to 98, no top": ("sum-and-product", {"where": "x < y", "open_ended": True}),
}


def measure(name):
    puzzle, changes = HARDER.get(name, (name, {}))
    started = time.process_time()
    account = account_of(load_game(puzzle, **changes), 20)
    seconds = time.process_time() - started
    assert account.answers
    target = "" if changes else "; target under 1"
    print(f"{name}: {account.start:,} deals in {seconds:.2f} s of processor time{target}.")


def riddles(depth):
    started = time.process_time()
    drawn = read_family("riddles", {"depth": depth}, Path()).draw(b"benchmark", 1000)
    assert all(len(account_of(load_game(keys), 0).answers) == 1 for keys in drawn)
    seconds = time.process_time() - started
    print(f"1,000 riddles of depth {depth or '1 to 5'}, made and deduced: {seconds:.0f} s.")


def main():
    for depth in 0, 6:
        riddles(depth)
    known = [name for name in library_names() if load_game(name).dialogue]
    for name in (*known, *HARDER):  # each in a new process, so that nothing is cached
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
