"""Three levels for patchy-hearing. In each, a few criers call bits of a checksum for the rest.

The checksum is the exclusive or of the listeners' hats. A plan gives each seat a mask: the bits of
the checksum that it calls, or 0 for a listener. A listener learns each bit that it hears from any
crier, and guesses the others.

The solver has no plan that puts bits from two calls together, so it trails the strong entry.

Hints for a class:

1. Everyone sees nearly the same hats. What one fact about them all would tell any player their own?
2. A player who spends a guess on a message is right only by luck. Who is worth spending?
3. A player with two colours can say only one bit. What can a listener with eight do with that?
"""

import math
import random


def places(mask):
    return [place for place in range(mask.bit_length()) if mask >> place & 1]


class Hall:
    """Works out what a plan is worth."""

    def __init__(self, game):
        self.seats = range(game.players)
        self.hears = [game.hears(seat) for seat in self.seats]
        self.whole = [colours - 1 for colours in game.seat_colours]

    def chance(self, masks, seat):
        unknown = self.whole[seat]
        if not masks[seat]:
            for speaker in self.hears[seat]:
                unknown &= ~masks[speaker]
        return 0.5 ** unknown.bit_count()

    def worth(self, masks, seats=None):
        return sum(self.chance(masks, seat) for seat in seats or self.seats)


class Criers:
    def guess(self, view):
        masks, checksum = view.huddle, 0
        for seat, hat in enumerate(view.hats):
            if hat and not masks[seat]:
                checksum ^= hat
        if mask := masks[view.seat]:
            return sum((checksum >> place & 1) << bit for bit, place in enumerate(places(mask)))
        told = 0
        for seat, call in view.heard:
            for bit, place in enumerate(places(masks[seat])):
                told |= (call >> bit & 1) << place
        return (told ^ checksum) % view.game.seat_colours[view.seat]


class Simple(Criers):
    """Whoever cannot be sure of its hat is a crier."""

    def huddle(self, game):
        hall, masks = Hall(game), [0] * game.players
        for seat in hall.seats:
            if hall.chance(masks, seat) < 1:
                masks[seat] = hall.whole[seat]
        return masks


class Thoughtful(Criers):
    """Keep adding the crier that gains most."""

    def huddle(self, game):
        hall, masks = Hall(game), [0] * game.players
        while True:
            plans = [[*masks[:seat], hall.whole[seat], *masks[seat + 1 :]] for seat in hall.seats]
            if (best := max([masks, *plans], key=hall.worth)) is masks:
                return masks
            masks = best


class Strong(Criers):
    """Anneal who cries and which bits, so that two small criers can stand in for a large one."""

    STEPS = 50_000

    def huddle(self, game):
        hall, rng = Hall(game), random.Random(0)
        choices = [
            [mask for mask in range(1, game.colours) if mask.bit_count() == whole.bit_count()]
            for whole in hall.whole
        ]
        touched = [
            [seat, *(other for other in hall.seats if seat in hall.hears[other])]
            for seat in hall.seats
        ]
        masks = [0] * game.players
        gained, best = 0, (0, list(masks))
        for step in range(self.STEPS):
            seat = rng.choice(hall.seats)
            old, before = masks[seat], hall.worth(masks, touched[seat])
            masks[seat] = 0 if old and rng.random() < 0.5 else rng.choice(choices[seat])
            gain = hall.worth(masks, touched[seat]) - before
            heat = 0.4 - 0.3 * step / self.STEPS
            if gain < heat * math.log(1 - rng.random()):
                masks[seat] = old
            elif (gained := gained + gain) > best[0]:
                best = gained, list(masks)
        return best[1]
