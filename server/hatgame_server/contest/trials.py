"""Rehearse a tournament: a huddle and one full batch for each local entry, with nothing kept."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hatgame.dealing import deal_secret
from hatgame.gamefile import load_game
from hatgame.rules import Game
from hatgame.text import printable
from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.games import Stated
from hatgame_server.contest.huddles import Huddled
from hatgame_server.contest.matches import EXECUTIONER, Chunk, Match, play_chunk
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.scheduler import duel, huddle_of, own_match, prepare_programs
from hatgame_server.contest.seats import FaultReport

_SECRET = deal_secret("check")  # anyone may know it, so these are not the tournament's own games
_OF_A_FAMILY = 2
_DUEL_ROUNDS = 100
_SPARRING_PARTNER = Entry("random", "random", built_in=True)


def trial_games(plan: Plan) -> list[Game]:
    games = []
    for item in plan.games:
        if isinstance(item, Stated):
            games.append(item.game)
        else:
            games += map(
                load_game, item._replace(numbers=item.numbers[:_OF_A_FAMILY]).draw(_SECRET)
            )
    for game in games:
        plan.require_possible(game)
    return games


def trials(
    plan: Plan, games: list[Game], workers: Workers, runner: str
) -> Iterator[dict[str, Any]]:
    plan = prepare_programs(plan, workers, runner, lambda *_: None)
    plan = replace(plan, duel_rounds=min(plan.duel_rounds or plan.rounds, _DUEL_ROUNDS))

    def match(entry: Entry, game: Game) -> Match:
        own = trial_match(plan, runner, game, _SPARRING_PARTNER if entry.role else entry)
        return duel(plan, b"", own, entry) if entry.role else own

    local = [program for program in plan.programs.values() if not program.remote]
    return workers.map(_trial, (match(program, game) for program in local for game in games))


def trial_match(plan: Plan, runner: str, game: Game, entry: Entry) -> Match:
    rounds = min(plan.rounds, plan.limits.batch_for(game))
    own = own_match(plan, b"", runner, game, entry)
    return replace(own, secret=_SECRET, rounds=rounds, why_sampled="it is a trial")


def play_trial(match: Match) -> tuple[Huddled, Chunk]:
    entry = match.executioner or match.line_up[0]
    huddled = huddle_of(match) if entry.huddles else Huddled()
    return huddled, play_chunk(replace(match, huddles={entry.name: huddled}), range(match.rounds))


def _trial(match: Match) -> dict[str, Any]:
    entry = match.executioner or match.line_up[0]
    huddled, chunk = play_trial(match)
    report = chunk.reports.get(EXECUTIONER if entry.role else entry.name, FaultReport())
    return {
        "entry": entry.name,
        "role": entry.role or "entry",
        "game": match.game.name,
        "score": match.game.score,
        "ok": not report.causes,
        "suited": chunk.method.kind != "unsuited",
        "broken": bool(entry.broken),
        "why": chunk.method.why if chunk.method.kind == "unsuited" else None,
        "rounds": sum(block.rounds for block in chunk.blocks),
        "wins": sum(int(block.won.sum()) for block in chunk.blocks),
        "right": sum(int(block.right.sum()) for block in chunk.blocks),
        "faults": report.replaced + sum(block.faults for block in chunk.blocks),
        "seconds": round(chunk.seconds, 2),
        "huddle_seconds": round(huddled.seconds, 2) if entry.huddles else None,
        "trust": match.limits.trust(entry),
        "causes": report.causes,
        "stderr": report.stderr,
        "compiler": printable(entry.build_log, keep="\n\t"),
    }
