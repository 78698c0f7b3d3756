"""Those in a room, seated or not. A guest is a token, and outlives any connection."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from hatgame.text import fold
from hatgame_protocol import notices
from hatgame_protocol.errors import Code
from hatgame_protocol.requests import Join
from hatgame_server.log.records import GuestState, NextGuest
from hatgame_server.log.writer import RoomStore
from hatgame_server.table.outbox import Outbox, Peer
from hatgame_server.table.runner import Runner
from hatgame_server.table.seats import Occupant, not_seated, token_hash


@dataclass(eq=False)
class Guest:
    id: int
    name: str
    token_hash: str
    plan: str = ""
    strategy: str | None = None
    """What it plays, if it is a house bot."""
    features: Sequence[str] = ()
    claims: int | None = None
    """The id of the guest who it says that it is, until the host gives it that guest's place."""

    runner: Runner | None = None
    seat: int = 0
    stand_in: "Guest | None" = None
    """The house bot that has its seat for now."""

    peer: Peer | None = None
    join: Join | None = None
    """How `peer` came in, with the token."""
    coach: Peer | None = None
    """It is sent all that the seat is, and no more."""
    ears: list[Peer] = field(default_factory=list)
    """Its peer and its coach. Its runner holds this same list."""
    away_since: float | None = field(default_factory=time.monotonic)
    _seen: tuple[object, bool] = (None, False)
    """The last round in which it came or went, and whether it was here as that began."""

    @property
    def state(self) -> GuestState:
        place = self.runner.table.place if self.runner else None
        stand_in = self.stand_in.token_hash if self.stand_in else None
        who = self.id, self.name, self.plan, self.strategy
        return GuestState(*who, place, self.seat, stand_in, self.features, self.claims)

    @property
    def is_person(self) -> bool:
        return self.join is not None and self.join.person

    @property
    def round_in_play(self) -> object:
        table = self.runner and self.runner.table
        return (table.id, table.score.rounds) if table and table.hats_on else None

    @property
    def seems_present(self) -> bool:
        """A host's screen may be on the wall, where coming and going in mid-round is a signal."""
        in_round, was_here = self._seen
        return was_here if in_round and in_round == self.round_in_play else self.peer is not None

    def connect(self, peer: Peer | None, join: Join | None = None) -> None:
        self._seen = self.round_in_play, self.seems_present
        self.peer, self.join = peer, join
        self.features = join.features if join else self.features
        self.away_since = None if peer else time.monotonic()
        self.ears[:] = filter(None, (peer, self.coach))

    def sit(self, runner: Runner, seat: int) -> None:
        self.runner, self.seat, runner.ears[seat] = runner, seat, self.ears
        batch = self.join.batch if self.join else 1
        bot = bool(self.strategy or self.plan or batch > 1)
        occupant = Occupant(self.name or f"seat {seat}", self.plan, batch, self.is_person, bot)
        runner.apply(runner.table.sit(seat, occupant, self.token_hash, runner.now()))

    def stand_up(self) -> None:
        """Free its seat, if it has one. That is refused once the table has started."""
        if (runner := self.runner) and not self.stand_in:
            effects = runner.table.leave(self.seat)
            self.runner = None
            del runner.ears[self.seat]
            runner.apply(effects)


class GuestList:
    def __init__(self, outbox: Outbox, store: RoomStore, on_change: Callable[[], None]) -> None:
        self.by_token_hash: dict[str, Guest] = {}
        self.connected: dict[Peer, Guest] = {}
        self.next_id = 0
        """No id is used twice, or an order from an old screen would hit the wrong guest."""
        self._outbox = outbox
        self._store = store
        self._on_change = on_change

    def __iter__(self) -> Iterator[Guest]:
        return iter(list(self.by_token_hash.values()))

    def __contains__(self, guest: Guest) -> bool:
        return guest.token_hash in self.by_token_hash

    def with_token(self, token: str) -> Guest | None:
        return self.by_token_hash.get(token_hash(token))

    def named(self, name: str) -> Guest | None:
        people = (guest for guest in self if guest.name and not guest.strategy)
        return next((guest for guest in people if _plain(guest.name) == _plain(name)), None)

    def at(self, peer: Peer, turn: int | None = None) -> Guest:
        if peer not in self.connected:
            raise not_seated(turn)
        return self.connected[peer]

    def admit(self, name: str, plan: str = "") -> tuple[Guest, str]:
        """Let someone in, with no seat or connection yet. Return the token too."""
        token = secrets.token_urlsafe(24)
        guest = Guest(self.next_id, name.strip(), token_hash(token), plan)
        self.by_token_hash[guest.token_hash] = guest
        self.next_id += 1
        self._store.keep(NextGuest(self.next_id))
        return guest, token

    def connect(self, guest: Guest, peer: Peer | None, join: Join | None = None) -> None:
        if guest.peer:
            del self.connected[guest.peer]
        if peer:
            self.connected[peer] = guest
        guest.connect(peer, join)
        if not guest.round_in_play:
            self._on_change()

    def hang_up(self, guest: Guest, code: Code, why: str) -> None:
        if peer := guest.peer:
            self.connect(guest, None)
            self._outbox.tell(peer, notices.Error(code=code, message=why), then=peer.close)

    def dismiss(self, guest: Guest, why: str = "") -> None:
        """Make a guest's token worthless, and drop its connection. Its seat is left as it is."""
        del self.by_token_hash[guest.token_hash]
        self._store.forget(GuestState, guest.token_hash)
        self.hang_up(guest, Code.REMOVED, why)
        for other in self.by_token_hash.values() if not guest.strategy else ():
            if other.claims == guest.id:
                other.claims = None
                self._store.keep(other.state, other.token_hash)
        if guest.coach:
            guest.coach.close()
        self._on_change()


def _plain(name: str) -> list[str]:
    return fold(name).split()
