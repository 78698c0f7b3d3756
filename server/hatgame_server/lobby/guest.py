"""Someone in a room, seated or not. A guest is a token, and outlives any connection."""

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hatgame_protocol.requests import Join
from hatgame_server.lobby.peer import Peer

if TYPE_CHECKING:
    from hatgame_server.lobby.sitting import Sitting


@dataclass(eq=False)
class Guest:
    id: int
    name: str
    token_hash: str
    plan: str = ""
    strategy: str | None = None
    """What it plays, if it is a house bot."""

    sitting: "Sitting | None" = None
    seat: int = 0
    stand_in: "Guest | None" = None
    """The house bot that has its seat for now."""

    peer: Peer | None = None
    join: Join | None = None
    """How `peer` came in, with the token."""
    coach: Peer | None = None
    """It is sent all that the seat is, and no more."""
    ears: list[Peer] = field(default_factory=list)
    away_since: float | None = field(default_factory=time.monotonic)
    shown_present: bool = False

    def connect(self, peer: Peer | None, join: Join | None = None) -> None:
        self.peer, self.join = peer, join
        self.away_since = None if peer else time.monotonic()
        self.ears = [ear for ear in (peer, self.coach) if ear]
