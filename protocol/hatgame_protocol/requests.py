"""What a client may send, and how it is read."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from hatgame.text import brief
from hatgame_protocol import (
    MAX_BATCH,
    MAX_CHAT,
    MAX_NAME,
    MAX_PLAN,
    MAX_ROUNDS,
    MAX_SECONDS,
    NO_CLOCK,
    VERSION,
)
from hatgame_protocol.base import (
    MAX_ID,
    Deal,
    FromClient,
    GameSource,
    Guess,
    Id,
    Protocol,
    Seconds,
    Short,
)
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.orders import Order

Name = Annotated[str, Field(max_length=MAX_NAME)]
Features = Annotated[tuple[Short, ...], Field(max_length=100, fail_fast=True)]


class Open(FromClient):
    """Open a table."""

    type: Literal["open"]
    protocol: Protocol
    key: str | None = None
    game: GameSource
    """A built-in's name or an object of game-file keys, never a path."""
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 10
    seconds: Seconds = 30
    """The time allowed for each turn."""
    pace: Seconds | None = None
    """Make every step last exactly this many seconds, which replaces `seconds`."""
    silence: Literal["forfeit", "pass"] = "forfeit"
    wait: bool = False
    """Wait for the host's `start`, even when full."""
    seed: int | Short | None = None
    hats: Annotated[list[Deal], Field(min_length=1, fail_fast=True)] | None = None
    """Deals to use in rotation."""
    rest: Annotated[float, Field(ge=0, le=MAX_SECONDS)] = 0
    """The seconds between a result and the next deal."""
    manual: bool = False
    """Deal each round only when the host says so."""
    gather: bool = False
    """Let any number join, and seat nobody until the host sends `arrange`."""
    spoilers: bool = True
    """Show the bots' plans to live seats."""


class Practise(FromClient):
    """Sit at a table of house bots, with a coach."""

    type: Literal["practise"]
    protocol: Protocol
    game: GameSource
    """A built-in's name or an object of game-file keys. Without `key`, the game must be small."""
    key: str | None = None
    players: int | None = None
    colours: int | None = None
    seat: int | None = None
    """By default one at random, which for a `person` changes each round."""
    seconds: Seconds = NO_CLOCK
    vary: bool = False
    """Change the size and the colours from round to round."""
    strategy: Short | None = None
    """The plan to follow. By default, the best on offer."""
    name: Name = ""
    features: Features = ()
    """As in `join`."""
    person: bool = False
    """Wait for `ready` before dealing at a new size, and refuse a game with no plan to teach."""


class Host(FromClient):
    """Take charge of a room."""

    type: Literal["host"]
    protocol: Protocol
    code: Short
    host_token: Short


class Start(FromClient):
    """Let a table that waits for its host begin, as soon as it is full."""

    type: Literal["start"]
    protocol: Protocol
    code: Short
    host_token: Short


class Watch(FromClient):
    """Follow a table, learning only what every seat may know."""

    type: Literal["watch"]
    protocol: Protocol
    code: Short
    table: Id = 0
    """Which of the room's tables."""
    board: bool = False
    """Ask for the room's `board` too."""


class Join(FromClient):
    """Take a seat or, with its token, resume one."""

    type: Literal["join"]
    protocol: Protocol
    code: Short
    name: Name = ""
    seat: int | None = None
    token: Short | None = None
    live: bool = False
    """Ask for live events. A table with a live seat plays no batches."""
    batch: Annotated[int, Field(ge=1)] = 1
    """The most rounds that this client takes in one turn."""
    plan: Annotated[str, Field(max_length=MAX_PLAN)] = ""
    """How this bot plays, in words for the people at its table."""
    features: Features = ()
    """The newer rules that it understands, by their fields in `game`; `packed`; and `since`."""
    person: bool = False
    """The table gives a person time between rounds, and nobody else may have the same name."""
    returning: bool = False
    """This is the person of that name on another device, who waits to be given the seat back."""


class Rename(FromClient):
    """Go by another name, while the hats are off."""

    type: Literal["rename"]
    name: Name


class Leave(FromClient):
    """Free this seat, before the table starts. A person may leave later, and a bot sits in."""

    type: Literal["leave"]


class Call(FromClient):
    """Answer a `turn`."""

    type: Literal["call"]
    id: Id
    call: Guess | None
    """A colour's number or one of the game's choices, or null to pass."""


class Calls(FromClient):
    """Answer a `turns`."""

    type: Literal["calls"]
    id: Id
    calls: Annotated[list[int], Field(max_length=MAX_BATCH, fail_fast=True)] | str
    """For each round: a colour's number, -1 to pass or -2 to forfeit. A string is packed."""
    reason: Any = None
    """As in `forfeit`."""


class Forfeit(FromClient):
    """Give up a turn without waiting for its deadline."""

    type: Literal["forfeit"]
    id: Id
    reason: Any = None
    """Text that a tournament passes on to the entry's author."""


class Say(FromClient):
    """Talk to the table, while the hats are off."""

    type: Literal["say"]
    text: Annotated[str, Field(min_length=1, max_length=MAX_CHAT)]


class Ready(FromClient):
    """Ask for the next round: in practice, or at a table that is `resting` for this seat."""

    type: Literal["ready"]


class Hint(FromClient):
    """In practice: ask the coach for one more step of its reasoning."""

    type: Literal["hint"]


class Ping(FromClient):
    """Ask for a `pong`, since a browser cannot see a websocket's own pings."""

    type: Literal["ping"]


Answer = Call | Calls | Forfeit
Arrival = Open | Start | Host | Watch | Join | Practise
NoAnswer = Arrival | Leave | Rename | Say | Ready | Hint | Order | Ping
Request = Annotated[Answer | NoAnswer, Field(discriminator="type")]

_validate: Callable[[str | bytes], Request] = TypeAdapter(Request).validator.validate_json


def parse_request(text: str | bytes) -> Request:
    """Read one message, or raise the RefusalError that says what is wrong with it."""
    try:
        return _validate(text)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "json_invalid":
        raise RefusalError(Code.BAD_JSON, first["msg"])
    message = from_json(text)
    if not isinstance(message, dict):
        raise RefusalError(Code.BAD_MESSAGE, "a message must be a JSON object")

    turn = message.get("id")
    turn = turn if type(turn) is int and 0 <= turn <= MAX_ID else None
    if len(first["loc"]) < 2:
        problem = f"{brief(message.get('type'))} is not a type of message that a client may send"
        raise RefusalError(Code.UNKNOWN_TYPE, problem, turn)
    field = first["loc"][1]
    if field == "protocol":
        raise RefusalError(Code.WRONG_PROTOCOL, f'this server needs "protocol": {VERSION}')
    code = Code.ILLEGAL_CALL if field in ("call", "calls") else Code.BAD_MESSAGE
    given = f" (got {brief(message[field])})" if field in message else ""
    raise RefusalError(code, f"{field}: {first['msg']}{given}", turn)
