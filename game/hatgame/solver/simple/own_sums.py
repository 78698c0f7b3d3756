"""A sum with coefficients for each seat, in a silent game.

A good set of sums has no near misses that lead up to it. So two seats choose at once, among all
their pairs of sums, and the rest are often drawn afresh.
"""

from itertools import combinations, count, product

import numpy as np

from hatgame.plans.part import Known
from hatgame.solver.deal_list import DealList
from hatgame.solver.simple import menus
from hatgame.solver.simple.menus import STEP, Work
from hatgame.solver.simple.own_rules import SUMS, choices, tidy
from hatgame.solver.state import SearchState

_MOST_PRODUCTS = 3 * 10**7
_ROUNDING = 1e-5  # of single precision, which halves the time


def sums_for_each(state: SearchState, listed: DealList) -> Work:
    """Yield the work of each step."""
    game, size, rng = state.game, listed.size, np.random.default_rng(0)
    seats, options = range(game.players), state.goal.options
    answers = [choices(game, seat, SUMS)[1] for seat in seats]
    yield 200 * sum(map(len, answers))
    pairs = [
        (one, other)
        for one, other in combinations(seats, 2)
        if len(answers[one]) * len(answers[other]) * options[other] * size <= _MOST_PRODUCTS
    ]
    if not pairs or sum(map(len, answers)) * size > _MOST_PRODUCTS // 10:
        return
    places = [answers[s].places(Known.of_many(listed.first_views(s)), size) for s in seats]
    picks, record = np.zeros(game.players, int), 0.0
    for step in count():
        if not step % max(1, 2 * game.players - 7):
            picks = rng.integers([*map(len, answers)])
        one, other = pairs[rng.integers(len(pairs))]
        tried = np.array([*product(listed.places(one), listed.places(other))]).T.repeat(size, 1)
        calls = np.tile([places[seat][picks[seat]] for seat in seats], len(tried[0]) // size)
        calls[[one, other]] = tried
        worth = menus.worth(listed, listed.scores_if(calls), menus.target_of(state))
        worth = worth.reshape(options[one], options[other], size).astype(np.float32)
        by_call = worth[places[one], :, np.arange(size)].reshape(len(answers[one]), -1)
        makes = places[other][:, :, None] == np.array(listed.places(other))
        prices = by_call @ makes.reshape(len(makes), -1).T.astype(np.float32)
        best = float(prices.max())
        ties = np.argwhere(prices > best - _ROUNDING)
        rules = answers[one].rules[ties[:, 0]] + answers[other].rules[ties[:, 1]]
        picks[[one, other]] = ties[(rules + rng.random(len(ties))).argmin()]
        yield (
            STEP + (calls.size + by_call.size + makes.size + prices.size * len(makes[0]) // 8) // 3
        )
        if menus.promising(state, best + _ROUNDING, record):
            said = (each.all[pick] for each, pick in zip(answers, picks, strict=True))
            parts = [menus.as_cases(game, (s,), (), {(): each}) for s, each in enumerate(said)]
            yield from tidy(state, listed, parts)
            record = best + 2 * _ROUNDING
