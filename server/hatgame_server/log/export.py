"""Finished rounds as JSON or CSV, one record each."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from hatgame.scoring import Outcome
from hatgame.text import printable
from hatgame.view import PASS
from hatgame_server.log.reader import LoggedTable

Row = dict[str, Any]

COLUMNS = (
    *("table", "round", "hats", "calls", "right", "wrong", "won"),
    *("faults", "coin", "game", "names", "practice", "trust"),
)
SEAT_COLUMNS = (
    "table",
    "game",
    "round",
    "seat",
    "name",
    "hat",
    "call",
    "asking",
    "right",
    "won",
    "practice",
)

# What a spreadsheet would run as a formula, even one that splits cells at semicolons.
_FORMULA = re.compile(r"(^|;)([\s\"]*[=+@-])")


def round_row(table: LoggedTable, number: int, outcome: Outcome) -> Row:
    return {
        "table": table.id,
        "round": number,
        **outcome.to_json(table.game),
        "faults": outcome.faults,
        "coin": outcome.coin,
        "game": table.game.name,
        "names": table.names_in(number),
        "practice": table.settings.practice,
        "trust": table.settings.trust,
    }


def seat_rows(table: LoggedTable, number: int, outcome: Outcome) -> Iterator[Row]:
    """Tell a round seat by seat and in words, for a spreadsheet."""
    colours, names = table.game.colour_names, table.names_in(number)
    for seat, (hat, call) in enumerate(zip(outcome.deal, outcome.last_calls, strict=True)):
        said = colours[call] if call >= 0 else "pass" if call == PASS else "forfeit"
        values = (
            *(table.id, table.game.name, number, seat, names[seat] or ""),
            *(colours[hat], said, outcome.last_askings[seat], call == hat, outcome.won),
            table.settings.practice,
        )
        yield dict(zip(SEAT_COLUMNS, values, strict=True))


def write_jsonl(rows: Iterable[Row], out: TextIO) -> None:
    out.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def write_csv(rows: Iterable[Row], out: TextIO, columns: Sequence[str] = COLUMNS) -> None:
    out.write(",".join(columns) + "\n")
    write_csv_rows(rows, out, columns)


def write_csv_rows(rows: Iterable[Row], out: TextIO, columns: Sequence[str]) -> None:
    cells = ([_cell(row[column]) for column in columns] for row in rows)
    csv.writer(out, lineterminator="\n").writerows(cells)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'\2", printable(value))
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    # JSON's own escapes keep it valid. A spreadsheet that splits at semicolons ignores our quotes.
    return "".join(_escaped(text)) if ";" in text or not text.isprintable() else text


def _escaped(text: str) -> Iterator[str]:
    for char in text:
        if char == ";":
            yield "\\u003b"
        else:
            yield char if char.isprintable() else json.dumps(char)[1:-1]
