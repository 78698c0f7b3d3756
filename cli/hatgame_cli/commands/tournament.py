import math
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hatgame.errors import HatgameError, InputError
from hatgame.text import counted, printable
from hatgame_cli import options
from hatgame_cli.cluster import Scheduler, cluster_at
from hatgame_cli.commands.check import Trust, rehearse
from hatgame_cli.wiring import RUNNER
from hatgame_protocol import DEFAULT_PORT

if TYPE_CHECKING:
    from hatgame_protocol.mqtt import Broker
    from hatgame_server.contest.tournament import Tournament

_REMOTE = "Remote entries"
_RESUMING = "What was finished is saved: run the same command again to resume."
_MOST_GAME_COLUMNS = 4
_MOST_RIVAL_COLUMNS = 6


def tournament(
    file: Annotated[Path, Argument(metavar="FILE", help="`hatgame new tournament` writes one.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the results. Name it again to resume.")
    ] = None,
    check: Annotated[bool, Option("--check", help="Only test that every entry conforms.")] = False,
    workers: options.Workers = None,
    scheduler: Scheduler = None,
    trust: Trust = False,
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on.", rich_help_panel=_REMOTE)
    ] = "127.0.0.1",
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="P", help="0 picks a free one.", rich_help_panel=_REMOTE),
    ] = DEFAULT_PORT,
    mqtt: options.Mqtt = None,
    as_json: options.Json = False,
) -> None:
    """Rank entries, strangers' code included, and write a report.

    For example: `hatgame tournament cup.toml --out results`
    """
    from hatgame.verifier.pool import cores, local_workers
    from hatgame_cli.output import print_json, progress
    from hatgame_protocol.mqtt import Broker
    from hatgame_server.contest.plan import read_plan
    from hatgame_server.contest.tournament import open_tournament

    broker = Broker.at(mqtt) if mqtt else None
    plan = read_plan(file.expanduser())
    plan = replace(plan, limits=replace(plan.limits, sandbox=not trust))
    if not (out or check):
        raise InputError("say where the results go, as in --out results")
    advice = "" if check else _RESUMING
    for note in plan.skipped:
        _note(note)
    with ExitStack() as stack:
        pool = stack.enter_context(cluster_at(scheduler, workers, advice))
        pool = pool or stack.enter_context(local_workers(cores(workers), advice))
        if check or not out:
            rehearse(plan, pool, as_json)
            return
        with progress("Building") as show:
            run = stack.enter_context(open_tournament(plan, out.expanduser(), pool, RUNNER, show))
        for entry in run.plan.programs.values():
            if entry.broken:
                cost = "deals fairly" if entry.role else "scores 0"
                _note(f"Warning: {entry.name} cannot be played, and {cost}. {entry.broken}")
        try:
            results = _hold(run, host, port, broker, quiet=as_json)
        except KeyboardInterrupt:
            _note(f"Stopped. {_RESUMING}")
            raise
    if as_json:
        print_json(results)
    else:
        _show_ending(results, run.folder.path)


def _hold(
    run: "Tournament", host: str, port: int, broker: "Broker | None", quiet: bool
) -> dict[str, Any]:
    from hatgame_cli.output import progress
    from hatgame_cli.report import render_report

    if run.folder.resumed:
        _note(f"Resuming the tournament in {run.folder.path}.")
    _note(f"The deal secret's SHA-256, to publish now: {run.folder.secret_hash}")
    with progress("Huddling") as show:
        run.huddle(show)
    with run.admitting(host, port) as url:
        for name, token in run.folder.tokens.items() if url else ():
            command = f"hatgame bot {token} --url {url} --seats all --strategy bot.py"
            each = "game and each duel" if run.plan.executioners else "game"
            _note(f"For {name} alone, to run once for each {each}: {command}")
        if url:
            _note("The standings wait for the remote entries, each for up to the file's `wait`.")
        with progress("Playing") as show:
            results = run.play(show)

    # The standings are now final, and on disk.
    run.folder.write("report.html", render_report(results))
    if not quiet:
        _show_standings(results)
        _show_duels(results)
    if broker:
        _publish(broker, results)

    teams, seconds = run.cross_play_ahead()
    if teams:
        wait = f"{math.ceil(seconds)} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
        _note(
            f"The standings are written. Cross-play: {counted(teams, 'mixed team')}, about {wait}."
        )
    with progress("Cross-play") as show:
        run.cross_play(show)
    results = run.reveal()
    run.folder.write("report.html", render_report(results))
    return results


def _publish(broker: "Broker", results: dict[str, Any]) -> None:
    from hatgame_cli.signals import run_until_signalled
    from hatgame_server.net.broker import publish_standings

    try:
        run_until_signalled(publish_standings(broker, results))
    except HatgameError as error:
        _note(f"Warning: {error}. Run the same command again to publish them.")


def _note(text: str) -> None:
    from hatgame_cli.output import err

    err.print(printable(text), soft_wrap=True)


def _show_standings(results: dict[str, Any]) -> None:
    from hatgame import figures
    from hatgame_cli.output import grid, out, say
    from hatgame_cli.report import columns
    from hatgame_server.contest.scores import WHY_UNPROVED

    shown = columns(results)[:_MOST_GAME_COLUMNS]
    table = grid(">#", "Entry", ">Overall", *(f">{column.title}" for column in shown), "Notes")
    for row in results["standings"]:
        methods = Counter(
            own["method"] for own in results["results"] if own["entry"] == row["entry"]
        )
        notes = {
            "FLAGGED: beats a proved bound": row["flagged"],
            "broken": methods["broken"],
            counted(methods["huddle_failed"], "failed huddle"): methods["huddle_failed"],
            "no guarantee": methods["unproved"],
            counted(row["faults"], "forfeit"): row["faults"],
            row["trust"]: row["trust"] != "sandboxed",
        }
        table.add_row(
            str(row["rank"]),
            row["entry"],
            "~" * bool(row["interval"]) + figures.percent(row["score"]),
            *(column.cell(results["results"], entry=row["entry"]) for column in shown),
            ", ".join(note for note, applies in notes.items() if applies),
        )
    table.add_section()
    for label, key in ("at random", "baseline"), ("at most", "bound"):
        table.add_row("", label, "", *(column.limit(key) for column in shown), style="dim")
    say(results["name"] + " (practice: the deals come from a seed)" * results["practice"], "bold")
    out.print(table)
    say("~ is sampled. A shared rank is a tie, or a difference within the noise.", "dim")
    if results["scoring"] == "gain":
        say("Overall runs from guessing at random, at 0%, to the proved limit, at 100%.", "dim")
    if any(row["method"] == "unproved" for row in results["results"]):
        out.print(f"No guarantee: {WHY_UNPROVED}")


def _show_duels(results: dict[str, Any]) -> None:
    from hatgame import figures
    from hatgame_cli.output import grid, out, say
    from hatgame_cli.report import columns

    if not (rivals := results["executioners"]):
        return
    say("\nExecutioners, by the share of a perfect score that they deny the teams", "bold")
    table = grid(">#", "Executioner", ">Denies", "Notes")
    for row in rivals:
        replaced = f"{counted(row['replaced'], 'deal')} replaced" if row["replaced"] else ""
        score = f"~{figures.percent(row['score'])}"
        table.add_row(str(row["rank"]), row["executioner"], score, replaced)
    out.print(table)
    names = [row["executioner"] for row in rivals[:_MOST_RIVAL_COLUMNS]]
    for column in columns(results)[:_MOST_GAME_COLUMNS]:
        table = grid(f"Duels at {column.title}", *(f">{name}" for name in names))
        for entry in (row["entry"] for row in results["standings"]):
            cells = (column.cell(results["duels"], entry=entry, executioner=name) for name in names)
            table.add_row(entry, *cells)
        out.print("", table)


def _show_ending(results: dict[str, Any], folder: Path) -> None:
    from hatgame_cli.output import say

    say(f"\nThe deal secret: {results['secret']}")
    say(printable(f"The report:      {folder / 'report.html'}"))
    say(printable(f"For the authors: {folder / 'entries'}"))
    if any(game["family"] for game in results["games"]):
        say(printable(f"The games drawn: {folder / 'drawn'}"))
