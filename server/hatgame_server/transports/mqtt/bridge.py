"""The server's one connection to the broker. Play never waits for it."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiomqtt
import structlog

from hatgame.errors import InputError
from hatgame_protocol import VERSION
from hatgame_protocol.backoff import retry_delays
from hatgame_protocol.mqtt import IN_FLIGHT, Broker, explained
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.lobby.sitting import Sitting
from hatgame_server.transports.mqtt.audit import weakness
from hatgame_server.transports.mqtt.events import Reporter
from hatgame_server.transports.mqtt.seats import Seats
from hatgame_server.transports.mqtt.spool import Spool

_OFFLINE = b'{"online":false,"seats":false}'
_FAREWELL_SECONDS = 2
_SWEEP_SECONDS = 60
_STEADY_SECONDS = 10

logger = structlog.get_logger()


@asynccontextmanager
async def bridge(lobby: Lobby, broker: Broker, *, seats: bool) -> AsyncIterator[None]:
    if seats and not broker.user:
        raise InputError("MQTT seats need a broker with passwords; put the server's user in --mqtt")
    link = _Bridge(lobby, broker, seats)
    lobby.services.observers.append(link.follow)
    running = asyncio.create_task(link.run(lobby.ready))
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
    def __init__(self, lobby: Lobby, broker: Broker, seats_wanted: bool) -> None:
        self.wake = asyncio.Event()
        self.connected = self.stopping = False
        self._broker = broker
        self._seats_wanted = seats_wanted
        self._events = Spool(self.wake)
        self._seats = Seats(lobby, Spool(self.wake))

    def follow(self, sitting: Sitting) -> None:
        sitting.watch(Reporter(self._broker, self._events, sitting.table.id))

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
