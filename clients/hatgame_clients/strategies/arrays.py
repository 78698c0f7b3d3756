"""Arithmetic on many views at once, in the narrowest integers that cannot overflow."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hatgame import Views


def add_up(views: "Views", rows: Iterable[Any]) -> Any:
    """Add up rows of colours. Hats out of sight, which are None, are left out."""
    import numpy as np  # here, since a bot that plays live needs only the standard library

    fits = views.game.players * views.game.colours < 2**15
    total: Any = np.zeros(views.rounds, np.int16 if fits else np.int32)
    for row in rows:
        if row is not None:
            total += row
    return total


def modulo(values: Any, k: int) -> Any:
    return values - values // k * k  # numpy's `%` is several times slower
