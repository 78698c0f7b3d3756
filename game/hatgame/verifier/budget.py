"""How much to play. It is counted, never timed, so any machine gives the same verdict."""

import math

from hatgame.dealing.choose import sampler_for
from hatgame.dealing.space import deal_space
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.verifier.answers import MOST_IN_A_CHUNK
from hatgame.verifier.tally import uneven

# Work is counted in values of views made as arrays. One costs about a nanosecond.
_EXACT_WORK = 5 * 10**10
_SAMPLED_WORK = 10**10
_CHUNK_CELLS = 1 << 18  # stays in a core's cache
_MOST_CELLS = 1 << 24


def chunk_size(game: Game) -> int:
    """Say how many deals to play in step with each other."""
    in_cache = min(max(_CHUNK_CELLS // game.players, 4096), MOST_IN_A_CHUNK)
    return max(16, min(in_cache, _MOST_CELLS // (game.players * game.askings)))


def affordable(game: Game, strategy: Strategy) -> bool:
    """Whether playing every deal takes about a minute of one core at most."""
    deals = deal_space(game).size
    per_seat = game.askings * _view_size(game) + 100 * (uneven(game) or game.conditioned)
    if strategy.guess_many:
        return deals * game.players * per_seat <= _EXACT_WORK
    looking_up = deals * game.players * (per_seat + 20)
    return looking_up + _distinct_views(game, deals) * _work_per_view(game, strategy) <= _EXACT_WORK


def usual_samples(game: Game, strategy: Strategy) -> int:
    """Choose a round number of deals that takes seconds."""
    per_deal = game.players * game.askings * _work_per_view(game, strategy)
    most = 6 if strategy.guess_many and sampler_for(game).instant else 5
    return int(10 ** max(2, min(most, int(math.log10(1 + _SAMPLED_WORK // per_deal)))))


def _view_size(game: Game) -> int:
    """After the first asking, each value has to be picked out by round, which is slower."""
    return game.players if game.askings == 1 else 2 * game.players * game.askings


def _work_per_view(game: Game, strategy: Strategy) -> int:
    size = _view_size(game)
    if strategy.command:
        return 30_000 + 500 * size
    return 2 * size if strategy.guess_many else 500 + 70 * size


def _distinct_views(game: Game, deals: int) -> int:
    """Bound the number of views that a plain function is asked about."""
    views, spoken = 0, set[int]()
    for group in game.schedule.groups:
        for seat in group:
            known = len(game.schedule.sees(seat)), len(game.schedule.hears(seat) & spoken)
            views += min(
                deals, game.colours ** known[0] * (game.colours + game.may_pass) ** known[1]
            )
        spoken.update(group)
    return views + deals * game.players * (game.askings - 1)
