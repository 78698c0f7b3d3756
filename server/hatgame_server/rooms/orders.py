"""What a host can do to a room."""

import asyncio
from collections.abc import Sequence, Sized
from itertools import islice
from typing import TypeVar

from hatgame.errors import GameError
from hatgame.gamefile.deals import read_deals
from hatgame.text import brief, counted
from hatgame_protocol import orders
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.rooms.guests import Guest
from hatgame_server.rooms.plan import Plan, plan_table, resized
from hatgame_server.rooms.room import MAX_GUESTS, Room
from hatgame_server.table.seats import require_features

T = TypeVar("T")


async def obey(order: orders.Order, room: Room) -> None:
    """Carry out an order. Whatever has to be waited for comes first, and then it is done whole."""
    _require_open(room)
    match order:
        case orders.Arrange():
            await _arrange(order, room)
        case orders.Deal():
            _deal(order, room)
        case orders.Adjust():
            _adjust(order, room)
        case orders.Fill():
            await _fill(order.strategy, room)
        case orders.HandOver():
            await _hand_over(_guest(room, order.guest), order.strategy, room)
        case orders.Remove():
            await _remove(_guest(room, order.guest), room)
        case orders.Close():
            room.close("the host has closed the room")
            return
    room.keep()
    room.board.show()


def start(room: Room) -> None:
    if room.closed or not room.runners:
        raise RefusalError(Code.NO_TABLE, "this room has no table to start")
    for runner in room.runners:
        runner.apply(runner.table.start(runner.now()))


async def _arrange(order: orders.Arrange, room: Room) -> None:
    changes = order.model_dump(include={"game", "seconds", "rounds"}, exclude_none=True)
    request = room.plan.request.model_copy(update={**changes, "hats": None, "wait": True})
    base = await asyncio.to_thread(plan_table, request, room.plan.settings.trust)

    guests = {guest.id: guest for guest in room.guests if not guest.strategy}
    if not guests:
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
    with_bots = {plan.game for plan, group in zip(plans, groups, strict=True) if None in group}
    offers = {game: await room.services.house.choose(game, order.strategy) for game in with_bots}

    _require_open(room)
    if any(guest not in room.guests for guest in guests.values()):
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


def line_up(guests: Sequence[T], order: Sequence[T | None]) -> list[T | None]:
    """Put guests in this order. Those that it leaves out take the gaps, and then go last."""
    named = set(order)
    others = (guest for guest in guests if guest not in named)
    return [*(next(others, None) if guest is None else guest for guest in order), *others]


def spread(line: Sequence[T | None], size: int, *, fill: bool) -> list[list[T | None]]:
    """Cut a line into as few tables as `size` allows, as evenly as may be.

    With `fill`, gaps make each table up to `size`. Without, nobody is left to sit alone.
    """
    tables = -(-sum(guest is not None or not fill for guest in line) // size)
    line = list(line)
    while len(line) > tables * size:  # no table is set for gaps alone
        del line[len(line) - 1 - line[::-1].index(None)]
    if not fill:
        tables = max(1, min(tables, len(line) // 2))
    each, over = divmod(len(line), max(tables, 1))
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


def _deal(order: orders.Deal, room: Room) -> None:
    if order.table is not None and order.table >= len(room.runners):
        raise RefusalError(Code.NO_TABLE, f"this room has no table {brief(order.table)}")
    chosen = room.runners if order.table is None else [room.runners[order.table]]
    ready = [runner for runner in chosen if runner.table.state == "ready"]
    if room.paused or not ready:
        why = {
            "filling": "there are free seats; fill them, or seat those who have come",
            "playing": "the hats are still on",
            "ended": "every round has been played",
        }.get(chosen[0].table.state if chosen else "", "nobody is seated yet")
        raise RefusalError(Code.NOT_NOW, "the room is paused" if room.paused else why)
    hats = [read_deals(each.table.game, [order.hats]) if order.hats else None for each in ready]
    for runner, deal in zip(ready, hats, strict=True):
        runner.apply(runner.table.next_round(deal, runner.now()))


def _adjust(order: orders.Adjust, room: Room) -> None:
    if order.locked is not None:
        room.locked = order.locked
    if order.spoilers is not None:
        room.spoilers = order.spoilers
        for runner in room.runners:
            runner.apply(runner.table.show_spoilers(order.spoilers))
    if order.paused is not None:
        room.paused = order.paused
        for runner in room.runners:
            runner.apply(runner.table.pause(order.paused, runner.now()))


async def _fill(strategy: str | None, room: Room) -> None:
    filling = [runner for runner in room.runners if runner.table.state == "filling"]
    if not filling:
        raise RefusalError(Code.NOT_NOW, f"{counted(len(room.runners), 'table')}, no free seat")
    offers = [await room.services.house.choose(runner.table.game, strategy) for runner in filling]
    _require_open(room)
    for runner, offer in zip(filling, offers, strict=True):
        for seat in runner.table.seating.free_seats:
            bot = room.admit_bot(offer)
            bot.sit(runner, seat)
            room.greet(bot)


async def _hand_over(guest: Guest, strategy: str | None, room: Room) -> None:
    runner = guest.runner
    if runner is None or runner.table.end or guest.stand_in or guest.strategy:
        raise RefusalError(Code.NOT_NOW, "that guest has no seat to hand over")
    offer = await room.services.house.choose(runner.table.game, strategy)
    _require_open(room)
    if guest.runner is not runner or guest.stand_in:
        raise RefusalError(Code.NOT_NOW, "that guest has just left its seat")
    guest.stand_in = room.admit_bot(offer)
    guest.stand_in.sit(runner, guest.seat)
    room.greet(guest.stand_in)
    room.greet(guest)


async def _remove(guest: Guest, room: Room) -> None:
    runner = guest.runner
    if runner and not guest.stand_in and not runner.table.end:
        if any(each.stand_in is guest for each in room.guests) or (
            guest.strategy and runner.table.started
        ):
            raise RefusalError(Code.NOT_NOW, "the table needs that bot; seat everyone again")
        if not runner.table.started:
            guest.stand_up()
        elif await room.services.house.strategies():
            # Never a free seat: whoever took it might have seen this round from another.
            await _hand_over(guest, None, room)
    if guest in room.guests:
        room.guests.dismiss(guest, "the host has removed you from the room")


def _guest(room: Room, guest_id: int) -> Guest:
    for guest in room.guests:
        if guest.id == guest_id:
            return guest
    raise RefusalError(Code.NO_SEAT, f"this room has no guest {guest_id}")


def _require_open(room: Room) -> None:
    if room.closed:
        raise RefusalError(Code.NO_TABLE, "this room has closed")
