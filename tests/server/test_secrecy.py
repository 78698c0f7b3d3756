"""No player learns what the rules hide.

A random game is played in two worlds, over real websockets. They differ in all that an observer
(a seat or a watcher) may not know: unseen hats, unknowns, what others are told, the noise, unheard
calls, sealed calls, forfeits, and who has answered so far. What the observer is sent before the
result must be the same in both.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from hatgame import Game, load_game
from hatgame.calls import Calls, frozen
from hatgame.layout import layout_of
from hatgame.referees import Referees
from hatgame.round import Round
from hatgame.rounds import Rounds
from hatgame.schedule import Schedule
from hatgame.view import NO_CALL, PASS
from hatgame_protocol.errors import RefusalError
from hatgame_protocol.packed import unpack_turns
from hatgame_server.server import serve
from hatgame_server.table import plays
from hatgame_server.table.table import Table
from tests.support.formula_games import deal_odds, playable_formula_keys, told_by_python
from tests.support.games import playable_keys
from tests.support.wire import KEY, Venue

BATCH = 3
FOR_EVER = 86_400  # deadlines pass only when the test says so
SILENCE = -3
NOISY_LINE = {"players": 3, "colours": 2, "sight": "ahead", "order": "in-turn", "noise": "1/2"}
# Random games seldom have so many secrets at once.
SECRETIVE = st.just(NOISY_LINE | {"unknowns": {"x": "0..1"}, "told": "(x + hats[me]) % 2"})
GAMES = {"classic": playable_keys(), "formulas": playable_formula_keys() | SECRETIVE}


class Script(NamedTuple):
    """A seat passes until this asking, and then makes this call, or the guess at this place."""

    asking: int
    call: int


class World(NamedTuple):
    deals: list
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
def cases(draw, mode, games):
    keys = draw(games)
    game = load_game(keys)
    assume(game.calls.plain or mode != "batch")
    schedule, seats, layout = game.schedule, range(game.players), layout_of(game)
    observer = draw(st.sampled_from([*seats, None]))
    last_step = draw(st.integers(0, 2 * schedule.length)) if mode == "paced" else schedule.length

    def script(seat):
        calls = [*range(game.calls.counts[seat]), NO_CALL]
        calls += [PASS] * game.may_pass + [SILENCE] * (mode != "batch")
        return Script(draw(st.integers(1, game.askings)), draw(st.sampled_from(calls)))

    def sound(seat, script):
        """Return the guess that a listener hears by the last step, if any, and when."""
        group = next(index for index, group in enumerate(schedule.groups) if seat in group)
        step = (script.asking - 1) * len(schedule.groups) + group
        passes = script.call < 0 and game.may_pass
        return None if passes or step >= last_step else (step, max(script.call, 0))

    def rewritten(seat, original, shift):
        """`shift` is how much further the first world's noise moves this seat's guess."""
        other = script(seat)
        listeners = [s for s in seats if s != seat] if observer is None else [observer]
        audible = all(seat in schedule.hears(listener) for listener in listeners)
        if audible and shift and (heard := sound(seat, original)):
            original = Script(original.asking, (heard[1] + shift) % game.calls.counts[seat])
        same = sound(seat, other) == sound(seat, original)
        return other if seat != observer and (same or not audible) else original

    def known(deal):
        if observer is None:
            return None
        return [deal[seat] for seat in game.sees(observer)], told_by_python(game, deal, observer)

    deals = sorted(deal_odds(game))
    worlds = [World([], [], draw(st.sets(st.sampled_from(seats)))) for _ in range(2)]
    for _ in range(BATCH if mode == "batch" else 1):
        deal, scripts = draw(st.sampled_from(deals)), [script(seat) for seat in seats]
        other = draw(
            st.sampled_from([d for d in deals if d != deal and known(d) == known(deal)] or [deal])
        )
        worlds[0].deals.append(deal)
        worlds[1].deals.append(other)
        worlds[0].scripts.append(scripts)
        shifts = [layout.shift(deal, seat) - layout.shift(other, seat) for seat in seats]
        worlds[1].scripts.append(list(map(rewritten, seats, scripts, shifts)))
    return Case(keys, mode, observer, last_step, worlds)


class Performance:
    """One world, played a step at a time."""

    def __init__(self, venue, case, world):
        self.venue, self.case, self.world = venue, case, world
        self.options = {"live": case.mode in ("paced", "live"), "batch": len(world.deals)}
        formats = ["packed", "since"] * (case.last_step % 2)
        self.options["features"] = [*Game.known_features(), *formats]
        self.game = load_game(case.keys)
        self.transcript, self.turns, self.heard, self.clients = [], {}, {}, {}

    async def play(self):
        case, game = self.case, self.game
        hats = list(map(layout_of(game).values_in, self.world.deals))
        timing = {"pace" if case.mode == "paced" else "seconds": FOR_EVER}
        opened = await self.venue.open(case.keys, rounds=len(hats), hats=hats, seed=1, **timing)
        self.code = opened["code"]
        self.room = self.venue.server.lobby.room(self.code)
        # A host can choose the hats and the unknowns, but not the noise.
        deal, noisy = self.room.table.deal, np.array(self.world.deals, np.int16).T
        self.room.table.deal = lambda deals, now: deal(deals.but_with(noisy), now)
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
            heard = [[(who, said[n]) for who, said in turn["heard"]] for n in range(len(calls))]
            codes = [self.guess(seat, *each, PASS) for each in zip(calls, heard, strict=True)]
            await client.send("calls", id=turn["id"], calls=codes)
        else:
            kind = "forfeit" if calls == [NO_CALL] else "call"
            await client.send(
                kind, id=turn["id"], call=self.guess(seat, calls[0], frozen(turn["heard"]), None)
            )
        self.note(seat, await client.drain())
        return True

    def guess(self, seat, place, heard, passing):
        legal = self.game.calls.guesses(seat, heard)
        if place == NO_CALL:
            return place
        return legal[place % len(legal)] if legal and place != PASS else passing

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
                turn = unpack_turns(message) if "count" in message else message
                self.heard[who] = (self.heard[who] if "since" in turn else []) + turn["heard"]
                self.turns[who] = turn | {"heard": self.heard[who]}
            if who == self.case.observer:
                own = ["table", "token", "seconds", *["code"] * (message["type"] != "error")]
                self.transcript.append(message | dict.fromkeys(own))

    def before_the_result(self):
        kinds = [message["type"].removesuffix("s") for message in self.transcript]
        finished = self.room.table.score.rounds > 0
        assert finished or self.case.last_step < self.game.schedule.length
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

        def check(mode, games, examples):
            @settings(max_examples=examples, phases=[Phase.generate], report_multiple_bugs=False)
            @given(cases(mode, games))
            def compare(case):
                one, other = (runner.run(transcript(server, case, world)) for world in case.worlds)
                assert one == other, "leak"

            compare()

        yield check
        runner.run(stack.aclose())


@pytest.mark.parametrize("mode", ["paced", "live", "plain", "batch"])
@pytest.mark.parametrize("games", GAMES)
def test_an_observer_cannot_tell_worlds_apart(check_secrecy, games, mode):
    check_secrecy(mode, GAMES[games], 45)


def own_hat_in_the_coin(patch):
    view = Round.view
    patch(Round, "view", lambda self, seat: view(self, seat)._replace(coin=self.hats[seat]))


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


def told_what_another_is(patch):
    view = Round.view
    patch(Round, "view", lambda self, seat: view(self, seat)._replace(told=self.told[seat - 1]))


def told_an_unknown_in_a_batch(patch):
    patch(Referees, "told", lambda self, seat: self._deals[-1].copy())


def a_guess_is_heard_as_spoken(patch):
    sound_of = Calls.sound_of
    patch(
        Calls, "sound_of", lambda self, seat, code, _, heard: sound_of(self, seat, code, 0, heard)
    )


WHISPERS = st.just({"players": 3, "order": "in-turn", "hearing": "previous"})


@pytest.mark.parametrize(
    ("plant", "mode", "games"),
    [
        (own_hat_in_the_coin, "plain", playable_keys()),
        (own_hat_in_a_batch, "batch", playable_keys()),
        (watchers_hear_whispers, "live", WHISPERS),
        (an_error_counts_who_has_answered, "paced", playable_keys()),
        (a_step_names_who_is_still_in, "paced", playable_keys()),
        (told_what_another_is, "live", SECRETIVE),
        (told_an_unknown_in_a_batch, "batch", SECRETIVE),
        (a_guess_is_heard_as_spoken, "plain", SECRETIVE),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_planted_leak_is_caught(check_secrecy, monkeypatch, plant, mode, games):
    plant(monkeypatch.setattr)
    with pytest.raises(AssertionError, match=r"^leak"):
        check_secrecy(mode, games, 250)
