"""The two engines behind one face: a table plays a single round or a batch in the same way."""

import numpy as np

from hatgame.dealing import Deals
from hatgame.round import Round
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS
from hatgame.views import Small
from hatgame_protocol import requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Result, Results, Turn, Turns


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
