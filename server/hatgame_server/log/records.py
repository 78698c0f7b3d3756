"""What the log stores. A field that is added here needs a default, for the rows that lack it."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from hatgame.layout import layout_of
from hatgame.referees import Referees
from hatgame.rounds import Outcomes
from hatgame.rules import Game, per_game
from hatgame.scoring import Outcome
from hatgame.views import Small
from hatgame_protocol.notices import Trust


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How one table plays its game."""

    rounds: int
    seconds: float = 30
    pace: float | None = None
    silence: Literal["forfeit", "pass"] = "forfeit"
    wait: bool = False
    rest: float = 0
    manual: bool = False
    spoilers: bool = True
    practice: bool = False
    trust: Trust = "remote"
    seating: int | None = None
    """How many times its room had seated everyone, this time included."""
    place: int | None = None
    """Which of that seating's tables it is."""


class Opened(NamedTuple):
    code: str
    settings: Settings
    host_token_hash: str
    secret: bytes
    chosen_hats: Small | None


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


# A table's events


class Seated(NamedTuple):
    seat: int
    name: str
    token_hash: str
    late: bool = False
    """Whether the seat had made its last call of the round in play, which is then not theirs."""
    bot: bool | None = None


class Unseated(NamedTuple):
    seat: int


class Reserved(NamedTuple):
    """Deal numbers and turn ids below these may have been used, so a restart must skip them."""

    deals: int
    turns: int


class Chosen(NamedTuple):
    """The host chose the next round's hats, so that round is practice."""


class Released(NamedTuple):
    """The host has said that the table may start."""


class Voided(NamedTuple):
    """After a restart: any round that was in play is void, and these deals are never to be used."""

    first_deal: int
    next_deal: int


class Failed(NamedTuple):
    """A formula failed on the deal before this one, so that round was void."""

    next_deal: int
    reason: str


class Noted(NamedTuple):
    """A contest's notes on one chunk of a match."""

    first_deal: int
    method: tuple[str, str | None]
    seconds: float
    troubles: dict[str, dict[str, list[str]]]
    replaced: int = 0
    """In a duel, how many of the executioner's deals were replaced by fair ones."""


class Ended(NamedTuple):
    reason: Literal["finished", "stopped"]


Event = Seated | Unseated | Reserved | Chosen | Released | Voided | Failed | Noted | Ended
Record = Opened | Played | Event
EVENTS: dict[str, type[Event]] = {
    "seated": Seated,
    "unseated": Unseated,
    "reserved": Reserved,
    "chosen": Chosen,
    "released": Released,
    "voided": Voided,
    "failed": Failed,
    "noted": Noted,
    "ended": Ended,
}


# The parts of a room, from which it comes back after a restart


class RoomState(NamedTuple):
    code: str
    host_token_hash: str
    request: dict[str, Any]
    """The `open` for its present game."""
    practice: dict[str, Any] | None
    """The `practise` that made it, if one did."""
    tables: list[str]
    tables_so_far: list[str]
    locked: bool
    paused: bool
    spoilers: bool
    closed: bool
    seatings: int = 0
    chat: bool = True


class GuestState(NamedTuple):
    id: int
    name: str
    plan: str
    strategy: str | None
    place: int | None
    seat: int
    stand_in: str | None
    features: Sequence[str] = ()
    claims: int | None = None


class NextGuest(NamedTuple):
    id: int


class Chat(NamedTuple):
    lines: list[dict[str, Any]]


Part = RoomState | GuestState | NextGuest | Chat
PARTS: dict[str, type[Part]] = {
    "room": RoomState,
    "guest": GuestState,
    "next_guest": NextGuest,
    "chat": Chat,
}
PartName = tuple[type[Part], str]
"""Its kind, and which one: the hash of a guest's token, the id of a chat's table, or nothing."""


# A block of rounds as bytes: its arrays one after another, little-endian, a seat at a time,
# and then a CRC-32 of the block's numbers and those bytes

PACKING = 2
"""The version of this layout, which is stored with each block. Version 1 has no checksum."""

_NUMBERS = struct.Struct("<6q")


@per_game
def _fields(game: Game) -> list[tuple[str, int | None]]:
    """Give the type, and any number of rows, of each field of `Outcomes` that is stored."""
    layout = layout_of(game)
    small = "b" if max(game.colours, *layout.sizes, game.calls.top, game.askings) < 128 else "h"
    deal, per_seat = (small, layout.height), (small, game.players)
    score = [("h", None), ("h", None), ("?", None)]
    marks = [] if game.guesses_own_colour else [("?", game.players)]  # else quick to work out
    return [deal, ("I", None), per_seat, per_seat, *score, *marks]


@per_game
def _one_round(game: Game) -> struct.Struct:
    return struct.Struct("<" + "".join(f"{rows or ''}{kind}" for kind, rows in _fields(game)))


def pack(game: Game, outcomes: Outcomes | Outcome, numbers: Sequence[int]) -> bytes:
    """`numbers` are its first round, its first deal, and its totals."""
    packed = _arrays(game, outcomes)
    return packed + _checksum(numbers, packed)


def is_whole(game: Game, numbers: Sequence[int], packed: bytes) -> bool:
    size = _one_round(game).size * numbers[2]
    return len(packed) == size or packed[size:] == _checksum(numbers, packed[:size])


def _checksum(numbers: Sequence[int], packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(_NUMBERS.pack(*numbers))).to_bytes(4, "little")


def _arrays(game: Game, outcomes: Outcomes | Outcome) -> bytes:
    if isinstance(outcomes, Outcome):  # numpy is slow over one round
        deal, coin, calls, askings, right, wrong, won, marks = outcomes
        marks = () if game.guesses_own_colour else marks
        return _one_round(game).pack(*deal, coin, *calls, *askings, right, wrong, won, *marks)
    fields = zip(outcomes, _fields(game), strict=False)
    return b"".join(np.asarray(array, f"<{kind}").tobytes() for array, (kind, _) in fields)


def unpack(game: Game, rounds: int, packed: bytes) -> Outcomes:
    arrays, offset = [], 0
    for kind, rows in _fields(game):
        array = np.frombuffer(packed, f"<{kind}", (rows or 1) * rounds, offset)
        offset += array.nbytes
        array = array.reshape(rows, rounds) if rows else array
        arrays.append(array.astype(np.int16) if kind == "b" else array)
    if game.guesses_own_colour:
        deal, _, last_calls, *_ = arrays
        arrays.append(Referees(game, deal).marks(last_calls))
    return Outcomes._make(arrays)
