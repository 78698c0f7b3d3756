"""Three levels for pass-or-guess.

Hints for a class:

1. The starter never passes, and so almost never wins. How few players need to guess?
2. Every guess is wrong two times in three. Try to be wrong together and right alone.
3. A search over all eight seats at once soon gets stuck. Which few would make the best team?
"""

from itertools import combinations

import numpy as np
from tables import Tables, anneal, cliques


class Simple:
    """One seat guesses, and the rest keep out of its way."""

    def guess(self, view):
        return None if view.seat else 0


class Thoughtful:
    """Up to three seats that all see each other bet that colour 0 is on some, but not all."""

    def huddle(self, game):
        return max((team for team in cliques(game) if len(team) <= 3), key=len)

    def guess(self, view):
        if view.seat not in view.huddle:
            return None
        others = [view.hats[seat] for seat in view.huddle if seat != view.seat]
        if 0 not in others:
            return 0
        return 1 if others == [0, 0] else None


class Strong(Tables):
    """Anneal the tables of the small teams that see most of each other, and keep the best team."""

    TEAMS_BY_SIZE = ((3, 8), (4, 12), (5, 8))

    def huddle(self, game):
        def sight_within(team):
            return sum(other in team for seat in team for other in game.sees(seat))

        rng, heats = np.random.default_rng(0), np.geomspace(0.8, 0.1, 80)
        plans = []
        for size, count in self.TEAMS_BY_SIZE:
            teams = sorted(combinations(range(game.players), size), key=sight_within)
            plans += [anneal(game, team, heats, rng) for team in teams[-count:]]
        return max(plans, key=lambda plan: plan[0])[1]
