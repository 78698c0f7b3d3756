"""The rounds in play, as messages: one round or a batch of them, behind the same methods."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from hatgame.compiled import compiled
from hatgame.dealing import Deals
from hatgame.layout import layout_of
from hatgame.referees import hats_in
from hatgame.round import Round
from hatgame.rounds import Outcomes, Rounds, all_legal, illegal
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS, Call, Message, single_turn
from hatgame.views import Small, Views
from hatgame_protocol import MAX_PACKED_BATCH, requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_protocol.notices import Dealt, Heard, Step
from hatgame_server.table.columns import Packer, calls_in, kinds, listed, turn_columns

FIRST_BATCH = 1

_MESSAGE_BYTES = 1 << 19
_BYTES_PER_VALUE = 5  # "1000,"
_BYTES_PER_OTHER_VALUE = 100  # text, or a number that a formula made
_STEPS_PER_BATCH = 200_000
_VALUES_PER_BATCH = 2_000_000  # over all seats, so that encoding a step never stalls the server


class Single:
    def __init__(self, game: Game, number: int, deals: Deals, remembering: Container[int]) -> None:
        """`remembering` has the seats that keep what they heard in their last turn."""
        self.number = number
        self._remembering = remembering if game.askings > 1 else ()
        self.last_turns: dict[int, tuple[int, int]] = {}
        """For each of those: that turn's id, and how many calls had been made by then."""
        self.engine = Round(game, deals.rows[:, 0].tolist(), int(deals.coins[0]))
        self._sealed: dict[int, Call] = {}

    def turn(self, seat: int, turn: int, seconds: float) -> Message:
        if seat not in self._remembering:
            return single_turn(turn, self.engine.view(seat), self.number, seconds)
        last, spoken = self.last_turns.get(seat, (0, 0))
        self.last_turns[seat] = turn, len(self.engine.spoken)
        message = single_turn(turn, self.engine.view(seat, spoken), self.number, seconds)
        return message | {"since": last} if spoken else message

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

    def finish(self) -> Outcome:
        return self.engine.outcome()

    def result(self, outcome: Outcome) -> Message:
        return {"type": "result", "round": self.number, **outcome.to_json(self.engine.game)}


class Batch:
    def __init__(self, game: Game, number: int, deals: Deals, packing: Container[int]) -> None:
        """`packing` has the seats that take packed columns."""
        self.number = number
        self.engine = Rounds(game, *deals)
        self._numbers = np.arange(len(deals.coins)) + number
        self._packing = packing
        self._pack = Packer()
        self._views: dict[int, Views] = {}
        self._sealed: dict[int, Small] = {}
        self._small, self._hat = kinds(game)

    def turn(self, seat: int, turn: int, seconds: float) -> Message:
        self._views[seat] = views = self.engine.views(seat)
        rounds = self._numbers
        if views.rounds < len(rounds):
            rounds = rounds[self.engine.open_rounds(seat)]
        fields = turn_columns(views, rounds, self._pack if seat in self._packing else None)
        return {"type": "turns", "id": turn, **fields, "seconds": seconds}

    def seal(self, seat: int, answer: requests.Call | requests.Calls) -> None:
        views = self._views[seat]
        calls = calls_in(answer.calls, views.rounds) if isinstance(answer, requests.Calls) else None
        if calls is None or not (
            all_legal(views, calls) or not (illegal(views, calls) & (calls != NO_CALL)).any()
        ):
            legal = views.game.legal_calls(seat, str(PASS))
            problem = f"this turn needs {views.rounds} calls, each {legal}"
            raise RefusalError(Code.ILLEGAL_CALL, problem, answer.id)
        self._sealed[seat] = calls

    def seal_pass(self, seat: int) -> None:
        self._sealed[seat] = np.full(len(self.engine.open_rounds(seat)), PASS, np.int16)

    def advance(self) -> None:
        self.engine.advance(self._sealed)
        self._sealed = {}
        self._pack = Packer()

    def finish(self) -> Outcomes:
        return self.engine.outcome()

    def results(self, outcomes: Outcomes, *, packing: bool) -> Message:
        game, column, small = self.engine.game, self._pack if packing else listed, self._small
        fields = {
            "type": "results",
            **({"count": outcomes.rounds} if packing else {}),
            "rounds": column(self._numbers, "<i4"),
            "hats": column(hats_in(game, outcomes.deal), self._hat),
            "last_calls": column(outcomes.last_calls, small),
            "last_askings": column(outcomes.last_askings, small),
            "right": column(outcomes.right, small),
            "wrong": column(outcomes.wrong, small),
            "won": column(outcomes.won, "<i1"),
        }
        if game.features:
            fields["seat_right"] = column(outcomes.marks, "<i1")
        if game.unknowns:
            layout = layout_of(game)
            fields["unknowns"] = {
                name: [layout.rows[row].values[place] for place in outcomes.deal[row].tolist()]
                for name, row in layout.unknowns.items()
            }
        return fields


class BatchSize:
    """Starts small and grows while answers are quick, so that a slow bot misses no deadline.

    It moves only between batches, so it tells nothing about a round in play.
    """

    def __init__(self, game: Game, seconds: float) -> None:
        in_turn, in_result = game.players * (1 + game.askings), 3 * game.players
        values = max(in_turn, in_result) + 10
        by_bytes = _MESSAGE_BYTES // (values * _BYTES_PER_VALUE)
        by_time = _VALUES_PER_BATCH // (values * game.players)
        self._most = max(1, min(MAX_PACKED_BATCH, by_bytes, by_time))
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
