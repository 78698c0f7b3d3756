"""The model of a game in which nobody hears anything: a variable for each view and guess."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from hatgame.plans.lookup import Case, Lookup
from hatgame.plans.policy import Policy
from hatgame.rounds import Flags, Rounds
from hatgame.solver.deal_list import DealList, Guesses, Indices
from hatgame.solver.goal import Goal
from hatgame.solver.model import TRUE, Cells, Literals, Meaning, Model, every_guess
from hatgame.solver.symmetry import Symmetries, Symmetry, orbits
from hatgame.view import PASS, View, build_view
from hatgame.words import view_in_words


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
        self._keys: list[Indices] = []
        """For each seat's cells, in rising order: the view times its guesses, plus the guess."""
        for seat, count in enumerate(self.game.calls.counts):
            seats = (*self.game.schedule.sees(seat), seat)
            if listed:
                # If a seat is judged alone, all guesses that cannot be right come to the same.
                wanted = listed.hits[seat] if goal.simple else every_guess(listed.size, count)
                keys, firsts = np.unique(self._keys_of(seat, wanted), return_index=True)
                seen = listed.deals[:, wanted.deals[firsts]][list(seats[:-1])]
                hats = np.vstack([seen, wanted.places[firsts]])
            else:
                shape = [self.game.seat_colours[each] for each in seats]
                hats = np.indices(shape, np.int16).reshape(len(seats), -1)
                keys = np.arange(hats.shape[1])
            self._keys.append(keys)
            self.cells.append(Cells(seats, hats, self.new(len(keys))))
        if symmetries and group:
            same = orbits(self.variables + 1, [self.image(symmetries, each) for each in group])
            names = np.unique(same, return_inverse=True)[1]
            self.cells = [cells._replace(right=names[cells.right]) for cells in self.cells]
            self.variables = int(names.max())
        self._others: dict[tuple[int, ...], int] = {}
        self._passes = [self._choose(seat) for seat in range(self.game.players)]

    @staticmethod
    def size(goal: Goal) -> int:
        """Count the cells of a model without a list of deals."""
        colours, sees = goal.game.seat_colours, goal.game.schedule.sees
        return sum(
            own * math.prod(colours[s] for s in sees(seat)) for seat, own in enumerate(colours)
        )

    def _keys_of(self, seat: int, guesses: Guesses) -> Indices:
        assert self.listed
        views = self.listed.sights[seat].ids[guesses.deals]
        return views * self.game.calls.counts[seat] + guesses.places

    def _views(self, seat: int) -> int:
        if self.listed:
            return len(self.listed.sights[seat])
        return len(self._keys[seat]) // self.game.calls.counts[seat]

    def _choose(self, seat: int) -> Literals:
        """Let each view have one call. Return, for each view, whether that call is a pass."""
        right, count = self.cells[seat].right.tolist(), self.game.calls.counts[seat]
        starts = self._keys[seat].searchsorted(np.arange(self._views(seat) + 1) * count)
        passing = self.game.may_pass and not self.goal.more_is_better
        others = []
        for start, end in pairwise(starts.tolist()):
            choice = tuple(sorted(right[start:end]))
            if choice not in self._others:
                # One more literal stands for a pass, or else for a guess that cannot be right.
                more = passing or len(choice) < count
                self._others[choice] = int(self.new(1)[0]) if more else -TRUE
                self.choices.append([*choice, self._others[choice]][: len(choice) + more])
            others.append(self._others[choice] if passing else -TRUE)
        return np.array(others)

    def makes(self, seat: int, guesses: Guesses) -> Literals:
        return self.cells[seat].right[self._keys[seat].searchsorted(self._keys_of(seat, guesses))]

    def passes(self, seat: int) -> Literals:
        assert self.listed
        return self._passes[seat][self.listed.sights[seat].ids]

    def meanings(self) -> Iterator[Meaning]:
        for seat, count in enumerate(self.game.calls.counts):
            guesses, right = self.game.calls.guesses(seat), self.cells[seat].right
            keys, passes = self._keys[seat], self._passes[seat].tolist()
            for number, view in enumerate(self._each_view(seat)):
                case = f"when it {view_in_words(view)}"
                for cell in range(*keys.searchsorted([number * count, (number + 1) * count])):
                    yield int(right[cell]), seat, case, guesses[keys[cell] % count]
                if passes[number] != -TRUE:
                    yield passes[number], seat, case, None

    def _each_view(self, seat: int) -> Iterator[View]:
        game = self.game
        if self.listed:
            deals = self.listed.deals[:, self.listed.sights[seat].firsts]
            return Rounds(game, deals, np.zeros(deals.shape[1], np.uint32)).views(seat).each()
        hats = game.numbers or range(game.colours)
        sights = product(*(hats[: game.seat_colours[each]] for each in game.sees(seat)))
        return (build_view(game, seat, seen, (), 1, 0) for seen in sights)

    def policy(self, values: Flags) -> Policy:
        calls = [self._calls(seat, values) for seat in range(self.game.players)]
        if not (listed := self.listed):
            return Policy(self._lookup(seat, own) for seat, own in enumerate(calls))
        places = np.array([own[sight.ids] for own, sight in zip(calls, listed.sights, strict=True)])
        return listed.tabulate(listed.codes[places], np.ones_like(places))

    def _calls(self, seat: int, values: Flags) -> Indices:
        """Give the place of a seat's call in each view."""
        views, places = np.divmod(self._keys[seat], self.game.calls.counts[seat])
        calls = np.full(self._views(seat), PASS)
        if not self.game.may_pass:
            # The first guess with no cell is as far along as there are cells with no gap before.
            unbroken = places == np.arange(len(views)) - views.searchsorted(views)
            calls = np.bincount(views[unbroken], minlength=len(calls))
        chosen = values[self.cells[seat].right]
        calls[views[chosen]] = places[chosen]
        return calls

    def _lookup(self, seat: int, calls: Indices) -> Lookup:
        guesses, sees = self.game.calls.guesses, self.game.schedule.sees(seat)
        views = zip(product(*map(guesses, sees)), calls.tolist(), strict=True)  # hats are guesses
        own = guesses(seat)
        rules = {Case(1, seen, ()): own[place] for seen, place in views if place != PASS}
        return Lookup((seat,), sees, False, rules)
