import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatgame import Game, load_game
from hatgame.errors import InputError
from hatgame.text import counted, printable
from hatgame_cli import options

if TYPE_CHECKING:
    from hatgame import Solution
    from hatgame.solver.solving import Progress


class Objective(StrEnum):
    AVERAGE = "average"
    WORST = "worst"


def solve(
    game: options.GameName,
    objective: Annotated[
        Objective,
        Option(case_sensitive=False, help="The best mean score, or the best on the worst deal."),
    ] = Objective.AVERAGE,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Then report the best so far, as Ctrl-C does.")
    ] = 60,
    out: Annotated[
        Path | None,
        Option(metavar="FILE.json", readable=False, help="Save the strategy, for `--strategy`."),
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Find the best strategy for a game, and prove that it is, or say how far off it might be.

    For example: `hatgame solve ebert --players 5 --out five.json`
    """
    from hatgame.solver import solving
    from hatgame_cli.output import print_json, prints_to_stderr, say

    rules = load_game(game, **options.overrides(players, colours, changes))
    # A bad path is refused now, since after the search it would lose the result.
    if out and solving.strategy_path(out).resolve() == Path(game).resolve():
        raise InputError(f"cannot write {out}: it is the game file")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with prints_to_stderr(), _watching(rules, objective, time_limit) as watch:
        solution = solving.solve(rules, objective.value, time_limit=time_limit, progress=watch)
    try:
        if out:
            solution.save(out)
    finally:
        if as_json:
            print_json(solution.to_json() | {"out": out and str(out)})
        else:
            _show(solution)
    if out and not as_json:
        again = options.game_words(game, players, colours, changes)
        say(printable(f"\nPlay it:  hatgame run {again} -s {shlex.quote(str(out))}", keep="\n"))


@contextmanager
def _watching(game: Game, objective: str, limit: float) -> Iterator[Callable[["Progress"], None]]:
    """Keep one line up to date on a terminal. Elsewhere, add a line when the figures change."""
    from hatgame_cli.output import err

    shown, shown_at = "", 0.0

    def watch(progress: "Progress") -> None:
        nonlocal shown, shown_at
        seconds, value, bound = progress
        best = "none yet" if value is None else _figure(game, objective, value)
        figures = f"best {best}, bound {_figure(game, objective, bound)}"
        line = f"{seconds:.0f} of {limit:g} s: {figures}"
        status.update(f"{line}. Ctrl-C keeps the best.")
        if not err.is_terminal and figures != shown and seconds > shown_at + 1:
            shown, shown_at = figures, seconds
            err.print(line, soft_wrap=True)

    with err.status("Solving") as status:
        yield watch


def _show(solution: "Solution") -> None:
    from hatgame_cli import figures
    from hatgame_cli.output import say

    game, objective, verdict = solution.game, solution.objective, solution.verdict
    aim = {
        ("average", "win"): "the best odds of winning",
        ("average", "right"): "the most right on average",
        ("worst", "win"): "a win on every deal",
        ("worst", "right"): "the most right on the worst deal",
    }[objective, game.score]
    hats = (
        f"{game.colours} {'numbers' if game.numbers else 'colours'}" if game.colours else "no hats"
    )
    say(printable(f"{game.name}: {game.players} players, {hats}, {aim}"), "bold")
    value = _figure(game, objective, solution.value)
    if not solution.exact:
        value = (
            f"about {_rounded(game, solution.value)} (95% interval: {figures.interval(verdict)})"
        )
    if solution.status == "optimal":
        say(f"\nOptimal:     {value}", "bold green")
    else:
        stopped = " (interrupted)" * solution.interrupted
        say(f"\nBest found:  {value}{stopped}", "bold yellow")
        say(f"Bound:       {_figure(game, objective, solution.bound)}")
    say(f"No better:   {solution.reason}")
    say(f"Found by:    {solution.method}, in {solution.seconds:.1f} s")
    deals = counted(verdict.deals, "deal")
    scope = f"all {deals}" if verdict.exact else f"a sample of {deals}"
    scores = f"wins {figures.win(verdict)}, mean right {figures.mean_right(verdict)}"
    say(f"Verified:    on {scope}: {scores}")
    say(printable(f"\n{solution.strategy.plan_for(game)}", keep="\n"))


def _figure(game: Game, objective: str, value: Fraction) -> str:
    from hatgame_cli.figures import fraction

    if objective == "worst" and game.score == "win":
        return "1 (a sure win)" if value else "0 (no sure win)"
    rough = value.denominator == 1 or float(value).is_integer()
    return fraction(value) if rough else f"{fraction(value)} ({_rounded(game, value)})"


def _rounded(game: Game, value: Fraction) -> str:
    from hatgame_cli.figures import decimal, percent

    return (percent if game.score == "win" else decimal)(float(value))
