"""What each of the solver's methods adds: a game solved with it, and without.

A method for which nobody can name such a game should be removed.
"""

from unittest.mock import patch

from optima import PASSING, graph

from hatgame import solve

LIMIT = 10
LINE = {"sight": "ahead", "order": "in-turn", "score": "right"}
RING = {"colours": 3, "sight": "ring"}
MAJORITY = {"min_right": "majority"}
BROKEN = [[b for b in range(a + 1, 20) if (a * a + 3 * b * b + a * b) % 7 < 4] for a in range(20)]
WITNESSES = {
    "search._likeliest": {
        "players": 8,
        "at_least": {"red": 1},
        "askings": 9,
        "min_right": "all",
        **PASSING,
    },
    "search._from_a_sample": {"players": 40, "told": "hats[me]", "sight": "none", "score": "right"},
    "search.meet_the_count": LINE | {"players": 4, "colours": 6, "supply": [1] * 6},
    "flow.fits": {"players": 5, "colours": 6, "weights": [1, 2, 3, 4, 5, 6]},
    "annealing.anneal": {"players": 8, "colours": 4, "sight": "ring"},
    "relays.regroup": LINE | {"players": 20, "colours": 3, "sight": BROKEN},
    "checksums.fits": {"players": 28, "colours": 3, "right_counts": [0, 1, 2, 3, 4]},
    "covering.search_codes": {"players": 10, **PASSING},
    "cpsat.fits": {"players": 3, "colours": 4, **PASSING},
    "cpsat.impose_symmetry": {"players": 9, **MAJORITY},
    "sat.GuaranteeSearch.prove": RING | {"players": 7, "objective": "worst"},
    "sat.GuaranteeSearch.impose_symmetry": RING | {"players": 9, "objective": "worst"},
    "reductions.for_a_sure_win": RING | {"players": 9},
    "reductions.by_doubling": {"players": 23, **PASSING},
    "reductions.on_merged_seats": graph("01 12 20 23 34 45 53 56 60") | {"colours": 3, **PASSING},
    "reductions.beside_steady_bets": {"players": 15, "sight": "ring", **MAJORITY},
    "reductions.in_small_teams": {
        "players": 20,
        "colours": 3,
        **PASSING,
        "sight": [[b for b in range(20) if 0 < abs(a - b) < 5] for a in range(20)],
    },
}


def nothing(*_, **__):
    yield from ()


def result(keys):
    rules = {key: value for key, value in keys.items() if key != "objective"}
    found = solve(rules, keys.get("objective", "average"), time_limit=LIMIT)
    return f"{float(found.value):.4f} to {float(found.bound):.4f} in {found.seconds:4.1f} s"


if __name__ == "__main__":
    for method, keys in WITNESSES.items():
        usual = result(keys)
        with patch(
            f"hatgame.solver.{method}", (lambda _: False) if method.endswith("fits") else nothing
        ):
            print(f"{method:36} with it {usual}; without it {result(keys)}", flush=True)
