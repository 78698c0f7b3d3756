"""Three levels for one-right.

Hints for a class:

1. No plan changes how often one player is right. So a deal in which two are right wastes a guess.
2. Can two players who see each other make sure that they are never both right?
3. If everyone else's plan is fixed, what is the best call for one seat with one view?
"""

import math

import numpy as np
from tables import Tables, anneal, cliques


class Groups:
    """Seats that all see each other share out the values of a weighted sum of their hats.

    Each bets on a stretch of values of its own, which just one of its colours reaches. So no two
    are right in the same deal, until the stretches cover every value.
    """

    def guess(self, view):
        colours = view.game.seat_colours
        group = next(group for group in view.huddle if view.seat in group)
        values = math.lcm(*(colours[seat] for seat in group))
        step = {seat: values // colours[seat] for seat in group}
        start = sum(step[seat] for seat in group if seat < view.seat)
        seen = sum(step[seat] * view.hats[seat] for seat in group if seat != view.seat)
        return -((seen - start) // step[view.seat]) % colours[view.seat]


class Simple(Groups):
    """Pair up with a neighbour."""

    def huddle(self, game):
        seats = list(range(game.players))
        return [seats[first : first + 2] for first in seats[::2]]


class Thoughtful(Groups):
    """Try every way to split the seats into groups that all see each other."""

    def huddle(self, game):
        groups = cliques(game)

        def splits(left):
            if not left:
                yield []
            for group in groups:
                if left.issuperset(group) and group[0] == min(left):
                    yield from ([group, *rest] for rest in splits(left.difference(group)))

        def loses(split):
            wins = (sum(1 / game.seat_colours[seat] for seat in group) for group in split)
            return math.prod(max(0, 1 - odds) for odds in wins)

        return min(splits(set(range(game.players))), key=loses)


class Strong(Tables):
    """Anneal every seat's whole table of calls."""

    def huddle(self, game):
        heats = np.geomspace(0.3, 0.03, 200)
        return anneal(game, range(game.players), heats, np.random.default_rng(0))[1]
