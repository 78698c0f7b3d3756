"""Bet on the rarest colour in sight, and let the coin break ties. So it can only be sampled."""


def guess(view):
    counts = [view.seen.count(colour) for colour in range(view.game.colours)]
    rarest = [colour for colour, count in enumerate(counts) if count == min(counts)]
    if view.game.may_pass and len(rarest) > 1:
        return None
    return rarest[(view.coin >> view.seat) % len(rarest)]
