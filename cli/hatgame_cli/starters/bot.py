"""My hat strategy.

`huddle` runs once for each game, before any hat goes on. It knows only the rules:

    game.players, game.colours, game.may_pass, ...
    game.seat_colours[seat]    a seat wears and guesses only colours below its count
    game.sees(seat)            the seats whose hats it sees
    game.hears(seat)           the seats whose calls it hears, as they speak

Then a copy of this file sits in each seat. All that it knows is in `view`:

    view.seat      this seat, from 0
    view.seen      the hats that it sees, in seat order, as colour numbers from 0
    view.hats      one entry per seat, None where unseen
    view.heard     (seat, call) for each earlier call that it hears, oldest first
    view.told      what it is told in private, in games that tell it something
    view.choices   the guesses that it may make now
    view.asking    1, 2, ... in games that ask again after a pass
    view.coin      a random 32-bit number that the whole team shares this round
    view.game      the rules, as above
    view.huddle    what `huddle` returned
"""


def huddle(game, seconds):
    """Agree on a plan within `seconds`. Return any JSON value of up to 1 MiB."""
    return {"order": list(range(game.colours))}


def guess(view):
    """Return one of view.choices, or None to pass where the game allows it."""
    # Guess the first colour of the agreed order that is not in sight. This wins about half the
    # rounds of rainbow, and there is a strategy that wins them all.
    for colour in view.huddle["order"]:
        if colour in view.choices and colour not in view.seen:
            return colour
    return view.choices[0] if view.choices else None
