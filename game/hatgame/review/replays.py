"""Play finished rounds again with one call changed, and let those who hear it respond."""

from typing import NamedTuple, Self

import numpy as np

from hatgame.errors import StrategyError
from hatgame.review.trial import Trial
from hatgame.rounds import Outcomes, Rounds
from hatgame.solver.goal import Goal
from hatgame.verifier import budget
from hatgame.verifier.answers import Answered, calls_made, chunk_size
from hatgame.verifier.determinism import WatchedTeam
from hatgame.verifier.exact import ask_again
from hatgame.verifier.team import Team, remembering
from hatgame.views import Small, Views

# What numpy costs however few the deals, for each turn and for each value of its view.
_WORK_PER_TURN = 20_000
_WORK_PER_ROW = 2000
_MOST_RESTARTS = 8
_ASKED_AGAIN = 32


class Turn(NamedTuple):
    seat: int
    asking: int


class Replayer:
    """A changed call can lead to views that the strategy never meets in play, and may fail on."""

    def __init__(self, trial: Trial) -> None:
        self.failure: str | None = None
        """The first such failure."""
        self._trial, self._game = trial, trial.game
        self._answered: list[Answered] = []
        self._restarts = 0
        self._team = (WatchedTeam if trial.exact else Team)(trial.game, *trial.strategies)
        self._cache = remembering(self._ask, self._team.seats)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._team.__exit__()

    def affords(self, work: int) -> int:
        """Say how many deals one replay can take for this much work."""
        return max(0, work - self.work(0)) // (self.work(1) - self.work(0))

    def work(self, deals: int) -> int:
        game = self._game
        fixed, each = _WORK_PER_TURN * game.players * game.askings, 20 * game.players
        if not Goal(game, "average").silent:  # on average, half the turns follow the change
            fixed += _WORK_PER_ROW * budget.values_per_deal(game) // 2
            each += budget.work_per_deal(game, self._team.seats) // 2
        return fixed + each * deals

    def replay(self, played: Outcomes, turn: Turn, calls: Small) -> Outcomes | None:
        """Give `calls` at a turn that all these rounds reach. Return None if the strategy fails."""
        if self._restarts > _MOST_RESTARTS:
            return None
        step = chunk_size(self._game)
        chunks = np.split(np.arange(played.rounds), range(step, played.rounds, step))
        try:
            return Outcomes.join(self._replay(played.take(c), turn, calls[c]) for c in chunks)
        except StrategyError as error:
            self.failure = self.failure or str(error)
            self._cache = remembering(self._ask, self._team.seats)  # the old one is half written
            return None

    def require_deterministic(self) -> None:
        """Raise InexactError if the strategy leaves its answers to those new views to chance."""
        if isinstance(self._team, WatchedTeam):
            self._team.require_deterministic()
            ask_again(self._team.answer, self._answered, np.random.default_rng(0), copies=4)

    def _replay(self, played: Outcomes, turn: Turn, calls: Small) -> Outcomes:
        rounds, moved = Rounds(self._game, played.deal, played.coin), set[int]()
        answer = self._cache if self._trial.exact else self._ask
        while not rounds.over:
            asking, asked = rounds.step.asking, rounds.asked()
            said = {turn.seat: calls} if asking == turn.asking and turn.seat in asked else {}
            for seat in asked:
                if seat in moved or not moved.isdisjoint(self._game.schedule.hears(seat)):
                    said[seat] = answer(rounds.views(seat))
            moved.update(said)
            for seat in set(asked) - moved:  # nothing has changed for it, not even its luck
                said[seat] = calls_made(played, seat, asking)[rounds.open_rounds(seat)]
            rounds.advance(said)
        return rounds.outcome()

    def _ask(self, views: Views) -> Small:
        strategy = self._team.seats[views.seat]
        try:
            calls = self._team.answer(views)
        except StrategyError:
            if strategy.command:  # it has died, or is out of step
                self._restarts += 1
                self._team.dismiss(views.seat)
            raise
        if self._trial.exact and not strategy.guess_many:
            some = np.arange(0, views.rounds, 1 + views.rounds // _ASKED_AGAIN)
            self._answered.append((views.take(some), calls[some]))
        return calls
