"""Local search over whole strategies, for any game that can be listed.

One seat's views at one asking share no deals. So with all other turns fixed, the best call for
each of them can be found at once, with a few passes over the deals.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.rounds import Outcomes
from hatgame.solver.deal_list import DealList, Floats, Indices, view_rows
from hatgame.solver.state import SearchState, Steps
from hatgame.view import PASS
from hatgame.views import Small, Views

Worth = Callable[[NDArray[Any], NDArray[Any]], Floats]
"""What each deal is worth, given its numbers right and wrong."""

_METHOD = "local search"
_FORGETTING = 0.01


def anneal(state: SearchState, listed: DealList) -> Steps:
    """Start afresh with ever longer runs. Some cool slowly, and some dwell on the lost deals."""
    rng, goal, counts = np.random.default_rng(0), state.goal, range(state.game.players + 1)
    scores = np.array([[goal.score(right, wrong) for wrong in counts] for right in counts])
    best, first_sweeps = (-1.0, -1.0), 10 if not goal.silent else 300 if goal.worst else 40
    for run in count():
        team = _Silent(listed, rng) if goal.silent else _Talking(listed, rng)
        sweeps, dwelling = int(first_sweeps * 1.2**run), goal.worst or run % 2
        weights = usual = np.ones(listed.size) if goal.worst else listed.shares * listed.size
        for sweep in range(sweeps):
            target = state.target if goal.worst else goal.top
            payoffs = _nearness(scores >= target) if goal.worst else scores
            heat = 0.01 if dwelling else 0.5 * 0.1 ** (sweep / sweeps)
            for _ in team.sweep(partial(_worth, payoffs, weights), heat):
                now = scores[team.right, team.wrong]
                standing = (now.min() * goal.worst, float((now * listed.shares).sum()))
                if standing > best:
                    best = standing
                    state.offer_rounds(team.rounds(), _METHOD)
                yield
            if dwelling:
                lost = scores[team.right, team.wrong] < target
                weights = weights + usual * lost + _FORGETTING * (usual - weights)


def _worth(payoffs: NDArray[Any], weights: Floats, right: Any, wrong: Any) -> Floats:
    worth: Floats = weights * payoffs[right, wrong]
    return worth


def _nearness(good: NDArray[np.bool_]) -> Floats:
    """Give a failure credit for being few changed calls away from success."""
    rights, wrongs = np.indices(good.shape)
    nearness = np.full(good.shape, -float(len(good)))
    for right in np.flatnonzero(good.any(axis=1)):
        excess = wrongs - np.flatnonzero(good[right]).max()
        nearness = np.maximum(nearness, -np.maximum(abs(rights - right), excess))
    return nearness


def _choose(gains: NDArray[Any], heat: float, rng: np.random.Generator) -> Indices:
    choices: Indices = (gains + heat * rng.gumbel(size=gains.shape)).argmax(axis=1)
    return choices


class _Silent:
    """Nobody hears anything, so a changed call changes only that seat's result."""

    def __init__(self, listed: DealList, rng: np.random.Generator) -> None:
        self._listed, self._rng = listed, rng
        game = listed.game
        self._passes = game.may_pass and not listed.goal.more_is_better
        self._calls = np.array(
            [
                rng.integers(colours, size=len(sight))[sight.ids]
                for colours, sight in zip(game.seat_colours, listed.sights, strict=True)
            ],
            np.int16,
        )
        self.right = (self._calls == listed.hats).sum(axis=0)
        self.wrong = game.players - self.right

    def sweep(self, worth: Worth, heat: float) -> Iterator[None]:
        listed = self._listed
        for seat in self._rng.permutation(listed.game.players):
            hats, sight, colours = (
                listed.hats[seat],
                listed.sights[seat],
                listed.game.seat_colours[seat],
            )
            self._count(seat, -1)
            if_wrong = worth(self.right, self.wrong + 1)
            gain = worth(self.right + 1, self.wrong) - if_wrong
            cells = sight.ids * colours + hats
            gains = np.bincount(cells, gain, len(sight) * colours).reshape(-1, colours)
            if self._passes:
                passing = np.bincount(sight.ids, worth(self.right, self.wrong) - if_wrong)
                gains = np.column_stack([passing, gains])
            self._calls[seat] = (_choose(gains, heat, self._rng) - self._passes)[sight.ids]
            self._count(seat, 1)
            yield

    def _count(self, seat: int, sign: int) -> None:
        right = self._calls[seat] == self._listed.hats[seat]
        self.right += sign * right
        self.wrong += sign * (~right & (self._calls[seat] != PASS))

    def rounds(self) -> Outcomes:
        return self._listed.replay(self._calls)


class _Talking:
    """A changed call changes what others hear, so each choice is played out to the end.

    Views are hashed into tables, since most that could be heard never are. Views that collide
    just share a call.
    """

    def __init__(self, listed: DealList, rng: np.random.Generator) -> None:
        self._listed, self._rng = listed, rng
        game = listed.game
        self._bits = (16 * listed.size).bit_length()
        self._factors = rng.integers(
            1 << 64, size=game.players * (game.askings + 1), dtype=np.uint64
        )
        self._tables: dict[tuple[int, int], Small] = {}
        for seat, colours in enumerate(game.seat_colours):
            for asking in range(1, game.askings + 1):
                table = rng.integers(colours, size=1 << self._bits, dtype=np.int16)
                table[rng.random(len(table)) < 0.7 * game.may_pass] = PASS
                self._tables[seat, asking] = table
        self._play()

    def _play(self) -> None:
        self._asked: dict[tuple[int, int], tuple[Indices, NDArray[Any]]] = {}

        def answer(views: Views, deals: Indices) -> Small:
            turn, places = (views.seat, views.asking), self._places(views)
            self._asked[turn] = deals, places
            return self._tables[turn].take(places)

        self._rounds = self._listed.play(answer)
        self.right, self.wrong = self._rounds.right, self._rounds.wrong

    def _places(self, views: Views) -> Indices:
        rows = view_rows(views).astype(np.uint64)
        hashes = self._factors[: len(rows)] @ rows
        places: Indices = (hashes >> np.uint64(64 - self._bits)).astype(np.intp)
        return places

    def _forced(self, turn: tuple[int, int], call: int, views: Views, deals: Indices) -> Any:
        now = views.seat, views.asking
        return call if now == turn else self._tables[now].take(self._places(views))

    def sweep(self, worth: Worth, heat: float) -> Iterator[None]:
        game = self._listed.game
        for turn in reversed(self._tables):
            if turn not in self._asked:
                continue
            deals, places = self._asked[turn]
            used, ids = np.unique(places, return_inverse=True)
            gains = []
            for call in range(-game.may_pass, game.seat_colours[turn[0]]):
                rounds = self._listed.play(partial(self._forced, turn, call))
                gains.append(np.bincount(ids, worth(rounds.right, rounds.wrong)[deals]))
                yield
            choices = _choose(np.column_stack(gains), heat, self._rng)
            self._tables[turn][used] = choices - game.may_pass
            self._play()
            yield

    def rounds(self) -> Outcomes:
        return self._rounds
