"""What formulas cost: beside the classic keys, and when a stranger writes the worst that they can.

It fails if verifying takes over 3 times as long as in classic keys, or if any hostile game takes
over a second or 200 MiB to accept or refuse.
"""

import json
import subprocess
import sys
import time

from hatgame import load_game, verify
from hatgame.round import Round

MOST_TIMES = 3
MOST_SECONDS = 1
MOST_MIB = 200

NOBODY_WRONG = "any(right) and all(right[i] or calls[i] is None for i in seats)"
PAIRS = [
    ("rainbow", {"players": 8}, "sum-mod-k", "any(right)"),
    ("rainbow", {"players": 8}, "sum-mod-k", "sum(right) >= 1"),
    ("ebert", {"players": 22}, "hamming", NOBODY_WRONG),
    ("line", {"players": 22, "score": "win"}, "parity", "count(right, True) >= players - 1"),
]

MANY = dict.fromkeys("abcdef", "1..5000")
HOSTILE = {
    "a tower of powers": {"where": "9**9**9"},
    "a long range": {"where": "sum(range(10**9))"},
    "deep brackets": {"where": "(" * 900 + "1" + ")" * 900},
    "attributes": {"where": "hats.__class__.__bases__"},
    "a huge unknown": {"unknowns": {"x": "1..1000000000"}},
    "no deal in 10^22": {"unknowns": MANY, "where": "a + b + c + d + e + f == 0"},
    "no deal in 16 million": {"numbers": "1..250", "where": "sum(hats) == 0"},
    "a long loop": {"numbers": "1..99", "where": "sum(hats[0] % i for i in range(1, 9999)) < 0"},
    "a long sort": {"numbers": "1..99", "where": "sorted(hats[0] * i for i in range(9999))[0]"},
    "big numbers": {"numbers": "1..150", "where": "product(hats) ** 15 % 1000003 < 0"},
    "primes": {"numbers": "1..150", "where": "prime(2 * product(hats) * 9999)"},
    "ragged lists": {
        "numbers": "1..99",
        "told": "[i // (i - hats[me] - 1) for i in range(hats[0])]",
    },
    "many answers": {"numbers": "1..150", "question": "digits(product(hats)), hats"},
    "many seats": {"players": 1000, "told": [f"6 // (hats[{n}] + 1)" for n in range(1000)]},
    "many calls": {
        "players": 200,
        "win_when": "sum(a * b for a in calls[:99] for b in calls[:99])",
    },
    "much noise": {"players": 1000, "colours": 1000, "order": "in-turn", "noise": 0.1},
}
COSTLIEST = {
    "the longest loop": {"players": 2, "win_when": "sum(i for i in range(33_000))"},
    "the most arithmetic": {"players": 2, "win_when": "sum(i * i % 7 for i in range(13_000))"},
    "the most told": {"players": 255, "told": "hats[:]"},
}
LOAD = """
import json, resource, sys, time
import hatgame.gamefile.trial
from hatgame import GameError, load_game
started = time.process_time()
try:
    verdict = load_game(json.load(sys.stdin)) and "accepted"
except GameError as error:
    verdict = "refused: ..." + str(error)[-50:]
memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps([time.process_time() - started, memory, verdict]))
"""


def seconds_to_verify(game, strategy):
    started = time.process_time()
    verdict = verify(game, strategy, exact=True, workers=1)
    return time.process_time() - started, verdict.exact


def main():
    failed = []
    for name, keys, strategy, formula in PAIRS:
        games = load_game(name, **keys), load_game(name, **keys, win_when=formula)
        runs = [[seconds_to_verify(game, strategy) for game in games] for _ in range(3)]
        (classic, score), (stated, same) = map(min, zip(*runs, strict=True))
        assert score == same
        print(f"{name:<8}{classic:6.2f} s{stated:6.2f} s{stated / classic:6.2f} times  {formula}")
        failed += [formula] * (stated > MOST_TIMES * classic)
    for name, keys in HOSTILE.items():
        game = json.dumps({"players": 3, **keys})
        reply = subprocess.check_output([sys.executable, "-c", LOAD], input=game, text=True)
        seconds, memory, verdict = json.loads(reply)
        print(f"{name:<22}{seconds:5.2f} s{memory:5.0f} MiB  {verdict}", flush=True)
        failed += [name] * (seconds > MOST_SECONDS or memory > MOST_MIB)
    for name, keys in COSTLIEST.items():
        game = load_game(keys)
        started = time.process_time()
        play = Round(game, [1] * game.players, 0)
        play.advance(dict.fromkeys(play.asked(), 1))
        play.outcome()
        print(f"One round with {name:<22}{1000 * (time.process_time() - started):4.0f} ms")
    if failed:
        sys.exit(f"These missed their targets: {', '.join(failed)}")


if __name__ == "__main__":
    main()
