from typing import Annotated

from typer import Option

from hatgame import load_game
from hatgame_cli import options

_LISTED = 20
_LISTED_IN_JSON = 10_000


def deduce(
    game: options.GameName,
    calls: Annotated[
        str | None,
        Option(
            metavar="pass,guess,red",
            help="What logicians called when they played, in order, in place of the file's "
            "dialogue. `guess` stands for a guess that they heard and you did not.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            min=0,
            max=1_000_000,
            metavar="N",
            help=f"The most deals to list: by default {_LISTED}, or {_LISTED_IN_JSON:,} in JSON.",
        ),
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Solve a puzzle from its dialogue, or from what perfect logicians called.

    For example: `hatgame deduce puzzle.toml`, or
    `hatgame deduce badges --players 3 --calls pass,pass,pass,guess,pass`
    """
    from dataclasses import asdict

    from hatgame.knowledge.account import account_of, account_of_calls
    from hatgame_cli.deductions import show
    from hatgame_cli.output import print_json

    rules = load_game(game, **options.overrides(players, colours, changes))
    most = (_LISTED_IN_JSON if as_json else _LISTED) if limit is None else limit
    if calls is None:
        account = account_of(rules, most)
    else:
        account = account_of_calls(rules, options.split_list(calls), most)
    if as_json:
        print_json(vars(account) | {"steps": [*map(asdict, account.steps)]})
    else:
        show(rules, account)
