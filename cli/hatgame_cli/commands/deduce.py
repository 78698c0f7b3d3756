from itertools import groupby, islice
from typing import Annotated, Any

from typer import Option

from hatgame import Game, load_game
from hatgame.text import counted
from hatgame_cli import options

_SHOWN = 8
_LISTED = 20
_LISTED_IN_JSON = 10_000


def deduce(
    game: options.GameName,
    calls: Annotated[
        str,
        Option(
            metavar="pass,guess,red",
            help="What the logicians said, in order. `guess` stands for any colour.",
        ),
    ],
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
    """Given what perfect logicians said, find the hats.

    For example: `hatgame deduce badges --players 3 --calls pass,pass,pass,guess,pass`
    """
    from hatgame.knowledge.deduction import Deduction
    from hatgame_cli.output import print_json

    rules = load_game(game, **options.overrides(players, colours, changes))
    deduction = Deduction(rules)

    def left(most: int) -> list[tuple[int, ...]]:
        return sorted(islice(deduction.deals(), most))

    start = deduction.remaining
    steps = [
        {"seat": seat, "asking": asking, "call": call, "remaining": deduction.remaining}
        | {"deals": left(_SHOWN) if deduction.remaining <= _SHOWN else None}
        for seat, asking, call in deduction.hear(options.split_list(calls))
    ]
    deals = left((_LISTED_IN_JSON if as_json else _LISTED) if limit is None else limit)
    remaining, certain = deduction.remaining, deduction.certain()
    if as_json:
        found = {"remaining": remaining, "deals": deals, "certain": certain}
        print_json(found | {"start": start, "steps": steps})
        return
    _show_steps(rules, start, steps)
    _show_deals(rules, remaining, deals)
    if not remaining == len(deals) == 1:  # a lone deal speaks for itself
        _show_certain(rules, certain)


def _show_steps(game: Game, start: int, steps: list[dict[str, Any]]) -> None:
    from hatgame_cli.figures import deal
    from hatgame_cli.output import grid, out, say

    say(f"{game.name}: the rules allow {counted(start, 'deal')}", "bold")
    table = grid(">Asking", ">Seat", "Call", ">Deals left", "")
    # Like calls in a row that rule nothing out share a line.
    for _, run in groupby(steps, lambda step: (step["asking"], step["call"], step["remaining"])):
        first, *rest = run
        seats = ",".join(str(step["seat"]) for step in (first, *rest))
        few = "  ".join(map(deal, first["deals"] or ())) if game.players <= _SHOWN else ""
        table.add_row(str(first["asking"]), seats, first["call"], f"{first['remaining']:,}", few)
    out.print(table, "")


def _show_deals(game: Game, remaining: int, deals: list[tuple[int, ...]]) -> None:
    from rich.text import Text

    from hatgame_cli import drawing
    from hatgame_cli.figures import deal
    from hatgame_cli.output import out, say

    if not remaining:
        say("No deal fits: logicians would never say this.", "bold red")
        return
    say(f"{counted(remaining, 'deal')} {'fits' if remaining == 1 else 'fit'}, from seat 0:", "bold")
    for hats in deals:
        if game.players <= _SHOWN:
            out.print(Text(" ").join(drawing.hat(game, hat) for hat in hats))
        else:
            say(deal(hats))
    if len(deals) < remaining:
        say(f"and {remaining - len(deals):,} more; raise --limit to list them.")


def _show_certain(game: Game, certain: list[int | None]) -> None:
    from hatgame_cli.output import say

    for colour, name in enumerate(game.colour_names):
        if seats := [str(seat) for seat, hat in enumerate(certain) if hat == colour]:
            say(f"Certainly {name}: seat{'s' * (len(seats) > 1)} {', '.join(seats)}")
