"""Arguments and options that several commands share, and what they mean."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from hatgame.errors import InputError
from hatgame.gamefile.keys import standard_key
from hatgame.gamefile.syntax import parse_value
from hatgame.gamefile.values import split_commas
from hatgame.shell import quoted
from hatgame_cli.repeats import require_same
from hatgame_protocol import DEFAULT_PORT, MAX_ROUNDS, MAX_SECONDS, MIN_SECONDS, VERSION

if TYPE_CHECKING:
    from hatgame_protocol.requests import Open

_RULES = "Change the rules"
DEALS = "Choose the deals"
DEFAULT_URL = f"ws://127.0.0.1:{DEFAULT_PORT}"
STRATEGY_FORMS = (
    "A name, a source file (`.py`, `.js`, `.cpp`, `.rs`, `.java`) or folder, `bot.py:function`, "
    "`module:function`, `best.json` or `exec:COMMAND`."
)
TABLE_FORMS = "A table's id, the start of its id, its code, or `last`."

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Db = Annotated[
    Path | None,
    Option(
        envvar="HATGAME_DB",
        metavar="FILE",
        readable=False,
        help="The log. By default, one in your data folder.",
    ),
]
Url = Annotated[
    str, Option(envvar="HATGAME_URL", metavar="ADDRESS", help="The server, or its MQTT broker.")
]
Token = Annotated[
    str, Option(envvar="HATGAME_TOKEN", metavar="T", help="Your token, or your whole link.")
]
Mqtt = Annotated[
    str | None,
    Option(
        envvar="HATGAME_MQTT",
        metavar="URL",
        help="Publish to a broker: `mqtt://user:password@host`, or `mqtts://` for TLS.",
    ),
]

Team = Annotated[
    list[str],
    Option(
        "--strategy",
        "-s",
        metavar="S",
        help=f"{STRATEGY_FORMS} Repeat it for one mixed team, seated in rotation.",
    ),
]
GameName = Annotated[
    str, Argument(metavar="GAME", help="A game's or a puzzle's name, or a game file.")
]
Players = Annotated[int | None, Option(metavar="N", help="Players.", rich_help_panel=_RULES)]
Colours = Annotated[
    str | None,
    Option(
        "--colours",
        "--colors",
        metavar="N|NAMES",
        help="A count, or names: `red,green,blue`.",
        rich_help_panel=_RULES,
    ),
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Any game-file key: `sight=ring`. `KEY=` restores its default. Repeatable.",
        rich_help_panel=_RULES,
    ),
]

Rounds = Annotated[
    int | None,
    Option(
        "--rounds",
        "-n",
        min=1,
        max=MAX_ROUNDS,
        metavar="N",
        help="Rounds to play. By default 10, or one for each chosen deal.",
    ),
]
Seconds = Annotated[
    float, Option(min=MIN_SECONDS, max=MAX_SECONDS, metavar="S", help="The time for each turn.")
]
Seed = Annotated[
    str | None,
    Option(metavar="X", help="Repeatable deals, marked as practice.", rich_help_panel=DEALS),
]
Hats = Annotated[
    list[str] | None,
    Option(
        metavar="0,2,1",
        help="A deal, in numbers or names. Repeat it for a rotation.",
        rich_help_panel=DEALS,
    ),
]
Samples = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Play N random deals, not all.", rich_help_panel=DEALS),
]
Exact = Annotated[
    bool, Option("--exact", help="Play every deal, however long it takes.", rich_help_panel=DEALS)
]
SampleSeed = Annotated[
    str, Option("--seed", metavar="X", help="Chooses the random deals.", rich_help_panel=DEALS)
]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Processes for a big job. By default, one a core.")
]


def log_path(db: Path | None) -> Path:
    from platformdirs import user_data_path

    return db.expanduser() if db else user_data_path("hatgame", appauthor=False) / "hatgame.db"


def overrides(players: int | None, colours: str | None, pairs: list[str] | None) -> dict[str, Any]:
    given: dict[str, list[object]] = defaultdict(list)
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, such as sight=ring, not {pair!r}")
        given[standard_key(key) or key.strip()].append(
            parse_value(value) if value.strip() else None
        )
    if players is not None:
        given["players"].append(players)
    if colours is not None:
        given["colours"].append(parse_value(colours))
    for key, values in given.items():
        flag = f"--{key} or " if key in ("players", "colours") else ""
        require_same(f"{flag}--set {key}", values)
    return {key: values[0] for key, values in given.items()}


def table_request(
    keys: dict[str, Any], rounds: int | None, hats: Sequence[str | list[int]] | None, **rest: Any
) -> "Open":
    """Make the `open` message that these options ask for."""
    from hatgame_protocol.requests import Open, parse_request

    deals = [split_list(deal) if isinstance(deal, str) else deal for deal in hats or ()]
    fields = {"game": keys, "rounds": rounds or len(deals) or 10, "hats": deals or None, **rest}
    message = json.dumps({"type": "open", "protocol": VERSION, **fields}, default=str)
    return cast(Open, parse_request(message))


def split_list(text: str) -> list[str]:
    text = text.strip().removeprefix("[").removesuffix("]")
    return [hat.strip() for hat in (split_commas(text) if "," in text else text.split())]


def db_flag(db: Path | None) -> str:
    """Repeat `--db` in a command that we suggest."""
    return f" --db {quoted(str(db))}" if db else ""


def game_words(game: str, players: int | None, colours: str | None, pairs: list[str] | None) -> str:
    """Repeat a game and its changes in a command that we suggest."""
    words = [game]
    for flag, value in ("--players", players), ("--colours", colours):
        words += [] if value is None else [flag, str(value)]
    return quoted(*words, *(word for pair in pairs or () for word in ("--set", pair)))
