"""The mathematics of hat games. The names in `__all__` are public; submodules are not."""

from hatgame.errors import GameError, HatgameError, StrategyError
from hatgame.gamefile import load_game
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.loading import load_strategy
from hatgame.view import View

__all__ = [
    "Game",
    "GameError",
    "HatgameError",
    "Strategy",
    "StrategyError",
    "View",
    "load_game",
    "load_strategy",
]
