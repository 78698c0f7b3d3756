"""A room's one way out. Messages leave in order, each once all before it is on disk."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Protocol

from pydantic_core import to_json

from hatgame.rules import Game
from hatgame_protocol.notices import Notice


class Peer(Protocol):
    """One client's connection, whatever carries it. Neither method may block or raise."""

    def send(self, kind: str, message: bytes) -> None:
        """`kind` is the message's `type`."""

    def close(self) -> None: ...


Deliveries = Sequence[tuple[Peer, str, bytes]]
Then = Callable[[], object] | None


def encode(notice: Notice) -> bytes:
    if game := vars(notice).get("game"):
        rest = notice.__pydantic_serializer__.to_json(notice, exclude={"game"})
        return b'%s,"game":%s}' % (rest[:-1], _canonical(game))
    return notice.__pydantic_serializer__.to_json(notice)


@lru_cache(maxsize=16)  # large rules would take a second to write for each of 1,000 seats
def _canonical(game: Game) -> bytes:
    return to_json(game.to_json())


@dataclass(slots=True)
class _Held:
    on_disk: bool
    deliveries: Deliveries = ()
    then: Then = None


class Outbox:
    def __init__(self) -> None:
        self._held: deque[_Held] = deque()

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def hold(self) -> Callable[[], None]:
        """Hold back all that follows, until the function that this returns is called."""
        self._held.append(held := _Held(on_disk=False))
        return partial(self._committed, held)

    def send(self, deliveries: Deliveries = (), then: Then = None) -> None:
        self._held.append(_Held(True, deliveries, then))
        if self._held[0].on_disk:
            self._release()

    def tell(self, peer: Peer, notice: Notice, then: Then = None) -> None:
        self.send([(peer, notice.type, encode(notice))], then)

    def seal(self) -> None:
        """Never release anything more."""
        self._held.appendleft(_Held(on_disk=False))

    def _committed(self, held: _Held) -> None:
        held.on_disk = True
        self._release()

    def _release(self) -> None:
        while self._held and self._held[0].on_disk:
            held = self._held.popleft()
            for peer, kind, data in held.deliveries:
                peer.send(kind, data)
            if held.then:
                held.then()
