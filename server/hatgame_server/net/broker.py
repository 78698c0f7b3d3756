"""Errands to an MQTT broker: checking that it is safe for seats, and publishing standings."""

import asyncio
import json
import secrets
from dataclasses import replace
from typing import Any

import aiomqtt

from hatgame.errors import HatgameError
from hatgame_protocol.mqtt import Broker, explained, level

ECHO_SECONDS = 5.0
_PATIENCE = 10


async def weakness(broker: Broker) -> str | None:
    """Say what is wrong with the broker's set-up, if anything shows.

    A denial is silent, and the server has only its own account to test with. So the shipped ACL
    denies that account two things that it never needs, and this checks that they are denied.
    """
    try:
        async with replace(broker, user=None, password=None).client():
            return "it lets clients in with no password"
    except aiomqtt.MqttCodeError:
        pass

    # The same name as client id and as user catches an ACL that trusts ids, which anyone can forge.
    name = f"check-{secrets.token_hex(8)}"
    seat, last = broker.topic("seats", name, "0"), broker.topic("check", name)
    async with broker.client(name) as client:
        await client.subscribe([(f"{seat}/+", 1), (last, 1)])
        for topic in f"{seat}/down", f"{seat}/up", last:
            await client.publish(topic, b"{}", qos=1)
        try:
            async with asyncio.timeout(_PATIENCE):
                first = await anext(aiter(client.messages))
        except TimeoutError:
            return f"its ACL does not let {broker.user} use {broker.topic('check', '+')}"
    return None if first.topic.value == last else "no ACL keeps each user to its own topics"


async def publish_standings(broker: Broker, results: dict[str, Any]) -> None:
    public = {key: results[key] for key in ("name", "practice", "standings")}
    topic = broker.topic("tournaments", level(results["name"]), "standings")
    try:
        async with broker.client() as client:
            # A broker that denies a message says nothing, so listen for our own.
            await client.subscribe(topic, 1)
            await client.publish(topic, json.dumps(public), qos=1, retain=True)
            async with asyncio.timeout(ECHO_SECONDS):
                async for message in client.messages:
                    if not message.retain:
                        return
    except TimeoutError:
        problem = f"its ACL does not let {broker.user} write and read {topic}"
    except aiomqtt.MqttError as error:
        problem = explained(error)
    raise HatgameError(f"cannot publish the standings at {broker}: {problem}")
