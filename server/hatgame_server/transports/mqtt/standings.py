"""A tournament's standings, published once and retained."""

import json
from typing import Any

import aiomqtt

from hatgame.errors import HatgameError
from hatgame_protocol.mqtt import Broker, level


async def publish_standings(broker: Broker, results: dict[str, Any]) -> None:
    public = {key: results[key] for key in ("name", "practice", "standings")}
    topic = broker.topic("tournaments", level(results["name"]), "standings")
    try:
        async with broker.client() as client:
            await client.publish(topic, json.dumps(public), qos=1, retain=True)
    except aiomqtt.MqttError as error:
        raise HatgameError(f"cannot publish the standings at {broker}: {error}") from None
