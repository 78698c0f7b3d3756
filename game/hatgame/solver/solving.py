"""Solve a game: search, and then have the verifier score what was found."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hatgame.dealing.space import deal_space
from hatgame.errors import HatgameError, InputError
from hatgame.extras import needs_extra
from hatgame.gamefile import Source, load_game
from hatgame.rules import Game
from hatgame.solver.board import following
from hatgame.solver.checking import Check, checked_value
from hatgame.solver.goal import Goal
from hatgame.solver.playbook import Playbook
from hatgame.solver.record import Record
from hatgame.strategy.base import Strategy
from hatgame.strategy.solved import playbook_strategy, write_text
from hatgame.text import brief
from hatgame.verifier.verdict import Verdict, spell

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
    _playbook: Playbook = field(repr=False)

    @property
    def status(self) -> Literal["optimal", "best-found"]:
        return "optimal" if self.exact and self.value == self.bound else "best-found"

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "fingerprint": self.game.fingerprint,
            **self._figures(),
            "seconds": round(self.seconds, 3),
            "interrupted": self.interrupted,
            "plan": self._playbook.plan(self.game),
            "verdict": self.verdict.to_json(),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a strategy file. Whatever was there stays until the new one is whole."""
        target = strategy_path(path).resolve()
        draft = target.with_name(f".hatgame-{os.getpid()}.tmp")
        try:
            draft.write_text(write_text(self.game, self._playbook, self._figures()), "utf-8")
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
    if not isinstance(time_limit, int | float) or not time_limit > 0:
        raise InputError(f"the time limit must be some seconds above 0, not {brief(time_limit)}")
    check = Check(game, time_limit)
    with needs_extra("solver", "solving"):
        from hatgame.solver.search import run

    record, interrupted = Record(goal, started + time_limit - check.seconds), False

    def watch() -> None:
        if progress:
            best = record.best.value if goal.worst else record.best.mean
            seconds = time.monotonic() - started
            progress(Progress(seconds, best if best >= 0 else None, record.bound.value))

    try:
        run(record, watch)
    except KeyboardInterrupt:
        interrupted = True
    try:
        playbook, strategy, verdict = _verified(record, check)
    except KeyboardInterrupt:
        if interrupted:  # only a second one gives the result up
            raise
        playbook, strategy, verdict = _verified(record, check)
    value, exact = checked_value(record, verdict)
    return Solution(
        game=game,
        objective=objective,
        value=value,
        exact=exact,
        bound=record.bound.value,
        reason=record.bound.reason,
        method=record.best.method,
        strategy=strategy,
        verdict=verdict,
        seconds=time.monotonic() - started,
        interrupted=interrupted,
        _playbook=playbook,
    )


def _verified(record: Record, check: Check) -> tuple[Playbook, Strategy, Verdict]:
    playbook = _plainest(record)
    strategy = playbook_strategy(record.game, playbook)
    return playbook, strategy, check.verdict(strategy)


def _plainest(record: Record) -> Playbook:
    """In a tiny game, a list of cases is easier to follow than the idea behind it."""
    playbook = record.best.playbook()
    ideas = any(len(part.seats) > 1 for part in playbook.parts)
    if not ideas or deal_space(record.game).size > _FEW_RULES or not record.board:
        return playbook
    rounds = record.board.play(following(playbook))
    cases = record.board.tabulate(rounds.last_calls, rounds.last_askings)
    return cases if cases.rules <= _FEW_RULES else playbook
