"""Arithmetic on many views at once, in the narrowest integers that cannot overflow."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hatgame import Views


def sum_seen(views: "Views", skip: int = 0) -> Any:
    fits = views.game.players * views.game.colours < 2**15
    return views.seen[skip:].sum(axis=0, dtype="int16" if fits else "int32")


def sum_ahead(views: "Views") -> Any:
    """In a line, the seats ahead are the last of those seen."""
    return sum_seen(views, skip=len(views.seen) - (views.game.players - 1 - views.seat))


def modulo(values: Any, k: int) -> Any:
    return values - values // k * k  # numpy's `%` is several times slower
