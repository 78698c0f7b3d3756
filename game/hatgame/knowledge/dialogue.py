"""Play out every world at once, to find when each logician would know its hat.

A logician knows its hat when it wears the same colour in every world where it would have the same
view. What it says then becomes part of others' views, so the steps are taken in order. Nothing
more is needed for "I know that you know that ...": each view is matched against all the worlds,
including those that nobody at the table believes in.
"""

import threading
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import as_keys, distinct
from hatgame.errors import GameError
from hatgame.knowledge.worlds import list_worlds
from hatgame.rules import Game
from hatgame.view import PASS, View
from hatgame.views import Small, Views

NEVER = np.iinfo(np.int16).max
_MOST_WORK = 400_000_000
"""Values in views, summed over every step."""

Index = NDArray[np.intp]
Keys = NDArray[np.bytes_]


class Scenes(NamedTuple):
    """Hats and guesses, with a row per seat and a column per case."""

    hats: Small
    guesses: Small
    askings: Small
    """When each seat guesses, or NEVER."""

    @classmethod
    def of(cls, view: View | Views) -> Self:
        """Lay out what is known. What the seat does not see or hear is never read."""
        game, rounds = view.game, view.rounds if isinstance(view, Views) else 1
        hats, guesses, askings = np.zeros((3, game.players, rounds), np.int16)
        hats[list(game.schedule.sees(view.seat))] = np.reshape(view.seen, (-1, rounds))
        askings[:] = NEVER
        if view.heard:
            speakers, said = zip(*view.heard, strict=True)
            calls = np.reshape([PASS if call is None else call for call in said], (-1, rounds))
            turns, columns = np.nonzero(calls >= 0)
            seats = np.array(speakers)[turns]
            guesses[seats, columns] = calls[turns, columns]
            askings[seats, columns] = np.array(_occurrences(speakers))[turns]
        return cls(hats, guesses, askings)


def _occurrences(speakers: Iterable[int]) -> list[int]:
    """A seat is heard at every asking until it guesses, so its nth call is at asking n."""
    counts: dict[int, int] = {}
    numbers = []
    for speaker in speakers:
        counts[speaker] = counts.get(speaker, 0) + 1
        numbers.append(counts[speaker])
    return numbers


class Agents(NamedTuple):
    """Seats in worlds, all from one set of twins."""

    seats: Index
    worlds: Index


class Dialogue:
    def __init__(self, game: Game) -> None:
        if not game.may_pass:
            raise GameError("a logician must be allowed to pass; set may_pass = true")
        self.game = game
        self.twins, hats = list_worlds(game)
        self.worlds = Scenes(hats, hats, np.full(hats.shape, NEVER, np.int16))
        self.set_of = {seat: index for index, seats in enumerate(self.twins) for seat in seats}
        groups = game.schedule.groups
        self.group_of = {seat: index for index, seats in enumerate(groups) for seat in seats}
        self._known: dict[tuple[int, int], tuple[Keys, Small]] = {}
        """For a step and a set of twins: the views that settle a hat, sorted, and those hats."""
        self._work = 0

        last_news = -1
        for step in range(game.schedule.length):
            if step > last_news + len(groups):
                break  # all passed in every world, which tells nobody anything
            for twins in {self.set_of[seat] for seat in game.schedule.step(step).seats}:
                if self._ask(twins, step):
                    last_news = step

    def calls(self, view: View | Views) -> Small:
        """Say what a logician calls from each view: PASS if several colours fit, or none does."""
        scenes, step = Scenes.of(view), self.step_of(view.seat, view.asking)
        rounds = scenes.hats.shape[1]
        known = self._known.get((step, self.set_of[view.seat]))
        if known is None:
            return np.full(rounds, PASS, np.int16)
        keys = self.keys(scenes, Agents(np.full(rounds, view.seat), np.arange(rounds)), step)
        places = known[0].searchsorted(keys).clip(max=len(known[0]) - 1)
        return np.where(known[0][places] == keys, known[1][places], PASS)

    def step_of(self, seat: int, asking: int) -> int:
        return (asking - 1) * len(self.game.schedule.groups) + self.group_of[seat]

    def askings_before(self, seat: int, step: int) -> int:
        """Count the times that the schedule has come to this seat before a step."""
        return -((self.group_of[seat] - step) // len(self.game.schedule.groups))

    def agents(self, twins: int, step: int) -> Agents:
        """List those yet to guess. Twins in the same colour think alike, so one stands for all."""
        seats = self.twins[twins]
        first = np.diff(self.worlds.hats[seats], axis=0, prepend=-1) > 0
        waiting = self.worlds.askings[seats] > self.askings_before(seats[0], step)
        places, worlds = np.nonzero(first & waiting)
        return Agents(np.array(seats)[places], worlds)

    def codes(self, scenes: Scenes, agents: Agents, twins: int, step: int) -> NDArray[np.int32]:
        """Give each seat of a set a number for all that each agent knows of it. Its own is 0."""
        game, seats, observer = self.game, self.twins[twins], int(agents.seats[0])
        typical = seats[-1] if seats[0] == observer else seats[0]
        cells = np.array(seats)[:, None], agents.worlds
        codes = np.ones((len(seats), len(agents.worlds)), np.int32)
        if typical in game.schedule.sees(observer):
            codes += scenes.hats[cells]
        if typical in game.schedule.hears(observer):
            askings = scenes.askings[cells].astype(np.int32)
            guessed = askings <= self.askings_before(typical, step)
            codes += (
                np.where(guessed, askings * game.colours + scenes.guesses[cells], 0) * game.colours
            )
        codes[cells[0] == agents.seats] = 0
        return codes

    def keys(self, scenes: Scenes, agents: Agents, step: int) -> Keys:
        """Give equal keys to views that are the same but for a swap of twins."""
        game, observer = self.game, int(agents.seats[0])
        known = {*game.schedule.sees(observer), *game.schedule.hears(observer)}
        rows = [np.zeros((0, len(agents.worlds)), np.int32)]
        for twins in sorted({self.set_of[seat] for seat in known}):
            codes = self.codes(scenes, agents, twins, step)
            rows.append(np.sort(codes, axis=0) if len(codes) > 1 else codes)
        return as_keys(np.vstack(rows), (game.askings + 1) * game.colours**2)

    def _ask(self, twins: int, step: int) -> bool:
        """Have all who know their hats guess. Return whether anyone does, in any world."""
        agents = self.agents(twins, step)
        if not len(agents.worlds):
            return False
        self._work += len(agents.worlds) * self.game.players
        if self._work > _MOST_WORK:
            raise GameError("there are too many deals and askings to reason about; use fewer")
        keys, own = self.keys(self.worlds, agents, step), self.worlds.hats[agents]
        firsts, views = distinct(keys)
        settled = np.bincount(views, own != own[firsts][views]) == 0
        if not settled.any():
            return False
        self._known[step, twins] = keys[firsts[settled]], own[firsts[settled]]

        hats, _, askings = self.worlds
        knows = settled[views]
        askings[agents.seats[knows], agents.worlds[knows]] = self.game.schedule.step(step).asking
        for before, seat in pairwise(self.twins[twins]):  # twins in one colour speak together
            np.copyto(askings[seat], askings[before], where=hats[seat] == hats[before])
        return True


_lock = threading.Lock()


def dialogue_for(game: Game) -> Dialogue:
    """Work a game out once, however many seats' threads ask. Raise GameError if it is too big."""
    with _lock:
        return _dialogue_for(game)


_dialogue_for = lru_cache(maxsize=4)(Dialogue)
