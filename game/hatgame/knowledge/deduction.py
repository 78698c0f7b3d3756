"""From what logicians said, back to the deals on which they would say it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.errors import GameError
from hatgame.gamefile import values
from hatgame.knowledge.dialogue import NEVER, dialogue_for
from hatgame.rounds import Flags
from hatgame.rules import Game
from hatgame.text import brief, counted


class Clue(NamedTuple):
    """What is known of a seat: it guesses between two askings, and perhaps which colour.

    The hats that fit two clues are either nested or disjoint, which makes them easy to count.
    """

    earliest: int = 1
    latest: int = NEVER
    colour: int | None = None

    def within(self, other: "Clue") -> bool:
        in_time = other.earliest <= self.earliest and self.latest <= other.latest
        return in_time and other.colour in (None, self.colour)


class Deduction:
    """The deals still possible to someone who hears every call and sees no hat."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._dialogue = dialogue_for(game)
        self._clues = [Clue()] * game.players
        self._worlds = np.arange(self._dialogue.worlds.hats.shape[1])
        self._ways = [self._count(seats) for seats in self._dialogue.twins]
        self._counts: NDArray[Any] = math.prod(self._ways, start=np.ones(len(self._worlds), object))

    @property
    def remaining(self) -> int:
        return int(self._counts.sum())

    def hear(self, calls: Sequence[object]) -> Iterator[tuple[int, int, str]]:
        """Take calls in the schedule's order, and yield each with its seat and asking in turn."""
        turns = self._turns()
        for number, written in enumerate(calls, 1):
            turn = next(turns, None)
            if turn is None:
                raise GameError(f"the round is over after {counted(number - 1, 'call')}")
            seat, asking = turn
            self._clues[seat], call = self._read(written, asking, number)
            self._narrow(self._dialogue.set_of[seat])
            yield seat, asking, call

    def deals(self) -> Iterator[tuple[int, ...]]:
        """Yield each deal that remains, by sharing out each world's hats among its twins."""
        dialogue, clues = self._dialogue, self._clues
        # The fussiest seats choose first, so that no choice leads to a dead end.
        order = sorted(
            range(len(clues)),
            key=lambda seat: (
                clues[seat].latest - clues[seat].earliest,
                clues[seat].colour is None,
            ),
        )
        for world in self._worlds.tolist():
            hats, _, askings = (rows[:, world].tolist() for rows in dialogue.worlds)
            stack: list[dict[int, int]] = [{}]  # seats, and whose hats they have taken
            while stack:
                taken = stack.pop()
                if len(taken) == len(order):
                    yield tuple(hats[taken[seat]] for seat in range(len(order)))
                    continue
                seat = order[len(taken)]
                free = set(dialogue.twins[dialogue.set_of[seat]]).difference(taken.values())
                for hat, twin in sorted({hats[twin]: twin for twin in free}.items(), reverse=True):
                    if Clue(askings[twin], askings[twin], hat).within(clues[seat]):
                        stack.append(taken | {seat: twin})

    def certain(self) -> list[int | None]:
        """Give each seat's colour if every remaining deal agrees on it, without listing them."""
        certain: list[int | None] = [None] * self._game.players
        for seats in self._dialogue.twins:
            hats, clues = self._dialogue.worlds.hats[seats][:, self._worlds], self._clues_of(seats)
            fitting = self._fitting(seats)
            # A hat is out of reach if seats with a narrower clue need all the hats that fit it.
            needed = {
                clue: fits & (fits.sum(axis=0) == _demand(clue, clues))
                for clue, fits in fitting.items()
            }
            colours = {}
            for clue, fits in fitting.items():
                narrower = [
                    needed[other] for other in clues if other != clue and other.within(clue)
                ]
                colours[clue] = np.unique(hats[fits & ~np.any(narrower, axis=0)]).tolist()
            for seat in seats:
                if len(possible := colours[self._clues[seat]]) == 1:
                    certain[seat] = possible[0]
        return certain

    def _turns(self) -> Iterator[tuple[int, int]]:
        for asking, seats in map(self._game.schedule.step, range(self._game.schedule.length)):
            yield from ((seat, asking) for seat in seats if self._clues[seat].latest == NEVER)

    def _read(self, written: object, asking: int, number: int) -> tuple[Clue, str]:
        names = self._game.colour_names
        if values.word(written) == "pass":
            return Clue(earliest=asking + 1), "pass"
        try:
            colour = values.colour_reader(names)(written)
        except GameError as error:
            if values.word(written) == "guess":
                return Clue(asking, asking), "guess"
            problem = f"call {number}, {brief(written)}, is not pass, guess or a colour"
            raise GameError(f"{problem}: {error}") from None
        return Clue(asking, asking, colour), names[colour]

    def _narrow(self, twins: int) -> None:
        ways = self._count(self._dialogue.twins[twins])
        self._counts = self._counts // self._ways[twins] * ways
        self._ways[twins] = ways
        if not (alive := ways > 0).all():
            self._worlds, self._counts = self._worlds[alive], self._counts[alive]
            self._ways = [ways[alive] for ways in self._ways]

    def _fitting(self, seats: list[int]) -> dict[Clue, Flags]:
        """For each of these twins' clues, mark the hats of theirs that fit it, in each world."""
        hats, _, askings = (rows[seats][:, self._worlds] for rows in self._dialogue.worlds)

        def fitting(clue: Clue) -> Flags:
            in_time: Flags = (clue.earliest <= askings) & (askings <= clue.latest)
            return in_time if clue.colour is None else in_time & (hats == clue.colour)

        return {clue: fitting(clue) for clue in self._clues_of(seats)}

    def _clues_of(self, seats: list[int]) -> Counter[Clue]:
        return Counter(self._clues[seat] for seat in seats)

    def _count(self, seats: list[int]) -> NDArray[Any]:
        """Count, in each world, the ways to share these twins' hats that fit their clues."""
        fitting, clues = self._fitting(seats), self._clues_of(seats)
        if len(seats) == 1:
            return fitting[self._clues[seats[0]]].astype(np.int8).ravel()
        # Count as if every hat were different, and then divide by the swaps of equal hats.
        ways, swaps, run = np.ones((3, len(self._worlds)), object)
        for clue, wearers in clues.items():
            left = np.maximum(fitting[clue].sum(axis=0) - _demand(clue, clues) + wearers, 0)
            ways *= np.frompyfunc(math.perm, 2, 1)(left, wearers)
        hats = self._dialogue.worlds.hats[seats][:, self._worlds]
        for repeated in hats[1:] == hats[:-1]:
            run = np.where(repeated, run + 1, 1)
            swaps *= run
        return np.asarray(ways // swaps)


def _demand(clue: Clue, clues: Counter[Clue]) -> int:
    """Count the seats that must wear a hat that fits this clue."""
    return sum(wearers for other, wearers in clues.items() if other.within(clue))
