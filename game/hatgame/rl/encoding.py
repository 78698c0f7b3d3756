"""Views as observations, and actions as calls. Environments and policies share this one form.

With n players, k colours and m guesses, an observation is these integers, less the parts that
cannot vary. A hat, a guess or what is told is given as its place among all that it could be.

    n  hats      a colour, or k where unseen
    1  seat
    n  calls     the latest heard from each seat: a guess, m for a pass, or m + 1 for none
    1  asking    from 0
    n  times     how many calls were heard from each seat
       coin      its lowest bits
    1  told

A seat passes until it guesses, so `calls` and `times` lose nothing of `View.heard`.
"""

import operator
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import FORFEIT, Call, Heard
from hatgame.compiled import compiled
from hatgame.errors import GameError, InputError
from hatgame.gamefile.trial import possible_values
from hatgame.rules import Game
from hatgame.text import brief
from hatgame.view import View
from hatgame.views import read_only

Facts = NDArray[np.int64]
"""An observation's parts with nothing hidden, then the constants, then what each seat is told."""
Observation = dict[str, NDArray[Any]]


class _Window(NamedTuple):
    """One seat's share of the facts."""

    agent: str
    known: NDArray[np.intp]
    """Where each entry of its observation comes from."""
    answering: NDArray[np.int8]
    waiting: NDArray[np.int8]


class Encoding:
    def __init__(self, game: Game, coin_bits: int) -> None:
        if type(coin_bits) is not int or not 0 <= coin_bits <= 32:
            raise InputError(f"coin_bits is a whole number from 0 to 32, not {brief(coin_bits)}")
        game.require_playable()
        n, k, m = game.players, game.colours, len(game.calls.values)
        self.game = game
        self.coin_bits = coin_bits
        self.agents = [f"seat_{seat}" for seat in range(n)]
        self.changes = game.schedule.length > 1
        """Whether observations change in the course of a round. If not, they hold no calls."""
        self._repeated = game.askings > 1
        self._guesses = game.calls.values
        self._always_legal = min(game.calls.counts) if game.repeats else 0

        self.actions = m + (game.may_pass or self.changes)
        """Action m is silence: a pass, or waiting while others are asked."""
        self.sizes = [k + 1] * n + [n] + [m + 2] * n * self.changes
        """How many values each entry of an observation can take."""
        self.sizes += ([game.askings] + [game.askings + 1] * n) * self._repeated + [2] * coin_bits
        self.shared = len(self.sizes)
        """How many entries come before the one that is told."""
        self._told_places = _told_places(game) if game.told else {}
        self.sizes += [len(self._told_places)] * bool(game.told)
        self._hat_places: dict[Any, int] = {hat: place for place, hat in enumerate(game.numbers)}
        self._call_places = {call: place for place, call in enumerate([*game.calls.values, None])}

        self._calls, self._asking, self._times = n + 1, 2 * n + 1, 2 * n + 2
        self._constants = self.shared
        constants = range(max(n, k + 2, m + 2))
        self._told = self._constants + len(constants)
        self._blank = np.zeros(self._told + n * bool(game.told), np.int64)
        self._blank[self._calls : self._calls + n * self.changes] = m + 1
        self._blank[self._constants : self._told] = constants
        self._windows: list[_Window | None] = [None] * n  # made late: a bot needs only its own

    def facts(self, hats: Sequence[int], coin: int, told: Iterable[tuple[int, Any]]) -> Facts:
        """Set down a round as it starts, with each hat as its place, and what seats are told."""
        facts = self._blank.copy()
        facts[: len(hats)] = hats
        for seat, value in told:
            facts[self._told + seat] = self._told_places[value]
        if bits := self.coin_bits:
            facts[self._constants - bits : self._constants] = coin >> np.arange(bits) & 1
        return facts

    def add(self, facts: Facts, calls: Iterable[tuple[int, Call]], asking: int) -> None:
        """Bring the facts up to date with some more calls."""
        for seat, call in calls:
            facts[self._calls + seat] = self._call_places[call]
            if self._repeated:
                facts[self._times + seat] += 1
        if self._repeated:
            facts[self._asking] = asking - 1

    def observe(
        self, facts: Facts, seats: Sequence[int], asked: Container[int]
    ) -> dict[str, Observation]:
        """Pick out what each seat may know, into a new array that cannot lead back to the deal."""
        observations: dict[str, Observation] = {}
        for seat in seats:
            agent, known, answering, waiting = self._windows[seat] or self._make_window(seat)
            mask = answering if seat in asked else waiting
            observations[agent] = {"observation": facts[known], "action_mask": mask}
        if not self.game.repeats:
            for seat in filter(asked.__contains__, seats):
                self._strike_repeats(observations[self.agents[seat]], facts)
        return observations

    def _strike_repeats(self, observation: Observation, facts: Facts) -> None:
        made, mask = facts[self._calls : self._asking], observation["action_mask"].copy()
        mask[made[made < len(self._guesses)]] = 0
        observation["action_mask"] = mask

    def encode(self, view: View) -> Observation:
        # The verifier samples any strategy that so much as reads the coin.
        coin = view.coin if self.coin_bits else 0
        hats = [self._hat_places.get(hat, hat) or 0 for hat in view.hats]
        facts = self.facts(hats, coin, [(view.seat, view.told)] if self.game.told else ())
        self.add(facts, view.heard, view.asking)
        return self.observe(facts, [view.seat], [view.seat])[self.agents[view.seat]]

    def call(self, seat: int, action: Any, heard: Heard) -> Call:
        """Give an action's call. One that the mask forbids is a forfeit, as at a table."""
        try:
            number = -1 if action.__class__ is bool else operator.index(action)
        except TypeError:
            number = -1
        if 0 <= number < self._always_legal:
            return self._guesses[number]
        if not 0 <= number < self.actions:
            silence = f" ({len(self._guesses)} passes)" if self.game.may_pass else ""
            raise InputError(
                f"{self.agents[seat]} chose {brief(action)}, "
                f"but an action is a whole number from 0 to {self.actions - 1}{silence}"
            )
        call = self._guesses[number] if number < len(self._guesses) else None
        return call if self.game.calls.allows(seat, call, heard) else FORFEIT

    def _make_window(self, seat: int) -> _Window:
        game, schedule, n, k = self.game, self.game.schedule, self.game.players, self.game.colours
        m = len(game.calls.values)

        def part(start: int, seats: Iterable[int], otherwise: int) -> list[int]:
            places = [self._constants + otherwise] * n
            for other in seats:
                places[other] = start + other
            return places

        known = [*part(0, schedule.sees(seat), k), self._constants + seat]
        if self.changes:
            known += part(self._calls, schedule.hears(seat), m + 1)
        if self._repeated:
            known += [self._asking, *part(self._times, schedule.hears(seat), 0)]
        known += range(self._constants - self.coin_bits, self._constants)
        known += [self._told + seat] * bool(game.told)

        actions = np.arange(self.actions)
        answering = (actions < game.calls.counts[seat]) | (game.may_pass & (actions == m))
        waiting = actions == m if self.changes else answering
        masks = (read_only(mask.astype(np.int8)) for mask in (answering, waiting))
        window = self._windows[seat] = _Window(self.agents[seat], np.array(known), *masks)
        return window


@lru_cache(maxsize=8)
def _told_places(game: Game) -> dict[Any, int]:
    if (values := possible_values(game, compiled(game).told)) is None:
        raise GameError("told: it has too many possible values to number in an observation")
    return {value: place for place, value in enumerate(values)}
