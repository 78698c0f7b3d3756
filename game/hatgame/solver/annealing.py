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

from hatgame.plans.policy import Policy, made_legal
from hatgame.referees import places_of
from hatgame.rounds import Outcomes
from hatgame.solver.deal_list import DealList, Floats, Indices, following
from hatgame.solver.state import SearchState, Steps
from hatgame.view import PASS
from hatgame.views import Small, Views

Worth = Callable[[NDArray[Any], NDArray[Any]], Floats]
"""What each deal is worth, given its numbers right and wrong.

Where those do not decide the score, a win stands in for them as one right, and a loss as none.
"""

_METHOD = "local search"
_FORGETTING = 0.01


def anneal(state: SearchState, listed: DealList) -> Steps:
    """Make ever longer runs. Some cool slowly, and some dwell on the lost deals.

    Most start afresh, and a few from the best so far.
    """
    rng, goal, counts = np.random.default_rng(0), state.goal, range(state.game.players + 1)
    scores = np.array([[goal.score(right, wrong) for wrong in counts] for right in counts])
    scores = scores if goal.by_counts else np.array([[0], [1]])
    alone = goal.silent and goal.simple
    best, first_sweeps = (-1.0, -1.0), 10 if not alone else 300 if goal.worst else 40
    for run in count():
        start = state.best.policy() if run % 4 == (0 if state.given_a_start else 3) else None
        team = (_Alone if alone else _Entangled)(listed, rng, start)
        sweeps, dwelling = int(first_sweeps * 1.2**run), goal.worst or run % 2 or start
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


class _Alone:
    """Nobody hears anything and each is judged alone, so a changed call changes only one result."""

    def __init__(self, listed: DealList, rng: np.random.Generator, start: Policy | None) -> None:
        self._listed, self._rng = listed, rng
        game = listed.game
        self._passes = game.may_pass and not listed.goal.more_is_better
        seats = list(zip(game.calls.counts, listed.sights, listed.hits, strict=True))
        self._calls = np.array(
            [rng.integers(guesses, size=len(sight))[sight.ids] for guesses, sight, _ in seats],
            np.int16,
        )
        if start:
            self._calls = places_of(game, listed.play(following(start)).last_calls)
        self._cells = [
            sight.ids[hits.deals] * guesses + hits.places for guesses, sight, hits in seats
        ]
        self._marks = np.array([self._right(seat) for seat in range(game.players)])
        self.right = self._marks.sum(axis=0)
        self.wrong = (self._calls != PASS).sum(axis=0) - self.right

    def sweep(self, worth: Worth, heat: float) -> Iterator[None]:
        listed = self._listed
        for seat in self._rng.permutation(listed.game.players):
            sight, guesses = listed.sights[seat], listed.game.calls.counts[seat]
            self._count(seat, -1)
            if_wrong = worth(self.right, self.wrong + 1)
            gain = (worth(self.right + 1, self.wrong) - if_wrong).take(listed.hits[seat].deals)
            gains = np.bincount(self._cells[seat], gain, len(sight) * guesses).reshape(-1, guesses)
            if self._passes:
                passing = np.bincount(sight.ids, worth(self.right, self.wrong) - if_wrong)
                gains = np.column_stack([passing, gains])
            self._calls[seat] = (_choose(gains, heat, self._rng) - self._passes)[sight.ids]
            self._marks[seat] = self._right(seat)
            self._count(seat, 1)
            yield

    def _right(self, seat: int) -> NDArray[np.bool_]:
        (deals, places), right = self._listed.hits[seat], np.zeros(self._listed.size, bool)
        right[deals.compress(self._calls[seat].take(deals) == places)] = True
        return right

    def _count(self, seat: int, sign: int) -> None:
        right = self._marks[seat]
        self.right += sign * right
        self.wrong += sign * (~right & (self._calls[seat] != PASS))

    def rounds(self) -> Outcomes:
        return self._listed.replay(self._calls)


class _Entangled:
    """A changed call changes what others hear or how they fare, so each choice is played out.

    Views are hashed into tables, since most that could be heard never are. Views that collide
    just share a call.
    """

    def __init__(self, listed: DealList, rng: np.random.Generator, start: Policy | None) -> None:
        self._listed, self._rng = listed, rng
        game = listed.game
        self._bits = (16 * listed.size).bit_length()
        self._factors = rng.integers(
            1 << 64, size=game.players * (game.askings + 1), dtype=np.uint64
        )
        self._tables: dict[tuple[int, int], Small] = {}
        for seat, guesses in enumerate(game.calls.counts):
            for asking in range(1, game.askings + 1):
                table = listed.codes[rng.integers(guesses, size=1 << self._bits, dtype=np.int16)]
                table[rng.random(len(table)) < 0.7 * game.may_pass] = PASS
                self._tables[seat, asking] = table
        self._play(start)

    def _play(self, copied: Policy | None = None) -> None:
        self._asked: dict[tuple[int, int], tuple[Indices, NDArray[Any]]] = {}

        def answer(views: Views, deals: Indices) -> Any:
            turn, places = (views.seat, views.asking), self._places(views, deals)
            self._asked[turn] = deals, places
            if copied:
                self._tables[turn][places] = copied.guess_many(views)
            return made_legal(views, self._tables[turn].take(places))

        self._rounds = self._listed.play(answer)
        self.right, self.wrong = self._counts(self._rounds)

    def _counts(self, rounds: Outcomes) -> tuple[Any, Any]:
        by_counts = self._listed.goal.by_counts
        return (rounds.right, rounds.wrong) if by_counts else (rounds.won.view(np.int8), 0)

    def _places(self, views: Views, deals: Indices) -> Indices:
        sight = self._listed.sights[views.seat].ids[deals]
        rows = np.array([sight, *(calls for _, calls in views.heard)]).astype(np.uint64)
        hashes = self._factors[: len(rows)] @ rows
        places: Indices = (hashes >> np.uint64(64 - self._bits)).astype(np.intp)
        return places

    def _forced(self, turn: tuple[int, int], call: int, views: Views, deals: Indices) -> Any:
        now = views.seat, views.asking
        if now == turn:
            return made_legal(views, np.full(views.rounds, call, np.int16))
        return made_legal(views, self._tables[now].take(self._places(views, deals)))

    def sweep(self, worth: Worth, heat: float) -> Iterator[None]:
        game = self._listed.game
        for turn in reversed(self._tables):
            if turn not in self._asked:
                continue
            deals, places = self._asked[turn]
            used, ids = np.unique(places, return_inverse=True)
            gains, calls = (
                [],
                self._listed.codes[np.arange(-game.may_pass, game.calls.counts[turn[0]])],
            )
            for call in calls:
                rounds = self._listed.play(partial(self._forced, turn, call))
                gains.append(np.bincount(ids, worth(*self._counts(rounds))[deals]))
                yield
            choices = _choose(np.column_stack(gains), heat, self._rng)
            self._tables[turn][used] = calls[choices]
            self._play()
            yield

    def rounds(self) -> Outcomes:
        return self._rounds
