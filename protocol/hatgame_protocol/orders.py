"""What a host may send, after `host`. Each is answered by a `board` or an error."""

from typing import Annotated, Literal

from pydantic import Field

from hatgame_protocol import MAX_ROUNDS, base
from hatgame_protocol.base import FromClient, GameSource, Id, Seconds, Short


class Arrange(FromClient):
    """Seat everyone who has come, at new tables. Any tables so far end."""

    type: Literal["arrange"]
    size: Annotated[int, Field(ge=2, le=1000)] | None = None
    """The most seats at a table. By default, the game's `players`."""
    order: Annotated[tuple[Id | None, ...], Field(max_length=10_000, fail_fast=True)] = ()
    """Guests' ids in the order of the seats, with null for a house bot."""
    fill: bool = False
    """Make up each table with house bots, rather than resize its game."""
    strategy: Short | None = None
    """What house bots play. By default, the best on offer."""
    game: GameSource | None = None
    """Another game to play from now on, as in `open`."""
    seconds: Seconds | None = None
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] | None = None
    preview: bool = False
    """Change nothing, and answer with the `seating` that this would make."""


class Deal(FromClient):
    """Deal the next round, at each table that is ready or at one."""

    type: Literal["deal"]
    table: Id | None = None
    """Its place in the board's `tables`."""
    hats: base.Deal | None = None
    """The host's own choice of deal."""


class Adjust(FromClient):
    """Change whichever of these is given."""

    type: Literal["adjust"]
    paused: bool | None = None
    locked: bool | None = None
    spoilers: bool | None = None
    chat: bool | None = None


class Fill(FromClient):
    """Put house bots in the free seats."""

    type: Literal["fill"]
    strategy: Short | None = None


class HandOver(FromClient):
    """Have a house bot play a guest's seat, until the guest resumes it."""

    type: Literal["hand_over"]
    guest: Id
    strategy: Short | None = None


class GiveSeat(FromClient):
    """Put a guest who has no seat in another's place. The other leaves the room."""

    type: Literal["give_seat"]
    guest: Id
    instead_of: Id


class MoveOn(FromClient):
    """End a table's open step now, as if its time were up."""

    type: Literal["move_on"]
    table: Id


class Remove(FromClient):
    """Send a guest away for good."""

    type: Literal["remove"]
    guest: Id


class Close(FromClient):
    """End every table, and free the code."""

    type: Literal["close"]


Order = Arrange | Deal | Adjust | Fill | HandOver | GiveSeat | MoveOn | Remove | Close
