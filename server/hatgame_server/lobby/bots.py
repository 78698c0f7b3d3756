"""House bots as guests of a room."""

from contextlib import suppress

from hatgame_protocol import MAX_PLAN, VERSION, requests
from hatgame_protocol.errors import RefusalError
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.house import House, Offer
from hatgame_server.lobby.room import Room


def admit_bot(room: Room, house: House, offer: Offer) -> Guest:
    """Bring in a house bot, which has no seat yet."""
    peer = house.connect(room.id, offer.strategy)
    name = offer.strategy if room.spoilers else "bot"  # "parity" would give the riddle away
    join = requests.Join(
        type="join", protocol=VERSION, code=room.code, name=name, plan=offer.plan[:MAX_PLAN]
    )
    guest = room.admit(peer, join)
    guest.strategy = offer.strategy

    def answer(message: bytes) -> None:
        with suppress(RefusalError):  # it was too slow, or has lost its seat
            request = requests.parse_request(message)
            if isinstance(request, requests.Answer):
                sitting, seat = room.place_of(peer)
                sitting.answer(seat, request)

    peer.on_message, peer.on_restart = answer, lambda: room.greet(guest)
    return guest
