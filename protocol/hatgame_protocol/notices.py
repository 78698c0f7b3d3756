"""What a server sends."""

from typing import Annotated, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from hatgame.rules import Game

Trust = Literal["remote", "trusted", "sandboxed"]
Column = list[int]


class _Notice(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Score(_Notice):
    """A table's totals over its finished rounds."""

    rounds: int = 0
    wins: int = 0
    right: int = 0
    faults: int = 0


class Opened(_Notice):
    """The answer to `open`."""

    type: Literal["opened"] = "opened"
    table: str
    code: str
    host_token: str


class Starting(_Notice):
    """The answer to `start`."""

    type: Literal["starting"] = "starting"


class Left(_Notice):
    """The answer to `leave`."""

    type: Literal["left"] = "left"


class _Introduction(_Notice):
    table: str
    game: Game
    rounds: int
    pace: float | None
    practice: bool
    """Whether the deals come from a seed or were chosen, so that someone may know them."""
    score: Score


class Welcome(_Introduction):
    """The answer to `join`."""

    type: Literal["welcome"] = "welcome"
    seat: int
    token: str


class Watching(_Introduction):
    """The answer to `watch`."""

    type: Literal["watching"] = "watching"
    names: list[str | None]
    """Who sits where; null for a free seat."""


class Turn(_Notice):
    """A seat is asked for its call."""

    type: Literal["turn"] = "turn"
    id: int
    round: int
    asking: int
    hats: tuple[int | None, ...]
    """One entry per seat; null where unseen."""
    heard: tuple[tuple[int, int | None], ...]
    """[seat, call] for each earlier call that this seat hears, oldest first."""
    coin: int
    seconds: float


class Turns(_Notice):
    """A `turn` for many rounds at once, with a column of values for each value."""

    type: Literal["turns"] = "turns"
    id: int
    rounds: Column
    asking: int
    hats: list[Column | None]
    heard: list[tuple[int, Column]]
    """In these columns -1 is a pass, and -2 means that the seat had already guessed."""
    coin: Column
    seconds: float


class CallMade(TypedDict):
    seat: int
    asking: int
    call: int | None
    forfeit: NotRequired[bool]


class Result(_Notice):
    """A round is over, and is in the log."""

    type: Literal["result"] = "result"
    round: int
    hats: tuple[int, ...]
    calls: list[CallMade]
    right: int
    wrong: int
    won: bool


class Results(_Notice):
    """A batch of rounds is over, and is in the log."""

    type: Literal["results"] = "results"
    rounds: Column
    hats: list[Column]
    last_calls: list[Column]
    """Each seat's last call: a colour, -1 for a pass or -2 for a forfeit."""
    last_askings: list[Column]
    """The asking of that call. The seat passed at each earlier one."""
    right: Column
    wrong: Column
    won: list[bool]


class End(Score):
    """The table has closed."""

    type: Literal["end"] = "end"
    reason: Literal["finished", "stopped"]
    practice: bool
    trust: Trust


class Error(_Notice):
    """A message was refused, and changed nothing."""

    type: Literal["error"] = "error"
    code: str
    message: str
    id: int | None = None
    """The turn that the refused message named, if any."""


class Seats(_Notice):
    """Live: who sits where; null for a free seat."""

    type: Literal["seats"] = "seats"
    names: list[str | None]


class Dealt(_Notice):
    """Live: the hats go on."""

    type: Literal["dealt"] = "dealt"
    round: int
    hats: tuple[int | None, ...]


class Step(_Notice):
    """Live: it is this group's moment in the schedule, whoever in it still has to call."""

    type: Literal["step"] = "step"
    round: int
    asking: int
    seats: tuple[int, ...]
    seconds: float


class Heard(_Notice):
    """Live: calls came within earshot."""

    type: Literal["heard"] = "heard"
    round: int
    calls: list[tuple[int, int | None]]


class Receipt(_Notice):
    """Live: this seat's own answer was accepted."""

    type: Literal["receipt"] = "receipt"
    id: int


_Replies = Opened | Starting | Left | Welcome | Watching | Error
_Play = Turn | Turns | Result | Results | End
_Live = Seats | Dealt | Step | Heard | Receipt
Notice = Annotated[_Replies | _Play | _Live, Field(discriminator="type")]
