"""The rounds in play, as messages: one round or a batch of them, behind the same methods."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from hatgame.compiled import compiled
from hatgame.dealing import Deals
from hatgame.layout import layout_of
from hatgame.referees import hats_in
from hatgame.round import Round
from hatgame.rounds import Outcomes, Rounds, illegal
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS, Call
from hatgame.views import Small, Views
from hatgame_protocol import MAX_BATCH, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Dealt, Heard, Result, Results, Step, Turn, Turns

FIRST_BATCH = 1

_MESSAGE_BYTES = 1 << 19
_BYTES_PER_VALUE = 5  # "1000,"
_BYTES_PER_OTHER_VALUE = 100  # text, or a number that a formula made
_STEPS_PER_BATCH = 200_000
_VALUES_PER_BATCH = 2_000_000  # over all seats, so that encoding a step never stalls the server


class Single:
    def __init__(self, game: Game, number: int, deals: Deals) -> None:
        self.number = number
        self.engine = Round(game, deals.rows[:, 0].tolist(), int(deals.coins[0]))
        self._sealed: dict[int, Call] = {}

    def turn(self, seat: int, turn: int, seconds: float) -> Turn:
        view = self.engine.view(seat)
        return Turn(
            id=turn,
            round=self.number,
            asking=view.asking,
            hats=view.hats,
            told=view.told,
            heard=view.heard,
            coin=view.coin,
            seconds=seconds,
        )

    def dealt(self, seat: int | None) -> Dealt:
        """None stands for a watcher, who sees no hat: each is hidden from its wearer."""
        if seat is None:
            return Dealt(round=self.number, hats=(None,) * self.engine.game.players)
        view = self.engine.view(seat)
        return Dealt(round=self.number, hats=view.hats, told=view.told)

    def step(self, seconds: float) -> Step:
        asking, seats = self.engine.step
        return Step(round=self.number, asking=asking, seats=seats, seconds=seconds)

    def heard(self, seat: int | None, spoken: Sequence[tuple[int, Call]]) -> Iterator[Heard]:
        """Yield the calls within earshot, or nothing: an empty event would still be news."""
        game = self.engine.game
        if seat is None and game.noise:
            return  # a speaker could watch, and learn how it was heard
        audible = (
            game.schedule.heard_by_all if seat is None else game.schedule.hears(seat).__contains__
        )
        if calls := [call for call in spoken if audible(call[0])]:
            yield Heard(round=self.number, calls=calls)

    def seal(self, seat: int, answer: requests.Call | requests.Calls) -> None:
        legal, spoken = self.engine.game.calls, self.engine.spoken
        code = legal.read(seat, answer.call, spoken) if isinstance(answer, requests.Call) else None
        if code is None:
            problem = f"this turn needs a call with {legal.describe(seat, 'null')}"
            raise RefusalError(Code.ILLEGAL_CALL, problem, answer.id)
        self._sealed[seat] = legal.call(code)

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
        self.engine = Rounds(game, *deals)
        self._views: dict[int, Views] = {}
        self._sealed: dict[int, Small] = {}

    def turn(self, seat: int, turn: int, seconds: float) -> Turns:
        self._views[seat] = views = self.engine.views(seat)
        rounds = (self.engine.open_rounds(seat) + self.number).tolist()
        return Turns(id=turn, rounds=rounds, seconds=seconds, **views.columns())

    def seal(self, seat: int, answer: requests.Call | requests.Calls) -> None:
        views = self._views[seat]
        if isinstance(answer, requests.Calls) and len(answer.calls) == views.rounds:
            with suppress(OverflowError):
                calls = np.array(answer.calls, np.int16)
                if not (illegal(views, calls) & (calls != NO_CALL)).any():
                    self._sealed[seat] = calls
                    return
        legal = views.game.legal_calls(seat, str(PASS))
        problem = f"this turn needs {views.rounds} calls, each {legal}"
        raise RefusalError(Code.ILLEGAL_CALL, problem, answer.id)

    def seal_pass(self, seat: int) -> None:
        self._sealed[seat] = np.full(len(self.engine.open_rounds(seat)), PASS, np.int16)

    def advance(self) -> None:
        self.engine.advance(self._sealed)
        self._sealed = {}

    def finish(self) -> tuple[Outcomes, Results]:
        game, outcomes = self.engine.game, self.engine.outcome()
        layout = layout_of(game)
        unknowns = {
            name: [layout.rows[row].values[place] for place in outcomes.deal[row].tolist()]
            for name, row in layout.unknowns.items()
        }
        return outcomes, Results(
            rounds=list(range(self.number, self.number + outcomes.rounds)),
            hats=hats_in(game, outcomes.deal).tolist(),
            last_calls=outcomes.last_calls.tolist(),
            last_askings=outcomes.last_askings.tolist(),
            right=outcomes.right.tolist(),
            wrong=outcomes.wrong.tolist(),
            won=outcomes.won.tolist(),
            seat_right=outcomes.marks.tolist() if game.features else None,
            unknowns=unknowns or None,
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
        if game.features:
            self._most = min(self._most, _most_with_newer_rules(game))
        self._comfortable = min(seconds / 10, 1)
        self.rounds = FIRST_BATCH

    def learn(self, rounds: int, slowest_step: float) -> None:
        growth = self._comfortable / max(slowest_step, self._comfortable / 4)
        self.rounds = max(1, min(self._most, int(rounds * growth)))


def _most_with_newer_rules(game: Game) -> int:
    formulas = compiled(game)
    if formulas.may_fail or not game.calls.plain or formulas.steps > _STEPS_PER_BATCH // 100:
        return 1  # a round may have to be voided alone, or its calls fit in no column
    told = max((each.root.kind.size for each in formulas.told), default=0)
    unknowns = sum(formulas.kind_of(name).size for name, _ in game.unknowns)
    longest = max(told, unknowns + game.players) * _BYTES_PER_OTHER_VALUE
    return max(1, min(_STEPS_PER_BATCH // (1 + formulas.steps), _MESSAGE_BYTES // 2 // longest))
