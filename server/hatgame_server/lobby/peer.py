"""All that the lobby knows of a transport."""

from functools import lru_cache
from typing import Protocol

from pydantic_core import to_json

from hatgame.rules import Game
from hatgame_protocol.errors import RefusalError
from hatgame_protocol.notices import Error, Notice


class Peer(Protocol):
    """One client's connection. Neither method may block or raise."""

    def send(self, message: bytes) -> None: ...

    def close(self) -> None: ...


def encode(notice: Notice) -> bytes:
    if notice.type == "welcome":  # large rules would take a second to write for 1,000 seats
        rest = notice.__pydantic_serializer__.to_json(notice, exclude={"game"})
        return b'%s,"game":%s}' % (rest[:-1], _encoded(notice.game))
    return notice.__pydantic_serializer__.to_json(notice)


@lru_cache(maxsize=16)
def _encoded(game: Game) -> bytes:
    return to_json(game.to_json())


def error_notice(refusal: RefusalError) -> Error:
    return Error(code=refusal.code, message=str(refusal), id=refusal.turn)
