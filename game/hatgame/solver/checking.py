"""Have the verifier score what the search found, in the time that there is."""

import math
from fractions import Fraction

from hatgame.dealing import deal_secret
from hatgame.dealing.space import deal_space
from hatgame.errors import GameError, HatgameError
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.solver.record import Record
from hatgame.strategy.base import Strategy
from hatgame.text import counted
from hatgame.verifier.determinism import cross_check
from hatgame.verifier.jobs import Job, run
from hatgame.verifier.verdict import Verdict

MAX_TURNS = 3000
_SEED = "0"
# A round's turns each read about as many values as there are turns. These rates leave room.
_VALUES_PER_SECOND = 2 * 10**8
_ARRAYS_PER_SECOND = 400_000


class Check:
    """Every deal if they take only a small part of the time limit, and otherwise samples."""

    def __init__(self, game: Game, time_limit: float) -> None:
        self._game, turns = game, game.players * game.askings
        if turns > MAX_TURNS:
            raise GameError(
                f"{game.name} is too large to solve: {game.players:,} players and "
                f"{counted(game.askings, 'asking')} make {turns:,} turns a round, "
                f"and the limit is {MAX_TURNS:,}"
            )
        per_second, deals = _VALUES_PER_SECOND / (turns * (turns + 30)), deal_space(game).size
        self._samples = None
        if deals > per_second * min(5, max(2, time_limit / 10)):
            deals = self._samples = 10 ** max(2, min(5, int(math.log10(per_second))))
        self.seconds: float = 0.05 + turns**2 / _ARRAYS_PER_SECOND + deals / per_second

    def verdict(self, strategy: Strategy) -> Verdict:
        """Score it as `verify` would, less the search for whims, which data cannot have."""
        game, samples = self._game, self._samples
        job = (
            Job(game, samples, deal_secret(_SEED)) if samples else Job(game, deal_space(game).size)
        )
        tally = run(job, strategy, lambda done, total: None, workers=1)
        if samples:  # with many players, cross-checking takes ten times as long as scoring
            return Verdict.of(game, strategy.name, tally, "every deal would take too long", _SEED)
        cross_check(game, strategy, Outcomes.join(tally.kept))
        return Verdict.of(game, strategy.name, tally, None, None)


def checked_value(record: Record, verdict: Verdict) -> tuple[Fraction, bool]:
    """Return the strategy's value and whether it is exact. The verifier has the last word."""
    found, worst = record.best, record.goal.worst
    lowest = verdict.fewest_right if record.game.score == "right" else not verdict.losing_deal
    measured = Fraction(lowest if worst else verdict.score)
    if verdict.exact:
        value, exact, sound = measured, True, found.value <= measured <= record.bound.value
    elif worst:  # samples can only fail to find a worse deal, so report what is proved
        value, exact, sound = found.value, True, found.value <= measured
    else:
        low, high = verdict.interval or (0, 0)
        exact, slack = record.settled or not found.estimated, 2 * (high - low)
        value = found.value if exact else measured.limit_denominator(verdict.deals)
        sound = not exact or low - slack <= value <= high + slack
    if not sound:
        raise HatgameError(
            f"this is a bug in the solver: {found.method} claimed {found.value}, with a bound of "
            f"{record.bound.value}, and the verifier found {measured}"
        )
    return value, exact
