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
from hatgame.solver.deal_list import Classes, DealList, Guesses, Indices, classify
from hatgame.solver.goal import Goal
from hatgame.solver.state import Steps
from hatgame.solver.symmetry import Symmetries, Symmetry, find_columns
from hatgame.strategy.policy import Policy
from hatgame.views import Small

Literals = NDArray[np.intp]

TRUE = 1
_COMPARED = 40  # variables, between a strategy and its mirror image; more adds little


class Cells(NamedTuple):
    """For each way that some seats' hats can fall, whether the last of those seats says its own."""

    seats: Seats
    hats: Small
    right: Literals


def every_guess(deals: int, count: int) -> Guesses:
    return Guesses(np.arange(deals).repeat(count), np.tile(np.arange(count, dtype=np.int16), deals))


def alike(right: Literals, passes: Literals) -> Classes:
    """Classify deals by their literals, whichever seats have them."""
    literals = np.vstack([np.sort(right, axis=0), np.sort(passes, axis=0)])
    return classify(literals + TRUE)


class Model(ABC):
    cells: list[Cells]
    """What symmetries act on, in the games that have them."""

    def __init__(self, goal: Goal, listed: DealList | None) -> None:
        self.goal, self.game, self.listed = goal, goal.game, listed
        self.variables = TRUE
        self.clauses: list[list[int]] = [[TRUE]]
        self.choices: list[list[int]] = []
        """Exactly one literal of each is true."""

    @abstractmethod
    def makes(self, seat: int, guesses: Guesses) -> Literals:
        """Return whether a seat makes each of these guesses."""

    @abstractmethod
    def passes(self, seat: int) -> Literals:
        """Return whether a seat never guesses, in each of the listed deals."""

    @abstractmethod
    def policy(self, values: Flags) -> Policy:
        """Read a strategy from the variables' values."""

    def results(self) -> tuple[Literals, Literals]:
        """Return whether each seat is right in each listed deal, and whether it never guesses.

        The goal must be `simple`.
        """
        seats = range(self.game.players)
        return np.array([*map(self._right, seats)]), np.array([*map(self.passes, seats)])

    def _right(self, seat: int) -> Literals:
        assert self.listed
        hits, right = self.listed.hits[seat], np.full(self.listed.size, -TRUE)
        right[hits.deals] = made = self.makes(seat, hits)
        counts = np.bincount(hits.deals, minlength=len(right))
        ends, any_of = counts.cumsum(), dict[tuple[int, ...], int]()
        for deal in np.flatnonzero(counts > 1):
            if (
                several := tuple(made[ends[deal] - counts[deal] : ends[deal]].tolist())
            ) not in any_of:
                any_of[several] = int(self.new(1)[0])
                self.choices.append([-any_of[several], *several])
            right[deal] = any_of[several]
        return right

    def points(self) -> Literals:
        """Return a literal for each point in each listed deal, that holds only if it is scored.

        This serves for any goal. It folds the referee's table of all calls into a decision diagram,
        from the last seat back, so that calls which come to the same thing share a variable.
        """
        assert self.listed
        nodes, size = np.where(self.listed.points, TRUE, -TRUE), self.listed.size
        for seat, count in reversed(list(enumerate(self.game.calls.counts))):
            every = every_guess(size, count)
            calls = self.makes(seat, every).reshape(size, count)
            calls = np.column_stack([calls, self.passes(seat)]) if self.game.may_pass else calls
            branches = nodes.reshape(-1, calls.shape[1])
            deals = np.arange(len(branches)) // math.prod(nodes.shape[2:-1]) % size
            nodes, forks = nodes[..., 0].copy(), (branches != branches[:, :1]).any(axis=1)
            branches, deals = branches[forks], deals[forks]
            firsts, ids = classify(np.vstack([calls[deals, 0], branches.T + TRUE]))
            made = map(self._fork, calls[deals[firsts]].tolist(), branches[firsts].tolist())
            nodes.reshape(-1)[forks] = np.fromiter(made, np.intp)[ids]
        return nodes

    def _fork(self, calls: list[int], branches: list[int]) -> int:
        """Make a variable that implies the branch of whichever call is made."""
        node = int(self.new(1)[0])
        alive = [pair for pair in zip(calls, branches, strict=True) if pair[1] != -TRUE]
        for branch in set(branches) - {TRUE}:
            self.clauses.append([-node, branch, *(call for call, to in alive if to != branch)])
        return node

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
            places = find_columns(other.hats, np.array([moved[s] for s in other.seats]))
            assert places is not None
            image[cells.right] = other.right[places]
        return image

    def break_symmetry(self, symmetries: Symmetries) -> Steps:
        """Allow a strategy only if no simple mirror image comes before it in dictionary order."""
        if not symmetries.usable:
            return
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
