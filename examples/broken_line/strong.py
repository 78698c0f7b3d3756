"""Search for the fewest groups, in each of which one call saves all the other players.

The groups play as those of thoughtful.py do: the first member calls the sum of the others' hats,
and each of the others works out its own. The difference is the night before.

Putting each seat in the first group that can take it gives a result that depends on the order of
the seats. So the search tries many orders. If an order keeps the members of each old group
together, it never needs more groups than before, and sometimes needs fewer. That soon stops
helping, so the search starts afresh every so often, and keeps the best plan of all.
"""

import random
import time

# The work is counted, not timed, so that the plan is the same on every machine that can finish it.
PLACINGS = 720_000
TRIES_PER_START = 200


def huddle(game, seconds=5):
    """Run once, before any hat is dealt. Return the groups, each a list of seats in order."""
    deadline = time.monotonic() + 0.8 * seconds
    rng = random.Random(0)
    mates = find_mates(game)
    best = groups = first_fit(range(game.players), mates)
    for attempt in range(1, PLACINGS // game.players):
        if time.monotonic() > deadline:
            break
        if attempt % TRIES_PER_START == 0:
            groups = [[seat] for seat in range(game.players)]
        order = rng.sample(groups, len(groups))
        groups = first_fit([seat for group in order for seat in group], mates)
        if len(groups) < len(best):
            best = groups
    return [sorted(group) for group in best]


def find_mates(game):
    """For each seat, make a number with a bit for each seat that can share its group."""
    mates = [0] * game.players
    for seat in range(game.players):
        for behind in game.hears(seat):
            if behind < seat and seat in game.sees(behind):
                mates[seat] |= 1 << behind
                mates[behind] |= 1 << seat
    return mates


def first_fit(seats, mates):
    groups = []
    welcome = []  # for each group, the bits of the seats that all its members can share with
    for seat in seats:
        for number, bits in enumerate(welcome):
            if bits >> seat & 1:
                groups[number].append(seat)
                welcome[number] &= mates[seat]
                break
        else:
            groups.append([seat])
            welcome.append(mates[seat])
    return groups


def guess(view):
    first, *others = next(group for group in view.huddle if view.seat in group)
    heard = dict(view.heard)
    # A member behind has already called its own hat, and a member ahead is in sight.
    known = sum(heard.get(seat, view.hats[seat]) for seat in others if seat != view.seat)
    return (known if view.seat == first else heard[first] - known) % view.game.colours
