"""What the two silent families share: cliques of sight, and a search over tables of calls."""

from itertools import combinations

import numpy as np

PASS = -1


def cliques(game):
    """List the sets of seats that all see each other, smallest first."""
    return [
        seats
        for size in range(1, game.players + 1)
        for seats in combinations(range(game.players), size)
        if all({*game.sees(seat), seat}.issuperset(seats) for seat in seats)
    ]


def anneal(game, team, heats, rng):
    """Let each seat of a team in turn make its best reply to the others, blurred by the heat.

    Return the best odds of winning that were met, and their plan for `Tables`.
    """
    colours = game.seat_colours
    deals = np.indices([colours[seat] for seat in team]).reshape(len(team), -1)
    hats = dict(zip(team, deals, strict=True))
    watched = {seat: [other for other in game.sees(seat) if other in team] for seat in team}
    views = {seat: view_number(game, watched[seat], hats) + 0 * hats[seat] for seat in team}
    right, wrong = np.zeros((2, *deals.shape), np.int8)
    tables, best = {}, (-1, [])
    for heat in heats:
        for row, seat in enumerate(team):
            right[row] = wrong[row] = 0
            saved, clean = right.any(axis=0), wrong.sum(axis=0) <= game.max_wrong
            cells = views[seat] * colours[seat] + hats[seat]
            if game.may_pass:  # the first column is for passing
                passing = np.bincount(views[seat], clean & saved)
                wins = np.c_[passing, np.bincount(cells, clean).reshape(len(passing), -1)]
            else:
                wins = np.bincount(cells, ~saved).reshape(-1, colours[seat])
            blur = heat * (len(cells) / wins.size) ** 0.5 * rng.gumbel(size=wins.shape)
            tables[seat] = (wins + blur).argmax(axis=1) - game.may_pass
            calls = tables[seat][views[seat]]
            right[row], wrong[row] = calls == hats[seat], (calls != hats[seat]) & (calls != PASS)
        odds = np.mean(right.any(axis=0) & (wrong.sum(axis=0) <= game.max_wrong))
        if odds > best[0]:
            best = odds, {str(seat): [watched[seat], tables[seat].tolist()] for seat in team}
    return best


def view_number(game, watched, hats):
    number = 0
    for seat in watched:
        number = number * game.seat_colours[seat] + hats[seat]
    return number


class Tables:
    """Looks each call up. A seat with no table passes."""

    def guess(self, view):
        watched, table = view.huddle.get(str(view.seat), [[], [PASS]])
        call = table[view_number(view.game, watched, view.hats)]
        return None if call == PASS else call
