import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatgame import Game, load_game
from hatgame.errors import InputError
from hatgame.extras import needs_extra
from hatgame.shell import quoted
from hatgame.text import printable
from hatgame_cli import options

if TYPE_CHECKING:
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
    simple: Annotated[
        bool, Option("--simple", help="Settle for a plan that a person could remember.")
    ] = False,
    start: Annotated[
        str | None, Option(metavar="STRATEGY", help="Improve this bot, and never do worse.")
    ] = None,
    proof: Annotated[
        str | None,
        Option(metavar="DIR", help="Write a proof that no sure win exists."),
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Find the best strategy, put it in words, and prove that none is better, or say how far off.

    For example: `hatgame solve ebert --players 5 --out five.json`
    """
    from hatgame.solver import solving
    from hatgame.solver.solution import strategy_path
    from hatgame_cli.output import print_json, prints_to_stderr, say
    from hatgame_cli.solutions import figure, show

    rules = load_game(game, **options.overrides(players, colours, changes))
    # A bad path is refused now, since after the search it would lose the result.
    if out and strategy_path(out).resolve() == Path(game).resolve():
        raise InputError(f"cannot write {out}: it is the game file")
    if proof is not None:
        with needs_extra("solver", "proving"):
            from hatgame.solver.proof import proof_folder
        proof_folder(proof)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with prints_to_stderr(), _watching(rules, objective, time_limit) as watch:
        solution = solving.solve(
            rules, objective.value, time_limit=time_limit, progress=watch, start=start
        )
    solution = (simple and solution.simpler) or solution
    saved = proved = None
    try:
        if out and not solution.kept_start:
            solution.save(out)
            saved = str(out)
        if proof and solution.out_of_reach:
            solution.save_proof(proof, time_limit=time_limit)
            proved = str(proof)
    finally:
        if as_json:
            print_json(solution.to_json() | {"out": saved, "proof": proved})
        else:
            show(solution)
    again = options.game_words(game, players, colours, changes)
    notes = []
    if solution.hopeless:
        notes.append(f"For the best odds:  hatgame solve {again}")
    if solution.simpler:
        worth = figure(rules, objective, solution.simpler.value)
        notes.append(f"Add --simple to get, or save, the plan that is easy to remember: {worth}.")
    if out and saved:
        notes.append(f"Play it:  hatgame run {again} -s {quoted(saved)}")
    elif out:
        notes.append(f"Nothing was saved, since {solution.strategy.name} is still the best.")
    if proof and proved:
        notes.append(f"To check the proof, read {Path(proof, 'README.md')}")
    elif proof:
        notes.append("No proof was written, since a perfect score has not been ruled out.")
    if notes and not as_json:
        say(printable("\n".join(["", *notes]), keep="\n"))


@contextmanager
def _watching(game: Game, objective: str, limit: float) -> Iterator[Callable[["Progress"], None]]:
    """Keep one line up to date on a terminal. Elsewhere, add a line when the figures change."""
    from hatgame_cli.output import err
    from hatgame_cli.solutions import figure

    shown, shown_at = "", 0.0

    def watch(progress: "Progress") -> None:
        nonlocal shown, shown_at
        seconds, value, bound = progress
        best = "none yet" if value is None else figure(game, objective, value)
        figures = f"best {best}, bound {figure(game, objective, bound)}"
        line = f"{seconds:.0f} of {limit:g} s: {figures}"
        status.update(f"{line}. Ctrl-C keeps the best.")
        if not err.is_terminal and figures != shown and seconds > shown_at + 1:
            shown, shown_at = figures, seconds
            err.print(line, soft_wrap=True)

    with err.status("Solving") as status:
        yield watch
