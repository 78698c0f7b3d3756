"""The legal calls, and the integers that stand for them in arrays and in the log.

A guess is a value: a colour's number in most games, but any value in a game with `choices`. Its
code is the value itself if all of the game's guesses are small whole numbers, from 0 up.
Otherwise it is the guess's place in `choices`.
"""

import json
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import repeat
from typing import Any, cast

Value = int | bool | str | tuple[Any, ...]
Call = Any
"""A guess, or None to pass."""
Heard = Iterable[tuple[int, Call]]
FORFEIT = ...
"""In place of a call. It is no value that a game could have as a guess, and it can be pickled."""

PASS = -1
NO_CALL = -2
"""Of a seat that was asked, a forfeit. Among calls heard, a seat that was not asked."""

_LARGEST_CODE = 32_000
_MOST_NAMED = 10
_DEEPEST = 8


class Calls:
    def __init__(
        self,
        values: tuple[Value, ...],
        counts: tuple[int, ...],
        *,
        may_pass: bool,
        repeats: bool,
        colours: bool,
    ) -> None:
        """Each seat may guess as many of the values, from the first on, as its count."""
        self.values = values
        self.counts = counts
        self.may_pass = may_pass
        self.repeats = repeats
        self.colours = colours
        """Whether the guesses are just the colours' numbers."""

    @cached_property
    def plain(self) -> bool:
        """Whether each guess is its own code. Only then are rounds played in batches."""
        return all(type(value) is int and 0 <= value <= _LARGEST_CODE for value in self.values)

    @cached_property
    def codes(self) -> tuple[int, ...]:
        """The code of each of `values`."""
        return cast(tuple[int, ...], self.values) if self.plain else tuple(range(len(self.values)))

    @cached_property
    def code(self) -> Callable[[Call], int]:
        """Give the code of a legal call, or of FORFEIT."""
        codes: dict[Call, int] = dict(zip(self.values, self.codes, strict=True))
        return (codes | {None: PASS, FORFEIT: NO_CALL}).__getitem__

    @cached_property
    def call(self) -> Callable[[int], Call]:
        """Give the guess that has this code, or None for a pass or a forfeit."""
        calls: dict[int, Call] = dict(zip(self.codes, self.values, strict=True))
        return (calls | {PASS: None, NO_CALL: None}).__getitem__

    @cached_property
    def top(self) -> int:
        """One more than the largest code."""
        return max(self.codes, default=0) + 1

    @cached_property
    def _places(self) -> dict[Value, int]:
        return {value: place for place, value in enumerate(self.values)}

    def guesses(self, seat: int, heard: Heard = ()) -> tuple[Value, ...]:
        """List what a seat may guess, having heard these calls."""
        made = set() if self.repeats else {call for _, call in heard}
        own = self.values[: self.counts[seat]]
        return tuple(value for value in own if value not in made) if made else own

    def read(self, seat: int, call: object, heard: Heard = ()) -> int | None:
        """Give the code of a call as a player wrote it, or None if it is not legal."""
        if call is None:
            return PASS if self.may_pass else None
        place = self._places.get(value := _as_value(call))
        if place is None or place >= self.counts[seat]:
            return None
        if value.__class__ is bool and self.values[place].__class__ is not bool:
            return None  # most likely a comparison, returned by mistake
        if not self.repeats and any(value == earlier for _, earlier in heard):
            return None
        return self.codes[place]

    def allows(self, seat: int, call: object, heard: Heard = ()) -> bool:
        return self.read(seat, call, heard) is not None

    def sound_of(self, seat: int, code: int, shift: int, heard: Heard) -> Call:
        """Say what others hear when a seat makes this call, and noise shifts a guess so far.

        A forfeit sounds like a legal call, or it would be one more way to signal.
        """
        if code == PASS or (code == NO_CALL and self.may_pass):
            return None
        guess = self.guesses(seat, heard)[0] if code == NO_CALL else self.call(code)
        return self.values[(self._places[guess] + shift) % self.counts[seat]] if shift else guess

    def as_heard(self, speaker: int, codes: Sequence[int]) -> list[tuple[int, Call] | None]:
        """Spell a column of calls as `View.heard` does, with None where there was no call."""
        top = self.top if self.top <= len(codes) else max(codes) + 1
        # NO_CALL and PASS index the list from its end.
        pairs = [*zip(repeat(speaker), range(top) if self.plain else self.values)]
        spelled = [*pairs, None, (speaker, None)]
        return [spelled[code] for code in codes]

    def describe(self, seat: int, passing: str, *, in_codes: bool = False) -> str:
        """Say what a seat may call, with `passing` as the way to write a pass."""
        own: tuple[Any, ...] = self.guesses(seat)
        if in_codes and not self.plain:
            guesses = f"a place in game.choices, from 0 to {len(own) - 1}"
        elif type(own[0]) is int and own == tuple(range(own[0], own[0] + len(own))):
            noun = "a colour's number" if self.colours else "a number"
            guesses = f"{noun} from {own[0]} to {own[-1]}"
        else:
            spell = partial(json.dumps, ensure_ascii=False) if passing == "null" else repr
            named = map(spell, own[:_MOST_NAMED])
            guesses = f"one of {', '.join(named)}{', ...' * (len(own) > _MOST_NAMED)}"
        guesses += "" if self.repeats else " that nobody has guessed yet"
        return f"{guesses}, or {passing} to pass" if self.may_pass else f"{guesses}, and no pass"


def frozen(value: Any) -> Any:
    """Turn the lists in a value from JSON into tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def _as_value(call: Any, depth: int = 0) -> Any:
    """Take any kind of integer or list for a plain one. All else gives None, which is no guess."""
    if call.__class__ is int or isinstance(call, bool | str):
        return call
    if depth < _DEEPEST and isinstance(call, list | tuple):
        return tuple(_as_value(item, depth + 1) for item in call)
    if depth < _DEEPEST and hasattr(call, "tolist"):
        return _as_value(call.tolist(), depth + 1)
    try:
        return operator.index(call)
    except TypeError:
        return None
