"""Copy the last hat in sight. The front of a line sees none, so that seat forfeits."""


def guess(view):
    return view.seen[-1]
