"""The clues that a simple rule may go by, and the answers that it may give."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.plans.cases import Answer, Cases, Values
from hatgame.plans.clues import CHOICES, Clue, Kind
from hatgame.plans.part import Known, names_hats
from hatgame.plans.wording import grouped
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.solver.deal_list import DealList, Floats, Indices
from hatgame.solver.state import SearchState
from hatgame.view import PASS

Clues = tuple[Clue, ...]
Work = Generator[int, None, None]
"""A search that yields how much work each step took."""

METHOD = "a search of simple rules"
STEP = 20_000
"""The work of any step, beside its arrays' cells. Work is counted so that results repeat."""
TIE = 1e-9
MOST_TO_TIDY = 20_000
"""Rules in a table. A larger one takes too long to write out."""

_MOST_SUMS = 1100
_COLOURS_COUNTED = 4


class Answers:
    """Some answers, the simplest first, as arrays that give them all at once."""

    def __init__(self, game: Game, seat: int, sums: Sequence[Answer] = ()) -> None:
        self._among, self._guesses = tuple(range(game.players)), game.calls.counts[seat]
        fixed = map(Answer, range(PASS if game.may_pass else 0, self._guesses))
        self.all = sorted({*fixed, *sums} if names_hats(game) else fixed, key=_simplest_first)
        self._terms = list(dict.fromkeys(clue for each in self.all for _, clue in each.terms))
        self.rules = np.array([answer.rules for answer in self.all])
        self._bases = np.array([answer.base for answer in self.all])
        self._factors = np.zeros((len(self.all), len(self._terms)), int)
        for row, answer in zip(self._factors, self.all, strict=True):
            for factor, clue in answer.terms:
                row[self._terms.index(clue)] = factor

    def __len__(self) -> int:
        return len(self.all)

    def places(self, known: Known, views: int) -> Indices:
        """Give the call of each answer, by rows, in each view."""
        totals = self._bases[:, None] + self._factors @ values_of(self._terms, known, views)
        return np.where(self._bases[:, None] == PASS, PASS, totals % self._guesses)

    def picked(self, known: Known, picks: Indices) -> Indices:
        """Give the call of one answer in each view."""
        terms = self._factors[picks].T * values_of(self._terms, known, len(picks))
        bases = self._bases[picks]
        return np.where(bases == PASS, PASS, (bases + terms.sum(axis=0)) % self._guesses)


def _simplest_first(answer: Answer) -> tuple[Any, ...]:
    terms = [(-factor, clue.kind.value, clue.of) for factor, clue in answer.terms]
    return answer.rules, len(terms), answer.base, terms


def values_of(clues: Sequence[Clue], known: Known, views: int) -> Indices:
    values, among = np.zeros((len(clues), views), np.intp), tuple(range(known.game.players))
    for row, clue in zip(values, clues, strict=True):
        row[:] = clue.value(known, among)
    return values


def usable(game: Game, seats: Seats, clues: Sequence[Clue]) -> list[Clue]:
    among = tuple(range(game.players))
    return [clue for clue in clues if all(clue.fits(game, seat, among) for seat in seats)]


def counts(game: Game, kind: Kind = Kind.COUNT) -> list[Clue]:
    return [Clue(kind, colour) for colour in range(min(game.colours, _COLOURS_COUNTED))]


def sums_of(terms: Sequence[Clue], modulus: int, most_terms: int) -> Iterator[Answer]:
    """Yield the sums of ever more of these terms, for as long as there are few."""
    factors = [n if 2 * n <= modulus else n - modulus for n in range(1, modulus)]
    left = _MOST_SUMS
    for size in range(1, 1 + min(most_terms, len(terms))):
        chosen = list(combinations(terms, size))
        if (left := left - len(chosen) * len(factors) ** size * modulus) < 0:
            return
        for some, each, base in product(chosen, product(factors, repeat=size), range(modulus)):
            yield Answer(base, tuple(zip(each, some, strict=True)))


def whole_view_answers(game: Game, seats: Seats) -> Iterator[Answer]:
    """Yield the answers that treat all seats in view alike."""
    if max(len(game.sees(seat)) for seat in seats) > 1:
        yield from (Answer(0, ((1, Clue(kind)),)) for kind in CHOICES)
    hears = any(game.hears(seat) for seat in seats)
    modulus, terms = game.calls.counts[seats[0]], [Clue(Kind.HATS), *[Clue(Kind.CALLS)] * hears]
    yield from (
        each for each in sums_of(terms, modulus, 2) if all(abs(by) == 1 for by, _ in each.terms)
    )


def as_cases(game: Game, seats: Seats, clues: Clues, table: Mapping[Values, Answer]) -> Cases:
    """Make a table's commonest answer its "otherwise". In a tie, that is a pass."""
    rows = grouped((answer, values) for values, answer in sorted(table.items()))
    otherwise = max(rows, key=lambda answer: (len(rows[answer]), answer.base == PASS, rows[answer]))
    cases = tuple((answer, tuple(some)) for answer, some in rows.items() if answer != otherwise)
    return Cases(seats, tuple(range(game.players)), clues if cases else (), cases, otherwise)


def worth(listed: DealList, scores: NDArray[Any], target: int) -> Floats:
    """Say what each deal adds to the objective, in rows of all deals.

    For a guarantee, each deal counts alike, and only up to the target.
    """
    scores = scores.reshape(-1, listed.size)
    values: Floats = (
        scores.clip(max=target) / listed.size if listed.goal.worst else scores * listed.shares
    )
    return values


def target_of(state: SearchState) -> int:
    return max(1, int(state.best.value))


def promising(state: SearchState, total: float, record: float = 0) -> bool:
    """Whether a rule whose deals are `worth` so much could be the best, or the best short one.

    Short of the best, it must also beat its own search's record.
    """
    if state.goal.worst:
        return total > target_of(state) - TIE
    if total > state.best.value - TIE:
        return state.settled or total > record
    return total > max(record, state.short.value + TIE)
