"""Bring back a room that a killed server left open."""

from dataclasses import replace

from hatgame.dealing import Dealer
from hatgame.dealing.legal import as_columns
from hatgame_protocol import requests
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.bots import connect_bot
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.house import House
from hatgame_server.lobby.keeper import FLAGS
from hatgame_server.lobby.plan import plan_table
from hatgame_server.lobby.practice import Practice
from hatgame_server.lobby.room import Room
from hatgame_server.lobby.services import Services
from hatgame_server.log.recovery import KeptRoom


def reopen(kept: KeptRoom, services: Services, house: House) -> Room:
    state = kept.state
    plan = plan_table(requests.Open.model_validate(state["request"]))
    room = Room(kept.id, state["code"], state["host_token_hash"], plan, services)
    room.tables_so_far = state["tables_so_far"]
    for flag in FLAGS:
        setattr(room, flag, state[flag])

    for place, (logged, secret, chosen, past) in enumerate(kept.tables):
        game, settings = logged.game, replace(logged.settings, spoilers=room.spoilers)
        dealer = Dealer(game, secret, as_columns(game, chosen) if chosen else None)
        sitting = room.add_sitting(Table(logged.id, room.code, place, game, settings), dealer)
        sitting.apply(sitting.table.recover(past, sitting.now()))
        if not sitting.table.end:
            services.announce(sitting)

    _bring_back_guests(room, kept)
    if room.closed:
        room.ended.set_result(None)
        return room
    bots = [guest for guest in room.guests.values() if guest.strategy]
    for bot in bots:
        connect_bot(room, house, bot)
        room.greet(bot)
    if state["practice"]:
        request = requests.Practise.model_validate(state["practice"])
        [person] = (guest for guest in room.guests.values() if not guest.strategy)
        room.practice = Practice(room, house, person, request, bots[0].strategy)
    return room


def _bring_back_guests(room: Room, kept: KeptRoom) -> None:
    for token_hash, state in sorted(kept.guests.items(), key=lambda pair: pair[1]["id"]):
        guest = Guest(state["id"], state["name"], token_hash, state["plan"], state["strategy"])
        room.guests[token_hash], room.next_guest_id = guest, guest.id + 1
        if state["place"] is not None:
            guest.sitting, guest.seat = room.sittings[state["place"]], state["seat"]
            if not state["stand_in"]:
                guest.sitting.guests[guest.seat] = guest
                guest.sitting.table.seating.occupants[guest.seat].plan = guest.plan
    for token_hash, state in kept.guests.items():
        room.guests[token_hash].stand_in = room.guests.get(state["stand_in"])
