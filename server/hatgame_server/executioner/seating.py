"""Who sits where. A seat belongs to a token, and outlives any connection."""

import hashlib
from dataclasses import dataclass

from hatgame.text import brief
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.requests import Join


def token_hash(token: str) -> str:
    """Only hashes are kept, so the log gives nobody a seat and look-ups leak no timing."""
    return hashlib.sha256(token.encode(errors="backslashreplace")).hexdigest()


@dataclass
class Occupant:
    name: str
    token_hash: str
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
    def names(self) -> list[str | None]:
        taken = self.occupants
        return [taken[seat].name if seat in taken else None for seat in range(self._players)]

    @property
    def batch(self) -> int:
        """The most rounds at once that every seat takes."""
        return 1 if self.live else min(occupant.batch for occupant in self.occupants.values())

    def take(self, join: Join, token: str) -> int:
        free = [seat for seat in range(self._players) if seat not in self.occupants]
        if not free:
            raise RefusalError(Code.TABLE_FULL, f"all {self._players} seats are taken")
        seat = free[0] if join.seat is None else join.seat
        if seat in self.occupants:
            raise RefusalError(Code.SEAT_TAKEN, f"seat {seat} is taken; seat {free[0]} is free")
        if seat not in free:
            problem = f"there is no seat {brief(seat)}; seats go from 0 to {self._players - 1}"
            raise RefusalError(Code.NO_SEAT, problem)
        self.occupants[seat] = Occupant(join.name.strip() or f"seat {seat}", token_hash(token))
        self._note_options(seat, join)
        return seat

    def resume(self, join: Join, token: str) -> int:
        wanted = token_hash(token)
        for seat, occupant in self.occupants.items():
            if occupant.token_hash == wanted and join.seat in (None, seat):
                self._note_options(seat, join)
                return seat
        raise RefusalError(Code.WRONG_TOKEN, "that token does not hold such a seat at this table")

    def free(self, seat: int) -> None:
        del self.occupants[seat]
        self.live.discard(seat)

    def _note_options(self, seat: int, join: Join) -> None:
        self.occupants[seat].batch = join.batch
        if join.live:
            self.live.add(seat)
        else:
            self.live.discard(seat)
