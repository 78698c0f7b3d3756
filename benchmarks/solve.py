"""The solver on known optima beside the plain CP-SAT model, on newer rules, and past proof.

The plain model runs out of time on many games, so it is stopped once it has taken ENOUGH times as
long as the solver took for all of them. `--full` lets it finish. Name parts to run only those.
"""

import re
import sys
import time
from collections import defaultdict
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from optima import CASES, PASSING, rows
from ortools.sat.python import cp_model

from hatgame import load_game, solve
from hatgame.dealing.odds import deal_odds
from hatgame.dealing.space import every_deal

LIMIT = 60
ENOUGH = 10
RECORDS = {9: "225/256", 10: "113/128", 11: "29/32", 12: "929/1024"}
RECORD_LIMIT = 600
PUZZLES = Path(__file__).parents[1] / "tests/puzzles"
NOISY_LINE = {"sight": "ahead", "order": "in-turn", "score": "right", "noise": "1/10"}
NEWER = {
    "Levine, 3 hats each": (PUZZLES / "levine-2.toml", {"colours": 8, "choices": "0..2"}),
    "Levine, 4 hats each": (PUZZLES / "levine-2.toml", {"colours": 16, "choices": "0..3"}),
    "rooms, 4 players and 3 colours": (PUZZLES / "rooms-3x2.toml", {"players": 4, "colours": 3}),
    "no repeats, 4 players": (
        PUZZLES / "no-repeats-3.toml",
        {"players": 4, "colours": 5, "supply": [1] * 5},
    ),
    "a noisy line of 4, at 2 to 1": (NOISY_LINE, {"players": 4, "weights": [2, 1]}),
    "a noisy line of 24": (NOISY_LINE, {"players": 24}),
}
FRONTIER = {
    "rows of 3 and 3, 4 colours": (rows(3, 3) | {"colours": 4}, "worst", "no sure win"),
    "passing, 4 players, 3 colours": (
        {"players": 4, "colours": 3, **PASSING},
        "average",
        "48/81 to 53/81",
    ),
    "ring of 5, 3 colours": (
        {"players": 5, "colours": 3, "sight": "ring"},
        "average",
        "241/243 or 242/243",
    ),
    "passing, 13 players": ({"players": 13, **PASSING}, "average", "at least 117/128"),
}
FRONTIER_LIMIT = 180


def plain_model(game, objective):
    """Solve with a Boolean per seat, view and call. Return the optimum, if there is time."""
    deadline, model, hats = time.monotonic() + LIMIT, cp_model.CpModel(), every_deal(game)

    def one_call(seat):
        calls = [model.new_bool_var("") for _ in range(game.seat_colours[seat] + game.may_pass)]
        model.add_exactly_one(calls)
        return calls

    rules, scores = defaultdict(dict), []
    for deal in hats.T.tolist():
        said = {}
        for group in game.schedule.groups:
            spoken = dict(said)
            for seat in group:
                heard = [calls for who, calls in spoken.items() if who in game.schedule.hears(seat)]
                table = rules[seat, *(deal[other] for other in game.schedule.sees(seat))]
                histories = list(product(*(range(len(calls)) for calls in heard)))
                table |= {history: one_call(seat) for history in histories if history not in table}
                said[seat] = one_call(seat) if heard else table[()]
                for history in histories if heard else ():
                    unheard = [~calls[call] for calls, call in zip(heard, history, strict=True)]
                    for rule, call in zip(table[history], said[seat], strict=True):
                        model.add_bool_or([*unheard, ~rule, call])
        right = sum(calls[deal[seat]] for seat, calls in said.items())
        scores.append(right if game.score == "right" else model.new_bool_var(""))
        if game.score == "win":
            model.add(right >= game.min_right).only_enforce_if(scores[-1])
            if game.max_wrong < game.players:
                passes = sum(calls[-1] for calls in said.values()) if game.may_pass else 0
                model.add(game.players - right - passes <= game.max_wrong).only_enforce_if(
                    scores[-1]
                )
        if time.monotonic() > deadline:
            return None

    odds = deal_odds(game, hats) if objective == "average" else [1]
    if objective == "worst":
        worst = model.new_int_var(0, game.players, "")
        for score in scores:
            model.add(worst <= score)
        scores = [worst]
    model.maximize(cp_model.LinearExpr.weighted_sum(scores, odds))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(0, deadline - time.monotonic())
    optimal = solver.solve(model) == cp_model.OPTIMAL
    return Fraction(round(solver.objective_value), sum(odds)) if optimal else None


def timed(work, *arguments, **options):
    """Return the result, and the seconds by the clock and of CPU."""
    clock, cpu = time.monotonic(), time.process_time()
    result = work(*arguments, **options)
    return result, np.array([time.monotonic() - clock, time.process_time() - cpu])


def report(times, what):
    if times[0] > 0.5:
        print(f"{times[0]:6.1f} s {times[1]:6.1f} s of CPU  {what}", flush=True)


def known_optima():
    ours, winnable, long = np.zeros(2), sum(case.value > 0 for case in CASES), []
    for case in CASES:
        solution, times = timed(solve, case.keys, case.objective, time_limit=LIMIT)
        assert (solution.status, solution.value) == ("optimal", case.value), (case, solution)
        report(times, case.name)
        ours += times
        if case.value and not (
            solution.short and len(re.findall(r"\.(?:\s|$)", solution.plan)) <= 6
        ):
            long.append(case.name)
    report(ours, f"the solver on all {len(CASES)} games, each proved optimal")
    print(f"{winnable - len(long)} of the {winnable} that can be won get an idea in six sentences.")
    print(f"These do not: {'; '.join(long)}\n")

    plain, tried, unsolved = np.zeros(2), 0, 0
    for case in CASES:
        if plain[0] > ENOUGH * ours[0] and "--full" not in sys.argv:
            break
        value, times = timed(plain_model, load_game(case.keys), case.objective)
        assert value in (None, case.value), (case, value)
        report(times, case.name + ", not solved" * (value is None))
        plain, tried, unsolved = plain + times, tried + 1, unsolved + (value is None)
    report(plain, f"the plain model on the first {tried} games, {unsolved} of them not solved\n")
    clock, cpu = plain / ours
    at_least = "at least " * (tried < len(CASES))
    print(f"The solver takes {at_least}{clock:.1f} times less time ({cpu:.1f} by CPU); target 5.\n")


def newer_rules():
    for name, (source, changes) in NEWER.items():
        found, times = timed(solve, load_game(source, **changes), time_limit=LIMIT)
        print(f"{name}: {found.status} {found.value} in {times[0]:.1f} s ({times[1]:.1f} s of CPU)")
    print(flush=True)


def stop_at(record, progress):
    if progress.value == record:
        raise KeyboardInterrupt


def records():
    for players, record in RECORDS.items():
        game, watch = load_game("ebert", players=players), partial(stop_at, Fraction(record))
        found, times = timed(solve, game, time_limit=RECORD_LIMIT, progress=watch)
        print(
            f"ebert with {players:2} players: {found.value} in {times[0]:.1f} s "
            f"({times[1]:.1f} s of CPU); the record is {record}, and hamming gets 7/8",
            flush=True,
        )


def frontier():
    for name, (keys, objective, known) in FRONTIER.items():
        found = solve(keys, objective, time_limit=FRONTIER_LIMIT)
        print(
            f"{name}: {found.value} to {found.bound} in {found.seconds:.0f} s; known: {known}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known_optima, newer_rules, records, frontier)}
    for name in [name for name in sys.argv[1:] if name != "--full"] or parts:
        parts[name]()
