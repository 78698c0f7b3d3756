import json
import re
from pathlib import Path

from jsonschema import Draft202012Validator

from hatgame import load_game
from hatgame_protocol.errors import Code
from hatgame_protocol.schema import json_schema

FOLDER = Path(__file__).parents[2] / "protocol"
SCHEMA = json.loads((FOLDER / "schema.json").read_text())


def validator(side):
    return Draft202012Validator({"$ref": f"#/$defs/{side}", "$defs": SCHEMA["$defs"]})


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
        validator("ClientMessage" if arrow == "→" else "ServerMessage").validate(message)


async def test_what_a_server_sends_fits_the_schema(venue):
    keys = {"players": 2, "order": "in-turn", "weights": [0.1, 0.9]}
    opened = await venue.open(keys, rounds=1)
    clients = [await venue.watch(opened["code"])]
    clients += [await venue.join(opened["code"], live=True) for _ in range(2)]
    sent = [opened, *(client.welcome for client in clients)]
    for seat, answer in [(clients[1], "forfeit"), (clients[2], "call")]:
        sent += await seat.drain()
        await seat.send(answer, id=1, call=0)
        await seat.send(answer, id=1, call=0)
        sent += await seat.drain()
    sent += await clients[0].drain()
    for message in sent:
        validator("ServerMessage").validate(message)
    assert {"turn", "heard", "receipt", "result", "end", "error"} <= {m["type"] for m in sent}
    assert clients[1].welcome["game"] == load_game(keys).to_json()
