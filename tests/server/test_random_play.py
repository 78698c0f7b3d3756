"""Random legal and illegal actions, restarts included, against a real server.

Nobody may be shown more of a round than one seat's view, and the log must have every result.
"""

import asyncio
import json
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from websockets.exceptions import ConnectionClosed

from hatgame import Game
from hatgame_server.log.reader import read_log
from tests.support.games import playable_keys
from tests.support.venues import open_venue
from tests.support.wire import as_if_killed

anyone, ids = st.integers(0, 100), st.integers(0, 9)
nonsense = (
    st.none() | st.integers(-2, 5) | st.text(max_size=2) | st.lists(st.integers(0, 1), max_size=3)
)
TYPES = [
    "call",
    "calls",
    "forfeit",
    "say",
    "leave",
    "join",
    "watch",
    "host",
    "ready",
    "hint",
    "rename",
    "give_seat",
    "move_on",
    "deal",
    "arrange",
    "remove",
    "close",
    "start",
]
FIELDS = ["id", "call", "calls", "text", "name", "seat", "token", "code", "guest", "table", "hats"]
FIELDS += ["size", "instead_of"]


class Guest:
    def __init__(self):
        self.client = self.token = self.welcome = self.turn = None


class Evening(RuleBasedStateMachine):
    totals = defaultdict(int)  # noqa: RUF012

    @initialize(keys=playable_keys(), people=st.integers(2, 6), manual=st.booleans())
    def open(self, keys, people, manual):
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.db = Path(self.stack.enter_context(TemporaryDirectory())) / "0.db"
        self.guests, self.results, self.views, self.seats = [], {}, [], {}
        self.venue = self.run(self.stack.enter_async_context(open_venue(self.db)))
        self.code, self.host, _ = self.run(self.venue.room(keys, manual=manual, seconds=86_400))
        for _ in range(max(people, keys["players"])):
            self.arrive()
        self.give({"type": "arrange"})
        self.give({"type": "deal"})

    def run(self, work):
        return self.runner.run(work)

    def teardown(self):
        if hasattr(self, "runner"):
            self.run(self.stack.aclose())
            self.runner.close()

    def pick(self, number):
        return self.guests[number % len(self.guests)]

    def say(self, guest, kind, /, **fields):
        with suppress(ConnectionClosed):
            self.run(guest.client.send(kind, **fields))

    def connect(self, guest):
        guest.client = self.run(self.venue.connect())
        self.say(guest, "join", protocol=1, code=self.code, token=guest.token, live=True)
        self.listen(guest)

    @precondition(lambda self: len(self.guests) < 10)
    @rule()
    def arrive(self):
        self.guests.append(guest := Guest())
        self.connect(guest)

    @rule(who=anyone)
    def reconnect(self, who):
        self.listen(self.pick(who))
        self.connect(self.pick(who))

    @rule(who=anyone, call=st.none() | st.integers(-1, 3))
    def answer(self, who, call):
        guest = self.pick(who)
        self.say(guest, "call", id=guest.turn["id"] if guest.turn else 1, call=call)

    @rule(steps=st.integers(1, 4))
    def all_answer(self, steps):
        for guest in self.guests * steps:
            self.listen(guest)
            if guest.turn:
                self.say(guest, "call", id=guest.turn["id"], call=0)

    @rule(
        who=anyone,
        kind=st.sampled_from(TYPES),
        fields=st.dictionaries(st.sampled_from(FIELDS), nonsense),
    )
    def babble(self, who, kind, fields):
        self.say(self.pick(who), kind, protocol=1, **fields)

    @rule(
        order=st.fixed_dictionaries({"type": st.just("deal")})
        | st.fixed_dictionaries({"type": st.just("arrange"), "order": st.lists(ids, max_size=3)})
        | st.fixed_dictionaries(
            {"type": st.just("adjust"), "paused": st.sampled_from([False, False, True])}
        )
        | st.fixed_dictionaries({"type": st.just("remove"), "guest": ids})
        | st.fixed_dictionaries({"type": st.just("give_seat"), "guest": ids, "instead_of": ids})
        | st.fixed_dictionaries({"type": st.just("move_on"), "table": st.integers(0, 2)})
    )
    def give(self, order):
        board = self.run(
            self.host.order(order["type"], **{k: v for k, v in order.items() if k != "type"})
        )
        for table in board.get("tables", []):
            if table["last"]:
                self.note_result(table["table"], table["last"])
                assert table["last"]["round"] == table["score"]["rounds"]

    @rule()
    def time_passes(self):
        async def run_out():
            for runner in self.venue.server.lobby.room(self.code).runners:
                if runner.table.clock.deadline:
                    runner.tick(runner.table.clock.deadline)

        self.run(run_out())

    @precondition(lambda self: int(self.db.stem) < 2)
    @rule()
    def kill_and_restart(self):
        self.db = as_if_killed(self.db, self.db.with_stem(str(int(self.db.stem) + 1)))
        self.venue = self.run(self.stack.enter_async_context(open_venue(self.db)))
        self.host = self.run(self.venue.host({"code": self.code, "host_token": self.host.token}))
        # Views of a void round have no result to be checked against.
        self.views = [view for view in self.views if view[0] in self.results]
        for guest in self.guests:
            self.connect(guest)
        self.totals["restarts"] += 1

    @invariant()
    def secrets_are_kept_and_the_log_agrees(self):
        for guest in self.guests:
            self.listen(guest)
        with read_log(self.db) as log:
            for (table, number), result in self.results.items():
                _, logged = next(log.rounds(logged_table := log.table(table), number))
                told = json.loads(json.dumps(logged.to_json(logged_table.game)))
                assert told.items() <= result.items()
        for round_, hats in self.views:
            if result := self.results.get(round_):
                assert all(
                    seen in (None, hat) for seen, hat in zip(hats, result["hats"], strict=True)
                )

    def listen(self, guest):
        with suppress(ConnectionClosed):
            for message in self.run(guest.client.drain()):
                self.hear(guest, message)

    def hear(self, guest, message):
        self.totals[kind := message["type"]] += 1
        guest.token = message.get("token", guest.token)
        if kind in ("welcome", "waiting", "left"):
            guest.welcome, guest.turn = message if kind == "welcome" else None, None
        elif kind == "result":
            self.note_result(guest.welcome["table"], message)
        elif kind in ("dealt", "turn", "heard"):
            table, seat = guest.welcome["table"], guest.welcome["seat"]
            schedule = Game.from_json(guest.welcome["game"]).schedule
            round_ = (table, message["round"])
            assert self.seats.setdefault((guest, round_), seat) == seat, "two views of one round"
            speakers = {speaker for speaker, _ in message.get("heard", message.get("calls", []))}
            assert speakers <= schedule.hears(seat)
            if hats := message.get("hats"):
                assert tuple(s for s, hat in enumerate(hats) if hat is not None) == schedule.sees(
                    seat
                )
                self.views.append((round_, hats))
            guest.turn = message if kind == "turn" else guest.turn
        else:
            assert not {"hats", "calls", "heard", "coin"} & message.keys(), message

    def note_result(self, table, result):
        assert self.results.setdefault((table, result["round"]), result) == result


def test_secrecy_and_the_log_hold_whatever_clients_do():
    run_state_machine_as_test(
        Evening, settings=settings(max_examples=15, stateful_step_count=25, phases=[Phase.generate])
    )
    assert min(Evening.totals[kind] for kind in ("result", "error", "restarts", "heard")) > 5
