from typing import Any

from hatgame import StrategyError, load_strategy
from hatgame.strategy.loading import installed_strategies, suited_games
from hatgame.text import printable
from hatgame_cli import options


def strategies(as_json: options.Json = False) -> None:
    """List the installed strategies, and the built-in games that each suits."""
    from hatgame_cli.output import grid, out, print_json

    rows = [_describe(name) for name in installed_strategies()]
    if as_json:
        print_json({"strategies": rows})
        return
    table = grid("Strategy", "Suits", "Idea")
    for row in rows:
        table.add_row(row["name"], ", ".join(row["suits"]), printable(row["description"]))
    out.print(table)


def _describe(name: str) -> dict[str, Any]:
    try:
        strategy = load_strategy(name)
        return {"name": name, "description": strategy.description, "suits": suited_games(strategy)}
    except StrategyError as error:
        return {"name": name, "description": str(error), "suits": []}
