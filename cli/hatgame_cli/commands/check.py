from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from hatgame import huddle
from hatgame.errors import InputError
from hatgame.text import counted, printable
from hatgame_cli import options
from hatgame_cli.wiring import RUNNER
from hatgame_protocol import MAX_SECONDS, MIN_SECONDS

if TYPE_CHECKING:
    from hatgame.verifier.pool import Workers
    from hatgame_server.contest.plan import Plan

Trust = Annotated[
    bool, Option("--trust", help="Use no sandbox: run every entry's code as you, with your files.")
]

_USUAL_GAMES = ("rainbow", "ebert", {"game": "line", "players": 10}, "badges")


def check(
    entry: Annotated[
        str, Argument(metavar="ENTRY", help="A bot's file or folder, a name, or `exec:COMMAND`.")
    ],
    game: Annotated[
        list[str] | None,
        Option(
            "--game",
            "-g",
            metavar="GAME",
            help="Or a family. Repeatable. By default, the built-ins.",
        ),
    ] = None,
    like: Annotated[
        Path | None,
        Option(metavar="FILE", help="Take the games and all the limits from a tournament file."),
    ] = None,
    command: Annotated[
        str | None, Option(metavar="WORDS", help='How to run the file or folder: `"ruby bot.rb"`.')
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    seconds: options.Seconds = 2,
    huddle_seconds: Annotated[
        float, Option(min=MIN_SECONDS, max=MAX_SECONDS, metavar="S", help="The time for a huddle.")
    ] = huddle.SECONDS,
    solver: Annotated[
        bool, Option(help="Whether it may import solvers and the built-in strategies.")
    ] = True,
    trust: Trust = False,
    as_json: options.Json = False,
) -> None:
    """Test whether a bot would play in a tournament without a fault.

    For example: `hatgame check bot.py --game rainbow`
    """
    from hatgame.verifier.pool import cores, local_workers
    from hatgame_server.contest.entries import read_entries
    from hatgame_server.contest.games import read_games
    from hatgame_server.contest.plan import Limits, Plan, read_plan

    overrides = options.overrides(players, colours, changes)
    if overrides and not game:
        raise InputError("say which game to change, with --game")
    games = [{"game": name, **overrides} for name in game] if game else _USUAL_GAMES
    written = {"path": entry, "command": command} if command else entry
    plan = Plan(
        name=entry,
        games=read_games(games, Path()),
        entries=read_entries([written], Path()),
        limits=Limits(
            seconds=seconds, huddle_seconds=huddle_seconds, solver=solver, sandbox=not trust
        ),
    )
    if like:
        if game or plan.limits != Limits(sandbox=not trust):
            raise InputError(
                "--like sets the games and the limits; leave out the options for those"
            )
        theirs = read_plan(like.expanduser(), entries=plan.entries)
        plan = replace(theirs, executioners=(), limits=replace(theirs.limits, sandbox=not trust))
    with local_workers(min(cores(None), len(plan.games))) as workers:
        rehearse(plan, workers, as_json)


def rehearse(plan: "Plan", workers: "Workers", as_json: bool) -> None:
    """Try the plan's entries, and exit with 1 unless all conform."""
    from hatgame_cli.output import print_json, progress, say
    from hatgame_server.contest.trials import trial_games, trials

    games, by_author = trial_games(plan), defaultdict(list)
    remote = [entry.name for entry in plan.entries if entry.remote]
    with progress("Checking") as show:
        for done, trial in enumerate(trials(plan, games, workers, RUNNER), 1):
            by_author[trial["role"], trial.pop("entry")].append(trial)
            show(done, (len(plan.programs) - len(remote)) * len(games))
    rows = [
        {role: name, "ok": _conforms(own), "games": own} for (role, name), own in by_author.items()
    ]
    all_ok = all(row["ok"] for row in rows)
    if as_json:
        entries, rivals = ([row for row in rows if key in row] for key in ("entry", "executioner"))
        print_json({"ok": all_ok, "entries": entries, "executioners": rivals, "unchecked": remote})
    else:
        for (role, name), own in by_author.items():
            _show(name if role == "entry" else f"The executioner {name}", own)
        for name in remote:
            say(printable(f"{name} is remote, so only its author can check it."), "dim")
    if not all_ok:
        raise Exit(1)


def _conforms(trials: Sequence[dict[str, Any]]) -> bool:
    return all(trial["ok"] for trial in trials) and any(trial["suited"] for trial in trials)


def _show(name: str, trials: Sequence[dict[str, Any]]) -> None:
    from hatgame_cli.output import say

    if trials[0]["broken"]:
        say(printable(f"{name} does not conform: it cannot be played."), "bold red")
        say(f"  {trials[0]['causes'][0]}", "red")
        if message := trials[0]["compiler"]:
            say(indent(message, "    | "), "dim")
        return
    if _conforms(trials):
        say(printable(f"{name} conforms ({trials[0]['trust']})."), "bold green")
    else:
        suited = any(trial["suited"] for trial in trials)
        verdict = "does not conform" if suited else "suits none of these games"
        say(printable(f"{name} {verdict}."), "bold red")
    shown = set()
    for trial in trials:
        if not trial["suited"]:
            say(printable(f"  {trial['game']}: not suited: {trial['why']}"), "dim")
            continue
        say(printable(f"  {trial['game']}: {_record(trial)}"))
        for cause in trial["causes"]:
            say(f"    {cause}", "red")
        for stderr in trial["stderr"][: bool(trial["causes"])]:
            if stderr not in shown:
                shown.add(stderr)
                say(indent("\n".join(stderr.splitlines()[-20:]), "    | "), "dim")


def _record(trial: dict[str, Any]) -> str:
    from hatgame_cli.output import share

    if not trial["rounds"]:
        return "not played"
    score = f"won {share(trial['wins'], trial['rounds'])}"
    if trial["score"] == "right":
        score = f"{trial['right'] / trial['rounds']:.4g} right per round over {trial['rounds']:,}"
    fault = "replaced deal" if trial["role"] == "executioner" else "forfeit"
    record = f"{score} in {trial['seconds']:.1f} s, {counted(trial['faults'], fault)}"
    seconds = trial["huddle_seconds"]
    return record if seconds is None else f"{record}, after a huddle of {seconds:.2f} s"
