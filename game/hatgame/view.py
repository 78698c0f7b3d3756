"""All that a seat knows when it is asked."""

import reprlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from hatgame.calls import NO_CALL as NO_CALL
from hatgame.calls import PASS as PASS
from hatgame.calls import Call as Call
from hatgame.rules import Game

Message = dict[str, Any]
"""One of the protocol's, as plain data."""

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
    told: Any = None
    """What this seat is told in private, if the game tells it anything."""
    huddle: Any = None
    """What the strategy's own huddle agreed. It is added on the player's side."""

    @property
    def choices(self) -> tuple[Any, ...]:
        """The guesses that this seat may make now."""
        return self.game.calls.guesses(self.seat, self.heard)


def build_view(
    game: Game,
    seat: int,
    seen: Iterable[int],
    heard: Iterable[tuple[int, Call]],
    asking: int,
    coin: int,
    told: Any = None,
) -> View:
    """Build a view from what the seat may know alone: the deal never comes near it."""
    seen = tuple(seen)
    hats: list[int | None] = [None] * game.players
    for wearer, hat in zip(game.schedule.sees(seat), seen, strict=True):
        hats[wearer] = hat
    return View(game, seat, seen, tuple(hats), tuple(heard), asking, coin, told)


def build_views(
    game: Game,
    seat: int,
    columns: Message,
    huddle: Any = None,
    kind: type[View] = View,
) -> Iterator[View]:
    """Build each view from the columns of a `turns`. No Python runs per view, which is quicker."""
    seen = [column for column in columns["hats"] if column is not None]
    heard = [game.calls.as_heard(speaker, calls) for speaker, calls in columns["heard"]]
    all_heard: Iterator[Iterable[object]] = zip(*heard, strict=True) if heard else repeat(())
    if columns["asking"] > 1:  # a seat that has guessed is not heard again
        all_heard = map(tuple, map(partial(filter, None), all_heard))
    fields = zip(
        repeat(game),
        repeat(seat),
        zip(*seen, strict=True) if seen else repeat(()),
        zip(*(column or repeat(None) for column in columns["hats"]), strict=False),
        all_heard,
        repeat(columns["asking"]),
        columns["coin"],
        columns.get("told") or repeat(None),
        repeat(huddle),
        strict=False,
    )
    return map(tuple.__new__, repeat(kind), fields)


def describe(view: View) -> str:
    """Spell out a view for an error message, in full unless it is very long."""
    told = f", told={_roomy.repr(view.told)}" if view.game.told else ""
    heard = f"heard={_roomy.repr(view.heard)}, asking={view.asking}"
    return f"hats={_roomy.repr(view.hats)}{told}, {heard}"


def known_to(view: View) -> Message:
    """Give the fields of a `turn` that hold the view, apart from the coin."""
    if view.game.told:
        return {"asking": view.asking, "hats": view.hats, "told": view.told, "heard": view.heard}
    return {"asking": view.asking, "hats": view.hats, "heard": view.heard}


def single_turn(turn: int, view: View, number: int, seconds: float) -> Message:
    """Put a view in a `turn`, for a program that plays away from any table."""
    fields = {"type": "turn", "id": turn, "round": number, **known_to(view)}
    fields["coin"], fields["seconds"] = view.coin, seconds
    return fields
