"""Solve a game: search, and then have the verifier score what was found."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hatgame.dealing import deal_secret
from hatgame.dealing.space import deal_space
from hatgame.errors import GameError, HatgameError, InputError
from hatgame.extras import needs_extra
from hatgame.gamefile import Source, load_game
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.solver import scope
from hatgame.solver.deal_list import following, formula_steps
from hatgame.solver.goal import Goal
from hatgame.solver.state import SearchState
from hatgame.strategy.base import Strategy
from hatgame.strategy.policy import Policy
from hatgame.strategy.solved import policy_strategy, write_text
from hatgame.text import brief, counted, listing
from hatgame.verifier import jobs
from hatgame.verifier.determinism import cross_check
from hatgame.verifier.verdict import Verdict, spell

MAX_TURNS = 3000
_SEED = "0"
# A round's turns each read about as many values as there are turns. These rates leave room.
_VALUES_PER_SECOND = 2 * 10**8
_ARRAYS_PER_SECOND = 400_000
_VALUES_PER_STEP = 4
_FEW_RULES = 32


class Progress(NamedTuple):
    seconds: float
    value: Fraction | None
    bound: Fraction


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The best strategy found, and how much better any could be."""

    game: Game
    objective: str
    value: Fraction
    exact: bool
    """If not, `value` is the verifier's estimate from samples."""
    bound: Fraction
    reason: str
    """What gave the bound, in words."""
    method: str
    """What found the strategy."""
    strategy: Strategy = field(repr=False)
    verdict: Verdict = field(repr=False)
    seconds: float
    interrupted: bool
    _policy: Policy = field(repr=False)

    @property
    def status(self) -> Literal["optimal", "best-found"]:
        return "optimal" if self.exact and self.value == self.bound else "best-found"

    @property
    def rules(self) -> int:
        """How many rules a person would have to learn, roughly."""
        return self._policy.rules

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "fingerprint": self.game.fingerprint,
            **self._figures(),
            "seconds": round(self.seconds, 3),
            "interrupted": self.interrupted,
            "plan": self._policy.plan(self.game),
            "verdict": self.verdict.to_json(),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a strategy file. Whatever was there stays until the new one is whole."""
        target = strategy_path(path).resolve()
        draft = target.with_name(f".hatgame-{os.getpid()}.tmp")
        try:
            draft.write_text(write_text(self.game, self._policy, self._figures()), "utf-8")
            draft.replace(target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise HatgameError(f"cannot write {path}: {error.strerror}") from None

    def _figures(self) -> dict[str, object]:
        return {
            "objective": self.objective,
            "status": self.status,
            "value": spell(self.value),
            "exact": self.exact,
            "bound": spell(self.bound),
            "reason": self.reason,
            "method": self.method,
        }


def strategy_path(path: str | os.PathLike[str]) -> Path:
    """Refuse a path at which a strategy file could not be written, or not loaded again."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)
    if not target.name.lower().endswith(".json"):
        raise InputError(f"cannot write {path}: a strategy file's name must end in .json")
    if os.path.isdir(target):  # noqa: PTH112 (Path's raises on an overlong name)
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise InputError(f"cannot write {path}: {target.parent} is no folder that you can write in")
    return target


def solve(
    game: Game | Source,
    objective: str = "average",
    *,
    time_limit: float = 60,
    progress: Callable[[Progress], object] | None = None,
) -> Solution:
    """Find the strategy with the best `average` score, or the best score on its `worst` deal.

    After `time_limit` seconds, or on Ctrl-C, return the best so far.
    """
    started = time.monotonic()
    game = game if isinstance(game, Game) else load_game(game)
    goal = Goal(game, objective)
    game.require_playable()
    if unknown := sorted(game.features - scope.GENERAL.rules):
        raise GameError(f"{game.name} cannot be solved: no method handles {listing(unknown)}")
    if not isinstance(time_limit, int | float) or not time_limit > 0:
        raise InputError(f"the time limit must be some seconds above 0, not {brief(time_limit)}")
    check = _Verification(game, time_limit)
    with needs_extra("solver", "solving"):
        from hatgame.solver.search import run

    state, interrupted = SearchState(goal, started + time_limit - check.seconds), False

    def watch() -> None:
        if progress:
            best = state.best.value if goal.worst else state.best.mean
            seconds = time.monotonic() - started
            progress(Progress(seconds, best if best >= 0 else None, state.bound.value))

    try:
        run(state, watch)
    except KeyboardInterrupt:
        interrupted = True
    try:
        policy, strategy, verdict = _verified(state, check)
    except KeyboardInterrupt:
        if interrupted:  # only a second one gives the result up
            raise
        policy, strategy, verdict = _verified(state, check)
    value, exact = _checked_value(state, verdict)
    return Solution(
        game=game,
        objective=objective,
        value=value,
        exact=exact,
        bound=state.bound.value,
        reason=state.bound.reason,
        method=state.best.method,
        strategy=strategy,
        verdict=verdict,
        seconds=time.monotonic() - started,
        interrupted=interrupted,
        _policy=policy,
    )


class _Verification:
    """Every deal if they take only a small part of the time limit, and otherwise samples."""

    def __init__(self, game: Game, time_limit: float) -> None:
        self._game, turns = game, game.players * game.askings
        if turns > MAX_TURNS:
            raise GameError(
                f"{game.name} is too large to solve: {game.players:,} players and "
                f"{counted(game.askings, 'asking')} make {turns:,} turns a round, "
                f"and the limit is {MAX_TURNS:,}"
            )
        values = turns * (turns + 30) + _VALUES_PER_STEP * formula_steps(game)
        per_second, deals = _VALUES_PER_SECOND / values, deal_space(game).size
        self._samples = None
        if deals > per_second * min(5, max(2, time_limit / 10)):
            deals = self._samples = 10 ** max(2, min(5, int(math.log10(per_second))))
        self.seconds: float = 0.05 + turns**2 / _ARRAYS_PER_SECOND + deals / per_second

    def verdict(self, strategy: Strategy) -> Verdict:
        """Score it as `verify` would, less the search for whims, which data cannot have."""
        game, samples = self._game, self._samples
        secret = deal_secret(_SEED) if samples else None
        job = jobs.Job(game, samples or deal_space(game).size, secret)
        tally = jobs.run(job, [strategy], lambda done, total: None, workers=1)
        if samples:  # with many players, cross-checking takes ten times as long as scoring
            return Verdict.of(game, strategy.name, tally, "every deal would take too long", _SEED)
        cross_check(game, [strategy], Outcomes.join(tally.kept))
        return Verdict.of(game, strategy.name, tally, None, None)


def _verified(state: SearchState, check: _Verification) -> tuple[Policy, Strategy, Verdict]:
    policy = _plainest(state)
    strategy = policy_strategy(state.game, policy)
    return policy, strategy, check.verdict(strategy)


def _plainest(state: SearchState) -> Policy:
    """In a tiny game, a list of cases is easier to follow than the idea behind it."""
    policy = state.best.policy()
    ideas = any(len(part.seats) > 1 for part in policy.parts)
    if not ideas or deal_space(state.game).size > _FEW_RULES or not state.listed:
        return policy
    rounds = state.listed.play(following(policy))
    cases = state.listed.tabulate(rounds.last_calls, rounds.last_askings)
    return cases if cases.rules <= _FEW_RULES else policy


def _checked_value(state: SearchState, verdict: Verdict) -> tuple[Fraction, bool]:
    """Return the strategy's value and whether it is exact. The verifier has the last word."""
    found, worst = state.best, state.goal.worst
    lowest = verdict.fewest_right if state.game.score == "right" else not verdict.losing_deal
    measured = Fraction(lowest if worst else verdict.score)
    if verdict.exact:
        value, exact, sound = measured, True, found.value <= measured <= state.bound.value
    elif worst:  # samples can only fail to find a worse deal, so report what is proved
        value, exact, sound = found.value, True, found.value <= measured
    else:
        low, high = verdict.interval or (0, 0)
        exact, slack = state.settled or not found.estimated, 2 * (high - low)
        value = found.value if exact else measured.limit_denominator(verdict.deals)
        sound = not exact or low - slack <= value <= high + slack
    if not sound:
        raise HatgameError(
            f"this is a bug in the solver: {found.method} claimed {found.value}, with a bound of "
            f"{state.bound.value}, and the verifier found {measured}"
        )
    return value, exact
