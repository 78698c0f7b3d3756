"""All that a seat knows when it is asked."""

import reprlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from hatgame.rules import Game

Call = int | None
"""A colour's number, or None to pass."""

Message = dict[str, Any]
"""One of the protocol's, as plain data."""

# Columns of calls hold only integers, so they spell the other cases with these.
PASS = -1
NO_CALL = -2
"""Of a seat that was asked, a forfeit. Among calls heard, a seat that was not asked."""

_roomy = reprlib.Repr()
_roomy.maxtuple = 200


class View(NamedTuple):
    """What a strategy is given. Use its attributes: their order and number may change."""

    game: Game
    seat: int
    seen: tuple[int, ...]
    """The visible hats, in seat order."""
    hats: tuple[int | None, ...]
    """One entry per seat, None where unseen."""
    heard: tuple[tuple[int, Call], ...]
    """The earlier calls that this seat hears, as (seat, call), oldest first."""
    asking: int
    coin: int
    """32 random bits that the whole team shares this round, independent of the hats."""
    huddle: Any = None
    """What the strategy's own huddle agreed. It is added on the player's side."""


def build_view(
    game: Game,
    seat: int,
    seen: Iterable[int],
    heard: Iterable[tuple[int, Call]],
    asking: int,
    coin: int,
) -> View:
    """Build a view from the visible hats alone: the deal never comes near it."""
    seen = tuple(seen)
    hats: list[int | None] = [None] * game.players
    for wearer, hat in zip(game.schedule.sees(seat), seen, strict=True):
        hats[wearer] = hat
    return View(game, seat, seen, tuple(hats), tuple(heard), asking, coin)


def describe(view: View) -> str:
    """Spell out a view for an error message, in full unless it is very long."""
    return f"hats={_roomy.repr(view.hats)}, heard={_roomy.repr(view.heard)}, asking={view.asking}"


def single_turn(turn: int, view: View, number: int, seconds: float) -> Message:
    """Put a view in a `turn`, for a program that plays away from any table."""
    known = {"asking": view.asking, "hats": view.hats, "heard": view.heard, "coin": view.coin}
    return {"type": "turn", "id": turn, "round": number, **known, "seconds": seconds}
