"""The model of a game in which nobody hears anything: a variable for each view and colour."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hatgame.rounds import Flags
from hatgame.solver.deal_list import Classes, DealList, classify
from hatgame.solver.goal import Goal
from hatgame.solver.model import TRUE, Cells, Literals, Model
from hatgame.solver.symmetry import Symmetries, Symmetry, orbits
from hatgame.strategy.policy import Case, Lookup, Policy


class SilentModel(Model):
    """It has only the strategies that `group` leaves alone. With no list, any hats can fall."""

    def __init__(
        self,
        goal: Goal,
        listed: DealList | None,
        symmetries: Symmetries | None = None,
        group: Sequence[Symmetry] = (),
    ) -> None:
        super().__init__(goal, listed)
        self.cells = []
        self._by_deal: list[Classes] = []
        for seat in range(self.game.players):
            seats = (*self.game.schedule.sees(seat), seat)
            if listed:
                self._by_deal.append(classify(listed.hats[list(seats)], self.game))
                hats = listed.hats[:, self._by_deal[-1].firsts][list(seats)]
            else:
                shape = [self.game.seat_colours[each] for each in seats]
                hats = np.indices(shape, np.int16).reshape(len(seats), -1)
            self.cells.append(Cells(seats, hats, self.new(hats.shape[1])))
        if symmetries and group:
            same = orbits(self.variables + 1, [self.image(symmetries, each) for each in group])
            names = np.unique(same, return_inverse=True)[1]
            self.cells = [cells._replace(right=names[cells.right]) for cells in self.cells]
            self.variables = int(names.max())
        self._views = [classify(cells.hats[:-1], self.game) for cells in self.cells]
        self._others: dict[tuple[int, ...], int] = {}
        self._passes = [self._choose(seat) for seat in range(self.game.players)]

    @staticmethod
    def size(goal: Goal) -> int:
        """Count the cells of a model without a list of deals."""
        colours, sees = goal.game.seat_colours, goal.game.schedule.sees
        return sum(
            own * math.prod(colours[s] for s in sees(seat)) for seat, own in enumerate(colours)
        )

    def _choose(self, seat: int) -> Literals:
        """Let each view have one call. Return, for each cell, whether that call is a pass."""
        right, views = self.cells[seat].right.tolist(), self._views[seat]
        passing = self.game.may_pass and not self.goal.more_is_better
        others = []
        for start, end in pairwise([*views.firsts.tolist(), len(right)]):
            choice = tuple(sorted(right[start:end]))
            if choice not in self._others:
                # One more literal stands for a pass, or else for a colour that cannot be right.
                more = passing or len(choice) < self.game.seat_colours[seat]
                self._others[choice] = int(self.new(1)[0]) if more else -TRUE
                self.choices.append([*choice, self._others[choice]][: len(choice) + more])
            others.append(self._others[choice] if passing else -TRUE)
        return np.array(others)[views.ids]

    def results(self) -> tuple[Literals, Literals]:
        places = [classes.ids for classes in self._by_deal]
        right = [cells.right[ids] for cells, ids in zip(self.cells, places, strict=True)]
        passes = [each[ids] for each, ids in zip(self._passes, places, strict=True)]
        return np.array(right), np.array(passes)

    def policy(self, values: Flags) -> Policy:
        return Policy(self._lookup(seat, values) for seat in range(self.game.players))

    def _lookup(self, seat: int, values: Flags) -> Lookup:
        cells, colours = self.cells[seat], range(self.game.seat_colours[seat])
        rules, possible = {}, dict[Case, set[int]]()
        for (*seen, hat), right in zip(cells.hats.T.tolist(), values[cells.right], strict=True):
            possible.setdefault(case := Case(1, tuple(seen), ()), set()).add(hat)
            if right:
                rules[case] = hat
        for case in () if self.game.may_pass else possible.keys() - rules.keys():
            rules[case] = min(set(colours) - possible[case])
        return Lookup(seat, cells.seats[:-1], False, rules)
