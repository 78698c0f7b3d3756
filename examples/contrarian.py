"""In the three-player pass game, bet that the hats are not all alike.

Only `guess` is needed. The other four functions show what else a bot may offer. Try:

    hatgame verify ebert --strategy examples/contrarian.py
"""

import numpy as np


def guess(view):
    """Return a colour's number, or None to pass. This is what plays at a table."""
    one, other = view.seen
    # Two alike in sight: if mine matched them too, we would be on one of only 2 deals in 8.
    return 1 - one if one == other else None


def guess_many(views):
    """Do the same for many rounds at once, which lets `verify` run as numpy.

    Each number of a view is now an array with one entry per round, and -1 is a pass.
    """
    one, other = views.seen
    return np.where(one == other, 1 - one, -1)


def suits(game):
    """Return True, or say why not. A game that does not suit is refused before it starts."""
    fits = (game.players, game.colours, game.sight, game.may_pass) == (3, 2, "all", True)
    return fits or "it needs three players who see each other and may pass, and two colours"


def plan(game):
    """Say what the team has agreed, so that a person could follow it."""
    return "If you see two hats of one colour, say the other colour. If not, pass."


def explain(view):
    """Give the reasons for this call, a step to a line, for `hatgame replay --explain`."""
    names, call = view.game.colour_names, guess(view)
    sight = f"I see {' and '.join(names[hat] for hat in view.seen)}."
    return f"{sight}\n" + ("They differ, so I pass." if call is None else f"I say {names[call]}.")
