from typing import Annotated

from typer import Argument

from hatgame import Game, load_game
from hatgame.gamefile import built_in_games
from hatgame_cli import options


def games(
    game: Annotated[
        str | None, Argument(metavar="[GAME]", help="A built-in or a file to check and spell out.")
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """List the built-in games, or check one game and show its rules."""
    from hatgame_cli.output import grid, out, print_json, say

    overrides = options.overrides(players, colours, changes)
    found = [load_game(name, **overrides) for name in ([game] if game else built_in_games())]
    if as_json:
        print_json(found[0].to_json() if game else {"games": [each.to_json() for each in found]})
    elif game:
        say(": ".join(filter(None, [found[0].name, found[0].description])), "bold")
        table = grid("Rule", "Value")
        for key, value in _rules(found[0]).items():
            table.add_row(key, value)
        out.print(table)
    else:
        table = grid("Game", ">Players", ">Colours", "Rules")
        for each in found:
            table.add_row(each.name, str(each.players), str(each.colours), each.description)
        out.print(table)


def _rules(game: Game) -> dict[str, str]:
    """Spell out the rules, leaving out the conditions that the game does not use."""
    minimums = zip(game.at_least, game.colour_names, strict=True)
    rules = {
        "players": game.players,
        "colours": [f"{number} {name}" for number, name in enumerate(game.colour_names)],
        "seat_colours": game.seat_colours if min(game.seat_colours) < game.colours else (),
        "sight": list(map(list, game.sight_lists)) or game.sight,
        "order": list(map(list, game.order_lists)) or game.order,
        "hearing": list(map(list, game.hearing_lists)) or game.hearing,
        "may_pass": str(game.may_pass).lower(),
        "askings": game.askings,
        "weights": game.weights if len(set(game.weights)) > 1 else (),
        "supply": game.supply,
        "at_least": [f"{count} {name}" for count, name in minimums if count],
        "total": game.total,
        "neighbours_differ": "true" if game.neighbours_differ else (),
        "deals": list(map(list, game.deals)),
        "min_right": () if game.right_counts else game.min_right,
        "right_counts": game.right_counts,
        "max_wrong": game.max_wrong if game.max_wrong < game.players else "no limit",
        "score": game.score,
        "fingerprint": game.fingerprint,
    }
    return {
        key: ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for key, value in rules.items()
        if value not in ((), [])
    }
