"""Each pair of `up` and `down` topics is a connection. The ACL vouches for the user in them."""

import time
from collections import Counter

from hatgame_protocol import MAX_MESSAGE_BYTES
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.lobby.session import Session
from hatgame_server.transports.mqtt.spool import Spool

MAX_PER_USER = 2000
SILENT_SECONDS = 3600

_LONGEST_TOPIC = 400


class Seats:
    def __init__(self, lobby: Lobby, spool: Spool) -> None:
        self.spool = spool
        self._lobby = lobby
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
        self._connections[stem] = _Connection(self, self._lobby, stem)
        return self._connections[stem]


class _Connection:
    def __init__(self, seats: Seats, lobby: Lobby, stem: str) -> None:
        self.session = Session(lobby, self, f"mqtt {_user(stem)}")
        self.last_heard = 0.0
        self._seats = seats
        self._stem = stem

    def send(self, message: bytes) -> None:
        self._seats.spool.add(f"{self._stem}/down", message)

    def close(self) -> None:
        self._seats.drop(self._stem)


def _user(stem: str) -> str:
    return stem.rsplit("/", 2)[1]
