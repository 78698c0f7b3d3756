"""All that the lobby knows of a transport."""

from typing import Protocol

from hatgame_protocol.errors import RefusalError
from hatgame_protocol.notices import Error, Notice


class Peer(Protocol):
    """One client's connection. Neither method may block or raise."""

    def send(self, message: bytes) -> None: ...

    def close(self) -> None: ...


def encode(notice: Notice) -> bytes:
    return notice.__pydantic_serializer__.to_json(notice)


def error_notice(refusal: RefusalError) -> Error:
    return Error(code=refusal.code, message=str(refusal), id=refusal.turn)
