"""The list of commands, and the exit codes."""

import errno
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from hatgame.errors import HatgameError, InputError
from hatgame.languages import QUOTE
from hatgame.text import printable, show_warnings_plainly
from hatgame_cli.commands import (
    bot,
    check,
    compare,
    contest,
    deduce,
    demo,
    evaluate,
    export,
    games,
    generate,
    new,
    open_table,
    organise,
    play,
    practise,
    puzzles,
    replay,
    review,
    run,
    serve,
    share,
    solve,
    strategies,
    submit,
    tables,
    tournament,
    verify,
)
from hatgame_cli.repeats import StrictCommand


class _Commands(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        """List the commands as plain text. Loading Rich would take longer than all the rest."""
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        formatter.write_text(self.help)
        for panel, commands in _PANELS.items():
            with formatter.section(panel):
                ideas = ((name, self.commands[name].help or "") for name in commands)
                formatter.write_dl([(name.ljust(10), idea.split("\n")[0]) for name, idea in ideas])
        formatter.write_paragraph()
        formatter.write_text("hatgame COMMAND --help lists a command's options. Also: --version.")


app = typer.Typer(
    cls=_Commands,
    help="Hat puzzles, played over websockets, logged, scored and verified. Try: hatgame demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which may hold hats
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)

contest_app = typer.Typer(help="Enter or organise a hosted contest.", no_args_is_help=True)
for panel, group in {
    "For anyone": (contest.standings, contest.kit),
    "For an entrant": (contest.history, contest.show, contest.choose),
    "For the organiser": (
        *(organise.invite, organise.token, organise.queue, organise.extend, organise.freeze),
        *(organise.withdraw, organise.rescore, organise.close, organise.grades, organise.download),
    ),
}.items():
    for each in group:
        contest_app.command(cls=StrictCommand, rich_help_panel=panel)(each)

_PANELS: dict[str, dict[str, Callable[..., None] | typer.Typer]] = {
    "For players and teachers": {
        "demo": demo.demo,
        "puzzles": puzzles.puzzles,
        "practise": practise.practise,
        "serve": serve.serve,
        "open": open_table.open_table,
        "play": play.play,
        "tables": tables.tables,
        "replay": replay.replay,
        "export": export.export,
    },
    "For bot authors": {
        "new": new.new,
        "strategies": strategies.strategies,
        "run": run.run,
        "verify": verify.verify,
        "compare": compare.compare,
        "review": review.review,
        "evaluate": evaluate.evaluate,
        "bot": bot.bot,
        "check": check.check,
        "submit": submit.submit,
    },
    "For contest organisers": {
        "tournament": tournament.tournament,
        "contest": contest_app,
        "generate": generate.generate,
    },
    "For puzzle setters": {
        "games": games.games,
        "solve": solve.solve,
        "deduce": deduce.deduce,
        "share": share.share,
    },
}
for panel, commands in _PANELS.items():
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=StrictCommand, rich_help_panel=panel)(command)
app.command("practice", cls=StrictCommand, hidden=True)(practise.practise)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hatgame {version('hatgame')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    _allow_many_sockets()


def _allow_many_sockets() -> None:
    """A table of 1,000 needs more open files than most systems allow by default."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (10_240, 65_536):  # macOS refuses the second
            with suppress(ValueError, OSError):
                limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, limit), hard))


def run_app() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy code page must not crash a replay
    show_warnings_plainly()
    try:
        try:
            app(prog_name="hatgame")
        finally:
            if sys.stdout:  # it is None if it was closed
                sys.stdout.flush()
    except HatgameError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try the write again
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            sys.exit(1)
        _fail(_trouble(error), 1)


def _trouble(error: OSError) -> str:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return str(error)
    advice = "free some space or write elsewhere, and run the command again"
    return f"cannot write {error.filename or 'the output'}: {error.strerror}; {advice}"


def _fail(message: str, status: int) -> NoReturn:
    lines = map(printable, message.split(QUOTE))
    print(f"hatgame: {QUOTE.join(lines)}", file=sys.stderr)
    sys.exit(status)
