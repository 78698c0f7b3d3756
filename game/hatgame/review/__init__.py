"""Why does a strategy lose? Its distance from the bound, its losses, and what would mend them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hatgame.review.changes import Changes, find_changes
from hatgame.review.losses import Cause, find_culprit, find_twins, lost_deals, lost_points
from hatgame.review.replays import Replayer
from hatgame.review.rival import Rival, set_against
from hatgame.review.seats import Skill, Slip, Users, find_slip, find_users, skill_of
from hatgame.review.trial import SURE, Trial, try_out
from hatgame.rules import Game
from hatgame.solver.bounds import Bound, proved_bound
from hatgame.solver.goal import Goal
from hatgame.strategy.base import Strategy
from hatgame.verifier.exact import InexactError
from hatgame.verifier.intervals import Z
from hatgame.verifier.scoring import Method, Scored
from hatgame.verifier.tally import Loss
from hatgame.verifier.verdict import Verdict

_CLOSE = 0.04
"""The widest interval, as a share of the bound, from which a score may be called optimal."""


@dataclass(frozen=True, kw_only=True)
class Review:
    verdict: Verdict
    first_loss: Loss | None
    bound: Bound
    trial: Trial
    """The deals that the fields below were worked out on, except for `rival`."""
    changes: Changes
    skills: list[Skill]
    users: Users
    failure: str | None
    """How the strategy failed after a changed call, which left some questions open."""
    rival: Rival | None

    @property
    def optimal(self) -> bool:
        return _meets(self.verdict, self.bound)

    @cached_property
    def may_be_optimal(self) -> bool:
        """Whether a sample shows no fault, and puts the score very close to the bound."""
        verdict, bound = self.verdict, self.bound.value
        if not verdict.interval or self.changes.best or self.slip or find_twins(self.trial):
            return False
        # If mending a seat would beat the bound, its losses are ones that any team must have.
        culprit = find_culprit(self.trial)
        if culprit and verdict.score + culprit.cost - bound <= self._luck:
            return False
        if bound == Goal(verdict.game, "average").top and verdict.score < bound:
            return False  # one bad deal has settled it
        low, high = verdict.interval
        return high - low <= _CLOSE * bound and abs(float(bound - verdict.score)) <= self._luck

    @property
    def impossible(self) -> bool:
        """Whether it really beats the bound, as only seats that share their views can."""
        return self.verdict.score - self.bound.value > self._luck

    @property
    def _luck(self) -> float:
        score, ends = float(self.verdict.score), self.verdict.interval or ()
        end = (max if self.bound.value > score else min)(ends, default=score)
        return abs(end - score) * SURE / Z

    @cached_property
    def losses(self) -> list[Cause]:
        if self.trial.game.score == "win":
            return lost_deals(self.trial)
        return lost_points(self.trial, self.skills, self.users)

    @cached_property
    def slip(self) -> Slip | None:
        return None if self.optimal else find_slip(self.trial, self.skills)


def review(
    game: Game, strategies: Sequence[Strategy], method: Method, against: Strategy | None = None
) -> Review:
    """Review the team in which these strategies are seated in rotation."""
    (scored, trial), bound, rival = try_out(game, strategies, method), proved_bound(game), None
    if against:
        (verdict, _), theirs = try_out(game, [against], method)
        rival = set_against(trial, verdict, theirs)
    try:
        return _study(scored, bound, trial, rival)
    except InexactError as error:
        return _study(scored, bound, trial.sampled(f"{error} after a changed call"), rival)


def _study(scored: Scored, bound: Bound, trial: Trial, rival: Rival | None) -> Review:
    skills = [skill_of(trial, seat) for seat in range(trial.game.players)]
    with Replayer(trial) as replayer:
        changes = Changes([], [], complete=True)
        if not _meets(scored.verdict, bound):
            changes = find_changes(trial, replayer)
            replayer.require_deterministic()
        users = find_users(trial, skills, replayer)
    return Review(
        verdict=scored.verdict,
        first_loss=scored.tally.first_loss,
        bound=bound,
        trial=trial,
        changes=changes,
        skills=skills,
        users=users,
        failure=replayer.failure,
        rival=rival,
    )


def _meets(verdict: Verdict, bound: Bound) -> bool:
    return bool(verdict.exact) and verdict.score == bound.value
