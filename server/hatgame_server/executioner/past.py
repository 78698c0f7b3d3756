"""What the log remembers of a table, from which it can go on after a restart."""

from dataclasses import dataclass, field

from hatgame_protocol.notices import Score
from hatgame_server.executioner.seating import Occupant


@dataclass
class Past:
    score: Score
    status: str
    next_deal: int
    occupants: dict[int, Occupant] = field(default_factory=dict)
    reserved_deals: int = 0
    reserved_turns: int = 0
    released: bool = False
