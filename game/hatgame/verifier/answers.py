"""Play rounds with a function that answers views, and ask it about each distinct view only once."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import distinct
from hatgame.compiled import compiled
from hatgame.dealing import Deals
from hatgame.referees import deals_at_once
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.view import NO_CALL, PASS
from hatgame.views import Small, Views

Answer = Callable[[Views], Small]
"""Makes a call for each view, with PASS for a pass and NO_CALL for a forfeit."""
Answered = tuple[Views, Small]
"""Views, and the call that was made for each."""

MOST_IN_A_CHUNK = 1 << 15  # so that 16 bits can index one
_CHUNK_CELLS = 1 << 18  # stays in a core's cache
_MOST_CALLS = 1 << 24
_UNASKED = NO_CALL - 1
_MOST_CELLS = 1 << 26  # for one seat at one asking; pages that are never touched cost nothing


def chunk_size(game: Game) -> int:
    """Say how many deals to play in step with each other."""
    in_cache = min(max(_CHUNK_CELLS // game.players, 4096), MOST_IN_A_CHUNK)
    size = max(16, min(in_cache, _MOST_CALLS // (game.players * game.askings)))
    return deals_at_once(formula_work(game), most=size)


def formula_work(game: Game) -> int:
    return compiled(game).steps if game.features else 0


def play(game: Game, deals: Deals, answer: Answer, *, strict: bool = True) -> Outcomes:
    return finish(Rounds(game, *deals, strict=strict), answer)


def finish(rounds: Rounds, answer: Answer) -> Outcomes:
    while not rounds.over:
        rounds.advance({seat: answer(rounds.views(seat)) for seat in rounds.asked()})
    return rounds.outcome()


def turns_of(game: Game, played: Outcomes) -> Iterator[Answered]:
    """Replay finished rounds, and yield each turn's views with the calls made."""
    rounds = Rounds(game, played.deal, played.coin)
    while not rounds.over:
        calls = {}
        for seat in rounds.asked():
            calls[seat] = calls_made(played, seat, rounds.step.asking)[rounds.open_rounds(seat)]
            yield rounds.views(seat), calls[seat]
        rounds.advance(calls)


def calls_made(played: Outcomes, seat: int, asking: int) -> Small:
    """Recall what a seat said at an asking. Where that did not reach it, this gives a pass."""
    return np.where(played.last_askings[seat] == asking, played.last_calls[seat], PASS)


class AnswerCache:
    """An `Answer` that passes each distinct view on to another only once.

    It is faster, since many deals share a view. It is also what makes a result exact: whatever the
    code remembers or shares between seats, its answers then form one table from views to calls.
    """

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._tables: dict[tuple[int, int], Small] = {}
        self._dicts: dict[tuple[int, int], dict[bytes, int]] = {}
        self._told_ids: dict[Any, int] = {}

    def __call__(self, views: Views) -> Small:
        game, lowest = views.game, NO_CALL if views.game.may_pass else 0
        bases = [game.colours] * len(views.visible) + [game.calls.top - lowest] * len(views.heard)
        if game.told or game.numbers or len(bases) > 26 or math.prod(bases) > _MOST_CELLS:
            return self._from_dict(views)
        rows = [*views.visible, *(calls - lowest for _, calls in views.heard)]
        cells: NDArray[Any] = np.zeros(views.rounds, np.int16)
        size = 1
        for base, row in zip(bases, rows, strict=True):
            if size < 1 << 15 <= size * base:
                cells = cells.astype(np.int32)  # as late as possible: narrow sums are quicker
            size *= base
            cells *= base
            cells += row
        return self._from_table(views, cells.astype(np.intp), size)

    def _from_table(self, views: Views, cells: NDArray[np.intp], size: int) -> Small:
        """Look up each view by its number. Calls are stored shifted, so that 0 means unasked."""
        if (views.seat, views.asking) not in self._tables:
            self._tables[views.seat, views.asking] = np.zeros(size, np.int16)
        table = self._tables[views.seat, views.asking]
        calls = table.take(cells)
        assert len(cells) <= MOST_IN_A_CHUNK
        if not calls.all():
            unasked = np.flatnonzero(calls == 0)
            # Equal views overwrite each other's marks, which picks one of each without sorting.
            gaps, marks = cells.take(unasked), ~unasked.astype(np.int16)
            table[gaps] = marks
            new = unasked.compress(table.take(gaps) == marks)
            table[cells.take(new)] = self._answer(views.take(new)) - _UNASKED
            calls = table.take(cells)
        return calls + _UNASKED

    def _from_dict(self, views: Views) -> Small:
        known = self._dicts.setdefault((views.seat, views.asking), {})
        all_keys = views.keys(self._told_ids)
        firsts, ranks = distinct(all_keys)
        keys = all_keys[firsts].tolist()
        if new := [rank for rank, key in enumerate(keys) if key not in known]:
            calls = self._answer(views.take(firsts[new])).tolist()
            known.update(zip((keys[rank] for rank in new), calls, strict=True))
        return np.fromiter(map(known.__getitem__, keys), np.int16, len(keys))[ranks]
