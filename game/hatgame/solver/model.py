"""All of a game's strategies as Boolean variables, for the SAT solver and CP-SAT alike.

A literal is a variable's number, from 1, or its negative.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.rounds import Flags
from hatgame.schedule import Seats
from hatgame.solver.deal_list import DealList, Indices
from hatgame.solver.goal import Goal
from hatgame.solver.state import Steps
from hatgame.solver.symmetry import Symmetries, Symmetry, find_columns
from hatgame.strategy.policy import Policy
from hatgame.views import Small

Literals = NDArray[np.intp]

TRUE = 1
_COMPARED = 40  # variables, between a strategy and its mirror image; more adds little


class Cells(NamedTuple):
    """For each way that some seats' hats can fall, whether the last of those seats is right."""

    seats: Seats
    hats: Small
    right: Literals


class Model(ABC):
    cells: list[Cells]

    def __init__(self, goal: Goal, listed: DealList | None) -> None:
        self.goal, self.game, self.listed = goal, goal.game, listed
        self.variables = TRUE
        self.clauses: list[list[int]] = [[TRUE]]
        self.choices: list[list[int]] = []
        """Exactly one literal of each is true."""

    @abstractmethod
    def results(self) -> tuple[Literals, Literals]:
        """Return whether each seat is right in each of the listed deals, and never guesses."""

    @abstractmethod
    def policy(self, values: Flags) -> Policy:
        """Read a strategy from the variables' values."""

    def new(self, *shape: int) -> Literals:
        first, self.variables = self.variables + 1, self.variables + math.prod(shape)
        return np.arange(first, self.variables + 1).reshape(shape)

    def require(self, *literals: Any) -> None:
        """Add a clause for each element of these arrays."""
        stacked = np.stack(np.broadcast_arrays(*literals), axis=-1)
        self.clauses += stacked.reshape(-1, len(literals)).tolist()

    def image(self, symmetries: Symmetries, symmetry: Symmetry) -> Indices:
        """Say where a symmetry takes each variable of the cells."""
        image = np.arange(self.variables + 1)
        changed = set((np.flatnonzero(symmetry != np.sort(symmetry)) // self.game.colours).tolist())
        for cells in self.cells:
            if changed.isdisjoint(cells.seats):
                continue
            moved = symmetries.move(symmetry, cells.seats, cells.hats)
            other = self.cells[list(moved)[-1]]
            places = find_columns(other.hats, np.array([moved[s] for s in other.seats]), self.goal)
            assert places is not None
            image[cells.right] = other.right[places]
        return image

    def break_symmetry(self, symmetries: Symmetries) -> Steps:
        """Allow a strategy only if no simple mirror image comes before it in dictionary order."""
        order = np.concatenate([cells.right for cells in self.cells])
        for symmetry in symmetries.simple():
            images = self.image(symmetries, symmetry)[order]
            moved = np.flatnonzero(images != order)[: 4 * _COMPARED]
            self._not_before(zip(order[moved].tolist(), images[moved].tolist(), strict=True))
            yield

    def _not_before(self, pairs: Iterable[Sequence[int]]) -> None:
        equal, compared = TRUE, set[tuple[int, int]]()
        for own, image in pairs:
            if (image, own) not in compared and len(compared) < _COMPARED:
                compared.add((own, image))
                still = int(self.new(1)[0])
                self.clauses += [
                    [-equal, own, -image],
                    [-equal, own, still],
                    [-equal, -image, still],
                ]
                equal = still
