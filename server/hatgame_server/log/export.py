"""Finished rounds as JSON or CSV, one record each."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from hatgame.scoring import Outcome
from hatgame_server.log.reader import LoggedTable

Row = dict[str, Any]

COLUMNS = (
    *("table", "round", "hats", "calls", "right", "wrong", "won"),
    *("faults", "coin", "game", "names", "practice", "trust"),
)


def round_row(table: LoggedTable, number: int, outcome: Outcome) -> Row:
    return {
        "table": table.id,
        "round": number,
        **outcome.to_json(table.game),
        "faults": outcome.faults,
        "coin": outcome.coin,
        "game": table.game.name,
        "names": table.names,
        "practice": table.settings.practice,
        "trust": table.settings.trust,
    }


def write_jsonl(rows: Iterable[Row], out: TextIO) -> None:
    out.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_cell(row[column]) for column in COLUMNS] for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such a cell as a formula.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    # JSON's own escapes keep it valid. A spreadsheet that splits at semicolons ignores our quotes.
    return "".join(_escaped(text)) if ";" in text or not text.isprintable() else text


def _escaped(text: str) -> Iterator[str]:
    for char in text:
        if char == ";":
            yield "\\u003b"
        else:
            yield char if char.isprintable() else json.dumps(char)[1:-1]
