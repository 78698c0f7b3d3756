"""Print the protocol's JSON Schema. `make schema` writes it to `protocol/schema.json`."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from hatgame.rules import Game
from hatgame_protocol import VERSION
from hatgame_protocol.notices import Notice
from hatgame_protocol.requests import Request


class _Generator(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A server sends a field even at its default value, except for what newer rules add."""
        if self.mode == "serialization":
            left_out = (
                "serialization_exclude_if" in field or field.get("name") in Game.newer_fields()
            )
            return field.get("required", True) and not left_out
        return super().field_is_required(field, total)

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    sides, shared = TypeAdapter.json_schemas(
        [
            ("ClientMessage", "validation", TypeAdapter(Request)),
            ("ServerMessage", "serialization", TypeAdapter(Notice)),
        ],
        schema_generator=_Generator,
    )
    messages = {name: {"oneOf": schema["oneOf"]} for (name, _), schema in sides.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"hatgame wire protocol, version {VERSION}",
        "oneOf": [{"$ref": f"#/$defs/{name}"} for name in messages],
        "$defs": messages | shared["$defs"],
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
