def guess(view):
    if view.coin % 10 == 0:
        raise ValueError("not today")
    return view.coin % 2
