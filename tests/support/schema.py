"""The published schema, made strict: a field that it does not name is a fault."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMA = json.loads((Path(__file__).parents[2] / "protocol/schema.json").read_text())

_CLOSED = {
    name: {"additionalProperties": False, **model} if "properties" in model else model
    for name, model in SCHEMA["$defs"].items()
} | {"Game": SCHEMA["$defs"]["Game"]}  # which a test grows, as a later version might
_shapes = set()


def validate(side, message):
    Draft202012Validator({"$ref": f"#/$defs/{side}", "$defs": _CLOSED}).validate(message)


def checked(message):
    """Validate the first message of each shape that a server sends, since it is slow."""
    shape = message.get("type"), *((key, type(value)) for key, value in message.items())
    if shape not in _shapes:
        validate("ServerMessage", message)
        _shapes.add(shape)
    return message
