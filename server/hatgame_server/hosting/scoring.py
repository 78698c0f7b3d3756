"""Score one submission: a short trial on sample games, and a tournament on the provisional ones.

A bot is sent each hidden game, so whatever it says there might spell that game out. Its author is
told only a rounded mark and one of a few fixed phrases. Its own words come from the samples.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from hatgame.bundle import Bundle
from hatgame.errors import InputError
from hatgame.rules import Game
from hatgame.text import counted
from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry, entry_at
from hatgame_server.contest.folder import MatchLog
from hatgame_server.contest.games import Stated
from hatgame_server.contest.matches import Chunk, Match, derive
from hatgame_server.contest.notes import compiler_said, section
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.scores import Luck, Result, entries_parts
from hatgame_server.contest.seats import FaultReport
from hatgame_server.contest.tournament import Tournament, open_tournament
from hatgame_server.contest.trials import play_trial, trial_match
from hatgame_server.hosting.queue import Verdict
from hatgame_server.hosting.setup import Provisional
from hatgame_server.hosting.store import Row, Store
from hatgame_server.sandbox.bubblewrap import NoSandboxError

_SAMPLE_ROUNDS = 100
_PHRASES = {
    "huddle_failed": "its huddle failed or was late",
    "unsuited": "it declined the game",
    "unproved": "it is not deterministic, so it guarantees nothing",
}


def as_entry(files: Bundle, name: str) -> Entry:
    with tempfile.TemporaryDirectory(prefix="hatgame-") as scratch:
        (folder := Path(scratch, "the submission")).mkdir()
        files.unpack(folder)
        first, *more = files.files
        return replace(entry_at(folder if more else folder / first.name, name), path=None)


def score(
    store: Store,
    provisional: Provisional,
    number: int,
    entry: Entry,
    workers: Workers,
    runner: str,
    on_built: Callable[[], None],
) -> Verdict:
    plan = replace(provisional.plan, entries=(entry,))
    with ExitStack() as stack:
        out = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=store.folder / "work")))
        try:
            opening = open_tournament(plan, out, workers, runner, events=provisional.events)
            run = stack.enter_context(opening)
        except NoSandboxError:
            raise
        except InputError as error:
            return Verdict(f"This server cannot run it: {error}. Please tell the organiser.\n")
        [entry] = run.plan.entries
        if entry.broken:
            return Verdict(f"{entry.broken}\n{compiler_said(entry)}")
        on_built()
        matches = [_sample(run.plan, runner, game, number) for game in provisional.samples]
        trials = [workers.submit(play_trial, match) for match in matches]
        summary = run.play(lambda *_: None)
        played = [(match, trial.result()[1]) for match, trial in zip(matches, trials, strict=True)]
        return _verdict(run, summary, played)._replace(samples=_keep(store, played))


def _sample(plan: Plan, runner: str, game: Game, number: int) -> Match:
    assert plan.secret
    match = trial_match(plan, runner, game, plan.entries[0])
    table = derive(plan.secret, "sample", str(number), game.fingerprint).hex()[:32]
    return replace(match, id=table, rounds=min(match.rounds, _SAMPLE_ROUNDS))


def _keep(store: Store, played: list[tuple[Match, Chunk]]) -> list[Row]:
    """Log the rounds, for anyone to watch. Those from an earlier scoring stay as they are."""
    with closing(MatchLog(store.samples, practice=True)) as log:
        watchable = [(match, chunk) for match, chunk in played if chunk.blocks]
        for match, chunk in watchable:
            if not log.state(match).method:
                log.commit(match, chunk, last=True)
    return [{"game": match.game.name, "table": match.id} for match, _ in watchable]


def _verdict(run: Tournament, summary: Row, played: list[tuple[Match, Chunk]]) -> Verdict:
    parts = list(entries_parts(run.plan, run.events, run.results))
    marks = {part.result.match.id: round(float(part.mark), 2) for part in parts}
    labels = _labels(run.plan)
    games = [
        {
            "game": labels[result.match.game.name],
            "executioner": result.match.executioner and result.match.executioner.name,
            "mark": marks.get(result.match.id),
            "note": _phrase(result),
        }
        for result in run.results
    ]
    notes = [compiler_said(run.plan.entries[0]), *(_sample_note(*each) for each in played)]
    if phrases := dict.fromkeys(filter(None, map(_phrase, run.results))):
        notes.append(
            f"== In at least one hidden game: {'; '.join(phrases)}.\n"
            "What a bot says about a hidden game stays hidden until the contest is over.\n"
        )
    verdict = Verdict(
        "\n".join(filter(None, notes)), games=games, hidden_notes="".join(_hidden_notes(run))
    )
    if not any(map(_made_a_call, run.results)):
        causes = (
            cause for _, chunk in played for r in chunk.reports.values() for cause in r.causes
        )
        why = f"It made no legal call in any game. {next(causes, '')}".strip()
        return verdict._replace(notes=f"{why}\n\n{verdict.notes}")
    [standing] = summary["standings"]
    luck = Luck.of(parts, run.log)
    return verdict._replace(score=standing["score"], interval=standing["interval"], luck=luck)


def _labels(plan: Plan) -> dict[str, str]:
    """The name of the organiser's own game might give away its rules."""
    return {
        name: f"game {number}" if isinstance(item, Stated) and not item.classic else name
        for number, item in enumerate(plan.games, 1)
        for name in item.names
    }


def _made_a_call(result: Result) -> bool:
    unproved = result.method.kind == "unproved"
    return unproved or result.faults < result.tally.deals * result.match.game.players


def _phrase(result: Result) -> str | None:
    if not result.faults:
        return _PHRASES.get(result.method.kind)
    return "it forfeited some turns" if _made_a_call(result) else "it forfeited every turn"


def _sample_note(match: Match, chunk: Chunk) -> str:
    game, report = match.game, chunk.reports.get(match.line_up[0].name, FaultReport())
    if len(report.causes) == 1:  # each seat has told the same story
        report = replace(report, stderr=report.stderr[:1])
    if not chunk.blocks:
        declined = f"It said: {chunk.method.why}" * (chunk.method.kind == "unsuited")
        return section([f"== Sample game {game.name}: not played. {declined}".strip()], report)
    [block] = chunk.blocks
    outcome = f"won {block.won.sum()} of {counted(block.rounds, 'round')}"
    if game.score == "right":
        outcome = (
            f"{block.right.mean():.4g} right in a round, over {counted(block.rounds, 'round')}"
        )
    heading = f"== Sample game {game.name}: {outcome}, with {counted(block.faults, 'forfeit')}"
    return section([heading], report)


def _hidden_notes(run: Tournament) -> Iterator[str]:
    for result in run.results:
        report = result.state.reports[result.entry]
        if report.causes or report.stderr:
            heading = f"== Hidden game {result.match.label}: {counted(result.faults, 'forfeit')}"
            yield "\n" + section([heading], report)
