"""In a line, every other seat gives up its guess to name the next hat. Elsewhere, say 0."""


def guess(view):
    if view.game.order == "in-turn":
        return view.heard[-1][1] if view.seat % 2 else next(iter(view.seen), 0)
    return None if view.game.may_pass and view.seat else 0
