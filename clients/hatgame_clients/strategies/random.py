"""A baseline: guess any colour, and never pass.

The guess is a hash of the team's coin and the seat, so a seeded run repeats exactly.
"""

from typing import TYPE_CHECKING, Any

from hatgame import Game, View

if TYPE_CHECKING:
    from hatgame import Views

_MASK = 2**64 - 1


def guess(view: View) -> int:
    return int(_mix(view.coin, view.seat) % view.game.seat_colours[view.seat])


def guess_many(views: "Views") -> Any:
    return _mix(views.coin.astype("uint64"), views.seat) % views.game.seat_colours[views.seat]


def plan(game: Game) -> str:
    return "Everyone guesses a colour at random."


def explain(view: View) -> str:
    colour = view.game.colour_names[guess(view)]
    return f"I ignore what I see and hear, and let the coin choose.\nI say {colour}."


def _mix(coin: Any, seat: int) -> Any:
    """SplitMix64's mixing: every bit of the coin and the seat reaches every bit of the result."""
    bits = (coin << 32 | seat) + 0x9E3779B97F4A7C15 & _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return bits ^ bits >> 31
