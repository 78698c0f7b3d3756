"""How well any strategy could do. Nothing here loads a strategy, so a server may ask."""

from hatgame.rules import Game
from hatgame.solver.counting import counting_bound
from hatgame.solver.goal import Bound, Goal

__all__ = ["Bound", "proved_bound"]


def proved_bound(game: Game, objective: str = "average", seconds: float = 0) -> Bound:
    """Bound the game's own score, for `average` or `worst`, with or without the shared coin.

    Counting answers at once for any game. With the solver extra, a search of up to `seconds` may
    prove more.
    """
    return counting_bound(Goal(game, objective))
