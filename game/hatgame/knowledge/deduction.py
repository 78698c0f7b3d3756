"""From what logicians said, back to the deals on which they would say it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.errors import GameError
from hatgame.gamefile import values
from hatgame.gamefile.deals import spell
from hatgame.knowledge.logicians import NEVER, logicians_of
from hatgame.layout import layout_of
from hatgame.rounds import Flags
from hatgame.rules import Game
from hatgame.text import brief, counted, fold
from hatgame.words import call_in_words


class Clue(NamedTuple):
    """What is known of a seat: it guesses between two askings, and perhaps what.

    The hats that fit two clues are either nested or disjoint, which makes them easy to count.
    """

    earliest: int = 1
    latest: int = NEVER
    guess: int | None = None
    """Its place among the game's guesses."""

    def within(self, other: "Clue") -> bool:
        in_time = other.earliest <= self.earliest and self.latest <= other.latest
        return in_time and other.guess in (None, self.guess)


class Deduction:
    """The deals still possible to someone who sees no hat, and hears each call as others do."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._logicians = logicians_of(game)
        self._clues = [Clue()] * game.players
        self._layout = layout_of(game)
        tops = np.array(self._layout.sizes)[:, None]
        self._worlds = np.flatnonzero((self._logicians.deals < tops).all(axis=0))
        self._ways = [self._count(seats) for seats in self._logicians.twins]
        self._counts: NDArray[Any] = math.prod(self._ways, start=np.ones(len(self._worlds), object))

    @property
    def remaining(self) -> int:
        return int(self._counts[self._one_of_each()].sum())

    def hear(self, calls: Sequence[object]) -> Iterator[tuple[int, int, str]]:
        """Take calls in the schedule's order, and yield each with its seat and asking in turn."""
        turns = self._turns()
        for number, written in enumerate(calls, 1):
            turn = next(turns, None)
            if turn is None:
                raise GameError(f"the round is over after {counted(number - 1, 'call')}")
            seat, asking = turn
            self._clues[seat], call = self._read(written, asking, number)
            self._narrow(self._logicians.set_of[seat])
            yield seat, asking, call

    def deals(self) -> Iterator[tuple[int, ...]]:
        """Yield each deal that remains, by sharing out each world's hats among its twins."""
        logicians, clues = self._logicians, self._clues
        # The fussiest seats choose first, so that no choice leads to a dead end.
        order = sorted(
            range(len(clues)),
            key=lambda seat: (
                clues[seat].latest - clues[seat].earliest,
                clues[seat].guess is None,
            ),
        )
        for world in self._worlds[self._one_of_each()].tolist():
            hats, guesses, askings, _ = (rows[:, world].tolist() for rows in logicians.worlds)
            unknowns = logicians.deals[self._layout.hats : self._layout.facts, world].tolist()
            stack: list[dict[int, int]] = [{}]  # seats, and whose hats they have taken
            while stack:
                taken = stack.pop()
                if len(taken) == len(order):
                    yield (*(hats[taken[seat]] for seat in range(self._layout.hats)), *unknowns)
                    continue
                seat = order[len(taken)]
                free = set(logicians.twins[logicians.set_of[seat]]).difference(taken.values())
                for _, twin in sorted({hats[twin]: twin for twin in free}.items(), reverse=True):
                    if Clue(askings[twin], askings[twin], guesses[twin]).within(clues[seat]):
                        stack.append(taken | {seat: twin})

    def certain(self) -> list[int | None]:
        """Give each seat's hat if every remaining deal agrees on it, without listing them."""
        certain: list[int | None] = [None] * self._game.players
        for seats in self._logicians.twins:
            hats, clues = self._logicians.worlds.hats[seats][:, self._worlds], self._clues_of(seats)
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
        worn = self._game.numbers or range(self._game.colours)
        return [None if hat is None else worn[hat] for hat in certain[: self._layout.hats]]

    def _one_of_each(self) -> Flags:
        """Mark one world of each deal, whatever the noise."""
        return np.diff(self._worlds // self._logicians.ways_to_mishear, prepend=-1) > 0

    def _turns(self) -> Iterator[tuple[int, int]]:
        for asking, seats in map(self._game.schedule.step, range(self._game.schedule.length)):
            yield from ((seat, asking) for seat in seats if self._clues[seat].latest == NEVER)

    def _read(self, written: object, asking: int, number: int) -> tuple[Clue, str]:
        game = self._game
        if values.word(written) == "pass":
            return Clue(earliest=asking + 1), "pass"
        try:
            place = _place_of(game, written)
        except GameError as error:
            if values.word(written) == "guess":
                return Clue(asking, asking), "guess"
            noun = "a colour" if game.calls.colours else "one of the guesses"
            problem = f"call {number}, {brief(written)}, is not pass, guess or {noun}"
            raise GameError(f"{problem}: {error}") from None
        return Clue(asking, asking, place), call_in_words(game, game.calls.values[place])

    def _narrow(self, twins: int) -> None:
        ways = self._count(self._logicians.twins[twins])
        self._counts = self._counts // self._ways[twins] * ways
        self._ways[twins] = ways
        if not (alive := ways > 0).all():
            self._worlds, self._counts = self._worlds[alive], self._counts[alive]
            self._ways = [ways[alive] for ways in self._ways]

    def _fitting(self, seats: list[int]) -> dict[Clue, Flags]:
        """For each of these twins' clues, mark the hats of theirs that fit it, in each world."""
        worlds = self._logicians.worlds
        guesses, askings = (
            each[seats][:, self._worlds] for each in (worlds.guesses, worlds.askings)
        )

        def fitting(clue: Clue) -> Flags:
            in_time: Flags = (clue.earliest <= askings) & (askings <= clue.latest)
            return in_time if clue.guess is None else in_time & (guesses == clue.guess)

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
        hats = self._logicians.worlds.hats[seats][:, self._worlds]
        for repeated in hats[1:] == hats[:-1]:
            run = np.where(repeated, run + 1, 1)
            swaps *= run
        return np.asarray(ways // swaps)


def _place_of(game: Game, written: object) -> int:
    """Read a guess as a chosen deal spells a value, or as it is shown."""
    if game.calls.colours:
        return values.colour_reader(game.colour_names)(written)
    guesses, text = game.calls.values, spell(written)
    places = {fold(call_in_words(game, guess)): place for place, guess in enumerate(guesses)}
    places |= {fold(spell(guess)): place for place, guess in enumerate(guesses)}
    places |= {spell(guess): place for place, guess in enumerate(guesses)}
    if (place := places.get(text, places.get(fold(text)))) is None:
        some = ", ".join(map(spell, guesses[:10])) + ", ..." * (len(guesses) > 10)
        raise GameError(f"those are {some}")
    return place


def _demand(clue: Clue, clues: Counter[Clue]) -> int:
    """Count the seats that must wear a hat that fits this clue."""
    return sum(wearers for other, wearers in clues.items() if other.within(clue))
