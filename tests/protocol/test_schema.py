import json
import re
from pathlib import Path

import pytest
from jsonschema import ValidationError

from hatgame import load_game
from hatgame_protocol.errors import Code
from hatgame_protocol.schema import json_schema
from tests.support.schema import SCHEMA, validate

FOLDER = Path(__file__).parents[2] / "protocol"


def test_the_schema_is_not_stale():
    assert json_schema() == SCHEMA, "run `make schema`"


def test_the_specification_names_every_message_and_error():
    text = (FOLDER / "README.md").read_text(encoding="utf-8")
    fields = (model.get("properties", {}) for model in SCHEMA["$defs"].values())
    types = {field["type"]["const"] for field in fields if "type" in field}
    assert len(types) > 20
    assert [name for name in [*types, *Code] if f"`{name}`" not in text] == []


def test_the_specifications_examples_fit_the_schema():
    text = (FOLDER / "README.md").read_text(encoding="utf-8")
    examples = re.findall(r"^([→←]) (\{.*\})$", text, re.MULTILINE)
    assert len(examples) > 10
    for arrow, example in examples:
        message = json.loads(example.replace("{...}", json.dumps(load_game("ebert").to_json())))
        validate("ClientMessage" if arrow == "→" else "ServerMessage", message)


async def test_a_field_that_the_schema_lacks_or_needs_is_noticed(venue):
    """The tests' client checks all that it is sent in this way, whatever the test is about."""
    keys = {"players": 2, "order": "in-turn", "weights": [0.1, 0.9]}
    _, (first, _) = await venue.table(keys)
    turn, welcome = await first.expect("turn"), first.welcome
    assert welcome["game"] == load_game(keys).to_json()
    for wrong in (
        turn | {"deal": [0, 1]},
        turn | {"coin": "heads"},
        {key: value for key, value in turn.items() if key != "hats"},
        welcome | {"score": welcome["score"] | {"hats": [0, 1]}},
    ):
        with pytest.raises(ValidationError):
            validate("ServerMessage", wrong)
