import json
from collections.abc import Sequence
from typing import Annotated

from typer import Argument

from hatgame import Game, GameError, load_game
from hatgame.calls import Value
from hatgame.gamefile import built_in_games
from hatgame.shell import quoted
from hatgame.text import printable
from hatgame_cli import options

_MOST_LISTED = 24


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
    from hatgame_cli.output import grid, out, print_json

    overrides = options.overrides(players, colours, changes)
    found = [load_game(name, **overrides) for name in ([game] if game else built_in_games())]
    if as_json:
        print_json(found[0].to_json() if game else {"games": [each.to_json() for each in found]})
    elif game:
        _show(found[0], game)
    else:
        table = grid("Game", ">Players", ">Colours", "Rules")
        for each in found:
            table.add_row(each.name, str(each.players), str(each.colours), each.description)
        out.print(table)


def _show(game: Game, source: str) -> None:
    from hatgame.compiled import compiled
    from hatgame.scene import scene
    from hatgame_cli.output import grid, out, say

    say(": ".join(filter(None, [game.name, game.title, game.description])), "bold")
    if game.story:
        out.print(printable(f"{game.story}\n", keep="\n"))
    table = grid("Rule", "Value")
    for key, value in _rules(game).items():
        table.add_row(key, value)
    out.print(table, "")
    for rule in scene(game)["rules"]:
        out.print(printable(f"- {rule}"))
    if game.dialogue:
        from hatgame.knowledge.account import statement_in_words

        say("\nThe dialogue:")
        for number, statement in enumerate(compiled(game).dialogue, 1):
            out.print(printable(f"{number}. {statement_in_words(game, statement)}"))
    try:
        game.require_playable()
    except GameError as error:
        say("")
        if not game.dialogue:
            say(printable(f"{error}."))
        say(printable(f"As it stands, it is only for: hatgame deduce {quoted(source)}"))


def _rules(game: Game) -> dict[str, str]:
    """Spell out the rules, leaving out the conditions that the game does not use."""
    minimums = zip(game.at_least, game.colour_names, strict=True)
    most_wrong = game.max_wrong if game.max_wrong < game.players else "no limit"
    rules = {
        "players": game.players,
        "colours": () if game.numbers else [f"{n} {c}" for n, c in enumerate(game.colour_names)],
        "numbers": _values(game.numbers),
        "seat_colours": game.seat_colours if min(game.seat_colours) < game.colours else (),
        "unknowns": "\n".join(f"{name}: {_values(values)}" for name, values in game.unknowns),
        "open_ended": "true" if game.open_ended else (),
        "sight": list(map(list, game.sight_lists)) or game.sight if game.colours else (),
        "told": _by_seat(game.told),
        "order": list(map(list, game.order_lists)) or game.order,
        "hearing": list(map(list, game.hearing_lists)) or game.hearing,
        "noise": game.noise or (),
        "may_pass": str(game.may_pass).lower(),
        "askings": game.askings,
        "weights": _by_seat([", ".join(map(str, own)) for own in game.seat_weights])
        or (game.weights if len(set(game.weights)) > 1 else ()),
        "supply": game.supply,
        "at_least": [f"{count} {name}" for count, name in minimums if count],
        "total": game.total,
        "neighbours_differ": "true" if game.neighbours_differ else (),
        "deals": list(map(list, game.deals)),
        "where": game.where,
        "question": _by_seat(game.question),
        "choices": _values(game.choices),
        "repeats": () if game.repeats else "false",
        "right_when": game.right_when,
        "win_when": game.win_when,
        "min_right": () if game.right_counts or game.win_when else game.min_right,
        "right_counts": game.right_counts,
        "max_wrong": () if game.win_when else most_wrong,
        "score": game.score,
        "dialogue": "\n".join(
            text if manner == "true" else f"{manner}: {text}" for manner, text in game.dialogue
        ),
        "answer": game.answer,
        "source": game.source,
        "level": game.level,
        "fingerprint": game.fingerprint,
    }
    return {
        key: ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for key, value in rules.items()
        if value not in ((), [], "")
    }


def _by_seat(texts: Sequence[str]) -> str:
    if not texts[1:]:
        return "".join(texts)
    return "\n".join(f"seat {seat}: {text}" for seat, text in enumerate(texts))


def _values(values: str | tuple[Value, ...]) -> str:
    """Write a range or a list as a game file does, but cut a long list short."""
    if isinstance(values, str):
        return values
    first = values[0] if values else None
    if type(first) is int and values[3:] and values == tuple(range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    shown = ", ".join(json.dumps(value, ensure_ascii=False) for value in values[:_MOST_LISTED])
    return shown + f" and {len(values) - _MOST_LISTED:,} more" * (len(values) > _MOST_LISTED)
