"""Results as one page, which needs no other file and runs no script."""

import math
from collections import defaultdict
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from hatgame import figures, palette
from hatgame_server.contest.scores import WHY_UNPROVED

Row = dict[str, Any]

_MOST_STEPS = 5
_NARROWEST = 1e-6


class Axis:
    """The scale of one plot: round numbers, just wide enough for the rows' scores."""

    def __init__(self, rows: list[Row]) -> None:
        values = [value for row in rows for value in row.get("interval") or [row["score"]]]
        low, high = min(values), max(values)
        if high - low < _NARROWEST:
            low, high = 0, high or 1
        unit = 10 ** math.floor(math.log10((high - low) / _MOST_STEPS))
        step = next(n * unit for n in (1, 2, 5, 10) if n * unit * _MOST_STEPS >= high - low)
        steps = range(math.floor(round(low / step, 6)), math.ceil(round(high / step, 6)) + 1)
        self.ticks = [round(each * step, 12) for each in steps]

    def place(self, value: float) -> str:
        return f"{6 + 88 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"


class Matrix(NamedTuple):
    pattern: str
    seats: str
    names: list[str]
    cells: dict[tuple[str, str], Row]


class Column(NamedTuple):
    """What shares a column in a table of scores: one game, or all that were drawn from a family."""

    title: str
    games: list[Row]

    def cell(self, rows: list[Row], **where: str) -> str:
        own = self.rows(rows, **where)
        if not any(row["suited"] for row in own):
            return "unsuited"
        return "~" * any(row["interval"] for row in own) + self.written(_mean(own))

    def limit(self, key: str) -> str:
        return self.written(self.mean_of(key))

    def shade(self, rows: list[Row], **where: str) -> str:
        limits = {key: {"score": self.mean_of(key)} for key in ("baseline", "bound")}
        return heat(limits, _mean(self.rows(rows, **where)))

    def rows(self, rows: list[Row], **where: str) -> list[Row]:
        names = {game["game"] for game in self.games}
        return [row for row in rows if row["game"] in names and where.items() <= row.items()]

    def mean_of(self, key: str) -> float:
        return _mean([game[key] for game in self.games])

    def written(self, score: float) -> str:
        return rounded_score(self.games[0], score)


def columns(results: Row) -> list[Column]:
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for game in results["games"]:
        groups[(game["family"], game["score"]) if game["family"] else (game["game"],)].append(game)
    return [
        Column(
            f"{first['family']} (mean of {1 + len(rest)})" if rest else first["game"],
            [first, *rest],
        )
        for first, *rest in groups.values()
    ]


def _mean(rows: list[Row]) -> float:
    return fmean(row["score"] for row in rows)


def render_report(results: Row) -> str:
    page = pages().get_template("report.html")
    return page.render(results, columns=columns(results), why_unproved=WHY_UNPROVED)


@cache
def pages() -> Environment:
    pages = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"percent": figures.percent, "grouped": "{:,}".format}
    helpers = (Axis, written_score, rounded_score, matrices, heat, paint, last_calls, weakest)
    pages.globals |= {helper.__name__: helper for helper in helpers}
    return pages


def rounded_score(game: Row, value: float) -> str:
    return figures.percent(value) if game["score"] == "win" else figures.decimal(value)


def written_score(game: Row, row: Row) -> str:
    """Write a score in little room, with ~ before one that is sampled."""
    return "~" * bool(row.get("interval")) + rounded_score(game, row["score"])


def matrices(
    game: Row, results: list[Row], cross_play: list[Row], order: list[str]
) -> list[Matrix]:
    """Arrange a game's mixed teams by pattern, with each entry's own score on the diagonal."""
    found: dict[str, Matrix] = {}
    mixed = [row for row in cross_play if row["game"] == game["game"]]
    names = [name for name in order if any(row["a"] == name for row in mixed)]
    own = {(row["entry"],) * 2: row for row in results if row["entry"] in names}
    for row in mixed:
        matrix = Matrix(row["pattern"], row["seats"], names, dict(own))
        found.setdefault(row["pattern"], matrix).cells[row["a"], row["b"]] = row
    return list(found.values())


def heat(game: Row, score: float) -> str:
    """Shade a score: blue above the random baseline, and orange below."""
    baseline = game["baseline"]["score"]
    above = score >= baseline
    reach = game["bound"]["score"] - baseline if above else baseline
    strength = min(1, abs(score - baseline) / reach) if reach > 0 else 0
    return f"rgb({'47 125 216' if above else '232 120 24'} / {0.62 * strength:.2f})"


def paint(game: Row, colour: int) -> str:
    return palette.paint(game["colour_names"], colour)


def last_calls(losing_round: Row) -> list[Row]:
    by_seat = {call["seat"]: call for call in losing_round["calls"]}
    return [by_seat[seat] for seat in sorted(by_seat)]


def weakest(games: list[Row], own: list[Row]) -> tuple[Row, Row] | tuple[None, None]:
    """Pick the game in which an entry fell furthest short of the bound, if it is shown to."""

    def best_case(row: Row) -> float:
        return float(row["interval"][1] if row["interval"] else row["score"])

    both = zip(games, own, strict=True)
    short = [
        (game, row)
        for game, row in both
        if row["rounds"] and best_case(row) < game["bound"]["score"]
    ]
    if not short:
        return None, None
    return min(short, key=lambda pair: pair[1]["score"] / pair[0]["bound"]["score"])
