"""Commands that we offer the user to run next. `rules` is from `options.game_words`."""

import shlex
from collections.abc import Sequence

from hatgame import Game, Strategy
from hatgame.verifier.scoring import chance_matters
from hatgame.verifier.tally import Loss
from hatgame_cli.figures import deal


def run_command(
    game: Game, rules: str, team: Sequence[Strategy], loss: Loss, seed: str | None
) -> str:
    """Play a round again. `seed` is that of its sample, or None if every deal was played."""
    command = f"hatgame run {rules} {_seated(team)} --hats {deal(loss.outcome.deal)}"
    if seed is not None and chance_matters(game, team, loss.outcome):
        # The last of these rounds has the same coin too.
        command += f" --seed {shlex.quote(seed)} --rounds {loss.number + 1}"
    return command


def review_command(rules: str, team: Sequence[Strategy], against: Strategy | None = None) -> str:
    rival = f" --against {shlex.quote(against.spec)}" if against else ""
    return f"hatgame review {rules} {_seated(team)}{rival}"


def _seated(team: Sequence[Strategy]) -> str:
    return " ".join(f"-s {shlex.quote(each.spec)}" for each in team)
