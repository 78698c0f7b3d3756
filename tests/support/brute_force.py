"""The best score over all strategies, by trying them on the one-round engine."""

from copy import copy
from fractions import Fraction
from itertools import product

from hatgame.round import Round
from tests.support.formula_games import deal_odds


class TooManyStrategiesError(Exception):
    pass


def best_score(game, objective, patience=20_000):
    """Play deal after deal, and try every call at each view that has none yet.

    The only shortcut is to drop a strategy that could not catch up even by perfect play.
    """
    deals = [(_tree(Round(game, deal, 0)), share) for deal, share in deal_odds(game).items()]
    top = game.players if game.score == "right" else 1
    calls, best = {}, Fraction(-1)

    def explore(number, node, hope):
        nonlocal best, patience
        if (patience := patience - 1) < 0:
            raise TooManyStrategiesError
        while not isinstance(node, int) and all(view in calls for view in node[0]):
            node = node[1][tuple(calls[view] for view in node[0])]
        if not isinstance(node, int):
            view = next(view for view in node[0] if view not in calls)
            for call in view[-1]:
                calls[view] = call
                if hope > best:
                    explore(number, node, hope)
            del calls[view]
            return
        hope = min(hope, node) if objective == "worst" else hope - deals[number][1] * (top - node)
        if number + 1 == len(deals):
            best = max(best, hope)
        elif hope > best:
            explore(number + 1, deals[number + 1][0], hope)

    explore(0, deals[0][0], Fraction(top))
    return best


def _options(view):
    return (*view.choices, *[None] * view.game.may_pass)


def _tree(play):
    """Return a round's score or, until it is over, its open views and what each answer leads to."""
    if play.over:
        outcome = play.outcome()
        return outcome.right if play.game.score == "right" else int(outcome.won)
    asked, branches = play.asked(), {}
    views = [play.view(seat) for seat in asked]
    for calls in product(*map(_options, views)):
        later = copy(play)
        vars(later).update({k: list(v) for k, v in vars(play).items() if isinstance(v, list)})
        later.advance(dict(zip(asked, calls, strict=True)))
        branches[calls] = _tree(later)
    return [(v.seat, v.asking, v.seen, v.told, v.heard, _options(v)) for v in views], branches
