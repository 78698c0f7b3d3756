"""The results as plain JSON data. They hold no time or path, so equal runs give equal files."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from hatgame.rules import Game
from hatgame.verifier.verdict import spell
from hatgame_server.tournament.crossplay import Pairing
from hatgame_server.tournament.plan import Plan
from hatgame_server.tournament.results import Result
from hatgame_server.tournament.standings import FORMULA, Standing
from hatgame_server.tournament.yardsticks import random_baseline

FORMAT = 1
Row = dict[str, Any]


def summarise(
    plan: Plan,
    standings: Sequence[Standing],
    results: Sequence[Result],
    bounds: Mapping[str, tuple[Fraction, str]],
) -> Row:
    rows = [_result_row(result, bounds[result.match.game.name][0]) for result in results]
    return {
        "format": FORMAT,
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
    who = {"a": pairing.a.name, "b": pairing.b.name}
    where = {"game": pairing.game.name, "pattern": pairing.pattern, "seats": pairing.seats}
    return (
        where
        | who
        | {key: value for key, value in result.to_json().items() if key != "losing_round"}
    )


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
    name = result.match.entries[0].name
    return {
        "game": result.match.game.name,
        "entry": name,
        **result.to_json(),
        "suited": result.method.kind != "unsuited",
        "flagged": result.beats(bound),
        "causes": result.notes.troubles[name].causes,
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
