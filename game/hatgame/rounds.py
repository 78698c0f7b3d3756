"""The engine for many rounds at once: arrays with a row per seat and a column per round."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.rules import Game
from hatgame.schedule import Step
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS

Small = NDArray[np.int16]
Coins = NDArray[np.uint32]
Flags = NDArray[np.bool_]


class Views(NamedTuple):
    """One seat's views in many rounds: `View`, with a column of values for each value."""

    game: Game
    seat: int
    seen: Small
    hats: tuple[Small | None, ...]
    heard: tuple[tuple[int, Small], ...]
    """Calls are colours, PASS, or NO_CALL where the seat had already guessed."""
    asking: int
    coin: Coins


class Outcomes(NamedTuple):
    """Finished rounds: `Outcome`, with a column for each round."""

    hats: Small
    coin: Coins
    last_calls: Small
    last_askings: Small
    right: Small
    wrong: Small
    won: Flags

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        seats = [outcome.hats, outcome.last_calls, outcome.last_askings]
        hats, last_calls, last_askings = np.array(seats, np.int16)[..., None]
        right, wrong = np.array([[outcome.right], [outcome.wrong]], np.int16)
        coin, won = np.array([outcome.coin], np.uint32), np.array([outcome.won])
        return cls(hats, coin, last_calls, last_askings, right, wrong, won)

    @property
    def rounds(self) -> int:
        return len(self.won)

    @property
    def faults(self) -> int:
        return int(np.count_nonzero(self.last_calls == NO_CALL))

    def each(self) -> Iterator[Outcome]:
        columns = (array.T.tolist() for array in self)
        for hats, coin, calls, askings, right, wrong, won in zip(*columns, strict=True):
            yield Outcome(tuple(hats), coin, tuple(calls), tuple(askings), right, wrong, won)


class Rounds:
    """Independent deals, played in step with each other. See `Round` for the reasons."""

    def __init__(self, game: Game, hats: Small, coins: Coins) -> None:
        self.game = game
        self.step: Step = game.schedule.step(0)
        self.over = False
        self._hats = hats
        self._coins = coins
        self._index = 0
        self._last_calls = np.full(hats.shape, PASS, np.int16)
        self._last_askings = np.zeros(hats.shape, np.int16)
        self._spoken: list[tuple[int, Small]] = []

    def open_rounds(self, seat: int) -> NDArray[np.intp]:
        """Index the rounds in which this seat has neither guessed nor forfeited."""
        return np.flatnonzero(self._last_calls[seat] == PASS)

    def asked(self) -> list[int]:
        return [seat for seat in self.step.seats if len(self.open_rounds(seat))]

    def views(self, seat: int) -> Views:
        """Build this seat's views of its open rounds, from copies that lead nowhere else."""
        schedule, rounds = self.game.schedule, self.open_rounds(seat)
        wearers, earshot = schedule.sees(seat), schedule.hears(seat)
        seen = self._hats[list(wearers)].take(rounds, axis=1)
        rows = dict(zip(wearers, seen, strict=True))
        hats = tuple(rows.get(wearer) for wearer in range(self.game.players))
        heard = tuple((who, calls[rounds]) for who, calls in self._spoken if who in earshot)
        return Views(self.game, seat, seen, hats, heard, self.step.asking, self._coins[rounds])

    def advance(self, calls: Mapping[int, Small]) -> None:
        """Close this step with a call for each open round. A missing seat forfeits them all."""
        for seat in self.step.seats:
            last, rounds = self._last_calls[seat], self.open_rounds(seat)
            had_guessed = last >= 0
            last[rounds] = calls.get(seat, NO_CALL)
            self._last_askings[seat, rounds] = self.step.asking
            sounds = np.maximum(last, PASS if self.game.may_pass else 0)
            sounds[had_guessed] = NO_CALL
            self._spoken.append((seat, sounds))

        schedule = self.game.schedule
        self._index += 1
        self.over = self._index == schedule.length or (
            self.step.asking < self.game.askings
            and schedule.all_hear_all
            and bool((self._last_calls >= 0).all())
        )
        if not self.over:
            self.step = schedule.step(self._index)

    def outcome(self) -> Outcomes:
        game, calls = self.game, self._last_calls
        right = (calls == self._hats).sum(axis=0, dtype=np.int16)
        wrong = (calls != PASS).sum(axis=0, dtype=np.int16) - right
        if game.right_counts:
            enough = np.isin(right, game.right_counts) & (calls != NO_CALL).all(axis=0)
        else:
            enough = right >= game.min_right
        won = enough & (wrong <= game.max_wrong)
        return Outcomes(self._hats, self._coins, calls, self._last_askings, right, wrong, won)
