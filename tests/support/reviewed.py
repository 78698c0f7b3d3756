"""A broken line of 24, and a team that plays it in groups, each of which is a whole line."""

import random

_rng = random.Random(1)
_SIGHT = [[ahead for ahead in range(seat + 1, 24) if _rng.random() < 0.6] for seat in range(24)]
BROKEN_LINE = {"players": 24, "colours": 3, "order": "in-turn", "score": "right", "sight": _SIGHT}

GROUPS = []
for _seat in range(24):
    _seen_by_all = (group for group in GROUPS if all(_seat in _SIGHT[s] for s in group))
    if _group := next(_seen_by_all, None):
        _group.append(_seat)
    else:
        GROUPS.append([_seat])
_GROUP_OF = {seat: group for group in GROUPS for seat in group}


def in_groups(view):
    leader, *rest = _GROUP_OF[view.seat]
    ahead = sum(view.hats[seat] for seat in rest if seat > view.seat)
    if view.seat == leader:
        return ahead % 3
    behind = sum(view.heard[seat][1] for seat in rest if seat < view.seat)
    return (view.heard[leader][1] - behind - ahead) % 3
