"""The engine for many rounds at once: arrays with a row per seat and a column per round."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.calls import NO_CALL, PASS
from hatgame.layout import layout_of
from hatgame.referees import Flags as Flags
from hatgame.referees import Referees, hats_in, places_of
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.views import Coins, Small, Views, read_only


class Outcomes(NamedTuple):
    """Finished rounds: `Outcome`, with a column for each round."""

    deal: Small
    coin: Coins
    last_calls: Small
    last_askings: Small
    right: Small
    wrong: Small
    won: Flags
    marks: Flags

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        kinds = np.int16, np.uint32, np.int16, np.int16, np.int16, np.int16, bool, bool
        fields = zip(outcome, kinds, strict=True)
        return cls._make(np.array(value, kind)[..., None] for value, kind in fields)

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
        for deal, coin, calls, askings, right, wrong, won, marks in zip(*columns, strict=True):
            said = tuple(calls), tuple(askings)
            yield Outcome(tuple(deal), coin, *said, right, wrong, won, tuple(marks))


class Rounds:
    """Independent deals, played in step with each other. See `Round` for the reasons."""

    def __init__(self, game: Game, deals: Small, coins: Coins, *, strict: bool = True) -> None:
        """`strict` is as for `Referees`."""
        self.game = game
        self.step = game.schedule.first
        self.over = False
        self._deals = deals
        self._referees = Referees(game, deals, strict=strict)
        self._told: dict[int, NDArray[Any] | None] = {}
        # Views share these copies, so that no array in a view leads to another seat's hats.
        self._rows = [read_only(row.copy()) for row in hats_in(game, deals)]
        self._coins = read_only(coins.copy())
        self._index = 0
        self._last_calls = np.full((game.players, len(coins)), PASS, np.int16)
        self._last_askings = np.ones((game.players, len(coins)), np.int16)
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
        if seat not in self._told:
            told = self._referees.told(seat)
            self._told[seat] = None if told is None else read_only(told)
        asking, told = self.step.asking, self._told[seat]
        views = Views(self.game, seat, tuple(hats), heard, asking, self._coins, told)
        if self.step.asking == 1 or len(rounds := self.open_rounds(seat)) == views.rounds:
            return views
        return views.take(rounds)

    def advance(self, calls: Mapping[int, Small]) -> None:
        """Close this step with a call for each open round. A missing seat forfeits them all.

        So does a guess that breaks `repeats`. The caller must see that the others are legal.
        """
        first = self.step.asking == 1  # every round is open, and indexing would be the main cost
        for seat in self.step.seats:
            last, rounds = self._last_calls[seat], slice(None) if first else self.open_rounds(seat)
            had_guessed = slice(0) if first else last >= 0
            last[rounds] = calls.get(seat, NO_CALL)
            if not self.game.repeats:
                last[_repeated(last, (said for who, said in self._spoken if who != seat))] = NO_CALL
            if not first:
                self._last_askings[seat, rounds] = self.step.asking
            if self._index + 1 < self.game.schedule.length:  # else nobody is left to hear
                sounds = self._sounds(seat, last)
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

    def _sounds(self, seat: int, calls: Small) -> Small:
        """Say what others hear, as `Calls.sound_of` does."""
        game, legal = self.game, self.game.calls
        if game.may_pass or (legal.colours and game.repeats):
            sounds = np.maximum(calls, PASS if game.may_pass else 0)
        else:
            sounds, earlier = calls.copy(), [said for _, said in self._spoken if not game.repeats]
            for code in legal.codes[: len(earlier) + 1]:
                if not (forfeits := sounds == NO_CALL).any():
                    break
                sounds[forfeits & ~_repeated(np.full_like(calls, code), earlier)] = code
        layout = layout_of(game)
        if (row := layout.noise.get(seat)) is None:
            return sounds
        shifts = self._deals[row] + layout.rows[row].values[0]
        misheard = np.array(legal.codes, np.int16)[
            (places_of(game, sounds) + shifts) % legal.counts[seat]
        ]
        return np.where(sounds >= 0, misheard, sounds)

    def outcome(self) -> Outcomes:
        marks, right, wrong, won = self._referees.judge(calls := self._last_calls)
        return Outcomes(
            self._deals, self._coins, calls, self._last_askings, right, wrong, won, marks
        )


def all_legal(views: Views, calls: NDArray[Any]) -> bool:
    """Say whether none is `illegal`. In most games the least and the greatest call settle it."""
    legal = views.game.calls
    if legal.colours and legal.repeats:
        lowest = PASS if legal.may_pass else 0
        return bool(
            calls.min(initial=0) >= lowest and calls.max(initial=0) < legal.counts[views.seat]
        )
    return not illegal(views, calls).any()


def illegal(views: Views, calls: NDArray[Any]) -> Flags:
    """Mark the calls that this seat may not make from these views. NO_CALL is among them."""
    legal = views.game.calls
    lowest, count = PASS if legal.may_pass else 0, legal.counts[views.seat]
    if legal.colours or not legal.plain:
        wrong: Flags = (calls < lowest) | (calls >= count)
    else:
        wrong = ~np.isin(calls, [*range(lowest, 0), *legal.codes[:count]])
    return wrong if legal.repeats else wrong | _repeated(calls, (said for _, said in views.heard))


def nth_legal(views: Views, numbers: NDArray[Any]) -> Small:
    """Pick a legal guess for each view, counting round and round them. With none left, pass."""
    game, count = views.game, views.game.calls.counts[views.seat]
    codes: Small = np.array([*game.calls.codes[:count], PASS], np.int16)
    if game.repeats or not views.heard:
        return np.asarray(codes.take((numbers % count).astype(np.intp)))
    made = places_of(game, np.array([calls for _, calls in views.heard]))
    made = np.sort(np.where((made >= 0) & (made < count), made, count + 1), axis=0)
    left = count - (made < count).sum(axis=0)
    places = (numbers % np.maximum(left, 1).astype(numbers.dtype)).astype(np.intp)
    for taken in made:
        places += places >= taken
    return np.asarray(codes.take(places))


def _repeated(calls: NDArray[Any], earlier: Iterable[Small]) -> Flags:
    repeated = np.zeros(calls.shape, bool)
    for said in earlier:
        repeated |= calls == said
    return repeated & (calls >= 0)
