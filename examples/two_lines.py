def guess(view):
    return (view.seat - sum(view.seen)) % view.game.colours
