"""Print the protocol's JSON Schema. `make schema` writes it to `protocol/schema.json`."""

import json
from typing import Any

from pydantic import TypeAdapter

from hatgame_protocol import VERSION
from hatgame_protocol.notices import Notice
from hatgame_protocol.requests import Request


def json_schema() -> dict[str, Any]:
    sides, shared = TypeAdapter.json_schemas(
        [
            ("ClientMessage", "validation", TypeAdapter(Request)),
            ("ServerMessage", "serialization", TypeAdapter(Notice)),
        ]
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
