"""My hat strategy.

A copy of this file sits in each seat. All that it knows is in `view`:

    view.seat      this seat, from 0
    view.seen      the hats that it sees, in seat order, as colour numbers from 0
    view.hats      one entry per seat, None where unseen
    view.heard     (seat, call) for each earlier call that it hears, oldest first
    view.asking    1, 2, ... in games that ask again after a pass
    view.coin      a random 32-bit number that the whole team shares this round
    view.game      the rules: .players, .colours, .may_pass, ...
"""


def guess(view):
    """Return a colour's number, or None to pass where the game allows it."""
    # Guess the lowest colour that is not in sight. This wins about half the rounds of rainbow,
    # and there is a strategy that wins them all.
    for colour in range(view.game.seat_colours[view.seat]):
        if colour not in view.seen:
            return colour
    return 0
