"""A tournament's standings, published once and retained."""

import asyncio
import json
from typing import Any

import aiomqtt

from hatgame.errors import HatgameError
from hatgame_protocol.mqtt import Broker, explained, level

ECHO_SECONDS = 5.0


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
