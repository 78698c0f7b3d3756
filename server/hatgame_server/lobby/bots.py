"""House bots as guests of a room."""

from contextlib import suppress

from hatgame_protocol import MAX_PLAN, VERSION, requests
from hatgame_protocol.errors import RefusalError
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.house import House, Offer
from hatgame_server.lobby.room import Room

# A house bot never resumes, so it is not told its token.
_JOIN = requests.Join(type="join", protocol=VERSION, code="", token="house")


def admit_bot(room: Room, house: House, offer: Offer) -> Guest:
    """Bring in a house bot, which has no seat yet."""
    secretive = room.practice or not room.spoilers  # "parity" would give the riddle away
    guest, _ = room.admit("bot" if secretive else offer.strategy, offer.plan[:MAX_PLAN])
    guest.strategy = offer.strategy
    connect_bot(room, house, guest)
    return guest


def connect_bot(room: Room, house: House, guest: Guest) -> None:
    peer = house.connect(room.id, guest.strategy)
    room.connect(guest, peer, _JOIN)

    def answer(message: bytes) -> None:
        with suppress(RefusalError):  # it was too slow, or has lost its seat
            request = requests.parse_request(message)
            if isinstance(request, requests.Answer):
                sitting, seat = room.place_of(peer)
                sitting.answer(seat, request)

    peer.on_message, peer.on_restart = answer, lambda: room.greet(guest)
