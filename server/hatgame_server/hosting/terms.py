"""A contest's file: a tournament file, with a `[contest]` table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hatgame.errors import GameError, InputError
from hatgame.gamefile import values
from hatgame.gamefile.keys import read_key
from hatgame.times import read_time
from hatgame_server.contest.entries import known_keys
from hatgame_server.contest.games import Item, Stated, read_games
from hatgame_server.contest.plan import Plan, as_list, reading_plan, require_apart

_KEYS = ("task", "closes", "freeze_hours", "submissions_per_hour", "sample_games", "final_games")
_GAME_SECONDS = 120  # without a limit, one slow bot could hold up the queue for hours
_SAMPLES_OF_A_FAMILY = 3


@dataclass(frozen=True, kw_only=True)
class Terms:
    plan: Plan
    """Its games are the provisional ones, and its entries are the reference bots."""
    sample_games: tuple[Item, ...]
    final_games: tuple[Item, ...]
    task: str
    closes: float | None
    freeze_hours: float
    submissions_per_hour: int


class Brief(NamedTuple):
    """What a judge reads from stdin, pickled. It ends when stdin does.

    It writes JSON lines: an empty object once it is ready, and an `error` if it has to stop.
    """

    terms: Terms
    folder: Path
    rescore: bool
    workers: int | None
    scheduler: str | None


def read_terms(path: Path) -> Terms:
    with reading_plan(path) as (plan, table):
        if not isinstance(table, Mapping | None):
            raise InputError("contest is a table: write [contest] on a line, and its keys below")
        try:
            keys = known_keys(table or {}, _KEYS)
        except GameError as error:
            raise InputError(f"in [contest]: {error}. Other keys go above that line") from None
        if remote := [entry.name for entry in plan.entries if entry.remote]:
            raise InputError(f"a hosted contest has no remote entries; remove {remote[0]}")

        def games(key: str, default: tuple[Item, ...]) -> tuple[Item, ...]:
            try:
                return read_games(as_list(keys[key]), path.parent) if key in keys else default
            except InputError as error:
                raise InputError(f"{key}: {error}") from None

        limits = replace(plan.limits, game_seconds=plan.limits.game_seconds or _GAME_SECONDS)
        samples = games("sample_games", _usual_samples(plan.games))
        terms = Terms(
            plan=replace(plan, limits=limits),
            sample_games=tuple(map(_as_sample, samples)),
            final_games=games("final_games", ()) or plan.games,
            task=read_key(keys, "task", "", partial(values.paragraphs, longest=20_000)),
            closes=read_key(keys, "closes", None, read_time),
            freeze_hours=read_key(keys, "freeze_hours", 0.0, _hours),
            submissions_per_hour=read_key(
                keys, "submissions_per_hour", 6, partial(values.whole, low=1, high=100_000)
            ),
        )
        require_apart(replace(plan, games=terms.final_games), path)
        return terms


def _usual_samples(games: tuple[Item, ...]) -> tuple[Item, ...]:
    """Show other games of each family, and the classics. The organiser's own may be secret."""
    return tuple(
        item if isinstance(item, Stated) else item._replace(numbers=_first(item.numbers))
        for item in games
        if not isinstance(item, Stated) or item.classic
    )


def _first(numbers: range) -> range:
    return numbers[:_SAMPLES_OF_A_FAMILY]


def _as_sample(item: Item) -> Item:
    return item if isinstance(item, Stated) else item._replace(title=f"{item.title[:45]}-sample")


def _hours(value: object) -> float:
    return 0 if values.as_whole(value) == 0 else float(values.weight(value))
