"""The classic ideas, fitted to whichever seats can use them.

They need no list of deals, so they serve in a game of any size.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from hatgame.plans.arrangement import Arrangement
from hatgame.plans.checksums import Code
from hatgame.plans.part import Part
from hatgame.plans.policy import Policy
from hatgame.plans.sums import Relay, Sum
from hatgame.plans.waiting import Wait
from hatgame.schedule import Seats
from hatgame.solver import scope
from hatgame.solver.goal import Goal, bits
from hatgame.solver.relays import METHOD, Relays, blind_guess

_MOST_SUMS = 10_000
_MOST_SHIFTS = 16


def constructions(goal: Goal) -> Iterator[tuple[str, Policy]]:
    """Yield each idea with its name, the simplest first."""
    if scope.CONSTRUCTION.covers(goal.game):
        yield from ((method, Policy(parts)) for method, parts in _constructions(goal))


def _constructions(goal: Goal) -> Iterator[tuple[str, list[Part]]]:
    game, seats = goal.game, range(goal.game.players)
    needed = max(1, min(goal.winning_counts, default=1)) if game.score == "win" else 1
    fixed: list[Part] = [blind_guess(goal, seat) for seat in seats]
    yield "fixed guesses", fixed
    if game.may_pass:
        yield "passing", []
        luckiest = sorted(seats, key=lambda seat: -goal.chances[seat])[:needed]
        yield "fixed guesses", [fixed[seat] for seat in luckiest]

    cliques = _cliques(goal, tuple(seats))
    shares = {some: sum(Fraction(1, game.seat_colours[s]) for s in some) for some in cliques}
    best = max(cliques, key=shares.__getitem__)
    for bunch in sorted({1, needed, game.players}):
        if cliques[1:] and (game.may_pass or (goal.one_is_enough and shares[best] >= 1)):
            yield "bets on the sum", [_bets(goal, best, bunch)]
        yield "bets on the sum", [_bets(goal, clique, bunch) for clique in cliques]
    if not goal.silent:
        yield METHOD, (relays := Relays(goal).first_fit())
        if not goal.even:
            yield METHOD, [_as_a_bet(goal, part) for part in relays]
    if set(game.supply) == {1} and (arrangement := Arrangement(tuple(seats))).fits(game):
        yield "a bet on the order of the hats", [arrangement]
    if not game.may_pass:
        return
    if pairs := tuple(seat for seat in seats if game.seat_colours[seat] == 2):
        clique = max(_cliques(goal, pairs), key=len)
        size = 2 ** ((len(clique) + 1).bit_length() - 1) - 1
        for lost in range(1 if goal.even or size >= _MOST_SHIFTS else size + 1):
            yield "a Hamming code", [Code(clique[:size], tuple(range(1, size + 1)), 2, (lost,))]
    if not goal.silent:
        odds = game.supply or game.weights
        announced = game.at_least.index(max(game.at_least))
        for colour in sorted({odds.index(max(odds)), announced}):
            if (chain := _wait(goal, colour)).seats:
                yield "waiting for a colour", [chain]


def spread_bets(goal: Goal, seats: Seats) -> list[Part]:
    """Have these seats get as steady a number right as they can."""
    return [_bets(goal, clique, 1) for clique in _cliques(goal, seats)]


def _cliques(goal: Goal, seats: Seats) -> list[Seats]:
    """Split the seats greedily into groups that all see each other."""
    cliques, left = [], sorted(seats, key=lambda seat: goal.sights[seat].bit_count())
    waiting = bits(left)
    while left:
        members, joined, seen_by_all, modulus = set[int](), 0, waiting, 1
        for seat in left:
            if not seen_by_all:
                break
            wider, sight = math.lcm(modulus, goal.game.seat_colours[seat]), goal.sights[seat]
            if seen_by_all >> seat & 1 and not joined & ~sight and wider <= _MOST_SUMS:
                members.add(seat)
                joined, seen_by_all, modulus = joined | 1 << seat, seen_by_all & sight, wider
        cliques.append(tuple(sorted(members)))
        left, waiting = [seat for seat in left if seat not in members], waiting ^ joined
    return sorted(cliques)


def _bets(goal: Goal, seats: Seats, bunch: int) -> Sum:
    """Lay the bets end to end, so many seats to each."""
    if len(seats) == 1:
        return blind_guess(goal, seats[0])
    modulus, steps = Sum(seats, (), (), None).steps(goal.game)
    bets, start = [], min(goal.totals, default=0)
    for place in range(len(seats)):
        bets.append(start % modulus)
        if (place + 1) % bunch == 0:
            start += min(steps[place + 1 - bunch : place + 1])
    return Sum(seats, tuple(bets), (1,) * len(seats), None)


def _as_a_bet(goal: Goal, part: Part) -> Part:
    """Have a leader bet on the total, which may be known or likely, in place of saying a sum."""
    colours = {goal.game.seat_colours[seat] for seat in part.seats}
    if not isinstance(part, Relay) or len(colours) > 1:
        return part
    bets = (min(goal.totals, default=0) % colours.pop(),) * len(part.seats)
    return Sum(part.seats, bets, part.askings, part.seats[0])


def _wait(goal: Goal, colour: int) -> Wait:
    """Line up seats, one to a step, that are seen by those before them and hear them."""
    game, schedule = goal.game, goal.game.schedule
    askings: dict[int, int] = {}
    seen_by_all = bits(seat for seat, count in enumerate(game.seat_colours) if colour < count)
    for asking, group in map(schedule.step, range(schedule.length)):
        if not seen_by_all:
            break
        able = [s for s in group if seen_by_all >> s & 1 and schedule.hears(s) >= askings.keys()]
        if able:
            seat = max(able, key=lambda seat: (goal.sights[seat] & seen_by_all).bit_count())
            askings[seat] = asking
            seen_by_all &= goal.sights[seat]
    return Wait(tuple(askings), tuple(askings.values()), colour)
