"""What a table asks its runner to do: records to commit, and messages to send."""

from dataclasses import dataclass, field
from enum import Enum, auto

from hatgame.view import Message
from hatgame_protocol.notices import Notice
from hatgame_server.log.records import Record

Outgoing = Notice | Message
"""Turns and results are sent too often to be built as models. Tests hold them to the schema."""


class Audience(Enum):
    SENDER = auto()
    WATCHERS = auto()
    EVERYONE = auto()


Address = int | Audience
"""A seat or an audience."""


@dataclass(slots=True)
class Effects:
    records: list[Record] = field(default_factory=list)
    messages: list[tuple[Address, Outgoing]] = field(default_factory=list)
    """To be held until these records, and all of the table's earlier ones, are on disk."""

    def send(self, to: Address, notice: Outgoing) -> None:
        self.messages.append((to, notice))
