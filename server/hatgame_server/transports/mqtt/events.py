"""A table's events are those of a watcher, so they hold nothing that a watcher may not know."""

import json
import re

from hatgame_protocol.mqtt import Broker
from hatgame_server.transports.mqtt.spool import Spool

_TYPE = re.compile(rb'"type":"(\w+)"')


class Reporter:
    def __init__(self, broker: Broker, spool: Spool, table: str) -> None:
        self._topic = broker.topic("tables", table)
        self._spool = spool

    def send(self, message: bytes) -> None:
        kind = next(_TYPE.finditer(message))[1].decode()
        if kind == "watching":  # with the code, any subscriber could take a seat
            message = json.dumps(json.loads(message) | {"code": ""}).encode()
        self._spool.add(f"{self._topic}/{kind}", message)

    def close(self) -> None:
        pass
