"""Play out every world at once, to find when each logician would know what to guess.

A logician guesses when some legal guess is right in every world where it would have the same
view. What it says then becomes part of others' views, so the steps are taken in order. Nothing
more is needed for "I know that you know that ...": each view is matched against all the worlds,
including those that nobody at the table believes in.
"""

import math
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import PASS, Call
from hatgame.columns import as_keys, distinct
from hatgame.compiled import compiled
from hatgame.errors import GameError
from hatgame.formulas.columns import Index, classes, values_at
from hatgame.knowledge.guessing import Guessing
from hatgame.knowledge.worlds import list_worlds
from hatgame.layout import layout_of
from hatgame.referees import Flags, Referees, places_of
from hatgame.rounds import illegal
from hatgame.rules import Game
from hatgame.view import View
from hatgame.views import Small, Views

NEVER = np.iinfo(np.int16).max
_MOST_WORK = 400_000_000
"""Values in views, summed over every step."""

Keys = NDArray[np.bytes_]


class Scenes(NamedTuple):
    """What can be known of each seat, with a row per seat and a column per case."""

    hats: NDArray[Any]
    guesses: Small
    """As others hear them, by their places among the game's guesses."""
    askings: Small
    """When each seat guesses, or NEVER."""
    told: NDArray[Any]
    """A number for each different thing that a seat is told."""


def _occurrences(speakers: Iterable[int]) -> list[int]:
    """A seat is heard at every asking until it guesses, so its nth call is at asking n."""
    counts: dict[int, int] = {}
    numbers = []
    for speaker in speakers:
        counts[speaker] = counts.get(speaker, 0) + 1
        numbers.append(counts[speaker])
    return numbers


def _guesses_heard(view: View) -> tuple[tuple[int, int, int], ...]:
    """List the speaker, code and asking of each guess. Passes may be thousands to every one."""
    code, speakers = view.game.calls.code, len(view.game.schedule.hears(view.seat))
    if len(last_calls := dict(view.heard[-speakers:])) < speakers:
        last_calls = dict(view.heard)
    guesses = [(seat, code(call)) for seat, call in last_calls.items() if call is not None]
    times = Counter(map(itemgetter(0), view.heard if guesses else ()))
    return tuple((seat, guess, times[seat]) for seat, guess in guesses)


class Agents(NamedTuple):
    """Seats in worlds, all from one set of twins."""

    seats: Index
    worlds: Index

    def take(self, which: Index | Flags) -> "Agents":
        return Agents(self.seats[which], self.worlds[which])


class _Partition:
    """One set of twins' agents that have yet to guess, with a label that equal views share.

    A pass changes no key, so only those who have heard a guess need to be told apart again.
    """

    def __init__(self, agents: Agents, worlds: int) -> None:
        self.agents = agents
        self.labels = np.zeros(len(agents.worlds), np.intp)
        self.news = np.ones(worlds, bool)
        """The worlds in which they have heard a guess since they were labelled."""

    def keep(self, which: Flags) -> None:
        self.agents, self.labels = self.agents.take(which), self.labels[which]


class Logicians:
    def __init__(self, game: Game) -> None:
        game.require_playable()
        if not game.may_pass:
            raise GameError("a logician must be allowed to pass; set may_pass = true")
        self.game = game
        listed = list_worlds(game)
        self.twins, self.deals, self.imagined = listed
        self.ways_to_mishear = math.prod(layout_of(game).sizes[layout_of(game).facts :])
        """Each deal has so many worlds in a row, one for each way in which noise can fall."""
        self.guessing = Guessing(listed)
        blank = np.zeros((game.players, self.deals.shape[1]), np.int16)
        self._told: list[dict[Any, int]] = []
        told = self._tell() if game.told else blank
        hats = listed.hats if game.colours else blank
        self.worlds = Scenes(hats, blank.copy(), blank + NEVER, told)
        self._kinds = max(game.colours, int(hats.max()) + 1), len(self.imagined.calls.values)
        """How many different hats there are, and guesses."""
        self._largest = max((game.askings + 1) * math.prod(self._kinds), int(told.max()))
        self.set_of = {seat: index for index, seats in enumerate(self.twins) for seat in seats}
        groups = game.schedule.groups
        self.group_of = {seat: index for index, seats in enumerate(groups) for seat in seats}
        self._known: dict[tuple[int, int], tuple[Keys, Small]] = {}
        """For a step and a set of twins: the views that settle a guess, sorted, and the guesses."""
        self._around = [
            self._sets_of(*game.schedule.sees(seat), *game.schedule.hears(seat))
            for seat, *_ in self.twins
        ]
        """For a set of twins, the sets that it sees or hears."""
        self._latest: dict[int, tuple[object, bytes]] = {}
        self._work = 0
        self._play()

    def call(self, view: View) -> Call:
        """Give a logician's call: a pass if it is unsure, or if no deal fits."""
        step = self.step_of(view.seat, view.asking)
        if (known := self._known.get((step, self.set_of[view.seat]))) is None:
            return None
        # A seat's key stays the same from one asking to the next, until it hears a guess.
        facts, latest = (view.seen, view.told, _guesses_heard(view)), self._latest.get(view.seat)
        if not latest or latest[0] != facts:
            latest = self._latest[view.seat] = facts, self._keys_in(view, step)[0]
        place = bisect_left(known[0], latest[1]) % len(known[0])
        sure = known[0][place] == latest[1]
        return self.game.calls.call(int(_codes(self.game)[known[1][place]])) if sure else None

    def calls(self, views: Views) -> Small:
        """Give the code of that call from each view."""
        step = self.step_of(views.seat, views.asking)
        if (known := self._known.get((step, self.set_of[views.seat]))) is None:
            return np.full(views.rounds, PASS, np.int16)
        keys = self._keys_in(views, step)
        places = known[0].searchsorted(keys) % len(known[0])
        return _codes(self.game).take(np.where(known[0][places] == keys, known[1][places], PASS))

    def _keys_in(self, view: View | Views, step: int) -> Keys:
        scenes = self.scenes(view)
        rounds = np.arange(scenes.hats.shape[1])
        return self.keys(scenes, Agents(np.full(len(rounds), view.seat), rounds), step)

    def scenes(self, view: View | Views) -> Scenes:
        """Lay out what is known. What the seat does not see or hear is never read."""
        game, rounds = view.game, view.rounds if isinstance(view, Views) else 1
        hats, guesses, askings = np.zeros((3, game.players, rounds), np.int16)
        seen = np.reshape(view.seen, (-1, rounds))
        if game.numbers:
            order = np.argsort(game.numbers)
            seen = order[np.searchsorted(game.numbers, seen, sorter=order)]
        hats[list(game.schedule.sees(view.seat))] = seen
        askings[:] = NEVER
        if isinstance(view, Views) and view.heard:
            speakers, said = zip(*view.heard, strict=True)
            calls = places_of(game, np.array(said))
            turns, columns = np.nonzero(calls >= 0)
            seats = np.array(speakers)[turns]
            guesses[seats, columns] = calls[turns, columns]
            askings[seats, columns] = np.array(_occurrences(speakers))[turns]
        elif isinstance(view, View) and (guessed := _guesses_heard(view)):
            seats, codes, numbers = map(np.array, zip(*guessed, strict=True))
            guesses[seats, 0], askings[seats, 0] = places_of(game, codes), numbers
        told = np.zeros(hats.shape, np.int32)
        if game.told:
            values = np.asarray(view.told).tolist() if isinstance(view, Views) else [view.told]
            told[view.seat] = [self._told[view.seat].get(value, 0) for value in values]
        return Scenes(hats, guesses, askings, told)

    def step_of(self, seat: int, asking: int) -> int:
        return (asking - 1) * len(self.game.schedule.groups) + self.group_of[seat]

    def askings_before(self, seat: int, step: int) -> int:
        """Count the times that the schedule has come to this seat before a step."""
        return -((self.group_of[seat] - step) // len(self.game.schedule.groups))

    def agents(self, twins: int) -> Agents:
        """List a set in every world. Twins in one colour think alike, so one stands for all."""
        seats = self.twins[twins]
        first = np.diff(self.worlds.hats[seats], axis=0, prepend=-1) > 0
        places, worlds = np.nonzero(first)
        return Agents(np.array(seats)[places], worlds)

    def codes(self, scenes: Scenes, agents: Agents, twins: int, step: int) -> NDArray[Any]:
        """Give each seat of a set a number for all that each agent knows of it. Its own is 0."""
        game, seats, observer = self.game, self.twins[twins], int(agents.seats[0])
        typical = seats[-1] if seats[0] == observer else seats[0]
        cells = np.array(seats)[:, None], agents.worlds
        (hats, guesses), width = self._kinds, np.int64 if self._largest >> 31 else np.int32
        codes = np.ones((len(seats), len(agents.worlds)), width)
        if typical in game.schedule.sees(observer):
            codes += scenes.hats[cells]
        if typical in game.schedule.hears(observer):
            askings = scenes.askings[cells].astype(width)
            guessed = askings <= self.askings_before(typical, step)
            codes += np.where(guessed, askings * guesses + scenes.guesses[cells], 0) * hats
        codes[cells[0] == agents.seats] = 0
        return codes

    def keys(self, scenes: Scenes, agents: Agents, step: int) -> Keys:
        """Give equal keys to views that are the same but for a swap of twins."""
        game, observer = self.game, int(agents.seats[0])
        rows = [scenes.told[agents][None] if game.told else np.zeros((0, len(agents.worlds)), "i")]
        for twins in self._around[self.set_of[observer]]:
            codes = self.codes(scenes, agents, twins, step)
            rows.append(np.sort(codes, axis=0) if len(codes) > 1 else codes)
        return as_keys(np.vstack(rows), self._largest)

    def _tell(self) -> NDArray[np.int32]:
        """Number what each seat is told from 1, which leaves 0 for what it cannot be told."""
        referees, formulas = Referees(self.imagined, self.deals), compiled(self.imagined).told
        told = [referees.listed(formula, seat) for seat, formula in enumerate(formulas)]
        self._told = [{value: n for n, value in enumerate(each.values, 1)} for each in told]
        return np.array([each.places + 1 for each in told], np.int32)

    def _sets_of(self, *seats: int) -> list[int]:
        return sorted(set(map(self.set_of.__getitem__, seats)))

    def _play(self) -> None:
        schedule, count = self.game.schedule, self.deals.shape[1]
        partitions = [_Partition(self.agents(twins), count) for twins in range(len(self.twins))]
        asked = [self._sets_of(*seats) for seats in schedule.groups]
        earshots = [set(self._sets_of(*schedule.hears(seats[0]))) for seats in self.twins]
        last_news = -1
        for step in range(schedule.length):
            if step > last_news + len(asked):
                break  # all passed in every world, which tells nobody anything
            sets = asked[step % len(asked)]
            spoken = {twins: self._ask(twins, partitions[twins], step) for twins in sets}
            for twins, worlds in spoken.items():
                if len(worlds):
                    last_news = step
                    for partition, earshot in zip(partitions, earshots, strict=True):
                        if twins in earshot:
                            partition.news[worlds] = True

    def _ask(self, twins: int, partition: _Partition, step: int) -> Index:
        """Have all who are sure guess. Return the worlds in which anyone does."""
        agents, labels = partition.agents, partition.labels
        self._work += len(agents.worlds) * self.game.players
        if self._work > _MOST_WORK:
            raise GameError("there are too many deals and askings to reason about; use fewer")
        if not (stale := partition.news[agents.worlds]).any():
            return agents.worlds[:0]  # they were not sure before, and know no more now
        partition.news[:] = False
        keys = self.keys(self.worlds, agents.take(stale), step)
        labels[stale] = labels.max() + 1 + distinct(keys)[1]
        firsts, views = distinct(labels)
        guesses = np.full(len(firsts), PASS, np.int16)
        for sure in self.guessing.sure(*agents, firsts, views):
            new = np.flatnonzero((guesses == PASS) & (sure != PASS))
            new = new[self._may_say(agents.seats[0], agents.worlds[firsts[new]], sure[new], step)]
            guesses[new] = sure[new]
        if not (settled := guesses != PASS).any():
            return agents.worlds[:0]
        keys = self.keys(self.worlds, agents.take(firsts[settled]), step)
        order = keys.argsort()
        self._known[step, twins] = keys[order], guesses[settled][order]

        knows = settled[views]
        partition.keep(~knows)
        sure_ones = agents.take(knows)
        self._speak(sure_ones, self._as_heard(sure_ones, guesses[views[knows]]), step)
        return sure_ones.worlds

    def _speak(self, agents: Agents, guesses: Small, step: int) -> None:
        """Twins in one colour speak together."""
        hats, heard, askings, _ = self.worlds
        seats = np.array(self.twins[self.set_of[int(agents.seats[0])]])
        places, which = np.nonzero(hats[seats[:, None], agents.worlds] == hats[agents])
        speakers = seats[places], agents.worlds[which]
        askings[speakers], heard[speakers] = self.game.schedule.step(step).asking, guesses[which]

    def _may_say(self, seat: int, worlds: Index, guesses: Index, step: int) -> Flags:
        game, codes, heard = self.imagined, _codes(self.imagined), []
        # Only a game with no repeats makes that depend on what has been said.
        for speaker in () if game.repeats else game.hears(seat):
            spoken = self.worlds.askings[speaker, worlds] <= self.askings_before(speaker, step)
            said = np.where(spoken, self.worlds.guesses[speaker, worlds], PASS)
            heard.append((speaker, codes.take(said)))
        asking, coins = game.schedule.step(step).asking, np.zeros(len(worlds), np.uint32)
        return ~illegal(Views(game, seat, (), tuple(heard), asking, coins), codes.take(guesses))

    def _as_heard(self, agents: Agents, guesses: Small) -> Small:
        calls, layout, seat = self.game.calls, layout_of(self.game), int(agents.seats[0])
        if (row := layout.noise.get(seat)) is None:
            return guesses
        cases = guesses, self.deals[row, agents.worlds]
        samples, kinds = classes(cases, len(guesses))
        sounds = (
            calls.sound_of(seat, calls.codes[guess], layout.rows[row].values[noise], ())
            for guess, noise in values_at(cases, samples)
        )
        return places_of(self.game, np.array([*map(calls.code, sounds)])).take(kinds)


@lru_cache(maxsize=8)
def _codes(game: Game) -> Small:
    """Give the code of each guess, by its place. PASS counts from the end, and finds itself."""
    return np.array([*game.calls.codes, PASS], np.int16)


_lock = threading.Lock()


def logicians_of(game: Game) -> Logicians:
    """Work a game out once, however many seats' threads ask. Raise GameError if it is too big."""
    with _lock:
        return _logicians_of(game)


_logicians_of = lru_cache(maxsize=4)(Logicians)
