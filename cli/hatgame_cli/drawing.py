"""Hats, calls and rounds as a terminal shows them. Colour is a help, never the only sign."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from hatgame import Game, View
from hatgame.layout import layout_of
from hatgame.referee import tell
from hatgame.scene import subject_told
from hatgame.scoring import Outcome
from hatgame.text import fold, printable
from hatgame.view import PASS, Call, Message
from hatgame.words import call_in_words, hat_in_words, told_in_words, unknown_in_words
from hatgame_cli.output import grid

_LIGHT = {
    **{"orange": "#ff9d2e", "yellow": "#f5dd42", "violet": "#d69cff", "white": "#f2f2f2"},
    **{
        "pink": "#ffb3d1",
        "grey": "#b0b0b0",
        "gray": "#b0b0b0",
        "gold": "#d9b13b",
        "lime": "#a8e84c",
    },
}
_DARK = {
    **{"red": "#c62828", "green": "#1b7f3b", "blue": "#1e63d6", "indigo": "#4b2aa3"},
    **{"black": "#1c1c1c", "brown": "#7a4a21", "teal": "#00796b", "navy": "#14285a"},
    **{"olive": "#6b6b12", "purple": "#7b1fa2"},
}
_MOST_OFFERED = 20
_STYLES = {name: f"#000000 on {rgb}" for name, rgb in _LIGHT.items()}
_STYLES |= {name: f"#ffffff on {rgb}" for name, rgb in _DARK.items()}


def hat(game: Game, worn: int) -> Text:
    """Draw a hat as a view has it: a colour's number, or the number on it."""
    name = hat_in_words(game, worn)
    label = name if name in (str(worn), f"colour {worn}") else f"{worn} {name}"
    return Text.assemble((f" {label} ", _STYLES.get(fold(name), "reverse")))


def call(game: Game, said: Call, *, forfeit: bool = False) -> Text:
    if said is None:
        return Text("forfeit", "bold red") if forfeit else Text("pass", "dim")
    if game.calls.colours:
        return hat(game, said)
    return Text.assemble((f" {call_in_words(game, said)} ", "reverse"))


def hat_symbol(game: Game, worn: int) -> Text:
    """Draw a hat as its number alone."""
    return Text(str(worn), _STYLES.get(fold(hat_in_words(game, worn)), ""))


def call_symbol(game: Game, said: Call, *, forfeit: bool = False) -> Text:
    if said is None:
        return Text("!" if forfeit else "-")
    return hat_symbol(game, said) if game.calls.colours else Text(call_in_words(game, said))


def cell_width(game: Game, symbols: Iterable[Text]) -> int:
    """Find a width that fits these symbols, and any hat."""
    hats = game.numbers or [max(game.colours - 1, 0)]
    return max(*(len(str(worn)) for worn in hats), *(symbol.cell_len for symbol in symbols), 1)


def strip(symbols: Iterable[Text], cell: int, gap: str = " ") -> Text:
    return Text(gap).join(Text(" " * (cell - symbol.cell_len)) + symbol for symbol in symbols)


def verdict(won: bool) -> Text:
    return Text("won", "bold green") if won else Text("lost", "bold red")


def legend(game: Game) -> Text:
    """Say which number is which colour."""
    return _some([hat(game, colour) for colour in range(0 if game.numbers else game.colours)])


def guesses(view: View) -> Text:
    """Draw the guesses that a seat may make now."""
    return _some([call(view.game, guess) for guess in view.choices])


def _some(items: Sequence[Text]) -> Text:
    if len(items) > _MOST_OFFERED:
        items = [*items[: _MOST_OFFERED - 1], Text("..."), items[-1]]
    return Text(" ").join(items)


def told(view: View) -> Text:
    value = told_in_words(view.game, view.seat, view.told)
    subject = subject_told(view.game, view.seat)
    return Text.assemble(f"Told in private, {subject}: ", (printable(value), "bold"))


def unknowns(game: Game, values: Mapping[str, Any]) -> Text:
    named = (f"{name} is {unknown_in_words(game, name, value)}" for name, value in values.items())
    return Text(", ".join(named))


def rounds_at_a_glance(game: Game, rounds: Iterable[tuple[int, Outcome]], width: int) -> Table:
    """Draw each round as its hats, with each seat's last call and its mark beneath."""
    drawn = [(number, outcome, _lines(game, outcome)) for number, outcome in rounds]
    cell = cell_width(game, (s for *_, lines in drawn for line in lines.values() for s in line))
    room = max(10, width - 36)
    gap = " " if game.players * (cell + 1) <= room or cell > 1 else ""
    per_line = max(1, room // (cell + len(gap)))
    per_line -= per_line % 10 if game.players > per_line > 10 else 0

    table = grid(">Round", "", "Seats, from 0", ">Right", ">Wrong", "Result")
    for number, outcome, lines in drawn:
        rows: list[tuple[str, Text]] = []
        if game.unknowns:
            rows.append(("deal", unknowns(game, layout_of(game).unknowns_in(outcome.deal))))
        for start in range(0, game.players, per_line):
            if start:
                rows.append(("", Text(f"from seat {start}", "dim")))
            for label, cells in lines.items():
                rows.append((label, strip(cells[start : start + per_line], cell, gap)))
        first: list[str | Text] = [str(number), str(outcome.right), str(outcome.wrong)]
        first.append(verdict(outcome.won))
        for label, content in rows:
            table.add_row(first[0], Text(label, "dim"), content, *first[1:])
            first = [""]
    return table


def _lines(game: Game, outcome: Outcome) -> dict[str, list[Text]]:
    result: Message = outcome.to_json(game)
    calls = _last_calls(result)
    lines = {
        "hats": [hat_symbol(game, worn) for worn in result["hats"]],
        "calls": [call_symbol(game, said["call"], forfeit="forfeit" in said) for said in calls],
        "": [
            Text("✓", "green") if right else Text(" " if code == PASS else "✗", "red")
            for right, code in zip(outcome.marks, outcome.last_calls, strict=True)
        ],
    }
    if any("heard_as" in said for said in calls):
        lines["heard"] = [
            call_symbol(game, said["heard_as"]) if "heard_as" in said else Text() for said in calls
        ]
    return {label: line for label, line in lines.items() if line}


def _last_calls(result: Message) -> list[Message]:
    return [said for _, said in sorted({said["seat"]: said for said in result["calls"]}.items())]


def round_in_full(game: Game, names: list[str | None] | None, outcome: Outcome) -> Group:
    return result_in_full(game, names, outcome.to_json(game), tell(game, outcome.deal))


def result_in_full(
    game: Game, names: list[str | None] | None, result: Message, told: Sequence[Any] = ()
) -> Group:
    """Draw a `result` message, whose lists must have been made tuples."""
    calls, told = _last_calls(result), told if game.told else ()
    columns: dict[str, Sequence[str | Text]] = {
        ">Seat": [str(said["seat"]) for said in calls],
        "Player": [printable(name or "") for name in names or ()],
        "Hat": [hat(game, worn) for worn in result["hats"]],
        "Told": [printable(told_in_words(game, *each)) for each in enumerate(told)],
        "Call": [call(game, said["call"], forfeit="forfeit" in said) for said in calls],
        "Heard as": [call(game, said["heard_as"]) if "heard_as" in said else "" for said in calls],
        ">Asking": [str(said["asking"]) for said in calls if game.askings > 1],
        "": [*map(_mark, calls, result["seat_right"])],
    }
    table = _table({heading: cells for heading, cells in columns.items() if any(cells)})
    return Group(table, *([unknowns(game, result["unknowns"])] if game.unknowns else []))


def _mark(said: Message, right: bool) -> Text:
    if right:
        return Text("✓ right", "green")
    return Text("" if said["call"] is None and "forfeit" not in said else "✗ wrong", "red")


def seat_view(view: View, own: str = "? (its own)") -> Group:
    """Draw what a seat knew at one of its turns."""
    game, seats = view.game, range(view.game.players)
    hats = [
        Text(own if seat == view.seat else "unseen", "dim") if worn is None else hat(game, worn)
        for seat, worn in enumerate(view.hats)
    ]
    heard = [
        Text(", ").join(call(game, said) for who, said in view.heard if who == seat)
        for seat in seats
    ]
    columns: dict[str, Sequence[str | Text]] = {">Seat": [*map(str, seats)]}
    columns |= {"Hat": hats, "Heard": heard} if game.colours else {"Heard": heard}
    tables = [_table(columns)] if game.colours or view.heard else []
    return Group(*tables, *([told(view)] if game.told else []))


def _table(columns: Mapping[str, Sequence[str | Text]]) -> Table:
    table = grid(*columns)
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return table
