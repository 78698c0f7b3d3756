"""One person at a table of house bots, with a coach."""

import asyncio
import json
import random
from collections.abc import Iterator
from contextlib import suppress

from hatgame.errors import GameError
from hatgame.gamefile import Vet, any_size, built_in_games, small
from hatgame.rules import Game
from hatgame.text import brief, word
from hatgame.words import size_in_words
from hatgame_protocol import MAX_ROUNDS, VERSION, notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.log.records import RoomState
from hatgame_server.rooms.guests import Guest
from hatgame_server.rooms.house import House, Offer
from hatgame_server.rooms.plan import Plan, plan_table, resized
from hatgame_server.rooms.room import Room, implied_join
from hatgame_server.table.outbox import Peer
from hatgame_server.table.seats import require_features

_VARIED_PLAYERS = range(3, 11)
_VARIED_COLOURS = range(2, 5)


async def plan_practice(
    request: requests.Practise, house: House, keyed: bool
) -> tuple[Plan, Offer]:
    vet: Vet = any_size
    if not keyed:
        classic = word(request.game) in built_in_games()
        vet = small.require_small if classic else small.require_cheap
    if not keyed and not isinstance(request.game, str):
        if len(json.dumps(request.game, ensure_ascii=False)) > small.MAX_TEXT:
            problem = f"a game may hold at most {small.MAX_TEXT:,} characters"
            raise GameError(f"without the server's key, {problem}")
        if request.vary:
            raise RefusalError(Code.WRONG_KEY, "without the server's key, vary a built-in game")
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
    plan = await asyncio.to_thread(plan_table, table, overrides=size, vet=vet)
    game = plan.game
    if request.seat is not None and not 0 <= request.seat < game.players:
        problem = f"there is no seat {brief(request.seat)}; seats go from 0 to {game.players - 1}"
        raise RefusalError(Code.NO_SEAT, problem)
    require_features(game, request.features)
    if request.vary and game.features and not await asyncio.to_thread(_stretches, plan):
        raise GameError(
            f"{game.name} is for {game.players} players, and its rules stretch to no other size; "
            "practise it without varying"
        )
    offer = await house.choose(game, request.strategy, lesson=True)
    if request.person and not (offer.clever or request.strategy):
        raise GameError(
            f"the coach has no plan to teach for {size_in_words(game)}: it knows no good one "
            "that a person could follow. Try another size"
        )
    return plan, offer


def log_bytes(plan: Plan) -> int:
    """Estimate what a round adds to the log. Each may be at a new table, in another seat."""
    return 2000 + len(json.dumps(plan.game.to_json())) + 200 * plan.game.players


class Practice(Room):
    ABANDONED_SECONDS = 15 * 60
    _offer: Offer | None = None
    """A restart forgets it."""

    @property
    def hosted(self) -> bool:
        return False

    @property
    def house(self) -> House:
        return self.services.visitors_house

    def start(self, peer: Peer, request: requests.Practise, offer: Offer) -> None:
        self.locked = True
        person, token = self.guests.admit(request.name.strip() or "you")
        self.call_the_coach(person, request, offer.strategy)
        self.guests.connect(person, peer, implied_join(token, request.features, live=True))
        self._begin(self.plan, offer)
        if not request.person:
            self._deal()

    def call_the_coach(self, person: Guest, request: requests.Practise, plan: str | None) -> None:
        self._person, self._request = person, request
        person.coach = self._coach = self.house.connect(self.id, plan, coach=True)
        self._coach.on_message = self._pass_on
        self._coach.on_restart = lambda: self.greet(person)

    async def next_round(self) -> None:
        request, table = self._request, None
        if self._ready() and (self.table.started or not request.person):
            if request.vary:
                table = await self._variation()
            elif request.person and request.seat is None:
                table = await self._another_seat()
        if not self._ready():
            raise RefusalError(Code.NOT_NOW, "there is no next round to deal just now")
        if table:
            self._begin(*table)
        if not (table and request.vary and request.person):  # who has new rules to read
            self._deal()

    def greet(self, guest: Guest) -> None:
        super().greet(guest)
        if (offer := self._offer) and guest.peer and not guest.strategy:
            lesson = notices.Lesson(strategy=offer.strategy, note=offer.note, equals=offer.equals)
            self.tell(guest.peer, lesson)

    def needs_a_stand_in(self, peer: Peer) -> bool:
        return False

    def hint(self) -> None:
        self._coach.send("hint", b'{"type":"hint"}')

    def leave(self, peer: Peer) -> None:
        self.guests.at(peer)
        self.close("the practice is over")

    def close(self, why: str) -> None:
        """Nobody else has its link, and visitors come without limit, so the log forgets it."""
        self.store.forget(RoomState)
        self.store.log = None
        super().close(why)

    def _state(self) -> RoomState:
        # It may go through any number of tables, and has no host to ask for them.
        practice = self._request.model_dump(exclude={"key"})
        return super()._state()._replace(practice=practice, tables_so_far=[])

    def _begin(self, plan: Plan, offer: Offer) -> None:
        """Seat everyone at a new table."""
        players, seat = plan.game.players, self._request.seat
        others = [each for each in range(players) if not self.runners or each != self._person.seat]
        seat = random.choice(others) if seat is None else min(seat, players - 1)
        bots = [guest for guest in self.guests if guest.strategy and offer == self._offer]
        seats = bots[: players - 1]
        seats += [self.admit_bot(offer, "bot") for _ in range(players - 1 - len(seats))]
        self._offer = offer
        seats.insert(seat, self._person)
        self.house.cast(self._coach, offer.strategy)
        self.reseat([(plan, seats)])

    def _pass_on(self, kind: str, message: bytes) -> None:
        if peer := self._person.peer:
            self.outbox.send([(peer, kind, message)])

    def _ready(self) -> bool:
        return self.table.state == "ready"

    def _deal(self) -> None:
        [runner] = self.runners
        runner.apply(runner.table.next_round(None, runner.now()))

    async def _another_seat(self) -> tuple[Plan, Offer]:
        """The same game needs a new plan all the same, or its deals would come round again."""
        plan = await asyncio.to_thread(plan_table, self.plan.request)
        return plan, await self.house.choose(plan.game, self._request.strategy, lesson=True)

    async def _variation(self) -> tuple[Plan, Offer] | None:
        """Find another size at which there is still a clever plan to follow."""
        base, now = self.plan, self.table.game
        for size in _sizes(now):
            with suppress(GameError, RefusalError):
                plan = await asyncio.to_thread(resized, base, *size)
                offer = await self.house.choose(plan.game, self._request.strategy)
                if offer.clever:  # the solver is not asked, since a round must follow at once
                    return plan, await self.house.choose(plan.game, offer.strategy, lesson=True)
        return None


def _sizes(now: Game) -> Iterator[tuple[int, int | None]]:
    for players in random.sample(_VARIED_PLAYERS, len(_VARIED_PLAYERS)):
        if players != now.players:
            if now.guesses_own_colour:  # other colours would replace numbers, or spoil choices
                yield players, random.choice(_VARIED_COLOURS)
            yield players, None


def _stretches(plan: Plan) -> bool:
    for size in _sizes(plan.game):
        with suppress(GameError):
            resized(plan, *size)
            return True
    return False
