"""Commands that we offer the user to run next. `rules` is from `options.game_words`."""

from collections.abc import Sequence

import numpy as np

from hatgame import Game, Strategy
from hatgame.dealing import Dealer, deal_secret
from hatgame.gamefile.deals import spell
from hatgame.layout import layout_of
from hatgame.shell import quoted
from hatgame.verifier.scoring import chance_matters
from hatgame.verifier.tally import Loss

_MOST_TRIED = 10_000


def run_command(
    game: Game, rules: str, team: Sequence[Strategy], loss: Loss, seed: str | None
) -> str:
    """Play a round again. `seed` is that of its sample, or None if every deal was played."""
    deal = ",".join(map(spell, layout_of(game).values_in(loss.outcome.deal)))
    command = f"hatgame run {rules} {_seated(team)} --hats{'=' if deal[0] == '-' else ' '}"
    command += quoted(deal)
    if game.noise and seed is None:
        seed, loss = _with_the_same_noise(game, loss)
    if seed is not None and (game.noise or chance_matters(game, team, loss.outcome)):
        # The last of these rounds has the same coin and noise too.
        command += f" --seed {quoted(seed)} --rounds {loss.number + 1}"
    return command


def _with_the_same_noise(game: Game, loss: Loss) -> tuple[str | None, Loss]:
    """Nobody can choose the noise, so look for a seeded round in which it falls the same way."""
    facts, deal = layout_of(game).facts, np.array(loss.outcome.deal, np.int16)[:, None]
    rows = Dealer(game, deal_secret(0), deal[:facts]).deal(range(_MOST_TRIED)).rows
    same = (rows == deal).all(axis=0)
    return ("0", loss._replace(number=int(same.argmax()))) if same.any() else (None, loss)


def review_command(rules: str, team: Sequence[Strategy], against: Strategy | None = None) -> str:
    rival = f" --against {quoted(against.spec)}" if against else ""
    return f"hatgame review {rules} {_seated(team)}{rival}"


def _seated(team: Sequence[Strategy]) -> str:
    return " ".join(f"-s {quoted(each.spec)}" for each in team)
