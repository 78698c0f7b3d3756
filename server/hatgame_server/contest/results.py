"""The results as plain data, and as JSON and CSV files.

They hold no time or path, so equal runs give equal files.
"""

import io
import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from hatgame.layout import layout_of
from hatgame.rules import Game
from hatgame.verifier.intervals import Interval
from hatgame.verifier.tally import Loss
from hatgame.verifier.verdict import spell
from hatgame.words import call_in_words, hat_in_words, size_in_words, unknown_in_words
from hatgame_server.contest.folder import Folder, MatchLog
from hatgame_server.contest.matches import EXECUTIONER
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.scheduler import Pairing
from hatgame_server.contest.scores import (
    Event,
    Result,
    Standing,
    entries_parts,
    executioners_parts,
    formula,
    standings,
)
from hatgame_server.log.export import write_csv

Row = dict[str, Any]

_FORMAT = 1
_FIGURES = ("score", "exact", "low", "high", "faults", "trust")
_MATCH = (*_FIGURES, "method", "rounds", "worst", "table")
_SHEETS = {
    "standings": ("rank", "entry", *_FIGURES, "flagged"),
    "results": ("game", "entry", *_MATCH, "flagged", "baseline", "bound", "mark"),
    "duels": ("game", "entry", "executioner", *_MATCH, "replaced", "mark"),
    "cross_play": ("game", "pattern", "a", "b", *_MATCH),
}


def summarise(
    plan: Plan, events: Mapping[str, Event], results: Sequence[Result], log: MatchLog
) -> Row:
    """`results` are of the entries' own matches, and of their duels."""
    parts = list(entries_parts(plan, events, results))
    marks = {part.result.match.id: float(part.mark) for part in parts}
    rows: list[Row] = []
    duels: list[Row] = []
    for result in results:
        match, mark = result.match, {"mark": marks.get(result.match.id)}
        if match.executioner:
            duels.append(_duel_row(result, match.executioner.name) | mark)
        else:
            rows.append(_result_row(result, events[match.game.name].bound) | mark)
    rivals = standings(executioners_parts(events, results), log)
    return {
        "format": _FORMAT,
        "name": plan.name,
        "practice": plan.seed is not None,
        "objective": plan.objective,
        "scoring": plan.scoring,
        "formula": formula(plan),
        "secret_hash": None,
        "secret": None,
        "games": list(map(_game_row, events.values())),
        "standings": [_entry_row(each, [*rows, *duels]) for each in standings(parts, log)],
        "executioners": [_executioner_row(each, duels) for each in rivals],
        "results": rows,
        "duels": duels,
        "cross_play": [],
    }


def mixed_row(pairing: Pairing, result: Result) -> Row:
    where = {"game": result.match.game.name, "pattern": pairing.pattern, "seats": pairing.seats}
    return where | {"a": pairing.a, "b": pairing.b} | _figures(result)


def _game_row(event: Event) -> Row:
    shown = ("description", "players", "colours", "colour_names", "score", "fingerprint")
    rules = event.game.to_json()
    return {
        "game": event.game.name,
        **{key: rules[key] for key in shown},
        "size": size_in_words(event.game),
        "numbered": bool(event.game.numbers),
        "family": event.family,
        "counts_for": float(event.counts_for),
        "baseline": _number(*event.baseline),
        "bound": _number(event.bound) | {"reason": event.reason},
    }


def _number(value: Fraction, interval: Interval | None = None) -> Row:
    if interval:
        return {"score": float(value), "exact": None, "interval": list(interval)}
    return {"score": float(value), "exact": spell(value)}


def _result_row(result: Result, bound: Fraction) -> Row:
    game, loss = result.match.game, result.tally.first_loss
    return {
        "game": game.name,
        "entry": result.entry,
        **_figures(result),
        "losing_round": loss and _losing_round(game, loss),
        "suited": result.method.kind != "unsuited",
        "optimal": result.method.kind == "exact" and result.score == bound,
        "flagged": result.beats(bound),
        "causes": result.state.reports[result.entry].causes,
    }


def _losing_round(game: Game, loss: Loss) -> Row:
    """Name the hats and calls too, since the rest of the results do not hold the rules."""
    outcome, layout = loss.outcome, layout_of(game)
    unknowns = layout.unknowns_in(outcome.deal).items()
    words = {
        "hats": [hat_in_words(game, hat) for hat in layout.hats_in(outcome.deal)],
        "calls": [call_in_words(game, game.calls.call(code)) for code in outcome.last_calls],
        "unknowns": {name: unknown_in_words(game, name, value) for name, value in unknowns},
    }
    return {"round": loss.number, **outcome.to_json(game), "words": words}


def _duel_row(result: Result, executioner: str) -> Row:
    reports = result.state.reports
    return {
        "game": result.match.game.name,
        "entry": result.entry,
        "executioner": executioner,
        **_figures(result),
        "suited": result.method.kind != "unsuited",
        "causes": reports[result.entry].causes,
        "replaced": reports[EXECUTIONER].replaced,
        "executioner_causes": reports[EXECUTIONER].causes,
    }


def _figures(result: Result) -> Row:
    exact = result.method.kind in ("exact", "unsuited") and not result.interval
    return {
        "score": float(result.score),
        "exact": spell(result.score) if exact else None,
        "interval": result.interval and list(result.interval),
        "worst": result.worst,
        "faults": result.faults,
        "trust": result.match.trust,
        "method": result.method.kind,
        "why": result.method.why,
        "rounds": result.tally.deals,
        "table": result.match.id,
    }


def _entry_row(standing: Standing, results: Sequence[Row]) -> Row:
    own = [row for row in results if row["entry"] == standing.name]
    return {
        "entry": standing.name,
        **_place(standing),
        "faults": sum(row["faults"] for row in own),
        "flagged": any(row.get("flagged") for row in own),
        "trust": own[0]["trust"],
    }


def _executioner_row(standing: Standing, duels: Sequence[Row]) -> Row:
    replaced = sum(row["replaced"] for row in duels if row["executioner"] == standing.name)
    return {"executioner": standing.name, **_place(standing), "replaced": replaced}


def _place(standing: Standing) -> Row:
    return {
        "rank": standing.rank,
        "score": float(standing.score),
        "exact": None if standing.interval else spell(standing.score),
        "interval": standing.interval and list(standing.interval),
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
