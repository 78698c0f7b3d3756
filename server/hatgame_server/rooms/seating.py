"""Seating a room's guests at as many tables as it takes."""

import asyncio
from collections.abc import Sequence, Sized
from itertools import islice
from typing import NamedTuple, TypeVar

from hatgame.errors import GameError, InputError
from hatgame_protocol import notices, orders
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.rooms.guests import Guest
from hatgame_server.rooms.plan import Plan, plan_table, resized
from hatgame_server.rooms.room import MAX_GUESTS, Room
from hatgame_server.table.seats import require_features

T = TypeVar("T")


class _Chart(NamedTuple):
    base: Plan
    guests: list[Guest]
    plans: list[Plan]
    groups: list[list[Guest | None]]
    """Who sits at each table, with None for a bot."""


async def preview(order: orders.Arrange, room: Room) -> notices.Seating:
    try:
        _, guests, _, groups = await _chart(order, room)
    except InputError as error:
        return notices.Seating(problem=str(error))
    tables = tuple((len(group) - group.count(None), group.count(None)) for group in groups)
    return notices.Seating(tables=tables, left_over=len(guests) - sum(n for n, _ in tables))


async def arrange(order: orders.Arrange, room: Room) -> None:
    base, guests, plans, groups = await _chart(order, room)
    with_bots = {plan.game for plan, group in zip(plans, groups, strict=True) if None in group}
    offers = {game: await room.house.choose(game, order.strategy) for game in with_bots}

    room.require_open()
    if any(guest not in room.guests for guest in guests):
        raise RefusalError(Code.NOT_NOW, "someone has just left; try again")
    for guest in room.guests:
        require_features(base.game, guest.features, guest.name or f"guest {guest.id}")
    tables = []
    for plan, group in zip(plans, groups, strict=True):
        for guest in filter(None, group):
            if (guest.runner.table.game if guest.runner else room.plan.game) != plan.game:
                guest.plan = ""  # it was for other rules
        tables.append((plan, [each or room.admit_bot(offers[plan.game]) for each in group]))
    room.plan = base
    room.reseat(tables)


async def _chart(order: orders.Arrange, room: Room) -> _Chart:
    changes = order.model_dump(include={"game", "seconds", "rounds"}, exclude_none=True)
    request = room.plan.request.model_copy(update={**changes, "hats": None, "wait": True})
    base = await asyncio.to_thread(plan_table, request, room.plan.settings.trust)

    guests = {
        guest.id: guest for guest in room.guests if not guest.strategy and guest.claims is None
    }
    if not guests and not order.fill:
        raise RefusalError(Code.NOT_NOW, "nobody has joined yet")
    named = [guest for guest in order.order if guest is not None]
    if len(set(named)) < len(named):
        raise RefusalError(Code.BAD_MESSAGE, "order: it names a guest twice")
    wanted = [None if guest is None else guests.get(guest) for guest in order.order]
    line = line_up(list(guests.values()), wanted)
    if len(line) < 2 and not order.fill:
        raise RefusalError(Code.NOT_NOW, "one player is not a table; wait, or fill it with bots")
    size, first = order.size or base.game.players, len(room.tables_so_far)
    groups = spread(line, size, fill=order.fill)
    if sum(map(len, groups)) > MAX_GUESTS:
        raise RefusalError(Code.TABLE_FULL, f"a room holds at most {MAX_GUESTS:,} guests")
    try:
        plans = await asyncio.to_thread(_plan_each, base, groups, first)
    except GameError:
        if order.fill or len(line) < size:
            raise
        # The rules allow no smaller table, so those left over wait.
        groups = spread(line[: len(line) - len(line) % size], size, fill=False)
        plans = await asyncio.to_thread(_plan_each, base, groups, first)
    return _Chart(base, list(guests.values()), plans, groups)


def line_up(guests: Sequence[T], order: Sequence[T | None]) -> list[T | None]:
    """Put guests in this order. Those that it leaves out take the gaps, and then go last."""
    named = set(order)
    others = (guest for guest in guests if guest not in named)
    return [*(next(others, None) if guest is None else guest for guest in order), *others]


def spread(line: Sequence[T | None], size: int, *, fill: bool) -> list[list[T | None]]:
    """Cut a line into as few tables as `size` allows, as evenly as may be.

    With `fill`, gaps make each table up to `size`. Without, nobody is left to sit alone.
    """
    tables = max(1, -(-sum(guest is not None or not fill for guest in line) // size))
    line = list(line)
    while len(line) > tables * size:  # no table is set for gaps alone
        del line[len(line) - 1 - line[::-1].index(None)]
    if not fill:
        tables = max(1, min(tables, len(line) // 2))
    each, over = divmod(len(line), tables)
    guests = iter(line)
    groups = [list(islice(guests, each + (table < over))) for table in range(tables)]
    return [group + [None] * (size - len(group)) * fill for group in groups]


def _plan_each(base: Plan, groups: Sequence[Sized], first: int) -> list[Plan]:
    return [_plan_one(base, len(group), number) for number, group in enumerate(groups, first)]


def _plan_one(base: Plan, players: int, number: int) -> Plan:
    # With one seed for all, each table's results would give away another's deals.
    seed = None if base.request.seed is None else f"{base.request.seed}/{number}"
    try:
        return resized(base, players, seed=seed)
    except GameError as error:
        cause = f" ({str(error).partition('): ')[2]})" if base.game.features else ""
        raise GameError(
            f"{base.game.name} is for {base.game.players} players, and its rules do not stretch to "
            f"{players}{cause}; keep its size and fill the seats with bots"
        ) from None
