"""Clear away the seats and rooms that people have walked away from."""

from hatgame_server.lobby.room import Room

ROOM_SECONDS = 2 * 3600
PRACTICE_SECONDS = 15 * 60
SEAT_SECONDS = 30 * 60


def tidy(room: Room, now: float) -> None:
    people = [guest for guest in room.guests.values() if not guest.strategy]
    attended = any(guest.peer for guest in people) or any(room.board.readers.values())
    patience = PRACTICE_SECONDS if room.practice else ROOM_SECONDS
    if not attended and now - room.last_visited > patience:
        room.close("the room was abandoned")
        return
    for guest in people:
        # Once play has begun, a seat is never freed: a newcomer might have seen from another.
        table = guest.sitting and guest.sitting.table
        in_play = guest.stand_in or (table and (table.started or table.end))
        if guest.away_since and now - guest.away_since > SEAT_SECONDS and not in_play:
            if guest.sitting:
                guest.sitting.free(guest.seat)
            room.dismiss(guest)
