"""A baseline: make any legal guess, and pass only if there is none.

The guess is a hash of the team's coin and the seat, so a seeded run repeats exactly.
"""

from typing import TYPE_CHECKING, Any

from hatgame import Game, View
from hatgame_clients.strategies.saying import saying

if TYPE_CHECKING:
    from hatgame import Views

_MASK = 2**64 - 1


def guess(view: View) -> Any:
    choices = view.choices
    return choices[_mix(view.coin, view.seat) % len(choices)] if choices else None


def guess_many(views: "Views") -> Any:
    from hatgame.rounds import nth_legal  # here, since a bot that plays live needs no numpy

    return nth_legal(views, _mix(views.coin.astype("uint64"), views.seat))


def plan(game: Game) -> str:
    return f"Everyone guesses {'a colour ' * game.calls.colours}at random."


def explain(view: View) -> str:
    call = saying(view.game, guess(view))
    return f"I ignore what I see and hear, and let the coin choose.\nI {call}."


def _mix(coin: Any, seat: int) -> Any:
    """SplitMix64's mixing: every bit of the coin and the seat reaches every bit of the result."""
    bits = (coin << 32 | seat) + 0x9E3779B97F4A7C15 & _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return bits ^ bits >> 31
