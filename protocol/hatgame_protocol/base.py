"""What all messages share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from hatgame_protocol import MAX_SECONDS, MIN_SECONDS, VERSION

MAX_ID = 2**53

Protocol = Annotated[int, Field(ge=VERSION, le=VERSION)]
Seconds = Annotated[float, Field(ge=MIN_SECONDS, le=MAX_SECONDS)]
Id = Annotated[int, Field(ge=0, le=MAX_ID)]
Short = Annotated[str, Field(max_length=200)]
GameSource = str | dict[str, Any]
Guess = int | bool | str | tuple[Any, ...]
"""A colour's number or, in a game with `numbers` or `choices`, one of those."""
Deal = Annotated[list[Guess], Field(fail_fast=True)]


def if_any() -> Any:
    """Make a field that is sent only when it has a value."""
    return Field(default=None, exclude_if=lambda value: value is None)


class FromClient(BaseModel):
    # Strict, so that true, 1.5 and "1" are never taken for 1.
    model_config = ConfigDict(
        strict=True, frozen=True, use_attribute_docstrings=True, defer_build=True
    )


class FromServer(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)
