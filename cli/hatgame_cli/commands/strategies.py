from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from hatgame import Game, StrategyError, load_game, load_strategy
from hatgame.strategy.loading import installed_strategies, suited_games
from hatgame.text import printable
from hatgame_cli import options


def strategies(
    plans: Annotated[
        str | None, Option(metavar="GAME", help="Say how each that suits this game would play it.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the installed strategies, and the built-in games that each suits."""
    from hatgame_cli.output import grid, out, print_json

    if plans is not None:
        _show_plans(load_game(plans), as_json)
        return
    rows = [_describe(name) for name in installed_strategies()]
    if as_json:
        print_json({"strategies": rows})
        return
    table = grid("Strategy", "Suits", "Idea")
    for row in rows:
        table.add_row(row["name"], ", ".join(row["suits"]), printable(row["description"]))
    out.print(table)


def _show_plans(game: Game, as_json: bool) -> None:
    from hatgame_cli.output import grid, out, print_json

    plans = {}
    for name in installed_strategies():
        with suppress(StrategyError):  # the plain list says what is wrong with it
            strategy = load_strategy(name)
            if not strategy.objection(game):
                plans[name] = strategy.plan_for(game) or strategy.description
    if as_json:
        print_json({"plans": plans})
        return
    table = grid("Strategy", printable(f"Plan for {game.name}"))
    for name, plan in plans.items():
        table.add_row(name, printable(plan))
    out.print(table)


def _describe(name: str) -> dict[str, Any]:
    try:
        strategy = load_strategy(name)
        return {"name": name, "description": strategy.description, "suits": suited_games(strategy)}
    except StrategyError as error:
        return {"name": name, "description": str(error), "suits": []}
