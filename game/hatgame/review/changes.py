"""Find the views that a seat should answer otherwise, and what each change is worth.

A view comes up at most once in a round, and its answer has no say in whether it does. So one
replay of a turn, with another call in every deal, prices that call for all the turn's views at
once. For the same reason, the gains of different views of one turn add up.

In a sample, the best of many changes always looks good, if only by hindsight. So the first half of
the deals nominates a few, and the second half alone decides whether they gain, and how much.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import distinct
from hatgame.review.replays import Replayer, Turn
from hatgame.review.trial import WORK, Trial, beyond_luck
from hatgame.rounds import illegal
from hatgame.solver.deal_list import scores_of
from hatgame.solver.goal import Goal
from hatgame.verifier.answers import turns_of
from hatgame.verifier.intervals import Interval, Z
from hatgame.view import PASS, Call, View
from hatgame.views import Small, Views

_MOST = 20
_LEAST_SEEN = 30  # in each half of a sample: in fewer deals, a rare disaster could hide


class Change(NamedTuple):
    view: View
    call: Call
    """What the seat says now. If that varies, its commonest call other than `better`."""
    better: Call
    gain: Fraction
    interval: Interval | None
    """95%, of the gain. None when exact."""
    deal: int
    """A deal of the trial in which it gains."""


class Repair(NamedTuple):
    """All the changes found for one turn, made together."""

    turn: Turn
    views: int
    gain: Fraction
    change: Change
    """The one that gains most."""


class Changes(NamedTuple):
    best: list[Change]
    repairs: list[Repair]
    """The best first. Only an exact trial has any."""
    complete: bool
    """Whether every view that could gain was tried."""


def find_changes(trial: Trial, replayer: Replayer) -> Changes:
    game, played = trial.game, trial.played
    found, repairs, complete = list[tuple[Fraction, Change | None]](), [], trial.exact
    work, turns = WORK, int(played.last_askings.max(axis=1).sum())
    for done, (views, calls) in enumerate(turns_of(game, played)):
        search = _Search(trial, views, calls)
        others = max(1, len(search.options) - 1)
        complete &= search.narrow(replayer.affords(work // (turns - done) // others))
        if not len(search.places):
            continue
        work -= others * replayer.work(len(search.places))
        complete &= search.price(replayer)
        found += (nominees := search.nominees())
        if trial.exact and nominees and (change := nominees[0][1]):
            repairs.append(search.repair(change))
    repairs.sort(key=lambda repair: -repair.gain)
    worth = {repair.turn: repair.gain for repair in repairs}

    def promise(nominee: tuple[Fraction, Change | None]) -> tuple[Fraction, Fraction | int]:
        """Among equal gains, put first those of the seat that has most to mend."""
        gain, change = nominee
        return gain, worth.get(Turn(change.view.seat, change.view.asking), 0) if change else 0

    best = [change for _, change in sorted(found, key=promise, reverse=True)[:_MOST] if change]
    return Changes(sorted(best, key=lambda change: -change.gain), repairs, complete)


class _Search:
    """The views of one turn. A place is an index into `views`, and equal views share a kind."""

    def __init__(self, trial: Trial, views: Views, calls: Small) -> None:
        game = trial.game
        self.options = [*[PASS] * game.may_pass, *game.calls.codes[: game.calls.counts[views.seat]]]
        self.places = np.arange(views.rounds)
        self._trial, self._views, self._calls = trial, views, calls
        self._turn = Turn(views.seat, views.asking)
        self._half = trial.played.rounds // (1 if trial.exact else 2)
        self._deals = np.flatnonzero(trial.played.last_askings[views.seat] >= views.asking)
        self._kinds = distinct(views.keys())[1]

    def narrow(self, most: int) -> bool:
        """Keep the views at which most is lost, up to `most` deals. Say whether that is all."""
        trial = self._trial
        lost = self._by_kind(Goal(trial.game, "average").top - trial.scores[self._deals])
        sizes = np.bincount(self._kinds)
        hopeful = np.flatnonzero((lost > 0) & (sizes >= (1 if trial.exact else 2 * _LEAST_SEEN)))
        hopeful = hopeful[np.argsort(-lost[hopeful], kind="stable")]
        fitting = hopeful[sizes[hopeful] <= most]
        kept = fitting[sizes[fitting].cumsum() <= most]
        self.places = np.flatnonzero(np.isin(self._kinds, kept))
        self._deals, self._calls = self._deals[self.places], self._calls[self.places]
        self._kinds = distinct(self._kinds[self.places])[1]
        return len(kept) == len(hopeful)

    def price(self, replayer: Replayer) -> bool:
        """Find what each call adds to each deal's score. Say whether all could be tried."""
        trial, views, tried_all = self._trial, self._views.take(self.places), True
        self._gaps = np.zeros((len(self.options), len(self.places)), np.int16)
        for gaps, call in zip(self._gaps, self.options, strict=True):
            changed = (self._calls != call) & ~illegal(views, np.full(views.rounds, call))
            if len(deals := self._deals[changed]):
                calls = np.full(len(deals), call, np.int16)
                if again := replayer.replay(trial.played.take(deals), self._turn, calls):
                    gaps[changed] = scores_of(trial.game, again) - trial.scores[deals]
                else:
                    tried_all = False
        gains = np.array([self._by_kind(gaps) for gaps in self._gaps])
        self._better, self._gains = gains.argmax(axis=0), gains.max(axis=0).clip(0)
        return tried_all

    def repair(self, best: Change) -> Repair:
        gain = Fraction(int(self._gains.sum()), self._trial.total)
        return Repair(self._turn, int(np.count_nonzero(self._gains)), gain, best)

    def nominees(self) -> list[tuple[Fraction, Change | None]]:
        """List the likeliest changes by their promise, with None for any that proves to be luck."""
        best = np.argsort(-self._gains, kind="stable")[:_MOST]
        return [
            (Fraction(int(self._gains[kind]), self._trial.total), self._change(kind))
            for kind in best[self._gains[best] > 0]
        ]

    def _change(self, kind: int) -> Change | None:
        trial, alike = self._trial, np.flatnonzero(self._kinds == kind)
        better, gaps = self.options[self._better[kind]], self._gaps[self._better[kind], alike]
        gain, interval = Fraction(int(self._gains[kind]), trial.total), None
        if not trial.exact:
            fresh, size = gaps[self._deals[alike] >= self._half], trial.total - self._half
            if len(fresh) < _LEAST_SEEN or not beyond_luck(fresh):
                return None
            gain = Fraction(int(fresh.sum()), size)
            error = Z * math.sqrt(np.square(fresh, dtype=float).sum() - size * gain**2) / size
            interval = gain - error, gain + error
        calls, counts = np.unique(self._calls[alike], return_counts=True)
        call = int(calls[(counts * (calls != better)).argmax()])
        shown = alike[np.where(self._calls[alike] == call, gaps, -1).argmax()]
        view = next(self._views.take(self.places[[shown]]).each())
        calls_of = trial.game.calls.call
        return Change(
            view, calls_of(call), calls_of(better), gain, interval, int(self._deals[shown])
        )

    def _by_kind(self, values: NDArray[Any]) -> NDArray[Any]:
        """Add up a value for each place by the odds, over the deals that may nominate."""
        odds = self._trial.odds[self._deals] * (self._deals < self._half)
        sums = np.zeros(self._kinds.max() + 1, odds.dtype)
        np.add.at(sums, self._kinds, odds * values.astype(odds.dtype))
        return sums
