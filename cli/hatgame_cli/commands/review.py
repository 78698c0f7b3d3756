from typing import Annotated

from typer import Option

from hatgame import load_game, load_strategy
from hatgame.strategy.loading import require_suited
from hatgame_cli import options


def review(
    game: options.GameName,
    strategy: options.Team,
    against: Annotated[
        str | None, Option(metavar="S2", help="A rival, to find the deals where it does better.")
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    samples: options.Samples = None,
    exact: options.Exact = False,
    seed: options.SampleSeed = "0",
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Say why a strategy loses, and which seat or view to change.

    For example: `hatgame review ebert --players 7 --strategy mine.py --against hamming`
    """
    from hatgame.review import review as run_review
    from hatgame.review.fields import to_json
    from hatgame.verifier.scoring import Method
    from hatgame_cli import reviews
    from hatgame_cli.findings import main_finding
    from hatgame_cli.output import print_json, prints_to_stderr, progress
    from hatgame_cli.suggestions import run_command

    rules = load_game(game, **options.overrides(players, colours, changes))
    with prints_to_stderr(), progress(rules.name) as show:
        team = [load_strategy(spec) for spec in strategy]
        rival = None if against is None else load_strategy(against)
        for each in filter(None, [*team, rival]):
            require_suited(each, rules)
        found = run_review(rules, team, Method(samples, exact, seed, workers, show), rival)
        finding, command = main_finding(found), None
        if example := reviews.choose_example(found, finding):
            rules_again = options.game_words(game, players, colours, changes)
            command = run_command(rules, rules_again, team, example.loss, example.seed)

    if as_json:
        print_json({"finding": finding.sentence, **to_json(found), "reproduce": command})
    else:
        reviews.show(found, finding, example, command)
