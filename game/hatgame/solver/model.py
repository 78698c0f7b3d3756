"""All of a game's strategies as Boolean variables, for the SAT solver and CP-SAT alike.

A literal is a variable's number, from 1, or its negative.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.plans.policy import Policy
from hatgame.rounds import Flags
from hatgame.schedule import Seats
from hatgame.solver.deal_list import Classes, DealList, Guesses, Indices, classify
from hatgame.solver.goal import Goal
from hatgame.solver.state import Steps
from hatgame.solver.symmetry import Symmetries, Symmetry, find_columns
from hatgame.view import Call
from hatgame.views import Small

Literals = NDArray[np.intp]
Meaning = tuple[int, int, str, Call]
"""A variable, and the seat that makes a call if it is true: in what case, and which call."""

TRUE = 1
_COMPARED = 40  # variables, between a strategy and its mirror image; more adds little


class Family(Enum):
    """What a clause is for. `proof.py` explains each of these to the reader of a proof."""

    CONSTANT = auto()
    CHOICE = auto()
    FINAL = auto()
    LEGAL = auto()
    HISTORY = auto()
    LOOK_ALIKE = auto()
    FORK = auto()
    COUNT = auto()
    SCORE = auto()
    CLAIM = auto()
    LAST_CLAIMS = auto()
    SYMMETRY = auto()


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
        self.families: dict[Family, list[list[int]]] = {family: [] for family in Family}
        self.require(Family.CONSTANT, TRUE)
        self.choices: list[list[int]] = []
        """Exactly one literal of each is true."""
        self.broken: list[Symmetry] = []
        self.seat_order: list[int] = []
        """That in which a strategy is compared with its images under the `broken` symmetries."""

    @property
    def clauses(self) -> list[list[int]]:
        return list(chain.from_iterable(self.families.values()))

    @abstractmethod
    def makes(self, seat: int, guesses: Guesses) -> Literals:
        """Return whether a seat makes each of these guesses."""

    @abstractmethod
    def passes(self, seat: int) -> Literals:
        """Return whether a seat never guesses, in each of the listed deals."""

    @abstractmethod
    def policy(self, values: Flags) -> Policy:
        """Read a strategy from the variables' values."""

    @abstractmethod
    def meanings(self) -> Iterator[Meaning]:
        """Say which call each of the strategy's own variables stands for."""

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
            others = (call for call, to in alive if to != branch)
            self.families[Family.FORK].append([-node, branch, *others])
        return node

    def new(self, *shape: int) -> Literals:
        first, self.variables = self.variables + 1, self.variables + math.prod(shape)
        return np.arange(first, self.variables + 1).reshape(shape)

    def require(self, family: Family, *literals: Any) -> None:
        """Add a clause for each element of these arrays."""
        stacked = np.stack(np.broadcast_arrays(*literals), axis=-1)
        self.families[family] += stacked.reshape(-1, len(literals)).tolist()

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

    def break_symmetry(self, symmetries: Symmetries, centre: int = 0) -> Steps:
        """Allow a strategy only if no simple mirror image comes before it in dictionary order."""
        if not symmetries.usable:
            return
        self.seat_order = self._outwards(centre)
        order = np.concatenate([self.cells[seat].right for seat in self.seat_order])
        for symmetry in symmetries.simple():
            images = self.image(symmetries, symmetry)[order]
            if len(moved := np.flatnonzero(images != order)[: 4 * _COMPARED]):
                self._not_before(zip(order[moved].tolist(), images[moved].tolist(), strict=True))
                self.broken.append(symmetry)
            yield

    def _outwards(self, centre: int) -> list[int]:
        """Put simple seats first, from the centre if it is one, and then those that share its hats.

        The start of the order is pinned down most, which pays best where seats limit each other.
        """
        seats, sizes = range(len(self.cells)), [len(cells.right) for cells in self.cells]
        first = set(self.cells[min(centre, *seats, key=sizes.__getitem__)].seats)
        shared = [len(first.intersection(cells.seats)) for cells in self.cells]
        return sorted(seats, key=lambda seat: (sizes[seat], -shared[seat]))

    def _not_before(self, pairs: Iterable[Sequence[int]]) -> None:
        equal, compared = TRUE, set[tuple[int, int]]()
        for own, image in pairs:
            if (image, own) not in compared and len(compared) < _COMPARED:
                compared.add((own, image))
                still = int(self.new(1)[0])
                self.families[Family.SYMMETRY] += [
                    [-equal, own, -image],
                    [-equal, own, still],
                    [-equal, -image, still],
                ]
                equal = still
