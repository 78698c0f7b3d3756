"""How a seat is reached, whether it is a process here or a bot elsewhere."""

from collections.abc import Iterator
from typing import Any, Protocol

from pydantic_core import from_json

Message = dict[str, Any]


class StoppedError(Exception):
    """The seat will give no more answers. The message says why, with the bot as its subject."""


class LateError(StoppedError):
    """It stopped by missing a deadline, which unlike a crash takes time to find out."""


class UnsuitedError(Exception):
    """The entry declines the game, for the reason in the message."""


class Link(Protocol):
    batch: int
    """The most rounds that it takes in one message."""
    ahead: int
    """How many single turns it may be sent before it has answered the first."""
    ids: Iterator[int]
    """For its turns."""

    def wait_until_ready(self) -> None: ...

    def send(self, turns: list[Message], rounds: int) -> None: ...

    def receive(self, deadline: float) -> Message | str | None:
        """Return its next message, or stray text, or None once the deadline has passed."""

    def close(self) -> str:
        """Let go of the seat, and return what it wrote to stderr."""


def parse(line: bytes | str) -> Message | str:
    try:
        message = from_json(line)
    except ValueError:
        message = None
    if isinstance(message, dict) and isinstance(message.get("type"), str):
        return message
    return line[:200] if isinstance(line, str) else line[:200].decode(errors="replace")


def batch_size(join: Message) -> int:
    wanted = join.get("batch")
    return wanted if type(wanted) is int and wanted > 1 else 1
