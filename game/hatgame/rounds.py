"""The engine for many rounds at once: arrays with a row per seat and a column per round."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.rules import Game
from hatgame.schedule import Step
from hatgame.scoring import Outcome
from hatgame.view import NO_CALL, PASS
from hatgame.views import Coins, Small, Views, read_only

Flags = NDArray[np.bool_]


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

    def take(self, rounds: NDArray[np.intp] | list[int]) -> Self:
        arrays: list[Any] = [array[..., rounds] for array in self]
        return type(self)(*arrays)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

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
        # Views share these copies, so that no array in a view leads to another seat's hats.
        self._rows = [read_only(row.copy()) for row in hats]
        self._coins = read_only(coins.copy())
        self._index = 0
        self._last_calls = np.full(hats.shape, PASS, np.int16)
        self._last_askings = np.ones(hats.shape, np.int16)
        self._spoken: list[tuple[int, Small]] = []

    def open_rounds(self, seat: int) -> NDArray[np.intp]:
        """Index the rounds in which this seat has neither guessed nor forfeited."""
        return np.flatnonzero(self._last_calls[seat] == PASS)

    def asked(self) -> list[int]:
        first = self.step.asking == 1
        return [seat for seat in self.step.seats if first or len(self.open_rounds(seat))]

    def views(self, seat: int) -> Views:
        """Build this seat's views of its open rounds."""
        wearers, earshot = self.game.schedule.sees(seat), self.game.schedule.hears(seat)
        heard = tuple(calls for calls in self._spoken if calls[0] in earshot)
        hats: list[Small | None] = [None] * self.game.players
        for wearer in wearers:
            hats[wearer] = self._rows[wearer]
        views = Views(self.game, seat, tuple(hats), heard, self.step.asking, self._coins)
        if self.step.asking == 1 or len(rounds := self.open_rounds(seat)) == views.rounds:
            return views
        return views.take(rounds)

    def advance(self, calls: Mapping[int, Small]) -> None:
        """Close this step with a call for each open round. A missing seat forfeits them all."""
        first = self.step.asking == 1  # every round is open, and indexing would be the main cost
        for seat in self.step.seats:
            last, rounds = self._last_calls[seat], slice(None) if first else self.open_rounds(seat)
            had_guessed = slice(0) if first else last >= 0
            last[rounds] = calls.get(seat, NO_CALL)
            if not first:
                self._last_askings[seat, rounds] = self.step.asking
            if self._index + 1 < self.game.schedule.length:  # else nobody is left to hear
                sounds = np.maximum(last, PASS if self.game.may_pass else 0)
                sounds[had_guessed] = NO_CALL
                self._spoken.append((seat, read_only(sounds)))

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
        right = _count_seats(calls == self._hats)
        wrong = (_count_seats(calls != PASS) if game.may_pass else game.players) - right
        if game.right_counts:
            enough = np.isin(right, game.right_counts) & (calls != NO_CALL).all(axis=0)
        else:
            enough = right >= game.min_right
        won = enough & (wrong <= game.max_wrong)
        return Outcomes(self._hats, self._coins, calls, self._last_askings, right, wrong, won)


def _count_seats(flags: Flags) -> Small:
    # Adding bytes as bytes is several times faster than widening each one.
    narrow = np.uint8 if len(flags) < 256 else np.int16
    counts: Small = flags.view(np.uint8).sum(axis=0, dtype=narrow).astype(np.int16)
    return counts
