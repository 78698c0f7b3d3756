"""One match's result, added up from the log a block at a time."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hatgame.verifier.tally import Tally, uneven
from hatgame.verifier.verdict import Verdict, spell
from hatgame_server.tournament.ledger import Ledger, Notes
from hatgame_server.tournament.matches import Match, Method
from hatgame_server.tournament.yardsticks import beyond_luck, random_baseline


@dataclass(frozen=True)
class Result:
    match: Match
    method: Method
    notes: Notes
    score: Fraction | float
    """By the tournament's objective. It is a fraction unless it is sampled."""
    tally: Tally
    verdict: Verdict | None
    """None if no round was played."""
    faults: int

    @property
    def sampled(self) -> bool:
        return self.method.kind == "sampled"

    def beats(self, bound: Fraction) -> bool:
        if self.sampled:
            return beyond_luck(self.match.game, float(self.score), self.tally.deals, bound)
        return self.method.kind == "exact" and self.score > bound

    def to_json(self) -> dict[str, Any]:
        verdict, loss = self.verdict, self.tally.first_loss
        return {
            "score": float(self.score),
            "exact": None if self.sampled or self.method.kind == "unproved" else self._spelled,
            "interval": list(verdict.interval) if verdict and verdict.interval else None,
            "worst": _worst(verdict) if verdict and verdict.exact else None,
            "faults": self.faults,
            "trust": self.match.trust,
            "method": self.method.kind,
            "why": self.method.why,
            "rounds": self.tally.deals,
            "table": self.match.id,
            "losing_round": loss
            and {"round": loss.number, **loss.outcome.to_json(self.match.game)},
        }

    @property
    def _spelled(self) -> str:
        return spell(Fraction(self.score))


def result_of(match: Match, ledger: Ledger, objective: str) -> Result:
    game, notes = match.game, ledger.notes(match)
    method = notes.method
    assert method
    tally, faults = Tally(game.players), 0
    for first_round, block in ledger.blocks(match):
        tally.add(game, block, first_round, weighted=method.kind == "exact" and uneven(game))
        faults += block.faults
    if not tally.deals:
        score = random_baseline(game, objective) if method.kind == "unsuited" else Fraction(0)
        return Result(match, method, notes, score, tally, None, faults)
    verdict = Verdict.of(game, match.label, tally, method.why, None)
    by_objective = Fraction(_worst(verdict)) if objective == "worst" else verdict.score
    return Result(match, method, notes, by_objective, tally, verdict, faults)


def _worst(verdict: Verdict) -> int:
    return verdict.fewest_right if verdict.game.score == "right" else int(not verdict.losing_deal)
