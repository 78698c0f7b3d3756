"""What a server sends."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from hatgame.rules import Game
from hatgame_protocol.base import FromServer, Guess, if_any

Trust = Literal["remote", "trusted", "sandboxed"]
Column = list[int] | str
"""A string is packed."""


class Score(FromServer):
    """A table's totals over its finished rounds."""

    rounds: int = 0
    wins: int = 0
    right: int = 0
    faults: int = 0


class Opened(FromServer):
    """The answer to `open`."""

    type: Literal["opened"] = "opened"
    table: str
    code: str
    host_token: str


class Starting(FromServer):
    """The answer to `start`."""

    type: Literal["starting"] = "starting"


class Left(FromServer):
    """The answer to `leave`."""

    type: Literal["left"] = "left"


class Spelling(TypedDict):
    """How to name a value for people. Without either field, it is shown as it is."""

    means: NotRequired[Literal["colour", "truth"]]
    items: NotRequired[list["Spelling"]]


class Telling(TypedDict):
    subject: str
    spelling: Spelling


class Wording(FromServer):
    """For people, in a game with newer rules. A list has one entry for all, or one for each."""

    questions: list[str]
    aim: str
    """When a guess is right, or nothing if that is when it answers the question."""
    told: list[Telling]
    guess: Spelling


class Briefing(FromServer):
    """For people: the game in brief."""

    story: list[str]
    """Three lines: the setting, the calls and the goal."""
    fact: str
    """What the puzzle turns on, to be kept in sight."""
    silence: str
    """It follows "If your time runs out,"."""
    sums: bool
    """Whether players are likely to need each colour's number."""


class _Introduction(FromServer):
    type: str  # so that it comes first
    table: str
    game: Game
    rounds: int
    pace: float | None
    practice: bool
    """Whether the deals come from a seed or were chosen, so that someone may know them."""
    score: Score
    code: str = ""
    place: int = 0
    """Which of its room's tables this is."""
    rules: tuple[str, ...] = ()
    """The rules in words, for people."""
    sees: tuple[tuple[int, ...], ...] = ()
    """For drawing: the seats that each seat sees. Empty where there are too many to draw."""
    wording: Wording | None = if_any()
    briefing: Briefing | None = if_any()
    """For live seats and watchers."""
    seconds: float | None = if_any()
    """The time for each turn."""
    restarts: int = 0
    """How often the table has come back after a restart, which voids any round in play."""


class Welcome(_Introduction):
    """The answer to `join`."""

    type: Literal["welcome"] = "welcome"
    seat: int
    token: str


class Waiting(FromServer):
    """This guest is in the room but has no seat. A `welcome` follows when it has."""

    type: Literal["waiting"] = "waiting"
    code: str
    token: str
    game: Game
    rules: list[str]
    briefing: Briefing
    name: str
    handed_over: bool
    """A bot is playing this guest's seat. Resuming takes it back."""
    returning: bool
    """The host has been asked to give this guest its old seat."""


class Watching(_Introduction):
    """The answer to `watch`."""

    type: Literal["watching"] = "watching"
    names: list[str | None]
    """Who sits where; null for a free seat."""


class Turn(FromServer):
    """A seat is asked for its call."""

    type: Literal["turn"] = "turn"
    id: int
    round: int
    asking: int
    hats: tuple[int | None, ...]
    """One entry per seat; null where unseen."""
    told: Any = if_any()
    """What this seat is told in private."""
    heard: tuple[tuple[int, Guess | None], ...]
    """[seat, call] for each earlier call that this seat hears, oldest first."""
    since: int | None = if_any()
    """The id of this seat's last turn, if `heard` leaves out the calls which that had."""
    coin: int
    seconds: float


class Turns(FromServer):
    """A `turn` for many rounds at once, with a column of values for each value."""

    type: Literal["turns"] = "turns"
    id: int
    count: int | None = if_any()
    """How many values each column has, if they are packed."""
    rounds: Column
    asking: int
    hats: list[Column | None]
    told: list[Any] | None = if_any()
    heard: list[tuple[int, Column]]
    """In these columns -1 is a pass, and -2 means that the seat had already guessed."""
    coin: Column
    seconds: float


class CallMade(TypedDict):
    seat: int
    asking: int
    call: Guess | None
    forfeit: NotRequired[bool]
    heard_as: NotRequired[Guess]


class Result(FromServer):
    """A round is over, and is in the log."""

    type: Literal["result"] = "result"
    round: int
    hats: tuple[int, ...]
    calls: list[CallMade]
    right: int
    wrong: int
    won: bool
    seat_right: tuple[bool, ...]
    """Whether each seat is right."""
    unknowns: dict[str, Any] | None = if_any()


class Results(FromServer):
    """A batch of rounds is over, and is in the log."""

    type: Literal["results"] = "results"
    count: int | None = if_any()
    """As in `turns`."""
    rounds: Column
    hats: list[Column]
    last_calls: list[Column]
    """Each seat's last call: a colour, -1 for a pass or -2 for a forfeit."""
    last_askings: list[Column]
    """The asking of that call. The seat passed at each earlier one."""
    right: Column
    wrong: Column
    won: list[bool] | str
    seat_right: list[list[bool] | str] | None = if_any()
    """A column per seat, in a game with newer rules. In others, a guess must equal the hat."""
    unknowns: dict[str, list[Any]] | None = if_any()


class End(Score):
    """The table has closed."""

    type: Literal["end"] = "end"
    reason: Literal["finished", "stopped"]
    practice: bool
    trust: Trust


class Error(FromServer):
    """A message was refused, and changed nothing."""

    type: Literal["error"] = "error"
    code: str
    message: str
    id: int | None = None
    """The turn that the refused message named, if any."""


class Void(FromServer):
    """One of the game's formulas failed on this round's deal. The round is dealt afresh."""

    type: Literal["void"] = "void"
    round: int
    reason: str


class Pong(FromServer):
    """The answer to `ping`."""

    type: Literal["pong"] = "pong"


class Seats(FromServer):
    """Live: who sits where; null for a free seat."""

    type: Literal["seats"] = "seats"
    names: list[str | None]
    plans: list[str]
    """How the bots here say that they play, unless the host hides spoilers."""


class Said(FromServer):
    """Live: a line of the table's chat."""

    type: Literal["said"] = "said"
    seat: int
    name: str
    text: str


class Clock(FromServer):
    """Live: the host has stopped the clock, or let it run again."""

    type: Literal["clock"] = "clock"
    paused: bool
    seconds: float
    """The time left."""


class Dealt(FromServer):
    """Live: the hats go on."""

    type: Literal["dealt"] = "dealt"
    round: int
    hats: tuple[int | None, ...]
    told: Any = if_any()


class Step(FromServer):
    """Live: it is this group's moment in the schedule, whoever in it still has to call."""

    type: Literal["step"] = "step"
    round: int
    asking: int
    seats: tuple[int, ...]
    seconds: float


class Heard(FromServer):
    """Live: calls came within earshot."""

    type: Literal["heard"] = "heard"
    round: int
    calls: list[tuple[int, Guess | None]]


class Resting(FromServer):
    """Live: the next round is dealt when the time is up, or sooner if the table is ready."""

    type: Literal["resting"] = "resting"
    seconds: float
    unready: list[int]
    """The people whose `ready` would end the wait. It is empty if the wait is fixed."""


class Receipt(FromServer):
    """Live: this seat's own answer was accepted."""

    type: Literal["receipt"] = "receipt"
    id: int
    asking: int
    call: Guess | None
    forfeit: bool


class Missed(FromServer):
    """Live: this seat's own time ran out. That is a pass, unless it is a forfeit."""

    type: Literal["missed"] = "missed"
    id: int
    asking: int
    forfeit: bool


class Lesson(FromServer):
    """In practice: the plan that the bots play and the coach teaches."""

    type: Literal["lesson"] = "lesson"
    strategy: str
    note: str
    """How good it is."""
    equals: list[tuple[str, str]]
    """Each strategy that is as good, with its plan in words. This one is among them."""


class Advice(FromServer):
    """The answer to `hint`: the coach's reasoning about a turn, as far as was asked for."""

    type: Literal["advice"] = "advice"
    id: int
    steps: list[str]
    more: bool


class Graded(FromServer):
    """One turn, beside what the plan says from the same view."""

    asking: int
    call: Guess | None
    forfeit: bool
    planned: Guess | None
    steps: list[str]
    followed: bool
    timed_out: bool


class Review(FromServer):
    """The coach's word on a round: whether the seat followed the plan, not whether it was lucky."""

    type: Literal["review"] = "review"
    followed: bool
    verdict: str
    """In a few words, with what went wrong first."""
    turns: list[Graded]
    hints: int
    seconds: float
    """The time taken over this round's turns."""
    streak: int
    """Rounds in a row that followed the plan. One with a hint neither adds to it nor ends it."""
    best_streak: int
    rounds: int
    rounds_followed: int
    mean_seconds: float


class BoardTable(FromServer):
    table: str
    names: list[str | None]
    colour_names: tuple[str, ...]
    score: Score
    state: Literal["filling", "ready", "playing", "ended"]
    last: Result | None
    """The latest round, until the hats go on again."""
    void: Void | None
    """In its place, if that round was void."""
    step: Step | None


class BoardGuest(FromServer):
    id: int
    name: str
    table: int | None
    seat: int | None
    bot: bool
    """Whether this is a house bot."""
    handed_over: bool
    present: bool
    """Whether it is connected. While its hats are on, this stays as it was."""
    claims: int | None
    """The guest who this one says that it is, having come back on another device."""


class Seating(FromServer):
    """The answer to an `arrange` that is only a preview."""

    type: Literal["seating"] = "seating"
    tables: tuple[tuple[int, int], ...] = ()
    """How many guests and how many bots each would have."""
    left_over: int = 0
    problem: str = ""
    """Why it would be refused, if it would."""


class Board(FromServer):
    """A room at a glance, for its host and for a projector."""

    type: Literal["board"] = "board"
    code: str
    game: Game
    rules: list[str]
    briefing: Briefing | None
    """Null if the tables' own differ."""
    seconds: float
    manual: bool
    paused: bool
    locked: bool
    spoilers: bool
    chat: bool
    closed: bool
    tables: list[BoardTable]
    waiting: list[str]
    """The names of those who have no seat yet."""
    guests: list[BoardGuest]
    """For the host alone, in the order of the seats."""


_Replies = Opened | Starting | Left | Welcome | Waiting | Watching | Pong | Error
_Play = Turn | Turns | Result | Results | Void | End
_Live = Seats | Dealt | Step | Heard | Receipt | Missed | Resting | Said | Clock
_Coaching = Lesson | Advice | Review
Notice = Annotated[
    _Replies | _Play | _Live | _Coaching | Board | Seating, Field(discriminator="type")
]
