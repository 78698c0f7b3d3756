"""No player learns what the rules hide.

A random game is played in two worlds, over real websockets. They differ in all that an observer
(a seat or a watcher) may not know: unseen hats, unheard calls, sealed calls, forfeits, and who has
answered so far. What the observer is sent before the result must be the same in both.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hatgame import load_game
from hatgame.round import Round
from hatgame.rounds import Rounds
from hatgame.schedule import Schedule
from hatgame.view import NO_CALL, PASS
from hatgame_protocol.errors import RefusalError
from hatgame_server.server import serve
from hatgame_server.table import plays
from hatgame_server.table.table import Table
from tests.support.games import odds, playable_keys
from tests.support.wire import KEY, Venue

BATCH = 3
FOR_EVER = 86_400  # deadlines pass only when the test says so
SILENCE = -3


class Script(NamedTuple):
    """A seat passes until this asking, and then makes this call."""

    asking: int
    call: int


class World(NamedTuple):
    hats: list
    scripts: list
    """For each round, a script for each seat."""
    early: set
    """The seats that answer before the observer pries."""


class Case(NamedTuple):
    keys: dict
    mode: str
    observer: int | None
    last_step: int
    """Calls that the observer will hear may differ from here on, so it stops before they open."""
    worlds: list


@st.composite
def cases(draw, mode):
    keys = draw(playable_keys())
    game = load_game(keys)
    schedule, seats = game.schedule, range(game.players)
    observer = draw(st.sampled_from([*seats, None]))
    last_step = draw(st.integers(0, 2 * schedule.length)) if mode == "paced" else schedule.length

    def script(seat):
        calls = [*range(game.seat_colours[seat]), NO_CALL]
        calls += [PASS] * game.may_pass + [SILENCE] * (mode != "batch")
        return Script(draw(st.integers(1, game.askings)), draw(st.sampled_from(calls)))

    def sound(seat, script):
        """Return the guess that a listener hears by the last step, if any, and when."""
        group = next(index for index, group in enumerate(schedule.groups) if seat in group)
        step = (script.asking - 1) * len(schedule.groups) + group
        passes = script.call < 0 and game.may_pass
        return None if passes or step >= last_step else (step, max(script.call, 0))

    def rewritten(seat, original):
        other = script(seat)
        listeners = [s for s in seats if s != seat] if observer is None else [observer]
        audible = all(seat in schedule.hears(listener) for listener in listeners)
        same = sound(seat, other) == sound(seat, original)
        return other if seat != observer and (same or not audible) else original

    deals = sorted(odds(game))
    visible = () if observer is None else schedule.sees(observer)
    worlds = [World([], [], draw(st.sets(st.sampled_from(seats)))) for _ in range(2)]
    for _ in range(BATCH if mode == "batch" else 1):
        deal, scripts = draw(st.sampled_from(deals)), [script(seat) for seat in seats]
        alike = [d for d in deals if d != deal and all(d[s] == deal[s] for s in visible)]
        worlds[0].hats.append(deal)
        worlds[1].hats.append(draw(st.sampled_from(alike or [deal])))
        worlds[0].scripts.append(scripts)
        worlds[1].scripts.append([rewritten(seat, scripts[seat]) for seat in seats])
    return Case(keys, mode, observer, last_step, worlds)


class Performance:
    """One world, played a step at a time."""

    def __init__(self, venue, case, world):
        self.venue, self.case, self.world = venue, case, world
        self.options = {"live": case.mode in ("paced", "live"), "batch": len(world.hats)}
        self.transcript, self.turns, self.clients = [], {}, {}

    async def play(self):
        case, game, hats = self.case, load_game(self.case.keys), self.world.hats
        timing = {"pace" if case.mode == "paced" else "seconds": FOR_EVER}
        opened = await self.venue.open(case.keys, rounds=len(hats), hats=hats, seed=1, **timing)
        self.code = opened["code"]
        self.room = self.venue.server.lobby.room(self.code)
        for who in [None, *range(game.players)]:
            await self.connect(who)
        for index in range(game.schedule.length):
            await self.collect()
            if self.room.table.end or not await self.step(index, game.schedule.step(index)):
                break
        await self.collect()
        self.room.close("")
        return self.before_the_result()

    async def step(self, index, step):
        observer, paced = self.case.observer, self.case.mode == "paced"
        asked = [s for s in step.seats if self.turns.get(s, {}).get("asking") == step.asking]
        # Without a pace, the step must stay open while the observer pries: so it answers last.
        early = [seat for seat in asked if seat in self.world.early and seat != observer]
        late = sorted(set(asked) - set(early), key=lambda seat: seat == observer)
        answered = [await self.answer(seat) for seat in early]
        if paced or observer in asked:
            await self.pry()
        answered += [await self.answer(seat) for seat in late]
        if paced:
            await self.pry()
        if index == self.case.last_step:
            return False
        if paced or not all(answered):
            self.venue.run_out_the_clock(self.code)
        return True

    async def answer(self, seat):
        turn, client = self.turns.pop(seat), self.clients[seat]
        scripts = [self.world.scripts[n - 1][seat] for n in turn.get("rounds", [1])]
        calls = [script.call if script.asking == turn["asking"] else PASS for script in scripts]
        if calls == [SILENCE]:
            return False
        if turn["type"] == "turns":
            await client.send("calls", id=turn["id"], calls=calls)
        else:
            kind = "forfeit" if calls == [NO_CALL] else "call"
            await client.send(kind, id=turn["id"], call=None if calls == [PASS] else calls[0])
        self.note(seat, await client.drain())
        return True

    async def pry(self):
        """Provoke every error that a turn id can, and then come back on a new connection."""
        observer = self.case.observer
        for turn in range(5):
            await self.clients[observer].send("call", id=turn, call=99)
        self.note(observer, await self.clients[observer].drain())
        await self.connect(observer)
        self.note(observer, await self.clients[observer].drain())

    async def connect(self, who):
        if who is None:
            client = await self.venue.watch(self.code)
        else:
            token = self.clients[who].welcome["token"] if who in self.clients else None
            client = await self.venue.join(self.code, seat=who, token=token, **self.options)
        self.clients[who] = client
        self.note(who, [client.welcome])

    async def collect(self):
        while self.room.table.wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        for who, client in self.clients.items():
            self.note(who, await client.drain())

    def note(self, who, messages):
        for message in messages:
            if message["type"] in ("turn", "turns"):
                self.turns[who] = message
            if who == self.case.observer:
                own = ["table", "token", "seconds", *["code"] * (message["type"] != "error")]
                self.transcript.append(message | dict.fromkeys(own))

    def before_the_result(self):
        kinds = [message["type"].removesuffix("s") for message in self.transcript]
        finished = self.room.table.score.rounds > 0
        assert finished or self.case.last_step < load_game(self.case.keys).schedule.length
        return self.transcript[: kinds.index("result")] if finished else self.transcript


@pytest.fixture
def check_secrecy(db, monkeypatch):
    monkeypatch.setattr(plays, "FIRST_BATCH", BATCH)

    async def transcript(server, case, world):
        async with AsyncExitStack() as stack:
            return await Performance(Venue(server.url, stack, server), case, world).play()

    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        server = runner.run(stack.enter_async_context(serve(db=db, key=KEY, port=0)))

        def check(mode, examples):
            @settings(max_examples=examples, phases=[Phase.generate], report_multiple_bugs=False)
            @given(cases(mode))
            def compare(case):
                one, other = (runner.run(transcript(server, case, world)) for world in case.worlds)
                assert one == other, "leak"

            compare()

        yield check
        runner.run(stack.aclose())


@pytest.mark.parametrize("mode", ["paced", "live", "plain", "batch"])
def test_an_observer_cannot_tell_worlds_apart(check_secrecy, mode):
    check_secrecy(mode, 63)


def own_hat_in_the_coin(patch):
    view = Round.view
    patch(Round, "view", lambda self, seat: view(self, seat)._replace(coin=self._hats[seat]))


def own_hat_in_a_batch(patch):
    views = Rounds.views
    patch(Rounds, "views", lambda self, seat: replace(views(self, seat), coin=self._deals[seat]))


def watchers_hear_whispers(patch):
    patch(Schedule, "heard_by_all", lambda self, speaker: True)


def an_error_counts_who_has_answered(patch):
    answer = Table.answer

    def leaky(self, *event):
        try:
            return answer(self, *event)
        except RefusalError as error:
            raise RefusalError(error.code, f"{len(self._turns.owing)} to go") from None

    patch(Table, "answer", leaky)


def a_step_names_who_is_still_in(patch):
    step = plays.Single.step

    def leaky(play, seconds):
        return step(play, seconds).model_copy(update={"seats": tuple(play.engine.asked())})

    patch(plays.Single, "step", leaky)


@pytest.mark.parametrize(
    ("plant", "mode"),
    [
        (own_hat_in_the_coin, "plain"),
        (own_hat_in_a_batch, "batch"),
        (watchers_hear_whispers, "live"),
        (an_error_counts_who_has_answered, "paced"),
        (a_step_names_who_is_still_in, "paced"),
    ],
)
def test_a_planted_leak_is_caught(check_secrecy, monkeypatch, plant, mode):
    plant(monkeypatch.setattr)
    with pytest.raises(AssertionError, match=r"^leak"):
        check_secrecy(mode, 250)
