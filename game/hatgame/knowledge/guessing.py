"""Which guess is sure to be right, given all the worlds that a seat thinks possible."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import PASS
from hatgame.compiled import compiled
from hatgame.errors import GameError
from hatgame.formulas import tree
from hatgame.formulas.columns import Index, Listed
from hatgame.knowledge.nodes import readers_of, walk
from hatgame.knowledge.worlds import Worlds
from hatgame.referees import Flags, Referees

_MOST_MARKS = 1 << 27
"""Guesses times worlds times players."""


class Guessing:
    """A guess is given as its place among the game's guesses."""

    def __init__(self, worlds: Worlds) -> None:
        self._game = game = worlds.game
        self.answers: list[Listed] = []
        """For each seat, the answer to its question in each world, if a guess must equal that."""
        self.marks: Flags | None = None
        """Or else, with `right_when`: by guess, seat and world, whether it would be right."""
        if game.right_when:
            self.marks = self._every_mark(worlds)
        elif game.question:
            referees, questions = Referees(game, worlds.deals), enumerate(compiled(game).questions)
            self.answers = [referees.listed(question, seat) for seat, question in questions]
        else:
            self.answers = [Listed(row, game.numbers or range(game.colours)) for row in worlds.hats]
        self._hats = worlds.hats
        self._places = {guess: place for place, guess in enumerate(game.calls.values)}

    def true_answers(self, seats: Index, worlds: Index) -> NDArray[Any]:
        """Give places among the `answers` of these seats, which are one seat or twins."""
        asked = self._game.question
        return self.answers[seats[0]].places[worlds] if asked else self._hats[seats, worlds]

    def sure(self, seats: Index, worlds: Index, firsts: Index, views: Index) -> Iterator[Index]:
        """Yield guesses for the views, in order of preference, with PASS where one may be wrong.

        `views` says which view the seat has in each of the worlds, and `firsts` has one of each.
        """
        if self.marks is not None:
            for guess, marks in enumerate(self.marks):
                yield np.where(np.bincount(views, ~marks[seats, worlds]) == 0, guess, PASS)
            return
        answers = self.true_answers(seats, worlds)
        settled, guesses = (
            np.bincount(views, answers != answers[firsts][views]) == 0,
            answers[firsts],
        )
        if not self._game.guesses_own_colour:
            values = self.answers[seats[0]].values
            guesses = np.take([self._places.get(value, PASS) for value in values], guesses)
        yield np.where(settled, guesses, PASS)

    def _every_mark(self, worlds: Worlds) -> Flags:
        game, count = self._game, worlds.deals.shape[1]
        if (right_when := compiled(game).right_when) and not _reads_only_own_call(right_when.root):
            raise GameError(
                "right_when reads other seats' calls, so what is right does not follow from the "
                "deal, and a logician has nothing to deduce"
            )
        if len(game.calls.codes) * count * game.players > _MOST_MARKS:
            raise GameError("there are too many deals and choices to reason about; use fewer")
        referees, counts = Referees(game, worlds.deals), np.array(game.calls.counts)[:, None]
        calls = (np.where(counts > n, code, PASS) for n, code in enumerate(game.calls.codes))
        return np.array([referees.marks(each.astype(np.int16).repeat(count, 1)) for each in calls])


def _reads_only_own_call(root: tree.Node) -> bool:
    def is_own(node: tree.Node) -> bool:
        match node:
            case tree.Apply("index", [tree.Name("calls"), tree.Name("me")]):
                return True
        return False

    loops = (loop for node in walk(root) for loop in getattr(node, "loops", ()))
    rebound = any("me" in np.atleast_1d(loop.target) for loop in loops)
    return not rebound and all(map(is_own, readers_of("calls", root)))
