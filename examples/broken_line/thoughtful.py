"""Split the line into groups, in each of which one call saves all the other players.

If every member of a group sees all the members ahead of it, the group is a small unbroken line.
Its first member calls the sum of the others' hats. Each of the others takes away the hats that it
sees and the calls that it has heard since, and is left with its own hat.

Only first members can be wrong, so fewer groups are better. This plan goes down the line once, and
puts each seat in the first group that can take it.
"""


def huddle(game):
    """Run once, before any hat is dealt. Return the groups, each a list of seats in order."""
    groups = []
    for seat in range(game.players):
        for group in groups:
            if all(seat in game.sees(member) and member in game.hears(seat) for member in group):
                group.append(seat)
                break
        else:
            groups.append([seat])
    return groups


def guess(view):
    group = next(group for group in view.huddle if view.seat in group)
    ahead = sum(view.hats[seat] for seat in group if seat > view.seat)
    calls = [call for seat, call in view.heard if seat in group]
    if not calls:
        return ahead % view.game.colours
    return (calls[0] - sum(calls[1:]) - ahead) % view.game.colours
