from itertools import groupby
from typing import TYPE_CHECKING

from hatgame import load_game, load_strategy
from hatgame.strategy.loading import installed_strategies, require_suited
from hatgame.text import counted, printable
from hatgame.words import size_in_words
from hatgame_cli import options
from hatgame_cli.cluster import Scheduler, cluster_at

if TYPE_CHECKING:
    from hatgame import Verdict
    from hatgame.scoring import Outcome

ASKED_ONCE = (
    "A model is asked about each view once, and its exact score is that of those answers. It may "
    "answer differently next time: --samples asks afresh in every round."
)
_MOST_ROWS = 12


def verify(
    game: options.GameName,
    strategy: options.Team,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    samples: options.Samples = None,
    exact: options.Exact = False,
    seed: options.SampleSeed = "0",
    workers: options.Workers = None,
    scheduler: Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Score a strategy on every deal, or on samples where there are too many.

    For example: `hatgame verify ebert --players 7 --strategy hamming`
    """
    from hatgame import figures
    from hatgame.verifier.scoring import Method, score
    from hatgame_cli.output import print_json, prints_to_stderr, progress, say
    from hatgame_cli.suggestions import review_command, run_command

    rules = load_game(game, **options.overrides(players, colours, changes))
    rules_again = options.game_words(game, players, colours, changes)
    with (
        prints_to_stderr(),
        cluster_at(scheduler, workers) as cluster,
        progress(rules.name) as show,
    ):
        loaded = [load_strategy(spec) for spec in strategy]
        for each in loaded:
            require_suited(each, rules)
        verdict, tally = score(rules, loaded, Method(samples, exact, seed, workers, show, cluster))
        command = None
        if loss := tally.first_loss:
            command = run_command(rules, rules_again, loaded, loss, verdict.seed)

    if as_json:
        print_json(verdict.to_json() | {"reproduce": command})
        return
    _show_score(verdict)
    if verdict.exact and any(each.costly for each in loaded):
        say(f"\n{ASKED_ONCE}")
    if len(loaded) > 1:
        say("\nThis is one mixed team, seated in rotation. `hatgame compare` scores each apart.")
    own = (each for each in loaded if not each.spec.lower().endswith(".json"))
    if any(each.guess_many and each.name not in installed_strategies() for each in own):
        say("\nThis scores guess_many(). Tables ask guess(), which agreed on the views tried.")
    _show_spread(verdict)
    _show_seats(verdict)
    review = printable(review_command(rules_again, loaded), keep="\n")
    advice = f"\nAsk where the points go:  {review}" if rules.score == "right" else ""
    if loss and command and figures.wins_matter(rules):
        _show_loss(verdict, loss.outcome, command)
        advice = f"Ask why:  {review}"
    if advice and not any(each.costly for each in loaded):
        say(advice)


def _show_score(verdict: "Verdict") -> None:
    from hatgame import figures
    from hatgame_cli.output import say

    game, deals = verdict.game, counted(verdict.deals, "deal")
    title = f"{game.name}: {size_in_words(game)}, {verdict.strategy}"
    say(printable(title), "bold")
    lines = {"win": figures.win(verdict), "right": figures.mean_right(verdict)}
    if verdict.exact:
        say(f"Exact, over all {deals}.\n")
    else:
        say(f"Sampled on {deals}, because {verdict.why_sampled}.")
        say("The code is trusted not to share views between seats.\n")
        lines[game.score] += f"  (95% interval: {figures.interval(verdict)})"
    if figures.wins_matter(game):
        say(f"Wins:        {lines['win']}")
    say(f"Mean right:  {lines['right']}")
    if verdict.faults:
        say(f"Forfeits:    {verdict.faults:,}, for replies that could not be read")
    if figures.wins_matter(game) and not verdict.losing_deal:
        sampled = f"No losing deal found in {verdict.deals:,}."
        say("\nIt always wins." if verdict.exact else f"\n{sampled}", "bold green")


def _show_spread(verdict: "Verdict") -> None:
    from hatgame.figures import percent
    from hatgame_cli.output import grid, out

    table, fewest, most = grid(">Right", ">Odds", ""), verdict.fewest_right, verdict.most_right
    width = (most - fewest) // _MOST_ROWS + 1
    for low in range(fewest, most + 1, width):
        high = min(low + width - 1, most)
        if odds := sum(verdict.spread.get(right, 0) for right in range(low, high + 1)):
            table.add_row(_span(low, high), percent(odds), "█" * round(30 * odds))
    out.print("", table)


def _show_seats(verdict: "Verdict") -> None:
    from hatgame.figures import percent
    from hatgame_cli.output import grid, out, say

    table = grid(">Seat", ">Right", ">Wrong", *[">No guess"] * verdict.game.may_pass)
    runs = [list(run) for _, run in groupby(range(verdict.game.players), verdict.seats.__getitem__)]
    for seats in runs[:_MOST_ROWS]:
        record = verdict.seats[seats[0]][: len(table.columns) - 1]
        table.add_row(_span(seats[0], seats[-1]), *map(percent, record))
    out.print("", table)
    if len(runs) > _MOST_ROWS:
        say(f"For seats {runs[_MOST_ROWS][0]} and on, see --json.", "dim")


def _show_loss(verdict: "Verdict", loss: "Outcome", command: str) -> None:
    from hatgame_cli import drawing
    from hatgame_cli.output import out, say

    game = verdict.game
    say(f"\nA losing deal: {loss.right} right, {loss.wrong} wrong", "bold red")
    if game.players <= _MOST_ROWS:
        out.print(drawing.round_in_full(game, None, loss))
    else:
        out.print(drawing.rounds_at_a_glance(game, [(1, loss)], out.width))
    say(printable(f"\nPlay it:  {command}", keep="\n"))


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"
