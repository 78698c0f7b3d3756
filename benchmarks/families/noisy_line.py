"""Three levels for noisy-line. Each splits the line into groups that share a checksum.

A group's first member calls the sum of the others' hats. A misheard call makes the next member
wrong by just as much, and the two errors cancel for all who follow. So every later member is right
unless the call before its own was misheard, however long the group. A seat on its own names its
likeliest colour.

No level weighs what it hears against its own odds, or uses the odds of a hat that it cannot see.

Hints for a class:

1. Play the unbroken line on paper, and let one call be misheard. How many players does it cost?
2. When does a player do better to ignore everything, and name its likeliest colour?
3. Someone in each group must give up their guess. Who has least to lose?
"""

import math
import random


def likeliest(game, seat):
    """Return a seat's best blind guess, and the odds that it is right."""
    weights = game.seat_weights[seat] if game.seat_weights else game.weights
    return weights.index(max(weights)), float(max(weights))


def first_fit(game, seats, longest=math.inf):
    groups = []
    for seat in seats:
        fitting = (g for g in groups if len(g) < longest and all(seat in game.sees(s) for s in g))
        if group := next(fitting, None):
            group.append(seat)
        else:
            groups.append([seat])
    return groups


class Groups:
    def guess(self, view):
        first, *others = next(group for group in view.huddle if view.seat in group)
        if not others:
            return likeliest(view.game, view.seat)[0]
        heard = dict(view.heard)
        known = sum(heard.get(seat, view.hats[seat]) for seat in others if seat != view.seat)
        return (known if view.seat == first else heard[first] - known) % view.game.colours


class Simple(Groups):
    """Pair up, so that a misheard call can do little harm."""

    def huddle(self, game):
        return first_fit(game, range(game.players), longest=2)


class Thoughtful(Groups):
    """Errors do not spread, so make the groups long. Leave out seats that do better blind."""

    def huddle(self, game):
        alone = [s for s in range(game.players) if likeliest(game, s)[1] >= 1 - game.noise]
        rest = [seat for seat in range(game.players) if seat not in alone]
        return first_fit(game, rest) + [[seat] for seat in alone]


class Strong(Groups):
    """Anneal the groups, by what each is worth to the team."""

    STEPS = 120_000

    def huddle(self, game):
        rng, seats, sure = random.Random(0), range(game.players), float(1 - game.noise)
        blind = [likeliest(game, seat)[1] for seat in seats]
        mates = [
            {s for s in seats if s in game.sees(seat) or seat in game.sees(s)} for seat in seats
        ]

        def worth(group):
            if len(group) > 1:
                return 1 / game.colours + (len(group) - 1) * sure
            return sum(blind[seat] for seat in group)

        groups, home = [{seat} for seat in seats], list(seats)
        gained, best = 0, (0, [[seat] for seat in seats])
        for step in range(self.STEPS):
            seat = rng.choice(seats)
            place = home[rng.choice(seats)] if rng.random() < 0.8 else rng.choice(seats)
            old, new = groups[home[seat]], groups[place]
            if not new <= mates[seat]:
                continue
            gain = worth(old - {seat}) + worth(new | {seat}) - worth(old) - worth(new)
            if gain >= (0.15 - 0.12 * step / self.STEPS) * math.log(1 - rng.random()):
                old.remove(seat)
                new.add(seat)
                home[seat] = place
                if (gained := gained + gain) > best[0]:
                    best = gained, [sorted(group) for group in groups if group]
        return best[1]
