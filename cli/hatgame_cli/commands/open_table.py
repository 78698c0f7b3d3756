from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from hatgame.gamefile import load_game_and_keys
from hatgame.text import counted, printable
from hatgame_cli import options
from hatgame_protocol import MAX_SECONDS, MIN_SECONDS


class Silence(StrEnum):
    FORFEIT = "forfeit"
    PASS = "pass"


def open_table(
    game: options.GameName,
    url: options.Url = options.DEFAULT_URL,
    key: Annotated[
        str | None, Option(envvar="HATGAME_KEY", metavar="K", help="The server's key.")
    ] = None,
    rounds: options.Rounds = None,
    seconds: options.Seconds = 30,
    pace: Annotated[
        float | None,
        Option(
            min=MIN_SECONDS,
            max=MAX_SECONDS,
            metavar="S",
            help="Make each step last exactly this long, so that timing tells nothing.",
        ),
    ] = None,
    silence: Annotated[
        Silence, Option(help="What a missed turn is, in a game that allows passing.")
    ] = Silence.FORFEIT,
    rest: Annotated[
        float,
        Option(min=0, max=MAX_SECONDS, metavar="S", help="A fixed break between rounds."),
    ] = 0,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    seed: options.Seed = None,
    hats: options.Hats = None,
    as_json: options.Json = False,
) -> None:
    """Open a table on a running server. It starts when it is full, and its people are ready."""
    from hatgame_cli.output import print_json, say
    from hatgame_cli.signals import run_until_signalled
    from hatgame_clients.link import open_link, page_url
    from hatgame_protocol.mqtt import is_broker

    rules, keys = load_game_and_keys(game, options.overrides(players, colours, changes))
    request = options.table_request(
        keys,
        rounds,
        hats,
        key=key,
        seconds=seconds,
        pace=pace,
        silence=silence,
        rest=rest,
        seed=seed,
    )

    async def ask() -> dict[str, Any]:
        async with open_link(url) as link:
            return await link.request("open", "opened", **request.model_dump())

    opened = run_until_signalled(ask())
    table, code, host_token = (printable(opened[key]) for key in ("table", "code", "host_token"))
    if as_json:
        print_json({"table": table, "code": code, "host_token": host_token})
        return
    size = f"{counted(rules.players, 'seat')}, {counted(request.rounds, 'round')}"
    say(f"Opened {rules.name} with the code {code}: {size}", "bold")
    say(f"Table:      {table}")
    if is_broker(url):  # it may hold a password, and has no page
        return
    say(f"Seat bots:  hatgame bot {code} --url {url} --seats all --strategy random")
    say(f"Play:       {page_url(url)}#{code}")
    say(f"Watch:      {page_url(url)}#projector/{code}")
    say(f"Host:       {page_url(url)}#room/{code}?token={host_token}")
