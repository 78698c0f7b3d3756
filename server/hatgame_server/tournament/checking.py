"""A rehearsal: one full batch of each game, on the day's terms, with nothing kept."""

from collections.abc import Iterator
from typing import Any

from hatgame.dealing import deal_secret
from hatgame.verifier.pool import Workers
from hatgame_server.tournament.matches import Match
from hatgame_server.tournament.plan import Plan
from hatgame_server.tournament.playing import play_chunk
from hatgame_server.tournament.troubles import Troubles


def trials(plan: Plan, workers: Workers, runner: str) -> Iterator[dict[str, Any]]:
    """Try each local entry at each game."""
    matches = (
        Match(
            id="",
            label="",
            game=game,
            line_up=(entry,) * game.players,
            secret=deal_secret("check"),
            rounds=min(plan.rounds, plan.terms.batch_for(game)),
            why_sampled="it is a trial",
            terms=plan.terms,
            runner=runner,
        )
        for entry in plan.entries
        if not entry.remote
        for game in plan.games
    )
    return workers.map(_trial, matches)


def _trial(match: Match) -> dict[str, Any]:
    chunk, name = play_chunk(match, range(match.rounds)), match.entries[0].name
    troubles = chunk.troubles.get(name, Troubles())
    return {
        "entry": name,
        "game": match.game.name,
        "ok": not troubles.causes,
        "suited": chunk.method.kind != "unsuited",
        "why": chunk.method.why if chunk.method.kind == "unsuited" else None,
        "rounds": sum(block.rounds for block in chunk.blocks),
        "wins": sum(int(block.won.sum()) for block in chunk.blocks),
        "faults": sum(block.faults for block in chunk.blocks),
        "seconds": round(chunk.seconds, 2),
        "trust": match.trust,
        "causes": troubles.causes,
        "stderr": troubles.stderr,
    }
