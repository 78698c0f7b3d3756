"""What `solve` returns."""

import os
import time
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from hatgame.errors import HatgameError, InputError
from hatgame.extras import needs_extra
from hatgame.plans.policy import Policy
from hatgame.rules import Game
from hatgame.solver.goal import Goal
from hatgame.strategy.base import Strategy
from hatgame.strategy.solved import write_text
from hatgame.verifier.verdict import Verdict, spell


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
    simpler: "Solution | None" = field(default=None, repr=False)
    """The best plan found that a person could remember, if this one is not such a plan."""
    start: Verdict | None = field(default=None, repr=False)
    """The score of the strategy that the search started from."""
    _policy: Policy | None = field(repr=False)
    """None if the best is still the bot that the search started from."""

    @property
    def status(self) -> Literal["optimal", "best-found"]:
        return "optimal" if self.exact and self.value == self.bound else "best-found"

    @property
    def rules(self) -> int | None:
        """How many things a person would have to remember, roughly."""
        return self._policy.rules if self._policy else None

    @property
    def short(self) -> bool:
        """Whether the plan is an idea that a person could remember, with no table or long list."""
        return bool(self._policy and self._policy.short)

    @property
    def hopeless(self) -> bool:
        """Whether a sure win was asked for, and none was found."""
        return self.objective == "worst" and self.game.score == "win" and not self.value

    @property
    def kept_start(self) -> bool:
        """Whether the strategy is the starting bot itself, which no strategy file can hold."""
        return self._policy is None

    @property
    def plan(self) -> str:
        """The answer in words. Where a sure win is wanted, a plan that can lose is no answer."""
        if self.hopeless and self.status == "optimal":
            return f"There is no sure win: {self.reason}."
        if self.hopeless:
            return "No sure win was found, but none has been ruled out."
        return self.strategy.plan_for(self.game) or f"Keep playing {self.strategy.name}."

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "fingerprint": self.game.fingerprint,
            **self._figures(),
            "seconds": round(self.seconds, 3),
            "interrupted": self.interrupted,
            "plan": self.plan,
            "short": self.short,
            "verdict": self.verdict.to_json(),
            "simpler": self.simpler and self.simpler.to_json(),
            "start": self.start and self.start.to_json(),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a strategy file. Whatever was there stays until the new one is whole."""
        target = strategy_path(path).resolve()
        if self._policy is None:
            raise HatgameError(
                f"cannot write {path}: nothing beat {self.strategy.name}, so keep it"
            )
        draft = target.with_name(f".hatgame-{os.getpid()}.tmp")
        try:
            draft.write_text(write_text(self.game, self._policy, self._figures()), "utf-8")
            draft.replace(target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise HatgameError(f"cannot write {path}: {error.strerror}") from None

    @property
    def out_of_reach(self) -> int | None:
        """The lowest score that no strategy gets on every deal, if one is known."""
        top = Goal(self.game, self.objective).top
        return int(self.bound) + 1 if self.bound < top else None

    def save_proof(self, folder: str | os.PathLike[str], *, time_limit: float = 60) -> None:
        """Write a proof, for another program to check, that no strategy gets `out_of_reach`."""
        with needs_extra("solver", "proving"):
            from hatgame.solver.proof import proof_folder, write_proof
        if (target := self.out_of_reach) is None:
            raise HatgameError("there is nothing to prove: a perfect score has not been ruled out")
        write_proof(self.game, target, proof_folder(folder), time.monotonic() + time_limit)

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
