"""The model of a game in which calls are heard: variables for what is said in every deal."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from hatgame.layout import layout_of
from hatgame.plans.policy import Policy
from hatgame.rounds import Flags
from hatgame.solver import scope
from hatgame.solver.deal_list import DealList, Guesses, Indices, classify, classify_pairs
from hatgame.solver.goal import Goal
from hatgame.solver.model import TRUE, Cells, Family, Literals, Meaning, Model
from hatgame.view import PASS
from hatgame.words import deal_in_words

Turn = tuple[int, int]
"""A seat and an asking."""


class Earshot:
    """What each turn hears, and the cheaper way to make its call depend on nothing else."""

    def __init__(self, listed: DealList) -> None:
        self._listed, self._game = listed, listed.game
        schedule = self._game.schedule
        self.heard: dict[Turn, list[Turn]] = {}
        for asking, group in map(schedule.step, range(schedule.length)):
            spoken = list(self.heard)
            for seat in group:
                self.heard[seat, asking] = [t for t in spoken if t[0] in schedule.hears(seat)]

    def options(self, seat: int) -> int:
        return self._listed.goal.options[seat]

    def by_history(self, turn: Turn) -> int:
        """Count the clauses if there is a rule for everything that might be heard."""
        return self._listed.size * math.prod(self.options(seat) for seat, _ in self.heard[turn])

    def by_pairs(self, turn: Turn) -> int:
        """Count them if each two deals that look alike are compared."""
        return self._pairs[turn[0]] * (1 + len(self.heard[turn]))

    @cached_property
    def _pairs(self) -> list[int]:
        sizes = (np.bincount(sight.ids) for sight in self._listed.sights)
        return [int((size * (size - 1)).sum()) // 2 for size in sizes]

    @property
    def size(self) -> int:
        return sum(
            self.options(turn[0])
            * (self._listed.size + min(self.by_history(turn), self.by_pairs(turn)))
            for turn in self.heard
        )


class HearingModel(Model):
    listed: DealList

    def __init__(self, goal: Goal, listed: DealList) -> None:
        super().__init__(goal, listed)
        game, earshot = self.game, Earshot(listed)
        self._stands: dict[Turn, Literals] = {}
        """For each deal, the seat's guess so far: a column per guess, and a last one for none."""
        self._sounds: dict[Turn, Literals] = {}
        """The same, as others hear it."""
        noise, audible = layout_of(game).noise, dict[Turn, Indices]()
        for turn, heard in earshot.heard.items():
            seat, asking = turn
            # Deals that agree in all that could have reached this turn share its variables.
            sources = [listed.sights[seat].ids, *(audible[each] for each in heard)]
            deals, ids = classify(np.array(sources))
            audible[turn] = (
                classify_pairs(ids, listed.deals[noise[seat]]).ids if seat in noise else ids
            )
            own = self.new(len(deals), earshot.options(seat))
            self.choices += own.tolist()
            self._stands[turn] = own[ids]
            self._sounds[turn] = np.take_along_axis(own[ids], self._spoken_as(seat), axis=1)
            if not game.repeats and asking == game.askings:
                self._keep_legal(turn, heard, deals)
            if asking > 1:
                self.require(Family.FINAL, -self._stands[seat, asking - 1][deals, :-1], own[:, :-1])
            if heard and earshot.by_history(turn) <= earshot.by_pairs(turn):
                self._tie_by_history(turn, heard, deals)
            elif heard:
                self._tie_by_pairs(turn, heard, deals)
        self._last = [self._stands[seat, game.askings] for seat in range(game.players)]
        self.cells = []
        for seat in range(game.players if scope.CLASSIC.covers(game) else 0):
            seats = (*(other for other in range(game.players) if other != seat), seat)
            right = self.makes(seat, listed.hits[seat])
            self.cells.append(Cells(seats, listed.deals[list(seats)], right))

    def _spoken_as(self, seat: int) -> Indices:
        """For each deal and each call that others might hear, give the call that the seat made."""
        layout, calls = layout_of(self.game), self.game.calls
        if (row := layout.noise.get(seat)) is None:
            return np.arange(self.goal.options[seat])[None]
        codes = [*calls.codes[: calls.counts[seat]], *[PASS] * self.game.may_pass]
        places = {calls.call(code): place for place, code in enumerate(codes)}
        heard = [
            [places[calls.sound_of(seat, code, shift, ())] for code in codes]
            for shift in layout.rows[row].values
        ]
        spoken: Indices = np.argsort(heard, axis=1)[self.listed.deals[row]]
        return spoken

    def _keep_legal(self, turn: Turn, heard: list[Turn], deals: Indices) -> None:
        """Rule out each guess that a heard one forbids."""
        guesses, stands = self.game.calls.guesses, self._stands[turn][deals]
        for speaker, asking in heard:
            sounds = self._sounds[speaker, asking][deals]
            for said, guess in enumerate(guesses(speaker)):
                legal = set(guesses(turn[0], [(speaker, guess)]))
                barred = [place for place, own in enumerate(guesses(turn[0])) if own not in legal]
                self.require(Family.LEGAL, -sounds[:, [said]], -stands[:, barred])

    def _tie_by_history(self, turn: Turn, heard: list[Turn], deals: Indices) -> None:
        stands, sight = self._stands[turn][deals], self.listed.sights[turn[0]]
        for history in product(*(self._sounds[each][deals].T for each in heard)):
            rules = self.new(len(sight), stands.shape[1])
            self.choices += rules.tolist()
            unheard = (-said[:, None] for said in history)
            self.require(Family.HISTORY, *unheard, -rules[sight.ids[deals]], stands)

    def _tie_by_pairs(self, turn: Turn, heard: list[Turn], deals: Indices) -> None:
        """Two deals that look alike get the same call, unless something heard tells them apart."""
        ids = self.listed.sights[turn[0]].ids
        order = deals[np.argsort(ids[deals], kind="stable")]
        for gap in range(1, np.bincount(ids[deals]).max()):
            alike = ids[order[gap:]] == ids[order[:-gap]]
            one, other = order[gap:][alike], order[:-gap][alike]
            apart = self.new(len(heard), len(one), 1)
            for differs, each in zip(apart, heard, strict=True):
                sounds = self._sounds[each]
                self.require(Family.LOOK_ALIKE, -differs, -sounds[one], -sounds[other])
            stands = self._stands[turn]
            self.require(Family.LOOK_ALIKE, *apart, -stands[one], stands[other])

    def makes(self, seat: int, guesses: Guesses) -> Literals:
        return self._last[seat][guesses.deals, guesses.places]

    def passes(self, seat: int) -> Literals:
        return self._last[seat][:, -1] if self.game.may_pass else np.full(self.listed.size, -TRUE)

    def meanings(self) -> Iterator[Meaning]:
        for (seat, asking), stands in self._stands.items():
            calls = [*self.game.calls.guesses(seat), *[None] * self.game.may_pass]
            by = f", by asking {asking}" * (self.game.askings > 1)
            for deal in np.unique(stands[:, 0], return_index=True)[1]:
                case = f"in the deal with {self._deal_in_words(deal)}{by}"
                for variable, call in zip(stands[deal].tolist(), calls, strict=True):
                    yield variable, seat, case, call

    def _deal_in_words(self, place: int) -> str:
        deal, layout = self.listed.deals[:, place].tolist(), layout_of(self.game)
        shifts = ((seat, layout.shift(deal, seat)) for seat in layout.noise)
        noise = (f"seat {seat} heard as the guess {by} further on" for seat, by in shifts if by)
        return ", and ".join([deal_in_words(self.game, deal), *noise])

    def policy(self, values: Flags) -> Policy:
        places = np.full((self.game.players, self.listed.size), PASS)
        askings = np.ones_like(places)
        for (seat, asking), stands in reversed(self._stands.items()):
            stand = values[stands].argmax(axis=1)
            guessed = stand < self.game.calls.counts[seat]
            places[seat, guessed], askings[seat, guessed] = stand[guessed], asking
        return self.listed.tabulate(self.listed.codes[places], askings)
