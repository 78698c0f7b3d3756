"""What a host can do to a room."""

from hatgame.gamefile.deals import read_deals
from hatgame.text import brief, counted
from hatgame_protocol import MAX_NAME, orders
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.rooms.guests import Guest
from hatgame_server.rooms.room import Room
from hatgame_server.rooms.seating import arrange, preview
from hatgame_server.table.outbox import Peer
from hatgame_server.table.runner import Runner


async def obey(order: orders.Order, room: Room, host: Peer) -> None:
    """Carry out an order. Whatever has to be waited for comes first, and then it is done whole."""
    room.require_open()
    match order:
        case orders.Arrange(preview=True):
            room.tell(host, await preview(order, room))
            return
        case orders.Arrange():
            await arrange(order, room)
        case orders.Deal():
            _deal(order, room)
        case orders.Adjust():
            _adjust(order, room)
        case orders.Fill():
            await _fill(order.strategy, room)
        case orders.HandOver():
            await _hand_over(_guest(room, order.guest), order.strategy, room)
        case orders.GiveSeat():
            _give_seat(_guest(room, order.guest), _guest(room, order.instead_of), room)
        case orders.MoveOn():
            runner = _runner(room, order.table)
            runner.apply(runner.table.hurry(runner.now()))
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


def _deal(order: orders.Deal, room: Room) -> None:
    chosen = room.runners if order.table is None else [_runner(room, order.table)]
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
    if order.chat is not None:
        room.chat = order.chat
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
    offers = [await room.house.choose(runner.table.game, strategy) for runner in filling]
    room.require_open()
    for runner, offer in zip(filling, offers, strict=True):
        for seat in runner.table.seating.free_seats:
            bot = room.admit_bot(offer)
            bot.sit(runner, seat)
            room.greet(bot)


async def _hand_over(guest: Guest, strategy: str | None, room: Room) -> None:
    runner = guest.runner
    if runner is None or runner.table.end or guest.stand_in or guest.strategy:
        raise RefusalError(Code.NOT_NOW, "that guest has no seat to hand over")
    offer = await room.house.choose(runner.table.game, strategy)
    room.require_open()
    if guest.runner is not runner or guest.stand_in:
        raise RefusalError(Code.NOT_NOW, "that guest has just left its seat")
    # A person's friends should see whose seat it was.
    name = f"bot for {guest.name}"[:MAX_NAME] if guest.is_person else ""
    guest.stand_in = room.admit_bot(offer, name)
    guest.stand_in.sit(runner, guest.seat)
    room.greet(guest.stand_in)
    room.greet(guest)


def _give_seat(newcomer: Guest, holder: Guest, room: Room) -> None:
    """It is safe in mid-round, since a guest with no seat has seen this round from none."""
    runner, seat = holder.runner, holder.seat
    if newcomer.runner or newcomer is holder:
        raise RefusalError(Code.NOT_NOW, f"{newcomer.name or 'that guest'} has a place already")
    if runner and runner.table.end:
        raise RefusalError(Code.NOT_NOW, "that table has ended; seat everyone again")
    for guest in room.guests:  # a seat may have both its owner and a stand-in
        if guest is holder or (runner and (guest.runner, guest.seat) == (runner, seat)):
            room.guests.dismiss(guest, "the host has given your place to another device")
    newcomer.claims = None
    if runner:
        newcomer.sit(runner, seat)
    room.greet(newcomer)


async def let_go(peer: Peer, room: Room) -> None:
    """Put a bot in the seat of a person who wants to leave a table that has started."""
    if (guest := room.guests.at(peer)).round_in_play:  # leaving then would be a signal
        raise RefusalError(Code.NOT_NOW, "you can leave once the hats are off")
    await _hand_over(guest, None, room)
    room.leave(peer)


async def _remove(guest: Guest, room: Room) -> None:
    runner = guest.runner
    if runner and not guest.stand_in and not runner.table.end:
        if any(each.stand_in is guest for each in room.guests) or (
            guest.strategy and runner.table.started
        ):
            raise RefusalError(Code.NOT_NOW, "the table needs that bot; seat everyone again")
        if not runner.table.started:
            guest.stand_up()
        elif await room.house.strategies():
            # Never a free seat: whoever took it might have seen this round from another.
            await _hand_over(guest, None, room)
    if guest in room.guests:
        room.guests.dismiss(guest, "the host has removed you from the room")


def _guest(room: Room, guest_id: int) -> Guest:
    for guest in room.guests:
        if guest.id == guest_id:
            return guest
    raise RefusalError(Code.NO_SEAT, f"this room has no guest {guest_id}")


def _runner(room: Room, place: int) -> Runner:
    if place >= len(room.runners):
        raise RefusalError(Code.NO_TABLE, f"this room has no table {brief(place)}")
    return room.runners[place]
