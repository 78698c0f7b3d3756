"""Hats, calls and rounds as a terminal shows them. Colour is a help, never the only sign."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from hatgame import Game, View
from hatgame.scoring import Outcome
from hatgame.text import fold, printable
from hatgame.view import NO_CALL, PASS, Call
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
_STYLES = {name: f"#000000 on {rgb}" for name, rgb in _LIGHT.items()}
_STYLES |= {name: f"#ffffff on {rgb}" for name, rgb in _DARK.items()}


def hat(game: Game, colour: int) -> Text:
    name = game.colour_names[colour]
    label = name if name in (str(colour), f"colour {colour}") else f"{colour} {name}"
    return Text.assemble((f" {label} ", _STYLES.get(fold(name), "reverse")))


def call(game: Game, said: Call) -> Text:
    if said == NO_CALL:
        return Text("forfeit", "bold red")
    return Text("pass", "dim") if said in (None, PASS) else hat(game, said or 0)


def symbol(game: Game, colour: int | None, otherwise: str = "") -> Text:
    """Draw a colour as its number alone, as wide as the widest."""
    cell = len(str(game.colours - 1))
    if colour is None or colour < 0:
        return Text(otherwise.rjust(cell))
    return Text(str(colour).rjust(cell), _STYLES.get(fold(game.colour_names[colour]), ""))


def verdict(outcome: Outcome) -> Text:
    return Text("won", "bold green") if outcome.won else Text("lost", "bold red")


def legend(game: Game) -> Text:
    colours = Text(" ").join(hat(game, colour) for colour in range(min(game.colours, 20)))
    return colours + (" ..." if game.colours > 20 else "")


def rounds_at_a_glance(game: Game, rounds: Iterable[tuple[int, Outcome]], width: int) -> Table:
    """Draw each round as its hats, with each seat's last call and its mark beneath."""
    cell = len(str(game.colours - 1))
    room = max(10, width - 36)
    gap = " " if game.players * (cell + 1) <= room or cell > 1 else ""
    per_line = max(1, room // (cell + len(gap)))
    per_line -= per_line % 10 if game.players > per_line > 10 else 0

    def mark(worn: int, said: int) -> Text:
        sign, style = ("✓", "green") if worn == said else (" " if said == PASS else "✗", "red")
        return Text(sign.rjust(cell), style)

    table = grid(">Round", "", "Seats, from 0", ">Right", ">Wrong", "Result")
    for number, outcome in rounds:
        lines = {
            "hats": [symbol(game, colour) for colour in outcome.deal],
            "calls": [
                symbol(game, said, "-" if said == PASS else "!") for said in outcome.last_calls
            ],
            "": list(map(mark, outcome.deal, outcome.last_calls)),
        }
        first: list[str | Text] = [
            str(number),
            str(outcome.right),
            str(outcome.wrong),
            verdict(outcome),
        ]
        for start in range(0, game.players, per_line):
            if start:
                table.add_row("", "", Text(f"from seat {start}", "dim"))
            for label, cells in lines.items():
                strip = Text(gap).join(cells[start : start + per_line])
                table.add_row(first[0], Text(label, "dim"), strip, *first[1:])
                first = [""]
    return table


def round_in_full(game: Game, names: list[str | None] | None, outcome: Outcome) -> Table:
    who, when = ["Player"] if names else [], [">Asking"] if game.askings > 1 else []
    table = grid(">Seat", *who, "Hat", "Call", *when, "")
    for seat, (worn, said) in enumerate(zip(outcome.deal, outcome.last_calls, strict=True)):
        asking = [str(outcome.last_askings[seat])] if game.askings > 1 else []
        mark = Text("✓ right", "green") if said == worn else Text("✗ wrong", "red")
        player = [printable(names[seat] or "")] if names else []
        colours = (hat(game, worn), call(game, said))
        table.add_row(str(seat), *player, *colours, *asking, "" if said == PASS else mark)
    return table


def seat_view(view: View, own: str = "? (its own)") -> Table:
    """Draw what a seat knew at one of its turns."""
    game, table = view.game, grid(">Seat", "Hat", "Heard")
    for seat, worn in enumerate(view.hats):
        unseen = Text(own if seat == view.seat else "unseen", "dim")
        heard = Text(", ").join(call(game, said) for who, said in view.heard if who == seat)
        table.add_row(str(seat), unseen if worn is None else hat(game, worn), heard)
    return table
