"""Relabellings of seats and colours that leave a game as it was.

A proof need consider only one of each set of mirror images. A search may bet on a strategy that is
its own mirror image, which leaves far fewer to choose from.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.solver import scope
from hatgame.solver.deal_list import DealList, Indices, classify
from hatgame.solver.goal import Goal
from hatgame.views import Small

Symmetry = Indices
"""Where each hat goes, with seat s in colour c numbered s * colours + c."""

_MOST_HATS = 4000
_MOST_SEATS_MOVED = 300


def orbits(size: int, maps: Sequence[Indices]) -> Indices:
    """Label each number with the lowest that these permutations can take it to."""
    labels = np.arange(size)
    while True:
        before = labels
        for image in maps:
            labels = np.minimum(labels, labels[image])
        labels = labels[labels]
        if (labels == before).all():
            return labels


def order(symmetry: Symmetry) -> int:
    lengths = np.bincount(orbits(len(symmetry), [symmetry]))
    return math.lcm(*set(lengths.tolist()) - {0})


def power(symmetry: Symmetry, times: int) -> Symmetry:
    result = np.arange(len(symmetry))
    while times:
        result = symmetry[result] if times & 1 else result
        symmetry, times = symmetry[symmetry], times >> 1
    return result


def find_columns(known: Small, wanted: Small) -> Indices | None:
    """Say where each wanted column is among the known ones, if all are there."""
    firsts, ids = classify(np.hstack([known, wanted]))
    return firsts[ids[known.shape[1] :]] if len(firsts) == known.shape[1] else None


class Symmetries:
    def __init__(self, goal: Goal, listed: DealList | None) -> None:
        self._goal, self._listed, self._game = goal, listed, goal.game
        self._colours = goal.game.colours
        self._size = goal.game.players * self._colours
        self._rng = Random(0)
        self.usable = scope.CLASSIC.covers(goal.game) and self._size <= _MOST_HATS
        """If not, none are found."""
        # Then each seat's colours can be shuffled on their own.
        self._free = goal.even or (goal.independent and goal.worst)

    def move(
        self, symmetry: Symmetry, seats: Sequence[int], hats: Small
    ) -> dict[int, NDArray[Any]]:
        """Turn rows of hats on these seats into rows of hats on their images."""
        grid = symmetry.reshape(-1, self._colours)
        return {
            int(grid[seat, 0]) // self._colours: (grid[seat] % self._colours).astype(np.int16)[row]
            for seat, row in zip(seats, hats, strict=True)
        }

    def move_deals(self, symmetry: Symmetry, hats: Small) -> Small:
        moved = self.move(symmetry, range(len(hats)), hats)
        return np.array([moved[seat] for seat in range(len(hats))])

    def simple(self) -> Iterator[Symmetry]:
        """Yield swaps of two colours, and a few ways to move the seats."""
        if not self.usable:
            return
        game, seats = self._game, range(self._game.players)
        for group in [[seat] for seat in seats] if self._free else [list(seats)]:
            colours = range(min(game.seat_colours[seat] for seat in group))
            for one, other in combinations(colours, 2) if len(colours) < 6 else pairwise(colours):
                grid = np.arange(self._size).reshape(-1, self._colours)
                grid[np.ix_(group, [one, other])] = grid[np.ix_(group, [other, one])]
                if self._holds(grid.ravel()):
                    yield grid.ravel()
        tries = min(2 * game.players, _MOST_SEATS_MOVED // game.players)
        moves = (self._draw([], recolour=False) for _ in range(tries))
        yield from {move.tobytes(): move for move in moves if move is not None}.values()

    def group(self, tries: int) -> list[Symmetry]:
        """Draw up to so many generators of a small group."""
        group: list[Symmetry] = []
        for _ in range(tries):
            if (more := self.extend(group)) is not None:
                group.append(more)
        return group

    def extend(self, group: Sequence[Symmetry]) -> Symmetry | None:
        """Draw a symmetry to add to a group's generators.

        Two symmetries drawn at random generate nearly everything. So the new one must turn each of
        the others into a power of itself, which keeps the group small.
        """
        if not self.usable:
            return None
        pairs = []
        for each in group:
            period = order(each)
            units = [times for times in range(1, period + 1) if math.gcd(times, period) == 1]
            pairs.append((each.tolist(), power(each, self._rng.choice([1, *units])).tolist()))
        drawn = self._draw(pairs, recolour=True)
        if drawn is None or (period := order(drawn)) == 1:
            return None
        # A short period leaves more strategies to choose from, and a long one a quicker search.
        periods = [each for each in range(2, 2 * self._size + 1) if period % each == 0]
        chosen = self._rng.choice(periods) if self._rng.random() < 0.6 else periods[-1]
        return power(drawn, period // chosen)

    def _draw(self, pairs: list[tuple[list[int], list[int]]], recolour: bool) -> Symmetry | None:
        """Choose an image seat by seat, without going back. Dead ends are cheap and rare enough."""
        game, colours, rng = self._game, self._colours, self._rng
        shared = list(range(colours))
        if recolour and not self._free and rng.random() < 0.5:
            rng.shuffle(shared)
        images: dict[int, list[int]] = {}
        for seat in self._goal.walk:
            if seat in images:
                continue
            free = self._free_seats(images, seat) if self._goal.silent else [seat]
            for target in rng.sample(free, len(free)) * 2:
                own = game.seat_colours[seat]
                shuffle = recolour and self._free
                hats = [*rng.sample(range(own), own), *range(own, colours)] if shuffle else shared
                if more := self._follow(images, seat, [target * colours + h for h in hats], pairs):
                    images = more
                    break
            else:
                return None
        symmetry = np.array([images[seat] for seat in range(game.players)]).ravel()
        return symmetry if self._holds(symmetry) else None

    def _free_seats(self, images: dict[int, list[int]], seat: int) -> list[int]:
        """List the seats that are nobody's image yet, and are seen as this one's must be."""
        free = (1 << self._game.players) - 1
        for other, hats in images.items():
            image = hats[0] // self._colours
            free &= (
                self._goal.sights[image] if self._goal.sights[other] >> seat & 1 else ~(1 << image)
            )
        return [each for each in range(self._game.players) if free >> each & 1]

    def _follow(
        self,
        images: dict[int, list[int]],
        seat: int,
        hats: list[int],
        pairs: list[tuple[list[int], list[int]]],
    ) -> dict[int, list[int]] | None:
        """Add one seat's image and all that it forces, unless that breaks the pattern of sight."""
        colours, sights, counts = self._colours, self._goal.sights, self._game.seat_colours
        images, waiting = dict(images), [(seat, hats)]
        while waiting:
            seat, hats = waiting.pop()
            if seat in images:
                if images[seat] != hats:
                    return None
                continue
            target = hats[0] // colours
            if (
                counts[seat] != counts[target]
                or max(hats[: counts[seat]]) % colours >= counts[seat]
            ):
                return None
            for other, theirs in images.items():
                image = theirs[0] // colours
                if (
                    image == target
                    or (sights[seat] >> other ^ sights[target] >> image) & 1
                    or (sights[other] >> seat ^ sights[image] >> target) & 1
                ):
                    return None
            images[seat] = hats
            for before, after in pairs:
                moved = before[seat * colours : (seat + 1) * colours]
                forced = sorted(zip(moved, (after[hat] for hat in hats), strict=True))
                waiting.append((moved[0] // colours, [hat for _, hat in forced]))
        return images

    def _holds(self, symmetry: Symmetry) -> bool:
        """Whether it takes each legal deal to one that counts for as much."""
        listed, goal = self._listed, self._goal
        if self._free:
            return True
        if goal.independent:
            by_seat = self._game.seat_weights or [self._game.weights] * self._game.players
            weights = [weight for own in by_seat for weight in own]
            return all(
                weights[hat] == weights[image] for hat, image in enumerate(symmetry.tolist())
            )
        assert listed
        places = find_columns(listed.deals, self.move_deals(symmetry, listed.deals))
        return places is not None and (
            goal.worst or bool((listed.ranks[places] == listed.ranks).all())
        )
