"""What a table asks of the world: records to commit, then messages to release."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from hatgame.rounds import Outcomes
from hatgame.scoring import Outcome
from hatgame_protocol.notices import Notice


class Seated(NamedTuple):
    seat: int
    name: str
    token_hash: str
    late: bool = False
    """Whether the seat had made its last call of the round in play, which is then not theirs."""


class Unseated(NamedTuple):
    seat: int


class Reserved(NamedTuple):
    """Deal numbers and turn ids below these may have been used, so a restart must skip them."""

    deals: int
    turns: int


class Chosen(NamedTuple):
    """The host chose the next round's hats, so from here on the table is practice."""


class Released(NamedTuple):
    """The host has said that the table may start."""


class Voided(NamedTuple):
    """After a restart: any round that was in play is void, and these deals are never to be used."""

    first_deal: int
    next_deal: int


class Played(NamedTuple):
    first_round: int
    first_deal: int
    outcomes: Outcomes | Outcome

    def totals(self) -> tuple[int, int, int, int]:
        """Count the rounds, the wins, the right guesses and the faults."""
        block = self.outcomes
        if isinstance(block, Outcome):
            return 1, int(block.won), block.right, block.faults
        return block.rounds, int(block.won.sum()), int(block.right.sum()), block.faults


class Ended(NamedTuple):
    reason: Literal["finished", "stopped"]


Record = Seated | Unseated | Reserved | Released | Voided | Chosen | Played | Ended


class Audience(Enum):
    SENDER = auto()
    WATCHERS = auto()
    EVERYONE = auto()


Address = int | Audience
"""A seat or an audience."""


@dataclass(slots=True)
class Effects:
    records: list[Record] = field(default_factory=list)
    messages: list[tuple[Address, Notice]] = field(default_factory=list)
    """To be held until these records, and all of the table's earlier ones, are on disk."""

    def send(self, to: Address, notice: Notice) -> None:
        self.messages.append((to, notice))
