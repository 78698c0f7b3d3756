"""Split the seats into groups, in each of which one call tells the rest their hats."""

import math
from collections.abc import Iterable
from functools import lru_cache
from random import Random

import numpy as np

from hatgame.plans.part import Part
from hatgame.plans.policy import Policy
from hatgame.plans.sums import Relay, Sum, fixed
from hatgame.rounds import Flags
from hatgame.solver import scope
from hatgame.solver.goal import Goal
from hatgame.solver.state import SearchState, Steps

METHOD = "announcing the sum"
_MOVES_PER_SEAT = 500
_FRUITLESS_RUNS = 12


def blind_guess(goal: Goal, seat: int) -> Sum:
    odds = goal.game.supply[: goal.game.seat_colours[seat]] or goal.weights[seat]
    return fixed(seat, odds.index(max(odds)))


class Relays:
    """A group has a bit for each member, in the order of speaking. The first member leads."""

    def __init__(self, goal: Goal) -> None:
        game, schedule = goal.game, goal.game.schedule
        self._goal = goal
        self._steps = {seat: step for step, group in enumerate(schedule.groups) for seat in group}
        self._seats = seats = list(self._steps)
        sees, hears = np.zeros((2, game.players, game.players), bool)
        for seat in seats:
            sees[seat, list(schedule.sees(seat))] = hears[seat, list(schedule.hears(seat))] = True
        sees, hears = sees[np.ix_(seats, seats)], hears[np.ix_(seats, seats)]
        steps, colours = np.array([*self._steps.values()]), np.array(game.seat_colours)[seats]
        later = steps[:, None] > steps
        learns = sees | (hears & later)
        in_time = later.T | (game.askings > 1)
        self._mates = _as_bits(learns & learns.T)
        self._followers = _as_bits(sees & hears.T & in_time)
        self._told_all = _as_bits(colours[:, None] >= colours)
        self.worth = lru_cache(1 << 16)(self._worth)

    def first_fit(self) -> list[Part]:
        welcome: dict[int, int] = {}  # for each group, the seats that could join it
        for place, mates in enumerate(self._mates):
            if group := next((group for group, able in welcome.items() if able >> place & 1), 0):
                welcome[group | 1 << place] = welcome.pop(group) & mates
            else:
                welcome[1 << place] = self._followers[place] & self._told_all[place]
        return self.parts(welcome)

    def _worth(self, group: int) -> float:
        """Estimate a group's mean number right, which is minus infinity if it cannot work."""
        if not group:
            return 0
        game, (leader, *others) = self._goal.game, _members(group)
        if not others:
            return float(self._goal.chances[self._seats[leader]])
        rest = group ^ 1 << leader
        if rest & ~self._followers[leader] or any(rest & ~self._mates[p] != 1 << p for p in others):
            return -math.inf
        calls, *colours = (game.seat_colours[self._seats[place]] for place in (leader, *others))
        return 1 / calls + sum(min(1, calls / own) for own in colours) * (1 - float(game.noise))

    def parts(self, groups: Iterable[int]) -> list[Part]:
        return [self._part(members) for members in sorted(map(_members, groups)) if members]

    def _part(self, members: list[int]) -> Part:
        leader, *others = seats = tuple(self._seats[place] for place in members)
        if not others:
            return blind_guess(self._goal, leader)
        asking = 1 + (self._steps[others[0]] == self._steps[leader])
        return Relay(seats, (1, *[asking] * len(others)))


def can_regroup(goal: Goal) -> bool:
    return scope.PREDICTION.covers(goal.game) and goal.more_is_better and not goal.silent


def regroup(state: SearchState) -> Steps:
    """Anneal the groups, one seat at a time, in ever longer runs until those stop paying."""
    relays, rng, players = Relays(state.goal), Random(0), state.game.players
    best, best_run, run, worth = -1.0, 0, 0, relays.worth
    if len(relays.first_fit()) == 1 and len(set(state.goal.chances)) == 1:
        return
    while (run := run + 1) <= best_run + _FRUITLESS_RUNS:
        groups, home = [1 << place for place in range(players)], list(range(players))
        total, moves, found = sum(map(worth, groups)), run * _MOVES_PER_SEAT * players, None
        for move in range(moves):
            place, other = rng.randrange(players), rng.randrange(players)
            old, new = home[place], home[other] if move % 5 else other
            left, joined = groups[old] ^ 1 << place, groups[new] | 1 << place
            gain = worth(left) + worth(joined) - worth(groups[old]) - worth(groups[new])
            if old != new and gain >= (0.17 - 0.14 * move / moves) * math.log(1 - rng.random()):
                groups[old], groups[new], home[place], total = left, joined, new, total + gain
                if total > best + 1e-9:
                    best, best_run, found = total, run, list(groups)
            if not move % 256:
                yield
        if found:
            state.offer_ideas([(f"{METHOD} in groups", Policy(relays.parts(found)))])


def _as_bits(rows: Flags) -> list[int]:
    return [int.from_bytes(row, "little") for row in np.packbits(rows, 1, bitorder="little")]


def _members(group: int) -> list[int]:
    return [place for place in range(group.bit_length()) if group >> place & 1]
