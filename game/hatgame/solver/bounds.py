"""How well any strategy could do. Nothing here loads a strategy, so a server may ask."""

import time
from contextlib import suppress

from hatgame.dealing.space import deal_space
from hatgame.errors import FormulaError
from hatgame.extras import MissingExtraError, needs_extra
from hatgame.rules import Game
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.state import SearchState

__all__ = ["Bound", "proved_bound"]

_DEALS_IN_A_MOMENT = 50_000


def proved_bound(game: Game, objective: str = "average", seconds: float = 0) -> Bound:
    """Bound the game's own score, for `average` or `worst`, with or without the shared coin.

    Counting answers at once for any game. With the solver extra, a search of up to `seconds` may
    prove more.
    """
    game.require_playable()
    state = SearchState(Goal(game, objective), time.monotonic() + seconds)
    with suppress(MissingExtraError, FormulaError):  # what was proved until then still holds
        if deal_space(game).size <= _DEALS_IN_A_MOMENT:
            state.count_views()
        if seconds > 0 and state.listed:  # with no list, a search would hardly ever lower the bound
            with needs_extra("solver", "searching"):
                from hatgame.solver.search import run, search
            run(state, search(state))
    return state.bound
