"""What the players think possible at each stage of a dialogue, and so what they know.

A deal's history is a number that stands for the values which `say` has announced in it, or
RULED_OUT. A seat cannot tell two deals apart if they give it the same view and have the same
history. Where all the deals can be listed, each stage holds all their histories. With no top, a
stage works a history out only when it is asked, by asking the stage before it.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from hatgame.compiled import Statement
from hatgame.errors import GameError
from hatgame.formulas import tree
from hatgame.formulas.arrays import Budget, Evaluator, Names, Truths
from hatgame.formulas.columns import Column, Index, Listed, as_listed, classes, column_of, values_at
from hatgame.formulas.kinds import in_order
from hatgame.formulas.reading import MAX_POSSIBILITIES
from hatgame.knowledge.deals import Closure, DealSet, NoTopError, Query, Tops
from hatgame.knowledge.nodes import seats_asked
from hatgame.knowledge.search import Found, Search
from hatgame.referees import Flags

RULED_OUT = -1
MAX_REMEMBERED = 3_000_000
"""Histories, over all the stages of a dialogue with no top."""

_MOST_HELD = 2_000_000  # deals that thoughts within thoughts keep in memory at once
_NOT_YET = -2
_MOST_CELLS = 1 << 28
_LONGEST_CHAIN = 500
_MOST_LINKED = 1 << 17
# In the units of `Budget`.
_PER_CALL = 50_000
_PER_CELL = 8
_PER_VALUE = 500


class Lookalikes(NamedTuple):
    """The deals that a seat cannot tell from some given ones."""

    views: Index
    """The number of each given deal's view."""
    wanted: Flags
    """Clear a view's mark once no more of its deals are needed."""
    batches: Iterable[Found]


class Stage(ABC):
    """The deals that its methods are given must not have been ruled out, except for `history`."""

    budget: Budget
    has_news: bool
    """Whether `say` may have given deals different histories."""

    @abstractmethod
    def history(self, deals: DealSet) -> Index: ...

    @abstractmethod
    def alike(self, seat: int, deals: DealSet) -> Lookalikes: ...

    @abstractmethod
    def after(self, statement: Statement) -> "Stage": ...

    @abstractmethod
    def listed(self, deals: DealSet, formula: tree.Formula) -> tuple["ListedStage", DealSet]:
        """List all that could ever bear on a formula in these deals, and find them in that list."""

    def values(self, query: Query, deals: DealSet, numbers: dict[Any, int]) -> Index:
        """Give each deal the number of the query's value in it, and enter new ones in `numbers`."""
        found, step = [np.zeros(0, np.intp)], max(1, _MOST_CELLS // query.node.steps)
        for start in range(0, len(deals), step):
            some = deals if step >= len(deals) else deals.take(np.arange(len(deals))[start:][:step])
            listed = self._evaluate(query.up_to(deals.game, some.tops), some)
            known = [numbers.setdefault(value, len(numbers)) for value in listed.values]
            found.append(np.take(known, listed.places))
        return np.concatenate(found)

    def holds(self, query: Query, deals: DealSet) -> Flags:
        places = self.values(query, deals, numbers := dict[Any, int]())
        return np.array([bool(value) for value in numbers], bool).take(places)

    def _evaluate(self, query: Query, deals: DealSet) -> Listed:
        self.budget.spend(_PER_CALL + _PER_CELL * deals.rows.size)
        try:
            column = deals.value(query, _Knower(self, query, deals))
        except _OutgrownError as error:
            return self._evaluate(query.up_to(deals.game, error.tops), deals)
        listed = as_listed(column, len(deals), query.node.kind)
        cells = 1 + len(listed.values[0]) if isinstance(listed.values[0], tuple) else 1
        self.budget.spend(len(listed.values) * cells * _PER_VALUE)
        return listed

    def _hear(self, statement: Statement, deals: DealSet, said: dict[Any, int]) -> Index:
        """Give the history that any deals have after one more statement. `said` numbers them."""
        history = self.history(deals).copy()
        left = np.flatnonzero(history != RULED_OUT)
        deals, query = deals.take(left), Query.of(statement.formula)
        if statement.manner == "say":
            places = self.values(query, deals, numbers := dict[Any, int]())
            samples, kinds = classes((history[left], places), len(left))
            pairs = values_at((history[left], Listed(places, list(numbers))), samples)
            history[left] = np.take([said.setdefault(pair, len(said)) for pair in pairs], kinds)
        elif statement.manner == "always" and len(left):
            stage, deals = self.listed(deals, statement.formula)
            for later in stage.rounds(statement.formula):
                stage = later
            history[left] = stage.history(deals)
        else:
            history[left[~self.holds(query, deals)]] = RULED_OUT
        return history


class ListedStage(Stage):
    def __init__(self, deals: DealSet, budget: Budget, history: Index | None = None) -> None:
        self.budget = budget
        self._deals = deals
        self._history = np.zeros(len(deals), np.intp) if history is None else history
        self._views: dict[int, Index] = {}
        self.has_news = bool(self._history.max(initial=0))

    def history(self, deals: DealSet) -> Index:
        return self._history.take(deals.places)

    def alike(self, seat: int, deals: DealSet) -> Lookalikes:
        every = self._deals
        self.budget.spend(_PER_CALL + _PER_CELL * len(every) * (1 + self.has_news))
        if seat not in self._views:
            self.budget.spend(_PER_CELL * every.rows.size)
            self._views[seat] = classes(every.view(seat, self.budget), len(every))[1]
        views = self._views[seat]
        if self.has_news:
            views = classes((views, self._history), len(every))[1]
        wanted = np.zeros(len(every), bool)
        wanted[asked := views.take(deals.places)] = True
        fitting = every.take(wanted.take(views) & (self._history != RULED_OUT))
        return Lookalikes(asked, wanted, [(fitting, views.take(fitting.places))])

    def after(self, statement: Statement) -> "ListedStage":
        self.budget.spend(_PER_CELL * self._deals.rows.size)
        later = ListedStage(self._deals, self.budget, self._hear(statement, self._deals, {}))
        later._views = self._views
        return later

    def listed(self, deals: DealSet, formula: tree.Formula) -> tuple["ListedStage", DealSet]:
        return self, deals

    def rounds(self, formula: tree.Formula) -> Iterator["ListedStage"]:
        """Repeat a statement, and yield the stage after each round that rules anything out."""
        stage, statement = self, Statement("true", formula)
        while not np.array_equal((later := stage.after(statement))._history, stage._history):
            yield (stage := later)


class EndlessStage(Stage):
    def __init__(
        self, budget: Budget, last: tuple["EndlessStage", Statement] | None = None
    ) -> None:
        """`last` is the stage before this one, and the statement that was made there."""
        self.budget = budget
        self._last = last
        self._room: Budget = last[0]._room if last else Budget(MAX_REMEMBERED)
        self._held: Budget = last[0]._held if last else Budget(_MOST_HELD)
        self._known: dict[Hashable, int] = {}
        self._said: dict[Any, int] = {}
        self.has_news = bool(last and (last[0].has_news or last[1].manner == "say"))

    def history(self, deals: DealSet) -> Index:
        if not self._last:
            return np.zeros(len(deals), np.intp)
        self.budget.spend(_PER_CALL + _PER_VALUE * len(deals))
        keys, (before, statement) = deals.keys(), self._last
        history = np.fromiter(map(self._known.get, keys, repeat(_NOT_YET)), np.intp, len(keys))
        if len(new := np.flatnonzero(history == _NOT_YET)):
            self._room.spend(len(new))
            history[new] = before._hear(statement, deals.take(new), self._said)
            pairs = zip(map(keys.__getitem__, new.tolist()), history[new].tolist(), strict=True)
            self._known.update(pairs)
        return history

    def alike(self, seat: int, deals: DealSet) -> Lookalikes:
        self.budget.spend(_PER_CALL + 4 * _PER_CELL * deals.rows.size)
        history = self.history(deals) if self.has_news else np.zeros(len(deals), np.intp)
        samples, views = classes((deals.view(seat, self.budget), history), len(deals))
        search, histories = Search(seat, deals.take(samples), self.budget), history[samples]

        def batches() -> Iterator[Found]:
            for found, theirs in search.batches():
                with self._held.borrowed(len(found)):
                    fits = self.history(found) == histories[theirs]
                    yield found.take(fits), theirs[fits]

        return Lookalikes(views, search.wanted, batches())

    def after(self, statement: Statement) -> "EndlessStage":
        return EndlessStage(self.budget, (self, statement))

    def listed(self, deals: DealSet, formula: tree.Formula) -> tuple[ListedStage, DealSet]:
        closure = Closure(
            deals, lambda seat, some: (d for d, _ in self.alike(seat, some).batches), self.budget
        )
        seats = seats_asked(formula.root, deals.game.players)
        for _ in range(_LONGEST_CHAIN):
            if not closure.widen(seats):
                stage = ListedStage(closure.deals, self.budget, self.history(closure.deals))
                return stage, closure.deals.take(np.arange(len(deals)))
            if len(closure.deals) > len(deals) + _MOST_LINKED:
                break
        raise NoTopError(
            f"{formula.key}: with no top, what one player thinks that another may think leads to "
            "more and more deals, so `always` may never come to rest. Write the statement out "
            "once for each round"
        )


def subject_of(query: Query, node: tree.Knowledge, seat: int, bound: Names) -> Query:
    """Give what one of a query's nodes asks a seat about."""
    if isinstance(node.subject, tuple):
        return query._replace(node=node.subject[seat], bound={"me": seat})
    return query._replace(node=node.subject, bound=bound)


class _OutgrownError(Exception):
    """A seat thinks of larger numbers than the formula around `could` was read for."""

    def __init__(self, tops: Tops) -> None:
        self.tops = tops


class _Knower(Evaluator):
    """Evaluates `could`, `knows` and `sure`, by evaluating their subjects in other deals."""

    def __init__(self, stage: Stage, query: Query, deals: DealSet) -> None:
        super().__init__(deals.names, len(deals), stage.budget)
        self._stage, self._query, self._these = stage, query, deals

    def knowledge(self, node: tree.Knowledge, names: Names, reached: Truths) -> Column:
        seats = [self.column(node.seat, names, reached)]
        column = self.each_case(self._seat, seats, node.seat.kind, reached)
        bound = {name: value for name, value in names.items() if value is not self.names.get(name)}
        places = np.zeros(self.deals, np.intp)
        values: list[Any] = [()] if node.verb == "could" else [False, True]
        samples, cases = classes(column, self.deals)
        for case, seat in enumerate(values_at(column, samples)):
            asked = np.flatnonzero((cases == case) & reached)
            if self.first_failure or not len(asked):
                continue
            alike = self._stage.alike(int(seat), deals := self._these.take(asked))
            subject = subject_of(self._query, node, int(seat), bound)
            if node.verb == "could":
                possible = self._possible(subject, alike)
                places[asked] = len(values) + np.searchsorted(list(possible), alike.views)
                values += possible.values()
                continue
            if node.verb == "sure":
                self._drop_unsure(subject, alike)
            else:
                self._drop_torn(subject, alike, deals)
            places[asked] = alike.wanted[alike.views]
        return column_of(values, places, node.kind)

    def _seat(self, seat: int) -> int:
        if seat not in range(self._these.game.players):
            raise ValueError(f"asks what seat {seat} knows, but there is no such seat")
        return seat

    def _drop_unsure(self, subject: Query, alike: Lookalikes) -> None:
        for deals, views in alike.batches:
            alike.wanted[views[~self._stage.holds(subject, deals)]] = False

    def _drop_torn(self, subject: Query, alike: Lookalikes, own: DealSet) -> None:
        """Unmark each view in which the subject has more than one value."""
        numbers, first = dict[Any, int](), np.full(len(alike.wanted), -1)
        if own.game.open_ended and tree.KNOWLEDGE not in subject.node.needs:
            # With one value in hand, the search can stop at the first deal that differs.
            first[alike.views] = self._stage.values(subject, own, numbers)
        for deals, views in alike.batches:
            found, new = self._stage.values(subject, deals, numbers), first[views] < 0
            first[views[new]] = found[new]
            alike.wanted[views[found != first[views]]] = False

    def _possible(self, subject: Query, alike: Lookalikes) -> dict[int, tuple[Any, ...]]:
        """Give the subject's values in each view, with both in order."""
        numbers, pairs = dict[Any, int](), set[tuple[int, int]]()
        for deals, views in alike.batches:
            if subject.up_to(deals.game, deals.tops) is not subject:
                raise _OutgrownError(deals.tops)
            both = views, self._stage.values(subject, deals, numbers)
            samples, _ = classes(both, len(deals))
            self.budget.spend(4 * _PER_VALUE * len(samples))
            pairs.update(values_at(both, samples))
        values, possible = list(numbers), dict[int, list[Any]]()
        for view, number in sorted(pairs):
            possible.setdefault(view, []).append(values[number])
        if (most := max(map(len, possible.values()))) > MAX_POSSIBILITIES:
            raise GameError(
                f"{subject.formula.key}: could gives {most:,} values here, and the limit is "
                f"{MAX_POSSIBILITIES:,}; knows and sure have none"
            )
        return {view: tuple(in_order(some)) for view, some in possible.items()}
