"""Test the broker before trusting it with hats.

A denial is silent, and the server has only its own account to test with. So the shipped ACL denies
that account two things that it never needs, and the server checks that they are in fact denied.
"""

import asyncio
import secrets
from dataclasses import replace

import aiomqtt

from hatgame_protocol.mqtt import Broker

_PATIENCE = 10


async def weakness(broker: Broker) -> str | None:
    """Say what is wrong with the broker's set-up, if anything shows."""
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
