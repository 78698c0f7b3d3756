import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hatgame.errors import HatgameError, InputError
from hatgame.text import counted, printable
from hatgame_cli import options
from hatgame_cli.cluster import Scheduler, cluster_at
from hatgame_cli.commands.check import RUNNER, Trust, rehearse
from hatgame_protocol import DEFAULT_PORT

if TYPE_CHECKING:
    from hatgame_protocol.mqtt import Broker
    from hatgame_server.contest.tournament import Tournament

_REMOTE = "Remote entries"
_MOST_GAME_COLUMNS = 4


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
    from hatgame_cli.output import print_json
    from hatgame_protocol.mqtt import Broker
    from hatgame_server.contest.plan import read_plan
    from hatgame_server.contest.tournament import open_tournament

    broker = Broker.at(mqtt) if mqtt else None
    plan = read_plan(file.expanduser())
    plan = replace(plan, limits=replace(plan.limits, sandbox=not trust))
    if not (out or check):
        raise InputError("say where the results go, as in --out results")
    with ExitStack() as stack:
        pool = stack.enter_context(cluster_at(scheduler, workers))
        pool = pool or stack.enter_context(local_workers(cores(workers)))
        if check or not out:
            rehearse(plan, pool, as_json)
            return
        for entry in plan.entries:
            if entry.broken:
                _note(f"Warning: {entry.name} cannot be played, and scores 0. {entry.broken}")
        run = stack.enter_context(open_tournament(plan, out.expanduser(), pool, RUNNER))
        results = _hold(run, host, port, broker, quiet=as_json)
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
    with run.admitting(host, port) as url:
        for name, token in run.folder.tokens.items() if url else ():
            command = f"hatgame bot {token} --url {url} --seats all --strategy bot.py"
            _note(f"For {name} alone, to run once for each game: {command}")
        if url:
            _note("The standings wait for the remote entries, each for up to the file's `wait`.")
        with progress("Playing") as show:
            results = run.play(show)

    # The standings are now final, and on disk.
    run.folder.write("report.html", render_report(results))
    if not quiet:
        _show_standings(results)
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
    from hatgame_cli import figures
    from hatgame_cli.output import grid, out, say
    from hatgame_cli.report import written_score

    games = results["games"][:_MOST_GAME_COLUMNS]
    cells = {(row["game"], row["entry"]): row for row in results["results"]}
    table = grid(">#", "Entry", ">Overall", *(f">{game['game']}" for game in games), "Notes")
    for row in results["standings"]:
        own = [(game, cells[game["game"], row["entry"]]) for game in games]
        notes = {
            "FLAGGED: beats a proved bound": row["flagged"],
            "broken": own[0][1]["method"] == "broken",
            counted(row["faults"], "forfeit"): row["faults"],
            row["trust"]: row["trust"] != "sandboxed",
        }
        table.add_row(
            str(row["rank"]),
            row["entry"],
            "~" * bool(row["interval"]) + figures.percent(row["score"]),
            *(written_score(game, cell) if cell["suited"] else "unsuited" for game, cell in own),
            ", ".join(note for note, applies in notes.items() if applies),
        )
    table.add_section()
    for label, key in ("at random", "baseline"), ("at most", "bound"):
        table.add_row(
            "", label, "", *(written_score(game, game[key]) for game in games), style="dim"
        )
    say(results["name"] + " (practice: the deals come from a seed)" * results["practice"], "bold")
    out.print(table)
    say("~ is sampled. A shared rank is a tie, or a difference within the noise.", "dim")


def _show_ending(results: dict[str, Any], folder: Path) -> None:
    from hatgame_cli.output import say

    say(f"\nThe deal secret: {results['secret']}")
    say(printable(f"The report:      {folder / 'report.html'}"))
    if any(row["causes"] for row in results["results"]):
        say(printable(f"For the authors: {folder / 'entries'}"))
