"""The server's one connection to an MQTT broker. Play never waits for it.

Any subscriber gets what a watcher may know. Each pair of `up` and `down` topics is a client's
connection, and the broker's ACL vouches for the user that is named in them.
"""

import asyncio
import json
import secrets
import time
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiomqtt
import structlog

from hatgame.errors import InputError
from hatgame_protocol import MAX_MESSAGE_BYTES, VERSION
from hatgame_protocol.backoff import retry_delays
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.mqtt import IN_FLIGHT, Broker, explained
from hatgame_server.net.broker import weakness
from hatgame_server.net.http import Site
from hatgame_server.net.session import Session
from hatgame_server.table.runner import Runner

MAX_SPOOL_BYTES = 8 << 20
MAX_PER_USER = 2000
SILENT_SECONDS = 3600

_OVERHEAD = 300
_LONGEST_TOPIC = 400
_OFFLINE = b'{"online":false,"seats":false}'
_FAREWELL_SECONDS = 2
_SWEEP_SECONDS = 60
_STEADY_SECONDS = 10

logger = structlog.get_logger()


@asynccontextmanager
async def bridge(site: Site, broker: Broker, *, seats: bool) -> AsyncIterator[None]:
    if seats and not broker.user:
        raise InputError("MQTT seats need a broker with passwords; put the server's user in --mqtt")
    link = _Bridge(site, broker, seats)
    site.lobby.services.observers.append(link.follow)
    running = asyncio.create_task(link.run(site.lobby.ready))
    try:
        yield
    finally:
        link.stopping = True
        link.wake.set()
        if link.connected:
            await asyncio.wait([running], timeout=_FAREWELL_SECONDS)
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


class _Bridge:
    def __init__(self, site: Site, broker: Broker, seats_wanted: bool) -> None:
        self.wake = asyncio.Event()
        self.connected = self.stopping = False
        self._broker = broker
        self._seats_wanted = seats_wanted
        self._events = Spool(self.wake)
        self._seats = Seats(site, Spool(self.wake))

    def follow(self, runner: Runner) -> None:
        runner.watch(Reporter(self._broker, self._events, runner.table.id))

    async def run(self, ready: asyncio.Event) -> None:
        await ready.wait()
        loop, delays, complaint = asyncio.get_running_loop(), retry_delays(), ""
        while not self.stopping:
            began = loop.time()
            try:
                await self._connect_and_carry()
            except* aiomqtt.MqttError as errors:
                if self.connected or complaint != explained(errors.exceptions[0]):
                    complaint = explained(errors.exceptions[0])
                    logger.warning(
                        "cannot use the broker; retrying", broker=str(self._broker), why=complaint
                    )
            if self.connected and loop.time() - began > _STEADY_SECONDS:
                delays = retry_delays()
            self.connected = False
            # Seats resume by token. The next broker has yet to be checked, so it gets no old view.
            self._seats.drop_silent(0)
            self._seats.spool = Spool(self.wake)
            if not self.stopping:
                await asyncio.sleep(next(delays))

    async def _connect_and_carry(self) -> None:
        broker, status = self._broker, self._broker.topic("status")
        async with broker.client(will=aiomqtt.Will(status, _OFFLINE, 1, retain=True)) as client:
            fault = await weakness(broker) if self._seats_wanted else None
            if fault:
                logger.error("MQTT seats are off: the broker is unsafe", why=fault)
            if seats := self._seats_wanted and not fault:
                await client.subscribe(broker.topic("seats", "+", "+", "up"), 1)
            online = {"online": True, "seats": seats, "protocol": VERSION}
            online["connection"] = secrets.randbits(48)
            await client.publish(status, json.dumps(online), qos=1, retain=True)
            self.connected = True
            logger.info("broker connected", broker=str(broker), seats=seats)
            async with asyncio.TaskGroup() as group:
                helpers = [
                    group.create_task(self._listen(client)),
                    group.create_task(self._sweep()),
                ]
                await self._publish(client)
                for helper in helpers:
                    helper.cancel()
            await client.publish(status, _OFFLINE, qos=1, retain=True)

    async def _listen(self, client: aiomqtt.Client) -> None:
        async for message in client.messages:
            if not message.retain:  # else it is an old call, which the broker would repeat for ever
                self._seats.receive(message.topic.value, message.payload)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            self._seats.drop_silent()

    async def _publish(self, client: aiomqtt.Client) -> None:
        """Send until told to stop and nothing is left. Seats, which have deadlines, go first."""
        while True:
            self.wake.clear()
            views, events = self._seats.spool.take(IN_FLIGHT), self._events.take(IN_FLIGHT // 4)
            if not (views or events):
                if self.stopping:
                    return
                await self.wake.wait()
            for spool in self._events, self._seats.spool:
                if spool.dropped:
                    logger.warning("MQTT messages were dropped", count=spool.dropped)
                    spool.dropped = 0
            try:
                sending = (client.publish(topic, data, qos=1) for topic, data in views + events)
                await asyncio.gather(*sending)
            except BaseException:
                self._events.put_back(events)
                raise


class Spool:
    """Messages on their way to the broker. When too many wait, the oldest are dropped."""

    def __init__(self, wake: asyncio.Event) -> None:
        self.dropped = 0
        self._waiting: deque[tuple[str, bytes]] = deque()
        self._bytes = 0
        self._wake = wake

    def add(self, topic: str, payload: bytes) -> None:
        self._waiting.append((topic, payload))
        self._bytes += len(payload) + _OVERHEAD
        while self._bytes > MAX_SPOOL_BYTES:
            self.dropped += len(self.take(1))
        self._wake.set()

    def take(self, most: int) -> list[tuple[str, bytes]]:
        taken = [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
        self._bytes -= sum(len(payload) + _OVERHEAD for _, payload in taken)
        return taken

    def put_back(self, taken: list[tuple[str, bytes]]) -> None:
        self._waiting.extendleft(reversed(taken))
        self._bytes += sum(len(payload) + _OVERHEAD for _, payload in taken)


class Reporter:
    """A table's watcher, which passes on all that it is told."""

    def __init__(self, broker: Broker, spool: Spool, table: str) -> None:
        self._topic = broker.topic("tables", table)
        self._spool = spool

    def send(self, kind: str, message: bytes) -> None:
        if kind == "watching":  # with the code, any subscriber could take a seat
            message = json.dumps(json.loads(message) | {"code": ""}).encode()
        self._spool.add(f"{self._topic}/{kind}", message)

    def close(self) -> None:
        pass


class Seats:
    def __init__(self, site: Site, spool: Spool) -> None:
        self.spool = spool
        self._site = site
        self._connections: dict[str, _Connection] = {}
        self._per_user: Counter[str] = Counter()

    def receive(self, topic: str, payload: bytes) -> None:
        stem = topic.removesuffix("/up")
        if not payload or len(topic) > _LONGEST_TOPIC:  # a goodbye, or a client's will
            self.drop(stem)
            return
        connection = self._connections.get(stem) or self._connect(stem)
        if connection is None:
            return
        connection.last_heard = time.monotonic()
        if len(payload) > MAX_MESSAGE_BYTES:
            problem = f"a message may hold at most {MAX_MESSAGE_BYTES:,} bytes"
            connection.session.refuse(RefusalError(Code.BAD_MESSAGE, problem))
        else:
            connection.session.receive(payload)

    def drop(self, stem: str) -> None:
        if connection := self._connections.pop(stem, None):
            self._per_user[_user(stem)] -= 1
            connection.session.disconnect()

    def drop_silent(self, seconds: float = SILENT_SECONDS) -> None:
        now = time.monotonic()
        for stem, connection in list(self._connections.items()):
            if now - connection.last_heard >= seconds:
                self.drop(stem)

    def _connect(self, stem: str) -> "_Connection | None":
        if self._per_user[_user(stem)] >= MAX_PER_USER:
            return None
        self._per_user[_user(stem)] += 1
        self._connections[stem] = _Connection(self, self._site, stem)
        return self._connections[stem]


class _Connection:
    def __init__(self, seats: Seats, site: Site, stem: str) -> None:
        self.session = Session(site.lobby, site.access, self, f"mqtt {_user(stem)}")
        self.last_heard = 0.0
        self._seats = seats
        self._stem = stem

    def send(self, kind: str, message: bytes) -> None:
        self._seats.spool.add(f"{self._stem}/down", message)

    def close(self) -> None:
        self._seats.drop(self._stem)


def _user(stem: str) -> str:
    return stem.rsplit("/", 2)[1]
