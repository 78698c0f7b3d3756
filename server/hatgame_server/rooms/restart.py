"""Bring a room back from the log: after a restart, or for a look at its final score."""

import asyncio
from dataclasses import replace
from pathlib import Path

from hatgame.dealing import Dealer
from hatgame.dealing.legal import as_columns
from hatgame_protocol import notices, requests
from hatgame_server.log import records
from hatgame_server.log.recovery import KeptRoom, read_room
from hatgame_server.rooms.guests import Guest
from hatgame_server.rooms.plan import Plan, plan_table
from hatgame_server.rooms.practice import Practice
from hatgame_server.rooms.room import Room, Services
from hatgame_server.table.table import Table


async def bring_back(db: Path, room_id: str, services: Services) -> Room:
    kept, plan, dealers = await asyncio.to_thread(_prepare, db, room_id)
    state, parts = kept.state, kept.parts
    guests = {name: part for (_, name), part in parts.items() if type(part) is records.GuestState}
    kind = Practice if state.practice and not state.closed else Room
    room = kind(room_id, state.code, state.host_token_hash, plan, services)
    if any(guest.strategy for guest in guests.values()):
        await room.house.strategies()

    room.store.parts, room.tables_so_far = parts, state.tables_so_far.copy()
    room.locked, room.paused, room.spoilers = state.locked, state.paused, state.spoilers
    room.chat = state.chat
    room.closed, room.seatings = state.closed, state.seatings
    if isinstance(counter := parts.get((records.NextGuest, "")), records.NextGuest):
        room.guests.next_id = counter.id

    now = services.uptime.now()
    for place, (past, dealer) in enumerate(zip(kept.tables, dealers, strict=True)):
        logged = past.logged
        settings = replace(logged.settings, spoilers=room.spoilers)
        table = Table(logged.id, room.code, place, logged.game, settings)
        table.clock.paused = room.paused
        if isinstance(chat := parts.get((records.Chat, table.id)), records.Chat):
            table.chat.extend(map(notices.Said.model_validate, chat.lines))
        people = [each.seat for each in guests.values() if each.place == place and _plays(each)]
        first = table.recover(logged.score, past.next_deal, past.events, people, now)
        room.run_table(table, dealer, first)

    _seat(room, guests)
    bots = [guest for guest in room.guests if guest.strategy]
    for bot in bots:
        room.connect_bot(bot)
        room.greet(bot)
    if isinstance(room, Practice):
        [person] = (guest for guest in room.guests if not guest.strategy)
        request = requests.Practise.model_validate(state.practice, strict=False)
        room.call_the_coach(person, request, bots[0].strategy)
    if room.closed:
        room.ended.set_result(None)
    return room


def _plays(guest: records.GuestState) -> bool:
    return not (guest.strategy or guest.stand_in)


def _prepare(db: Path, room_id: str) -> tuple[KeptRoom, Plan, list[Dealer]]:
    kept = read_room(db, room_id)
    plan = plan_table(requests.Open.model_validate(kept.state.request))
    dealers = [
        Dealer(logged.game, secret, as_columns(logged.game, chosen) if chosen else None)
        for logged, secret, chosen, *_ in kept.tables
    ]
    return kept, plan, dealers


def _seat(room: Room, states: dict[str, records.GuestState]) -> None:
    guests = room.guests.by_token_hash
    for token_hash, state in sorted(states.items(), key=lambda pair: pair[1].id):
        guest = guests[token_hash] = Guest(state.id, state.name, token_hash, state.plan)
        guest.strategy, guest.features, guest.seat = state.strategy, state.features, state.seat
        guest.claims = state.claims
        if state.place is not None:
            guest.runner = runner = room.runners[state.place]
            if not state.stand_in:
                runner.ears[guest.seat] = guest.ears
                runner.table.seating.occupants[guest.seat].plan = guest.plan
    for token_hash, state in states.items():
        guests[token_hash].stand_in = guests.get(state.stand_in or "")
