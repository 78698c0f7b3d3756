"""A baseline: guess any colour, and never pass.

The guess is a hash of the team's coin and the seat, so a seeded run repeats exactly.
"""

from hatgame import View

_MASK = 2**64 - 1


def guess(view: View) -> int:
    # SplitMix64's mixing: every bit of the coin and the seat reaches every bit of the result.
    bits = (view.coin << 32 | view.seat) + 0x9E3779B97F4A7C15 & _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return (bits ^ bits >> 31) % view.game.seat_colours[view.seat]
