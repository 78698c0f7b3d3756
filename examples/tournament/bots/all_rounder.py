"""Pick a plan to fit the game."""


def setup(game, seat):
    if game.order == "in-turn":
        return subtract
    return contradict if game.may_pass and game.colours == 2 else bet_on_the_total


def bet_on_the_total(view):
    # As sum-mod-k does, but one further on. Each is perfect alone, and they mix badly.
    return (view.seat + 1 - sum(view.seen)) % view.game.colours


def subtract(view):
    if not view.heard:
        return sum(view.seen) % view.game.colours
    announced, *behind = (call for _, call in view.heard)
    return (announced - sum(behind) - sum(view.seen)) % view.game.colours


def contradict(view):
    """The first three seats bet that their hats are not all alike. The rest pass."""
    if view.seat >= 3:
        return None
    one, other = view.seen[:2]
    return 1 - one if one == other else None
