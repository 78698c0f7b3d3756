"""Who sits where. A seat outlives any connection, and may change hands."""

import hashlib
from dataclasses import dataclass

from hatgame.text import brief
from hatgame_protocol.errors import Code, RefusalError

_MOST_PLANS = 5


def token_hash(token: str) -> str:
    """Only hashes are kept, so the log gives nobody a seat and look-ups leak no timing."""
    return hashlib.sha256(token.encode(errors="backslashreplace")).hexdigest()


@dataclass
class Occupant:
    name: str
    token_hash: str
    plan: str = ""
    batch: int = 1


class Seating:
    def __init__(self, players: int) -> None:
        self.occupants: dict[int, Occupant] = {}
        self.live: set[int] = set()
        self._players = players

    @property
    def full(self) -> bool:
        return len(self.occupants) == self._players

    @property
    def free_seats(self) -> list[int]:
        return [seat for seat in range(self._players) if seat not in self.occupants]

    @property
    def names(self) -> list[str | None]:
        taken = self.occupants
        return [taken[seat].name if seat in taken else None for seat in range(self._players)]

    @property
    def plans(self) -> list[str]:
        plans = dict.fromkeys(occupant.plan for occupant in self.occupants.values())
        return [plan for plan in plans if plan][:_MOST_PLANS]

    @property
    def batch(self) -> int:
        """The most rounds at once that every seat takes."""
        return 1 if self.live else min(occupant.batch for occupant in self.occupants.values())

    def find(self, wanted: int | None) -> int:
        """Return the seat that a newcomer asks for, or else the lowest that is free."""
        free = self.free_seats
        if not free:
            raise RefusalError(Code.TABLE_FULL, f"all {self._players} seats are taken")
        seat = free[0] if wanted is None else wanted
        if seat in self.occupants:
            raise RefusalError(Code.SEAT_TAKEN, f"seat {seat} is taken; seat {free[0]} is free")
        if seat not in free:
            problem = f"there is no seat {brief(seat)}; seats go from 0 to {self._players - 1}"
            raise RefusalError(Code.NO_SEAT, problem)
        return seat

    def take(self, seat: int, occupant: Occupant) -> None:
        self.occupants[seat] = occupant
        self.live.discard(seat)

    def free(self, seat: int) -> None:
        del self.occupants[seat]
        self.live.discard(seat)

    def note_options(self, seat: int, *, live: bool, batch: int) -> None:
        self.occupants[seat].batch = batch
        if live:
            self.live.add(seat)
        else:
            self.live.discard(seat)
