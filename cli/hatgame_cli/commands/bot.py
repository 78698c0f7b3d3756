import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hatgame.errors import InputError
from hatgame.gamefile.values import as_whole, word
from hatgame.text import counted, printable
from hatgame_cli import options


def bot(
    code: Annotated[str, Argument(metavar="CODE", help="The table's code.")],
    strategy: Annotated[str, Option("--strategy", "-s", metavar="S", help=options.STRATEGY_FORMS)],
    url: options.Url = options.DEFAULT_URL,
    seats: Annotated[
        str | None, Option(metavar="N|all", help="How many free seats to take. By default, one.")
    ] = None,
    seat: Annotated[
        list[int] | None, Option(metavar="N", help="Take this very seat instead. Repeatable.")
    ] = None,
    name: Annotated[str, Option(help="The name in the log. By default, the strategy's.")] = "",
    huddle: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Share one huddle: the first bot writes it, and the rest read."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Seat bots at a table, and play until it ends."""
    from hatgame_cli.output import err, print_json, say, share
    from hatgame_cli.signals import run_until_signalled
    from hatgame_clients.bot import run_bots

    if seat and seats:
        raise InputError("--seat says which seats and --seats says how many; keep one")
    count = 1 if seats is None else as_whole(seats)
    if word(seats) != "all" and (count or 0) < 1:
        raise InputError(f'--seats takes a number from 1, or "all", not {seats!r}')

    hint = "" if count is None else " (--seats all fills it)"
    waiting = err.status(f"Playing, once the table is full{hint}")
    with waiting if err.is_terminal else nullcontext(), redirect_stdout(sys.stderr):
        playing = run_bots(url, code, strategy, seats=seat or count, name=name, huddle=huddle)
        end = run_until_signalled(playing)
    if as_json:
        print_json(end)
        return
    stopped = "The server stopped the table. " if end["reason"] == "stopped" else ""
    forfeits = counted(end["faults"], "forfeit")
    say(f"{stopped}The team won {share(end['wins'], end['rounds'])}, with {forfeits}.")
    say(printable(f"Table: {end['table']}"))
