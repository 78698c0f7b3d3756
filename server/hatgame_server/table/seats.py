"""Who sits where, and whose turn it is. A seat outlives any connection, and may change hands."""

import hashlib
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from functools import cached_property

from hatgame.rules import Game
from hatgame.text import brief
from hatgame_protocol import MAX_BATCH, MAX_PACKED_BATCH, SINCE, notices, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.packed import FEATURE as PACKED

_MOST_PLANS = 5


def token_hash(token: str) -> str:
    """Only hashes are kept, so the log gives nobody a seat and look-ups leak no timing."""
    return hashlib.sha256(token.encode(errors="backslashreplace")).hexdigest()


def require_features(game: Game, known: Iterable[str], who: str = "this client") -> None:
    """Refuse a client that would skip a rule, and so play another game than the rest."""
    if missing := sorted(game.features.difference(known)):
        problem = f"{game.name} has rules that {who} does not know: {', '.join(missing)}"
        raise RefusalError(Code.MISSING_FEATURE, f"{problem}; it needs an upgrade")


def not_seated(turn: int | None) -> RefusalError:
    return RefusalError(Code.NOT_SEATED, "this connection holds no seat; join first", turn)


def choose_seat(players: int, taken: Collection[int], wanted: int | None) -> int:
    """Return the seat that a newcomer asks for, or else the lowest that is free."""
    free = [seat for seat in range(players) if seat not in taken]
    if not free:
        raise RefusalError(Code.TABLE_FULL, f"all {players} seats are taken")
    seat = free[0] if wanted is None else wanted
    if seat in taken:
        raise RefusalError(Code.SEAT_TAKEN, f"seat {seat} is taken; seat {free[0]} is free")
    if seat not in free:
        problem = f"there is no seat {brief(seat)}; seats go from 0 to {players - 1}"
        raise RefusalError(Code.NO_SEAT, problem)
    return seat


@dataclass
class Occupant:
    name: str
    plan: str = ""
    batch: int = 1
    person: bool = False
    bot: bool = False
    """A client that does not say which it is may be neither."""


class Seating:
    def __init__(self, players: int) -> None:
        self.occupants: dict[int, Occupant] = {}
        self.live: set[int] = set()
        self.people: set[int] = set()
        self.packing: set[int] = set()
        self.remembering: set[int] = set()
        """The seats that keep what they heard in their last turn."""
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

    @cached_property
    def batch(self) -> int:
        """The most rounds at once that every seat takes."""
        return 1 if self.live else min(occupant.batch for occupant in self.occupants.values())

    def take(self, seat: int, occupant: Occupant) -> None:
        self.occupants[seat] = occupant
        self.note_options(seat, live=False, batch=occupant.batch, person=occupant.person)

    def free(self, seat: int) -> None:
        self.note_options(seat, live=False, batch=1, person=False)
        del self.occupants[seat]

    def note_options(
        self, seat: int, *, live: bool, batch: int, person: bool, features: Container[str] = ()
    ) -> None:
        packed = PACKED in features
        self.occupants[seat].batch = min(batch, MAX_PACKED_BATCH if packed else MAX_BATCH)
        vars(self).pop("batch", None)
        formats = (self.packing, packed), (self.remembering, SINCE in features)
        for seats, among in (self.live, live), (self.people, person), *formats:
            (seats.add if among else seats.discard)(seat)


class Turns:
    """The ids of each seat's turns, who still owes an answer, and what each has answered."""

    def __init__(self, game: Game, last_id: int = 0) -> None:
        self.latest = [last_id] * game.players
        self.owing: set[int] = set()
        self._askings = game.askings
        self._answered = [0] * game.players
        self._this_round: dict[int, tuple[requests.Answer, int] | notices.Missed] = {}

    def begin_round(self) -> None:
        self._this_round.clear()

    def open(self, seats: Collection[int]) -> None:
        self.owing.update(seats)
        for seat in seats:
            self.latest[seat] += 1

    def require_open(self, seat: int, turn: int, in_time: bool) -> None:
        """Each refusal rests on this seat's own turns alone."""
        if not 1 <= turn <= self.latest[seat]:
            raise RefusalError(Code.NOT_YOUR_TURN, f"this seat has had no turn {turn}", turn)
        if turn == self._answered[seat]:
            raise RefusalError(Code.ALREADY_CALLED, f"turn {turn} has its answer already", turn)
        if turn < self.latest[seat] or seat not in self.owing or not in_time:
            raise RefusalError(Code.TOO_LATE, f"turn {turn} is over", turn)

    def accept(self, seat: int, answer: requests.Answer, asking: int) -> None:
        self.owing.remove(seat)
        self._answered[seat] = answer.id
        self._this_round[seat] = answer, asking

    def miss(self, seat: int, asking: int, forfeit: bool) -> notices.Missed:
        self.owing.remove(seat)
        missed = notices.Missed(id=self.latest[seat], asking=asking, forfeit=forfeit)
        self._this_round[seat] = missed
        return missed

    def receipt(self, seat: int) -> notices.Receipt | notices.Missed | None:
        """Repeat what came of a seat's latest turn in this round."""
        if not isinstance(latest := self._this_round.get(seat), tuple):
            return latest
        answer, asking = latest
        call = answer.call if isinstance(answer, requests.Call) else None
        forfeit = isinstance(answer, requests.Forfeit)
        return notices.Receipt(id=answer.id, asking=asking, call=call, forfeit=forfeit)

    def has_had_its_say(self, seat: int) -> bool:
        last = self.receipt(seat)
        guessed = isinstance(last, notices.Receipt) and last.call is not None
        return bool(last and (guessed or last.forfeit or last.asking == self._askings))
