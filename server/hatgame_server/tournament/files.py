"""The results as files: JSON, CSV, and a note for each entry's author."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import Any

from hatgame.text import counted
from hatgame_server.tournament.folder import Folder
from hatgame_server.tournament.results import Result

_FIGURES = ("score", "exact", "low", "high", "faults", "trust")
_MATCH = (*_FIGURES, "method", "rounds", "worst", "table")
_SHEETS = {
    "standings": ("rank", "entry", *_FIGURES, "flagged"),
    "results": ("game", "entry", *_MATCH, "flagged", "baseline", "bound"),
    "cross_play": ("game", "pattern", "a", "b", *_MATCH),
}


def write_results(folder: Folder, summary: dict[str, Any]) -> None:
    yardsticks = {
        game["game"]: {key: game[key]["score"] for key in ("baseline", "bound")}
        for game in summary["games"]
    }
    for name, columns in _SHEETS.items():
        if summary[name]:
            rows = (row | yardsticks.get(row.get("game"), {}) for row in summary[name])
            folder.write(f"{name}.csv", _sheet(columns, rows))
    folder.write("results.json", json.dumps(summary, indent=1) + "\n")


def _sheet(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        cells = row | dict(zip(("low", "high"), row["interval"] or (None, None), strict=True))
        writer.writerow(_cell(cells[column]) for column in columns)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would run such a cell as a formula, and some split cells at semicolons.
        return re.sub(r"(^|;)(?=\s*[\"=+@-])", r"\1'", value)
    return json.dumps(value) if isinstance(value, bool) else value


def write_troubles(folder: Folder, results: Iterable[Result]) -> None:
    notes = defaultdict(list)
    for result in results:
        for name, troubles in result.notes.troubles.items():
            if troubles.causes or troubles.stderr:
                lines = [f"== {result.match.label}: {counted(result.faults, 'forfeit')}"]
                lines += [f"Cause: {cause}" for cause in troubles.causes]
                lines += [f"A seat's stderr:\n{indent(text, '    ')}" for text in troubles.stderr]
                notes[name].append("\n".join(lines) + "\n")
    for name, parts in notes.items():
        folder.write(note_for(name), "\n".join(parts))


def note_for(entry: str) -> str:
    """Name the author's file, in a way that any system allows and no other entry shares."""
    return "entries/" + re.sub(r"[^\w -]", lambda char: f"%{ord(char[0]):02X}", entry) + ".txt"
