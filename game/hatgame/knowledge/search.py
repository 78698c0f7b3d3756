"""Find every deal that gives a seat the same view, when the numbers have no top.

A box gives each number that the seat cannot see a range, at first with no end. What `where` and
`told` rule out is cut away, and the rest is split, until each box is empty or holds one deal. The
search is never cut off: if some box keeps its open end, the game is refused.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hatgame.compiled import compiled
from hatgame.dealing.legal import conditions
from hatgame.dealing.space import digits
from hatgame.formulas.arrays import Budget, Evaluator, TooMuchWorkError
from hatgame.formulas.columns import Column, Index, Listed, classes, values_at
from hatgame.knowledge.bounds import PRECISIONS, Arithmetic, TooLargeError
from hatgame.knowledge.deals import DealSet, NoTopError, Query, Rows, compact, open_rows
from hatgame.knowledge.narrowing import Narrower
from hatgame.layout import layout_of
from hatgame.referees import Flags
from hatgame.rules import Game

Found = tuple[DealSet, Index]
"""Deals, and which of the views each gives."""

_ENDLESS = -1
_AT_ONCE = 1 << 13
_BATCH = 1 << 19
_MOST_CELLS = 1 << 24
_PIECES = 16
_FAR = 10**30
_REACHES = (2, 16, 128, 1024)
"""Small numbers are tried first, since two deals are enough to show that a seat does not know."""


class _Boxes(NamedTuple):
    views: Index
    low: Rows
    span: Rows
    """How far each row goes above `low`, or _ENDLESS."""

    def take(self, which: Flags | Index) -> "_Boxes":
        index = np.flatnonzero(which) if which.dtype == bool else which
        return _Boxes(*(array.take(index, axis=-1) for array in self))


def _joined(parts: Sequence[_Boxes]) -> _Boxes:
    return _Boxes(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


class Search:
    def __init__(self, seat: int | None, views: DealSet, budget: Budget) -> None:
        """Prepare to search for each of the views that these deals give the seat.

        With no seat it is the reader's search, who sees nothing and stops at the tops.
        """
        self.wanted = np.ones(len(views), bool)
        """Clear a view's mark to have no more of its deals."""
        self._game, self._seat, self._views, self._budget = views.game, seat, views, budget
        self._seen = () if seat is None else views.game.sees(seat)
        self._told = None if seat is None else views.told(seat, budget)
        self._open = open_rows(views.game)
        seen = [row for row in self._seen if row in self._open]
        self._largest_seen = views.rows[seen].max(axis=0, initial=0)
        self._found: list[Found] = []
        self._waiting = 0

    def batches(self) -> Iterator[Found]:
        boxes = yield from self._exhaust(self._start(), reach=0, narrowed=False)
        spans = np.where(boxes.span > 0, boxes.span, _BATCH).min(axis=0, initial=_BATCH)
        for reach in _REACHES if spans.sum() > _AT_ONCE else ():
            boxes = yield from self._exhaust(boxes, reach)
            yield from self._flush()
        yield from self._exhaust(boxes, math.inf)
        yield from self._flush()

    def _start(self) -> _Boxes:
        """Make a box for each view and each way to fill the hidden rows that do have a top."""
        layout = layout_of(self._game)
        hidden = [row for row in range(layout.facts) if row not in self._seen]
        listed = [row for row in hidden if row not in self._open]
        sizes = tuple(layout.sizes[row] for row in listed)
        ways, count = math.prod(sizes), len(self._views)
        if ways * count * layout.facts > _MOST_CELLS:
            raise TooMuchWorkError("there are too many views to search")
        low = compact(self._views.rows).repeat(ways, axis=1)
        span = np.zeros(low.shape, np.int64)
        tops = np.array(layout.sizes)[hidden, None] - 1
        low[hidden], span[hidden] = 0, tops if self._seat is None else _ENDLESS
        low[listed], span[listed] = np.tile(digits(range(ways), sizes), count), 0
        return _Boxes(np.arange(count).repeat(ways), low, span)

    def _exhaust(
        self, boxes: _Boxes, reach: float, *, narrowed: bool = True
    ) -> Generator[Found, None, _Boxes]:
        """Search the boxes that have no end, or a number below `reach`. Return the others."""
        stack, later = [(boxes, narrowed)], [boxes.take(np.arange(0))]
        while stack:
            boxes, narrowed = stack.pop()
            if len(boxes.views) > _AT_ONCE:
                parts = np.array_split(
                    np.arange(len(boxes.views)), -(-len(boxes.views) // _AT_ONCE)
                )
                stack += ((boxes.take(part), narrowed) for part in parts)
                continue
            boxes = boxes.take(self.wanted[boxes.views])
            if not narrowed and len((boxes := self._keep_single(boxes)).views):
                boxes = self._keep_single(self._narrow(boxes))
            due = (boxes.span < 0) | ((boxes.span > 0) & (boxes.low < reach))
            chosen = np.asarray(due.any(axis=0))
            later.append(boxes.take(~chosen))
            if chosen.any():
                stack.append((self._split(boxes.take(chosen), due[:, chosen], reach), False))
            if self._waiting > _BATCH:
                yield from self._flush()
        return _joined(later)

    def _flush(self) -> Iterator[Found]:
        found, self._found, self._waiting = self._found, [], 0
        if found:
            rows = np.concatenate([deals.rows for deals, _ in found], axis=1)
            yield DealSet(self._game, rows), np.concatenate([views for _, views in found])

    def _keep_single(self, boxes: _Boxes) -> _Boxes:
        """Judge the boxes that are down to one deal, exactly. Return the others."""
        single = (boxes.span == 0).all(axis=0)
        if not single.any():
            return boxes
        views, low, _ = boxes.take(single)
        deals = DealSet(self._game, low)
        deals = deals.take(_allowed(deals, self._budget))
        if self._seat is not None and self._game.told and len(deals):
            told = _taken(self._told, views[deals.places])
            deals = deals.take(_same(deals.told(self._seat, self._budget), told, len(deals)))
        if len(deals):
            self._found.append((deals, views[deals.places]))
            self._waiting += len(deals)
        return boxes.take(~single)

    def _narrow(self, boxes: _Boxes) -> _Boxes:
        self._budget.spend(200_000 + 30 * boxes.low.size)
        for bits in PRECISIONS:
            with suppress(TooLargeError):
                return self._narrow_with(boxes, bits)
        return boxes

    def _narrow_with(self, boxes: _Boxes, bits: int) -> _Boxes:
        game, layout, count = self._game, layout_of(self._game), len(boxes.views)
        spans = {row: boxes.span[row] for row in self._open if boxes.span[row].any()}
        maths, floors = Arithmetic(spans, count, bits, self._budget), boxes.low.copy()
        floors[list(self._open)] = 0
        fixed = DealSet(game, floors).names
        values = {
            row: maths.number(boxes.low[row] + low, row if row in spans else None)
            for row, low in self._open.items()
        }
        names: dict[str, object] = {n: values[r] for n, r in layout.unknowns.items() if r in values}
        if game.numbers:
            names["hats"] = tuple(values[seat] for seat in range(layout.hats))
        fixed = {name: column for name, column in fixed.items() if name not in names}
        narrower = Narrower(maths, names, Evaluator(fixed, count, self._budget))

        formulas = compiled(game)
        truth = narrower.holds(formulas.where) if formulas.where else maths.number(1)
        if self._seat is not None and formulas.told:
            told = _taken(self._told, boxes.views)
            truth = maths.both(truth, narrower.gives(formulas.told[self._seat], self._seat, told))

        possible = np.flatnonzero(np.broadcast_to(truth.high > 0, count))
        dtype = np.int64 if bits == PRECISIONS[0] else object
        views, low, span = boxes.take(possible)
        low, span, empty = low.astype(dtype), span.astype(dtype), np.zeros(len(views), bool)
        for row in truth.least:
            ends = truth.least[row], truth.most[row]
            least, most = (np.broadcast_to(end, count)[possible] for end in ends)
            most = np.where((span[row] >= 0) & (span[row] < most), span[row], most)
            empty |= least > most
            low[row] += least.astype(dtype)
            span[row] = np.where(maths.is_finite(most), most - least, _ENDLESS)
        return _Boxes(views, compact(low), compact(span)).take(~empty)

    def _split(self, boxes: _Boxes, due: Flags, reach: float) -> _Boxes:
        """Cut each box across an endless row or else its narrowest, which may settle the rest."""
        each = np.arange(len(boxes.views))
        rows = np.where(due, boxes.span, boxes.span.max(axis=0) + 1).argmin(axis=0)
        if not reach:
            rows = self._rows_to_bound(boxes, rows)
        low, span = np.array([boxes.low[rows, each], boxes.span[rows, each]])
        if reach:
            several = (boxes.span > 0).sum(axis=0) > 1
            pieces = np.where(several, np.minimum(span + 1, _PIECES), 2).astype(np.intp)
            step = (span + 1) // pieces
            if (wide := ~several & (span // 8 > low)).any():
                pairs = zip(low[wide].tolist(), span[wide].tolist(), strict=True)
                step[wide] = [math.isqrt((start + 1) * length) for start, length in pairs]
            if reach < math.inf:
                across = low + span >= reach
                pieces, step = np.where(across, 2, pieces), np.where(across, reach - low, step)
        else:
            pieces, seen = np.full(len(each), 2), compact(self._largest_seen[boxes.views])
            # Rules often change at the largest hat in sight, so the first cut is there.
            leap = seen - low + 1 if (low <= seen).all() else (low.astype(object) + 16) ** 2
            leap = np.where(low <= seen, seen - low + 1, leap)
            step = compact(np.where(span < 0, leap, (span + 1) // 2))
        self._budget.spend(100_000 + 15 * len(boxes.low) * int(pieces.sum()))

        parents = each.repeat(pieces)
        each, step = np.arange(len(parents)), step[parents]
        piece = each - (pieces.cumsum() - pieces)[parents]
        rest = np.where(span[parents] < 0, _ENDLESS, span[parents] - piece * step)
        views, lows, spans = boxes.take(parents)
        lows, spans = (array.astype(np.result_type(array, step)) for array in (lows, spans))
        lows[rows[parents], each] += piece * step
        spans[rows[parents], each] = np.where(piece + 1 == pieces[parents], rest, step - 1)
        return _Boxes(views, compact(lows), compact(spans))

    def _rows_to_bound(self, boxes: _Boxes, rows: Index) -> Index:
        """Once an endless row has gone very far, try a narrow one, which may be what bounds it."""
        low = boxes.low[rows, np.arange(len(rows))]
        if int(low.max()) < _FAR:
            return rows
        far = low > _FAR * (self._largest_seen[boxes.views].astype(object) + 1) ** 4
        narrow = (boxes.span > 0) & (boxes.span < _AT_ONCE)
        if (stuck := far & ~narrow.any(axis=0)).any():
            deal = self._views.in_words(boxes.views[stuck.argmax()])
            raise NoTopError(
                f"open_ended: with {deal}, nothing was found "
                f"that limits the numbers which seat {self._seat} cannot see, so it may have "
                "endlessly many deals to consider. Limit them with where or told, or leave out "
                "open_ended if the players know the tops"
            )
        return np.where(far, narrow.argmax(axis=0), rows)


def lookalikes(seat: int, deals: DealSet, budget: Budget) -> Iterator[DealSet]:
    """Yield every deal that looks to a seat like one of these, before anyone has spoken."""
    samples, _ = classes(deals.view(seat, budget), len(deals))
    return (found for found, _ in Search(seat, deals.take(samples), budget).batches())


def within_tops(game: Game, budget: Budget) -> Rows:
    """List an open-ended game's legal deals in order, however many it has that are not legal."""
    nothing = DealSet(game, np.zeros((layout_of(game).facts, 1), np.int64))
    parts, room = [nothing.rows[:, :0]], Budget(_MOST_CELLS)
    for deals, _ in Search(None, nothing, budget).batches():
        room.spend(deals.rows.size)
        parts.append(deals.rows)
    rows = np.concatenate(parts, axis=1).astype(np.int16)
    return rows.take(np.lexsort(rows[::-1]), axis=1)


def _allowed(deals: DealSet, budget: Budget) -> Flags:
    """Mark the legal deals, as `dealing.legal` would if its ranges had no top."""
    game, allowed = deals.game, np.ones(len(deals), bool)
    budget.spend(100_000 + 30 * deals.rows.size)
    hats = deals.rows[: layout_of(game).hats]
    for rules, top in _classic_rules(game):
        places = compact(hats if top is None else np.minimum(hats, top))
        for _, kept in conditions(rules, places):
            allowed &= kept
    if (where := compiled(game).where) and allowed.any():
        some = deals.take(allowed)
        allowed[allowed] = Evaluator({}, len(some)).truth(some.plain(Query.of(where), budget))
    return allowed


@lru_cache(maxsize=16)
def _classic_rules(game: Game) -> list[tuple[Game, int | None]]:
    """`at_least` counts each kind of hat, so to it all that are past the top are one more kind."""
    if not (game.numbers and any(game.at_least)):
        return [(game, None)] if game.colours else []
    kinds = game.colours + 1
    counting = replace(game, colours=kinds, seat_colours=(kinds,) * game.players)
    counting = replace(counting, at_least=(*game.at_least, 0), neighbours_differ=False)
    return [(counting, game.colours), (replace(game, at_least=()), None)]


def _taken(column: Column, index: Index) -> Column:
    match column:
        case np.ndarray():
            return column.take(index)
        case Listed():
            used, places = np.unique(column.places.take(index), return_inverse=True)
            return Listed(places, [column.values[place] for place in used.tolist()])
        case tuple():
            return tuple(_taken(item, index) for item in column)
    return column


def _same(one: Column, other: Column, deals: int) -> Flags:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.asarray(one == other)
    pairs = zip(*(values_at(each, np.arange(deals)) for each in (one, other)), strict=True)
    return np.array([a == b for a, b in pairs], bool)
