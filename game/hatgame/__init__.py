"""The mathematics of hat games. The names in `__all__` are public; submodules are not."""

from importlib import import_module
from typing import TYPE_CHECKING

from hatgame.errors import GameError, HatgameError, StrategyError
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.loading import load_strategy
from hatgame.view import View

if TYPE_CHECKING:
    from hatgame.gamefile import load_game
    from hatgame.solver.solution import Solution
    from hatgame.solver.solving import solve
    from hatgame.verifier import verify
    from hatgame.verifier.verdict import Verdict
    from hatgame.views import Views

# A bot's process should not have to load these, or the numpy that most of them need.
_LAZY = {
    "load_game": "gamefile",
    "Views": "views",
    "verify": "verifier",
    "Verdict": "verifier.verdict",
    "solve": "solver.solving",
    "Solution": "solver.solution",
}

__all__ = [
    "Game",
    "GameError",
    "HatgameError",
    "Solution",
    "Strategy",
    "StrategyError",
    "Verdict",
    "View",
    "Views",
    "load_game",
    "load_strategy",
    "solve",
    "verify",
]


def __getattr__(name: str) -> object:
    if name == "rl":
        return import_module("hatgame.rl")
    if name not in _LAZY:
        raise AttributeError(f"module 'hatgame' has no attribute {name!r}")
    return getattr(import_module(f"hatgame.{_LAZY[name]}"), name)
