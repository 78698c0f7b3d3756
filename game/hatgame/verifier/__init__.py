"""The verifier: a strategy's true score, with no server."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from hatgame.gamefile import Source, load_game
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.loading import as_strategy, require_suited
from hatgame.verifier.scoring import Method, score
from hatgame.verifier.verdict import Verdict


def verify(
    game: Game | Source,
    strategy: Strategy | str | os.PathLike[str] | Callable[..., Any] | ModuleType,
    *,
    samples: int | None = None,
    exact: bool = False,
    seed: int | str = 0,
    workers: int | None = None,
) -> Verdict:
    """Score a strategy on every deal or, where that cannot be exact or takes too long, on samples.

    `samples` forces sampling, and `exact` insists on every deal, however long it takes. Big jobs
    use `workers` processes, by default one per core.
    """
    game = game if isinstance(game, Game) else load_game(game)
    loaded = as_strategy(strategy)
    require_suited(loaded, game)
    return score(game, [loaded], Method(samples, exact, str(seed), workers)).verdict
