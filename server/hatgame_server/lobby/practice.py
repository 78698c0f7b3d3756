"""One person at a table of house bots, with a coach."""

import asyncio
import random
from collections.abc import Iterator
from contextlib import suppress

from hatgame.errors import GameError
from hatgame.rules import Game
from hatgame.text import brief
from hatgame_protocol import MAX_ROUNDS, VERSION, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.lobby.bots import admit_bot
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.house import House, Offer
from hatgame_server.lobby.peer import Peer
from hatgame_server.lobby.plan import Plan, plan_table, resized
from hatgame_server.lobby.room import Room

MAX_PLAYERS = 100
MAX_COLOURS = 20
MAX_CALLS = 400
"""These three hold for those who have no key."""

_VARIED_PLAYERS = range(3, 11)
_VARIED_COLOURS = range(2, 5)


async def plan_practice(
    request: requests.Practise, house: House, keyed: bool
) -> tuple[Plan, Offer]:
    if not keyed and not isinstance(request.game, str):
        raise RefusalError(Code.WRONG_KEY, "without the server's key, practise a built-in game")
    table = requests.Open(
        type="open",
        protocol=VERSION,
        game=request.game,
        rounds=MAX_ROUNDS,
        seconds=request.seconds,
        manual=True,
        gather=True,
    )
    size = request.model_dump(include={"players", "colours"}, exclude_none=True)
    plan = await asyncio.to_thread(plan_table, table, overrides=size)
    game = plan.game
    if not keyed and (
        game.players > MAX_PLAYERS
        or game.colours > MAX_COLOURS
        or game.players * game.askings > MAX_CALLS
    ):
        raise GameError(
            f"practice is for at most {MAX_PLAYERS} players, {MAX_COLOURS} colours and "
            f"{MAX_CALLS} calls a round; choose a smaller size"
        )
    if request.seat is not None and not 0 <= request.seat < game.players:
        problem = f"there is no seat {brief(request.seat)}; seats go from 0 to {game.players - 1}"
        raise RefusalError(Code.NO_SEAT, problem)
    return plan, await house.choose(game, request.strategy)


def start_practice(
    room: Room, house: House, peer: Peer, request: requests.Practise, offer: Offer
) -> None:
    room.locked = True
    person, token = room.admit(request.name.strip() or "you")
    room.practice = Practice(room, house, person, request, offer.strategy)
    join = requests.Join(type="join", protocol=VERSION, code=room.code, token=token, live=True)
    room.connect(person, peer, join)
    room.practice.begin(room.plan, offer)


class Practice:
    def __init__(
        self, room: Room, house: House, person: Guest, request: requests.Practise, plan: str | None
    ) -> None:
        self.request = request
        self._room = room
        self._house = house
        self._guest = person
        person.coach = self._coach = house.connect(room.id, plan, coach=True)
        self._coach.on_message = self._pass_on
        self._coach.on_restart = lambda: room.greet(person)

    def begin(self, plan: Plan, offer: Offer) -> None:
        """Seat everyone at a new table, and deal."""
        players, seat = plan.game.players, self.request.seat
        seat = random.randrange(players) if seat is None else min(seat, players - 1)
        seats = [admit_bot(self._room, self._house, offer) for _ in range(players - 1)]
        seats.insert(seat, self._guest)
        self._house.cast(self._coach, offer.strategy)
        self._room.reseat([(plan, seats)])
        self._deal()

    async def next_round(self) -> None:
        variation = await self._variation() if self._ready() and self.request.vary else None
        if not self._ready():
            raise RefusalError(Code.NOT_NOW, "there is no next round to deal just now")
        if variation:
            self.begin(*variation)
        else:
            self._deal()

    def hint(self) -> None:
        self._coach.send(b'{"type":"hint"}')

    def _pass_on(self, message: bytes) -> None:
        if peer := self._guest.peer:
            self._room.outbox.send([(peer, message)])

    def _ready(self) -> bool:
        return self._room.table.state == "ready"

    def _deal(self) -> None:
        sitting = self._room.sittings[0]
        sitting.apply(sitting.table.next_round(None, sitting.now()))

    async def _variation(self) -> tuple[Plan, Offer] | None:
        """Find another size at which there is still a clever plan to follow."""
        base, now = self._room.plan, self._room.table.game
        for size in _sizes(now):
            with suppress(GameError, RefusalError):
                plan = await asyncio.to_thread(resized, base, *size)
                offer = await self._house.choose(plan.game, self.request.strategy)
                if offer.clever:
                    return plan, offer
        return None


def _sizes(now: Game) -> Iterator[tuple[int, int | None]]:
    for players in random.sample(_VARIED_PLAYERS, len(_VARIED_PLAYERS)):
        if players != now.players:
            yield players, random.choice(_VARIED_COLOURS)
            yield players, None
