"""One rule for everyone: a small table from a clue or two to an answer.

Many tables climb at once, an entry at a time, each on its own copy of the deals.
"""

import math
from collections.abc import Generator, Sequence
from itertools import combinations, count, product
from typing import Any

import numpy as np

from hatgame.compiled import compiled
from hatgame.plans.cases import Answer
from hatgame.plans.clues import Clue, Kind
from hatgame.plans.part import Known
from hatgame.plans.policy import Policy, made_legal
from hatgame.referees import places_of
from hatgame.solver.deal_list import DealList, Floats, Indices, classify, play, scores_of
from hatgame.solver.simple import menus
from hatgame.solver.simple.menus import METHOD, STEP, TIE, Answers, Clues, Work
from hatgame.solver.state import SearchState
from hatgame.views import Views

_CELLS = 40_000  # in one step, unless a single table needs more
_MOST_CELLS = 50 * _CELLS
_MOST_ENTRIES = 36
_MOST_SWEEPS = 4
_NEIGHBOURS = (Clue(Kind.NEXT), Clue(Kind.PREVIOUS))


def one_for_all(state: SearchState, listed: DealList) -> Work:
    """Try fixed answers before sums, and one clue before two. Yield the work of each step."""
    game, rng = state.game, np.random.default_rng(0)
    if len(set(game.calls.counts)) > 1:
        return
    seats = tuple(range(game.players))
    terms = menus.usable(game, seats, [*_NEIGHBOURS[: game.players - 1], Clue(Kind.TOLD)])
    terms = [clue for clue in terms if all(clue.can_be_added(game, seat) for seat in seats)]
    sums = [*menus.whole_view_answers(game, seats)]
    fixed = Answers(game, 0)
    few = Answers(game, 0, [*sums, *menus.sums_of(terms, game.calls.counts[0], 1)])
    many = Answers(game, 0, [*sums, *menus.sums_of(terms, game.calls.counts[0], 3)])
    clues = _clues(listed)
    singles, pairs = [(clue,) for clue in clues], list(combinations(clues, 2))
    if state.best.rules <= menus.MOST_TO_TIDY:
        yield from _fit(state, listed, clues, [*singles, *pairs])
    classes: list[tuple[Sequence[Clues], Answers]]
    classes = [([()], many), (singles, fixed), (singles, few), (pairs, fixed)]
    classes = classes[1::2] if game.askings > 1 else classes  # there, sums say too little of when
    for _ in count() if clues else [0]:
        for sets, answers in classes:
            for some in sets:
                if len(tables := _Tables(state, listed, some, answers)) <= _MOST_ENTRIES:
                    yield from tables.climb(rng)
                yield STEP


def _fit(state: SearchState, listed: DealList, clues: list[Clue], sets: list[Clues]) -> Work:
    """See whether the best strategy is already one rule for everyone, in disguise."""
    game, policy, turns = state.game, state.best.policy(), []

    def answer(views: Views, rounds: Indices) -> Any:
        calls = np.broadcast_to(policy.guess_many(views), len(rounds))
        values = menus.values_of(clues, Known.of_many(views), len(rounds))
        turns.append(np.vstack([values, places_of(game, calls)]))
        return calls

    listed.play(answer)
    seen = np.hstack(turns)
    yield len(turns) * STEP + 2 * seen.size
    rows = seen[:, classify(seen - seen.min()).firsts].T.tolist()
    for some in sets:
        places = [clues.index(clue) for clue in some]
        cases = {(tuple(row[place] for place in places), Answer(row[-1])) for row in rows}
        if len(table := dict(cases)) == len(cases):
            rule = menus.as_cases(game, tuple(range(game.players)), some, table)
            state.offer_policy(Policy([rule]), state.best.method)
            return


def _clues(listed: DealList) -> list[Clue]:
    game, seats = listed.game, tuple(range(listed.game.players))
    clues = [Clue(Kind.TOLD)]
    if game.askings > 1:
        clues += menus.counts(game, Kind.WAITED)
    if not listed.goal.silent:
        clues.append(Clue(Kind.GUESSED))
    if any(map(game.sees, seats)):
        alike = listed.goal.even and game.guesses_own_colour
        clues += menus.counts(game)[: 1 if game.colours == 2 else 2 if alike else None]
        clues += [Clue(Kind.COLOURS)] * (game.colours > 2)
        clues += _NEIGHBOURS[: game.players - 1]
    return menus.usable(game, seats, clues)


class _Tables:
    def __init__(
        self, state: SearchState, listed: DealList, clues: Clues, answers: Answers
    ) -> None:
        self._state, self._listed, self._clues, self._answers = state, listed, clues, answers
        self._ranges = [self._range(clue) for clue in clues]
        self._known: dict[int, tuple[Indices, Indices]] = {}
        self._used: set[int] = set()

    def __len__(self) -> int:
        return min(1 << 30, math.prod(each.stop - each.start for each in self._ranges))

    def _range(self, clue: Clue) -> range:
        game = self._listed.game
        if clue.kind is Kind.TOLD:
            ends = [end for told in compiled(game).told for end in told.root.kind.span or ()]
            return range(min(ends), max(ends) + 1)
        most_seen = max(len(game.sees(seat)) for seat in range(game.players))
        tops = {Kind.COUNT: most_seen, Kind.COLOURS: game.colours, Kind.WAITED: 1, Kind.GUESSED: 1}
        return range(1 + tops.get(clue.kind, game.colours - 1))

    def climb(self, rng: np.random.Generator) -> Work:
        game, size, options = self._listed.game, len(self), len(self._answers)
        cells = self._listed.size * game.players * game.askings * options
        if cells > _MOST_CELLS:
            return
        climbers = max(1, min(_CELLS // cells, options ** (size - 1)))
        tables = rng.integers(options, size=(climbers, size))
        for _ in range(_MOST_SWEEPS):
            before = tables.copy()
            for entry in range(size):
                totals = yield from self._improve(tables, entry)
            if (tables == before).all() or size == 1:
                break
        if menus.promising(self._state, totals.max()):
            best = np.unique(tables[totals > totals.max() - TIE], axis=0)
            policy = min(map(self._policy, best), key=lambda policy: policy.rules)
            self._state.offer_policy(policy, METHOD)

    def _improve(self, tables: Indices, entry: int) -> Generator[int, None, Floats]:
        """Give an entry its best answer. In a tie, take one that the table already has."""
        options, game = np.arange(len(self._answers)), self._listed.game
        tried = tables.repeat(len(options), axis=0)
        tried[:, entry] = np.resize(options, len(tried))
        totals = self._totals(tried).reshape(len(tables), -1)
        shared = (tried == tried[:, [entry]]).sum(axis=1).reshape(totals.shape)
        tables[:, entry] = (shared * (totals > totals.max(axis=1, keepdims=True) - TIE)).argmax(
            axis=1
        )
        turns = game.players * game.askings
        yield turns * (
            STEP // 4 + len(tried) * self._listed.size * (1 if self._listed.goal.silent else 8)
        )
        best: Floats = totals.max(axis=1)
        return best

    def _totals(self, tables: Indices) -> Floats:
        listed, size = self._listed, self._listed.size

        def answer(views: Views, rounds: Indices) -> Any:
            if listed.goal.silent and views.asking == 1:  # then all copies of a deal look alike
                if views.seat not in self._known:
                    known = Known.of_many(views.take(np.arange(size)))
                    self._known[views.seat] = (
                        self._entries(known, size),
                        self._answers.places(known, size),
                    )
                entries, places = self._known[views.seat]
                calls = places[tables[:, entries], np.arange(size)].ravel()
            else:
                entries = self._entries(known := Known.of_many(views), len(rounds))
                calls = self._answers.picked(known, tables[rounds // size, entries])
            return made_legal(views, listed.codes[calls])

        rounds = play(listed.game, np.tile(listed.deals, len(tables)), answer)
        worth = menus.worth(listed, scores_of(listed.game, rounds), menus.target_of(self._state))
        totals: Floats = worth.sum(axis=1)
        return totals

    def _entries(self, known: Known, views: int) -> Indices:
        entries = np.zeros(views, np.intp)
        for values, span in zip(
            menus.values_of(self._clues, known, views), self._ranges, strict=True
        ):
            entries = entries * len(span) + values - span.start
        self._used.update(np.flatnonzero(np.bincount(entries)).tolist())
        return entries

    def _policy(self, table: Indices) -> Policy:
        game, rows = self._listed.game, enumerate(product(*self._ranges))
        answers = {values: self._answers.all[table[n]] for n, values in rows if n in self._used}
        return Policy([menus.as_cases(game, tuple(range(game.players)), self._clues, answers)])
