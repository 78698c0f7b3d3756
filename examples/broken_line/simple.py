"""Pair up: one player of each pair calls the other's hat, and the other repeats it.

The caller is right only by luck, but its partner is always right. With three colours, a pair gets
4/3 right on average, where two lone guesses get 2/3.
"""


def huddle(game):
    """Run once, before any hat is dealt. Return each seat's partner, or None if it has none."""
    partners = [None] * game.players
    for caller in range(game.players):
        free = [seat for seat in game.sees(caller) if partners[seat] is None]
        listeners = [seat for seat in free if caller in game.hears(seat)]
        if listeners and partners[caller] is None:
            partners[caller], partners[listeners[0]] = listeners[0], caller
    return partners


def guess(view):
    partner = view.huddle[view.seat]
    if partner is None:
        return 0
    heard = dict(view.heard)
    return heard[partner] if partner in heard else view.hats[partner]
