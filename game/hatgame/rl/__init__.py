"""Any game as a PettingZoo environment, and a learned policy as a strategy.

Only the environments need the `rl` extra, so a policy can be seated where that is missing.
"""

from typing import TYPE_CHECKING

from hatgame.errors import InputError
from hatgame.extras import needs_extra
from hatgame.gamefile import Source, load_game
from hatgame.rl.policy import as_strategy
from hatgame.rules import Game

if TYPE_CHECKING:
    from hatgame.rl.environments import Cycle, Parallel

__all__ = ["as_strategy", "env", "parallel_env"]


def parallel_env(
    game: Game | Source, *, coin_bits: int = 0, render_mode: str | None = None, **overrides: object
) -> "Parallel":
    """Make an environment in which all seats act at each step. An episode is one round.

    Observations hold `coin_bits` bits of the team's coin. Other keywords override the game's keys.
    """
    with needs_extra("rl", "a PettingZoo environment"):
        from hatgame.rl.environments import Parallel
    return Parallel(_load(game, overrides), coin_bits, render_mode)


def env(
    game: Game | Source, *, coin_bits: int = 0, render_mode: str | None = None, **overrides: object
) -> "Cycle":
    """Make an AEC environment, in which one seat acts at a time. See `parallel_env`."""
    with needs_extra("rl", "a PettingZoo environment"):
        from hatgame.rl.environments import Cycle
    return Cycle(_load(game, overrides), coin_bits, render_mode)


def _load(game: Game | Source, overrides: dict[str, object]) -> Game:
    if not isinstance(game, Game):
        return load_game(game, **overrides)
    if overrides:
        raise InputError(f"a loaded Game is fixed; give {', '.join(overrides)} to load_game")
    return game
