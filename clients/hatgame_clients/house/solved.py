"""A plan from the solver, for a lesson on a game at which no strategy on offer is best."""

import threading
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from hatgame import Game, HatgameError, Strategy, StrategyError
from hatgame.extras import needs_extra

NAME = "solved"
_SECONDS = 3
_MOST_DEALS = 100_000
_MOST_RULES = 60
_LONGEST_PLAN = 600  # letters
_NEAR_THE_BOUND = 0.7  # a busy machine may get no further than a short, poor plan

_one_at_a_time = threading.Lock()


class Found(NamedTuple):
    strategy: Strategy
    score: float
    bound: float
    teachable: bool


def bound_of(game: Game) -> float:
    from hatgame.solver.bounds import proved_bound

    return float(proved_bound(game).value)


def solve(game: Game) -> Found | None:
    """Return None if the game is too big for a few seconds, or the solver is not installed."""
    with _one_at_a_time:
        return _solved(game)


@lru_cache(maxsize=256)
def _solved(game: Game) -> Found | None:
    from hatgame.dealing.space import deal_space
    from hatgame.verifier.pool import local_workers

    # In a process of its own, so that no table's bots wait for it.
    with suppress(HatgameError), local_workers(1) as workers:
        if deal_space(game).size <= _MOST_DEALS:
            return Found(*workers.submit(_search, game).result())
    return None


def _search(game: Game) -> Found:
    import hatgame

    with needs_extra("solver", "solving"):  # on a busy machine, loading could take all the seconds
        import_module("hatgame.solver.simple.simplifying")
    best = hatgame.solve(game, time_limit=_SECONDS)
    for found in filter(None, [best, best.simpler]):
        short = (found.rules or 0) <= _MOST_RULES and len(found.plan) <= _LONGEST_PLAN
        if short and found.value >= _NEAR_THE_BOUND * found.bound:
            return Found(found.strategy, float(found.value), float(found.bound), teachable=True)
    return Found(best.strategy, float(best.value), float(best.bound), teachable=False)


def _strategy_for(game: Game) -> Strategy:
    if found := solve(game):
        return found.strategy
    raise StrategyError("the solver has no plan for this game")


STRATEGY = Strategy(
    name=NAME,
    setup=lambda game, seat: _strategy_for(game).setup(game, seat),
    plan=lambda game: _strategy_for(game).plan_for(game) or "",
    explain=lambda view: _strategy_for(view.game).reasons_for(view) or "",
)
