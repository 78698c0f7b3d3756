"""The rounds in play, as messages: one round or a batch of them, behind the same methods."""

from collections.abc import Iterator, Sequence

import numpy as np

from hatgame.dealing import Deals
from hatgame.round import Round
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS, Call
from hatgame.views import Small
from hatgame_protocol import MAX_BATCH, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Dealt, Heard, Result, Results, Step, Turn, Turns

FIRST_BATCH = 1

_MESSAGE_BYTES = 1 << 19
_BYTES_PER_VALUE = 5  # "1000,"
_VALUES_PER_BATCH = 2_000_000  # over all seats, so that encoding a step never stalls the server


class Single:
    def __init__(self, game: Game, number: int, deals: Deals) -> None:
        self.number = number
        self.engine = Round(game, deals.hats[:, 0].tolist(), int(deals.coins[0]))
        self._sealed: dict[int, int | None] = {}

    def turn(self, seat: int, turn: int, seconds: float) -> Turn:
        view = self.engine.view(seat)
        return Turn(
            id=turn,
            round=self.number,
            asking=view.asking,
            hats=view.hats,
            heard=view.heard,
            coin=view.coin,
            seconds=seconds,
        )

    def dealt(self, seat: int | None) -> Dealt:
        """None stands for a watcher, who sees no hat: each is hidden from its wearer."""
        hats = (None,) * self.engine.game.players if seat is None else self.engine.view(seat).hats
        return Dealt(round=self.number, hats=hats)

    def step(self, seconds: float) -> Step:
        asking, seats = self.engine.step
        return Step(round=self.number, asking=asking, seats=seats, seconds=seconds)

    def heard(self, seat: int | None, spoken: Sequence[tuple[int, Call]]) -> Iterator[Heard]:
        """Yield the calls within earshot, or nothing: an empty event would still be news."""
        schedule = self.engine.game.schedule
        audible = schedule.heard_by_all if seat is None else schedule.hears(seat).__contains__
        if calls := [call for call in spoken if audible(call[0])]:
            yield Heard(round=self.number, calls=calls)

    def seal(self, seat: int, answer: requests.Call | requests.Calls) -> None:
        game = self.engine.game
        if not isinstance(answer, requests.Call) or not game.allows(seat, answer.call):
            problem = f"this turn needs a call with {game.legal_calls(seat, 'null')}"
            raise RefusalError(Code.ILLEGAL_CALL, problem, answer.id)
        self._sealed[seat] = answer.call

    def seal_pass(self, seat: int) -> None:
        self._sealed[seat] = None

    def advance(self) -> None:
        self.engine.advance(self._sealed)
        self._sealed = {}

    def finish(self) -> tuple[Outcome, Result]:
        outcome = self.engine.outcome()
        return outcome, Result.model_validate(
            {"round": self.number, **outcome.to_json(self.engine.game)}
        )


class Batch:
    def __init__(self, game: Game, number: int, deals: Deals) -> None:
        self.number = number
        self.engine = Rounds(game, deals.hats, deals.coins)
        self._sealed: dict[int, Small] = {}

    def turn(self, seat: int, turn: int, seconds: float) -> Turns:
        views = self.engine.views(seat)
        return Turns(
            id=turn,
            rounds=(self.engine.open_rounds(seat) + self.number).tolist(),
            asking=views.asking,
            hats=[None if column is None else column.tolist() for column in views.hats],
            heard=[(speaker, calls.tolist()) for speaker, calls in views.heard],
            coin=views.coin.tolist(),
            seconds=seconds,
        )

    def seal(self, seat: int, answer: requests.Call | requests.Calls) -> None:
        game, rounds = self.engine.game, len(self.engine.open_rounds(seat))
        if (
            not isinstance(answer, requests.Calls)
            or len(answer.calls) != rounds
            or not all(
                call == NO_CALL or game.allows(seat, None if call == PASS else call)
                for call in set(answer.calls)
            )
        ):
            problem = f"this turn needs {rounds} calls, each {game.legal_calls(seat, str(PASS))}"
            raise RefusalError(Code.ILLEGAL_CALL, problem, answer.id)
        self._sealed[seat] = np.array(answer.calls, np.int16)

    def seal_pass(self, seat: int) -> None:
        self._sealed[seat] = np.full(len(self.engine.open_rounds(seat)), PASS, np.int16)

    def advance(self) -> None:
        self.engine.advance(self._sealed)
        self._sealed = {}

    def finish(self) -> tuple[Outcomes, Results]:
        outcomes = self.engine.outcome()
        return outcomes, Results(
            rounds=list(range(self.number, self.number + outcomes.rounds)),
            hats=outcomes.hats.tolist(),
            last_calls=outcomes.last_calls.tolist(),
            last_askings=outcomes.last_askings.tolist(),
            right=outcomes.right.tolist(),
            wrong=outcomes.wrong.tolist(),
            won=outcomes.won.tolist(),
        )


class BatchSize:
    """Starts small and grows while answers are quick, so that a slow bot misses no deadline.

    It moves only between batches, so it tells nothing about a round in play.
    """

    def __init__(self, game: Game, seconds: float) -> None:
        in_turn, in_result = game.players * (1 + game.askings), 3 * game.players
        values = max(in_turn, in_result) + 10
        by_bytes = _MESSAGE_BYTES // (values * _BYTES_PER_VALUE)
        self._most = max(1, min(MAX_BATCH, by_bytes, _VALUES_PER_BATCH // (values * game.players)))
        self._comfortable = min(seconds / 10, 1)
        self.rounds = FIRST_BATCH

    def learn(self, rounds: int, slowest_step: float) -> None:
        growth = self._comfortable / max(slowest_step, self._comfortable / 4)
        self.rounds = max(1, min(self._most, int(rounds * growth)))
