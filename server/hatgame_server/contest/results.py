"""The results as plain data, and as files: JSON, CSV, and a note for each entry's author.

They hold no time or path, so equal runs give equal files.
"""

import hashlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from textwrap import indent
from typing import Any

from hatgame.rules import Game
from hatgame.text import counted
from hatgame.verifier.verdict import spell
from hatgame_server.contest.folder import Folder
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.scheduler import Pairing
from hatgame_server.contest.scores import FORMULA, Result, Standing, random_baseline
from hatgame_server.log.export import write_csv

Row = dict[str, Any]

_FORMAT = 1
_LONGEST_FILE_NAME = 240  # bytes, which leaves room for its ending and its draft's
_FIGURES = ("score", "exact", "low", "high", "faults", "trust")
_MATCH = (*_FIGURES, "method", "rounds", "worst", "table")
_SHEETS = {
    "standings": ("rank", "entry", *_FIGURES, "flagged"),
    "results": ("game", "entry", *_MATCH, "flagged", "baseline", "bound"),
    "cross_play": ("game", "pattern", "a", "b", *_MATCH),
}


def summarise(
    plan: Plan,
    standings: Sequence[Standing],
    results: Sequence[Result],
    bounds: Mapping[str, tuple[Fraction, str]],
) -> Row:
    rows = [_result_row(result, bounds[result.match.game.name][0]) for result in results]
    return {
        "format": _FORMAT,
        "name": plan.name,
        "practice": plan.seed is not None,
        "objective": plan.objective,
        "formula": FORMULA,
        "secret_hash": None,
        "secret": None,
        "games": [_game_row(game, plan.objective, *bounds[game.name]) for game in plan.games],
        "standings": [_standing_row(standing, rows) for standing in standings],
        "results": rows,
        "cross_play": [],
    }


def mixed_row(pairing: Pairing, result: Result) -> Row:
    where = {"game": result.match.game.name, "pattern": pairing.pattern, "seats": pairing.seats}
    return where | {"a": pairing.a, "b": pairing.b} | _figures(result)


def _game_row(game: Game, objective: str, bound: Fraction, reason: str) -> Row:
    shown = ("description", "players", "colours", "colour_names", "score", "fingerprint")
    return {
        "game": game.name,
        **{key: game.to_json()[key] for key in shown},
        "baseline": _number(random_baseline(game, objective)),
        "bound": _number(bound) | {"reason": reason},
    }


def _number(value: Fraction) -> Row:
    return {"score": float(value), "exact": spell(value)}


def _result_row(result: Result, bound: Fraction) -> Row:
    game, loss = result.match.game, result.tally.first_loss
    return {
        "game": game.name,
        "entry": result.entry,
        **_figures(result),
        "losing_round": loss and {"round": loss.number, **loss.outcome.to_json(game)},
        "suited": result.method.kind != "unsuited",
        "flagged": result.beats(bound),
        "causes": result.state.reports[result.entry].causes,
    }


def _figures(result: Result) -> Row:
    return {
        "score": float(result.score),
        "exact": spell(result.score) if result.method.kind in ("exact", "unsuited") else None,
        "interval": result.interval and list(result.interval),
        "worst": result.worst,
        "faults": result.faults,
        "trust": result.match.trust,
        "method": result.method.kind,
        "why": result.method.why,
        "rounds": result.tally.deals,
        "table": result.match.id,
    }


def _standing_row(standing: Standing, results: Sequence[Row]) -> Row:
    own = [row for row in results if row["entry"] == standing.entry]
    return {
        "entry": standing.entry,
        "rank": standing.rank,
        "score": float(standing.score),
        "exact": None if standing.interval else spell(standing.score),
        "interval": standing.interval and list(standing.interval),
        "faults": sum(row["faults"] for row in own),
        "flagged": any(row["flagged"] for row in own),
        "trust": own[0]["trust"],
    }


def write_results(folder: Folder, summary: Row) -> None:
    games = {game["game"]: game for game in summary["games"]}

    def cells(row: Row, columns: Sequence[str]) -> Row:
        low, high = row["interval"] or (None, None)
        row = row | {"low": low, "high": high}
        if "game" in row:
            row |= {key: games[row["game"]][key]["score"] for key in ("baseline", "bound")}
        return {column: "" if row[column] is None else row[column] for column in columns}

    for name, columns in _SHEETS.items():
        if summary[name]:
            sheet = io.StringIO()
            write_csv((cells(row, columns) for row in summary[name]), sheet, columns)
            folder.write(f"{name}.csv", sheet.getvalue())
    folder.write("results.json", json.dumps(summary, indent=1) + "\n")


def write_notes(folder: Folder, results: Iterable[Result]) -> None:
    notes = defaultdict(list)
    for result in results:
        for name, report in result.state.reports.items():
            if report.causes or report.stderr:
                broken = result.method.kind == "broken"
                cost = "not played, and scored 0" if broken else counted(result.faults, "forfeit")
                lines = [f"== {result.match.label}: {cost}"]
                lines += [f"Cause: {cause}" for cause in report.causes]
                lines += [f"A seat's stderr:\n{indent(text, '    ')}" for text in report.stderr]
                notes[name].append("\n".join(lines) + "\n")
    for name, parts in notes.items():
        folder.write(_note_for(name), "\n".join(parts))


def _note_for(entry: str) -> str:
    """Name the author's file, in a way that any system allows and no other entry shares."""
    name = re.sub(r"[^\w -]", lambda char: f"%{ord(char[0]):02X}", entry)
    if len(name.encode()) > _LONGEST_FILE_NAME:
        name = f"{name[:40]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return f"entries/{name}.txt"
