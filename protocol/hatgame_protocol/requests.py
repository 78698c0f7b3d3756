"""What a client may send, and how it is read."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from hatgame.text import brief
from hatgame_protocol import MAX_BATCH, MAX_NAME, MAX_ROUNDS, MAX_SECONDS, MIN_SECONDS, VERSION
from hatgame_protocol.errors import Code, RefusalError

_MAX_ID = 2**53

Protocol = Annotated[int, Field(ge=VERSION, le=VERSION)]
Seconds = Annotated[float, Field(ge=MIN_SECONDS, le=MAX_SECONDS)]
TurnId = Annotated[int, Field(ge=0, le=_MAX_ID)]
Deal = Annotated[list[int | str], Field(fail_fast=True)]
Short = Annotated[str, Field(max_length=200)]


class _Request(BaseModel):
    # Strict, so that true, 1.5 and "1" are never taken for 1.
    model_config = ConfigDict(strict=True, frozen=True, use_attribute_docstrings=True)


class Open(_Request):
    """Open a table."""

    type: Literal["open"]
    protocol: Protocol
    key: str | None = None
    game: str | dict[str, Any]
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


class Start(_Request):
    """Let a table that waits for its host begin, as soon as it is full."""

    type: Literal["start"]
    protocol: Protocol
    code: Short
    host_token: Short


class Watch(_Request):
    """Follow a table, learning only what every seat may know."""

    type: Literal["watch"]
    protocol: Protocol
    code: Short


class Join(_Request):
    """Take a seat or, with its token, resume one."""

    type: Literal["join"]
    protocol: Protocol
    code: Short
    name: Annotated[str, Field(max_length=MAX_NAME)] = ""
    seat: int | None = None
    token: Short | None = None
    live: bool = False
    """Ask for live events. A table with a live seat plays no batches."""
    batch: Annotated[int, Field(ge=1)] = 1
    """The most rounds that this client takes in one turn."""


class Leave(_Request):
    """Free this seat, before the table starts."""

    type: Literal["leave"]


class Call(_Request):
    """Answer a `turn`."""

    type: Literal["call"]
    id: TurnId
    call: int | None
    """A colour's number, or null to pass."""


class Calls(_Request):
    """Answer a `turns`."""

    type: Literal["calls"]
    id: TurnId
    calls: Annotated[list[int], Field(max_length=MAX_BATCH, fail_fast=True)]
    """For each round: a colour's number, -1 to pass or -2 to forfeit."""


class Forfeit(_Request):
    """Give up a turn without waiting for its deadline."""

    type: Literal["forfeit"]
    id: TurnId


Answer = Call | Calls | Forfeit
Request = Annotated[Open | Start | Watch | Join | Leave | Answer, Field(discriminator="type")]

_requests: TypeAdapter[Request] = TypeAdapter(Request)


def parse_request(text: str | bytes) -> Request:
    """Read one message, or raise the RefusalError that says what is wrong with it."""
    try:
        return _requests.validate_json(text)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "json_invalid":
        raise RefusalError(Code.BAD_JSON, first["msg"])
    message = from_json(text)
    if not isinstance(message, dict):
        raise RefusalError(Code.BAD_MESSAGE, "a message must be a JSON object")

    turn = message.get("id")
    turn = turn if type(turn) is int and 0 <= turn <= _MAX_ID else None
    if len(first["loc"]) < 2:
        problem = f"{brief(message.get('type'))} is not a type of message that a client may send"
        raise RefusalError(Code.UNKNOWN_TYPE, problem, turn)
    field = first["loc"][1]
    if field == "protocol":
        raise RefusalError(Code.WRONG_PROTOCOL, f'this server needs "protocol": {VERSION}')
    code = Code.ILLEGAL_CALL if field in ("call", "calls") else Code.BAD_MESSAGE
    given = f" (got {brief(message[field])})" if field in message else ""
    raise RefusalError(code, f"{field}: {first['msg']}{given}", turn)
