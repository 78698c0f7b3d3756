"""The solver's strategies, as data: parts that each tell a few seats what to call.

A part's arithmetic works on numbers and on arrays alike, so that a table and the verifier run the
same code. Only the standard library is needed for numbers.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import compress
from operator import xor
from typing import TYPE_CHECKING, Any, NamedTuple

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.view import NO_CALL, PASS, Call, View

if TYPE_CHECKING:
    from hatgame.views import Views

MAX_MODULUS = 1 << 40  # a thousand hats times this still fit in 64 bits
_MOST_NAMED = 12


class Known(NamedTuple):
    """A view, with a number or an array for each hat and call. A pass is PASS."""

    game: Game
    seat: int
    asking: int
    hats: Sequence[Any]
    heard: Sequence[tuple[int, Any]]


class Case(NamedTuple):
    asking: int
    seen: tuple[int, ...]
    heard: tuple[int, ...]


@dataclass(frozen=True)
class Lookup:
    """One seat's call for each case. In any other case it passes, or else says colour 0."""

    seat: int
    sees: Seats
    listens: bool
    rules: Mapping[Case, int]

    @property
    def seats(self) -> Seats:
        return (self.seat,)

    def call(self, known: Known) -> Any:
        def look_up(values: Sequence[int]) -> int:
            seen, heard = values[: len(self.sees)], values[len(self.sees) :]
            case = Case(known.asking, tuple(seen), tuple(c for c in heard if c != NO_CALL))
            return self.rules.get(case, _idle(known.game))

        values = [known.hats[seat] for seat in self.sees]
        values += [call for _, call in known.heard if self.listens]
        if not values or isinstance(values[0], int):
            return look_up(values)
        import numpy as np

        from hatgame.columns import as_keys, distinct

        rows = np.array(values)
        firsts, ranks = distinct(as_keys(rows - NO_CALL, known.game.colours - NO_CALL))
        return np.array([look_up(column) for column in rows[:, firsts].T.tolist()])[ranks]

    def plan(self, game: Game) -> Iterator[str]:
        speakers = [seat for group in game.schedule.groups for seat in group]
        earshot = tuple(seat for seat in speakers if seat in game.schedule.hears(self.seat))
        heard = earshot[: max((len(case.heard) for case in self.rules), default=0)]
        sources = ("looking at", self.sees), ("hearing", heard)
        yield f"Seat {self.seat}{''.join(f', {verb} {_seats(s)}' for verb, s in sources if s)}:"
        for case, call in sorted(self.rules.items()):
            yield f"  {self._case(game, case)}: {_says(game, call)}"
        if game.may_pass:
            yield f"  {'otherwise' if self.rules else 'always'}: passes"

    def explain(self, known: Known) -> str:
        seen = tuple(known.hats[seat] for seat in self.sees)
        case = Case(known.asking, seen, tuple(call for _, call in known.heard if self.listens))
        rule = f"{self._case(known.game, case)}: {_says(known.game, self.call(known))}"
        return f'My rule is "{rule}".'

    def _case(self, game: Game, case: Case) -> str:
        words = [f"asking {case.asking}"] * (game.askings > 1)
        for verb, calls in ("sees", case.seen), ("hears", case.heard):
            words += [f"{verb} {', '.join(_name(game, call) for call in calls)}"] * bool(calls)
        return "; ".join(words) or "always"


@dataclass(frozen=True)
class Sum:
    """Each seat bets on the sum of these seats' hats, and says the colour that would make it true.

    The sum is taken modulo a multiple of every seat's colours. A hat counts in steps that take its
    seat once round, so a bet covers one step's worth of sums. A leader's call stands for its hat,
    as does the call of any seat out of sight.
    """

    seats: Seats
    bets: tuple[int, ...]
    askings: tuple[int, ...]
    leader: int | None

    def steps(self, game: Game) -> tuple[int, list[int]]:
        return _steps(game, self.seats)

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking < self.askings[place]:
            return PASS
        modulus, steps = self.steps(known.game)
        short = self.bets[place] - self._others(known, steps)
        return (short + steps[place] - 1) % modulus // steps[place]

    def _others(self, known: Known, steps: list[int]) -> Any:
        hats, leader = known.hats, self.leader
        seen = {s: step for s, step in zip(self.seats, steps, strict=True) if hats[s] is not None}
        if leader is None:
            return _dot([hats[seat] for seat in seen], seen.values())
        seen.pop(leader, None)
        unseen = {s: step for s, step in zip(self.seats, steps, strict=True) if s not in seen}
        heard = [(call, unseen[seat]) for seat, call in known.heard if seat in unseen]
        values = [hats[seat] for seat in seen] + [call for call, _ in heard]
        return _dot(values, [*seen.values(), *(step for _, step in heard)])

    def plan(self, game: Game) -> Iterator[str]:
        modulus, steps = self.steps(game)
        if len(self.seats) == 1:
            yield f"Seat {self.seats[0]} {_says(game, self.bets[0] % modulus)}."
            return
        scaled = f", times {_numbers(steps)} in turn" * (max(steps) > 1)
        yield f"For {_seats(self.seats)}, add up the colours' numbers{scaled}, modulo {modulus}."
        yield "  Each says the colour that would make the sum its bet."
        if len(set(self.bets)) == 1:
            yield f"  All bet on {self.bets[0]}."
        else:
            yield f"  In turn, they bet on {_numbers(self.bets)}."
        if max(steps) > 1:
            yield "  A bet covers as many sums, from there up, as the seat's multiplier."
        if self.leader is not None:
            yield f"  Count seat {self.leader}'s call in place of its hat, and any unseen seat's."
        if max(self.askings) > 1:
            yield f"  Pass until you have heard seat {self.leader}."

    def explain(self, known: Known) -> str:
        place, (modulus, steps) = self.seats.index(known.seat), self.steps(known.game)
        if len(self.seats) == 1:
            return "My call is always the same."
        if known.asking < self.askings[place]:
            return f"I wait to hear seat {self.leader}."
        return (
            f"I bet that {_seats(self.seats)} add up to {self.bets[place]} modulo {modulus}.\n"
            f"The others add up to {self._others(known, steps) % modulus}."
        )


@dataclass(frozen=True)
class Code:
    """With two colours: XOR the labels of the seats in colour 1, and bet against some results."""

    seats: Seats
    labels: tuple[int, ...]
    avoid: tuple[int, ...]

    @cached_property
    def _avoided(self) -> frozenset[int]:
        return frozenset(self.avoid)

    def _results(self, known: Known) -> tuple[Any, Any]:
        """Return the XOR if this seat wears colour 0, and if it wears colour 1."""
        hats, labels = [known.hats[seat] for seat in self.seats], list(self.labels)
        place = self.seats.index(known.seat)
        del hats[place], labels[place]
        others = _xor(hats, labels)
        return others, others ^ self.labels[place]

    def call(self, known: Known) -> Any:
        results = self._results(known)
        if isinstance(results[0], int):
            zero, one = (result in self._avoided for result in results)
        else:
            import numpy as np

            zero, one = np.isin(results, self.avoid)
        return PASS + 2 * (zero > one) + (one > zero)

    def plan(self, game: Game) -> Iterator[str]:
        yield f"Label {_seats(self.seats)} with {_numbers(self.labels)}."
        yield f"  XOR the labels of those in {game.colour_names[1]}."
        yield f"  Bet that the result is not among these: {_numbers(self.avoid)}."
        yield "  If just one colour on your head would lose that bet, say the other. Else pass."

    def explain(self, known: Known) -> str:
        return "\n".join(
            f"With {name} on my head the labels XOR to {result}, which we "
            + ("bet against." if result in self._avoided else "allow.")
            for name, result in zip(known.game.colour_names, self._results(known), strict=False)
        )


@dataclass(frozen=True)
class Wait:
    """Each seat in turn passes if it sees the colour on a later one. The first that cannot says it.

    So silence tells a seat that the colour is on its own head or a later one.
    """

    seats: Seats
    askings: tuple[int, ...]
    colour: int

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking != self.askings[place]:
            return PASS
        quiet: Any = False
        for seat in self.seats[place + 1 :]:
            quiet = quiet | (known.hats[seat] == self.colour)
        earlier = set(self.seats[:place])
        for seat, call in known.heard:
            if seat in earlier:
                quiet = quiet | (call >= 0)
        return self.colour + quiet * (PASS - self.colour)

    def plan(self, game: Game) -> Iterator[str]:
        name = game.colour_names[self.colour]
        when = f", at askings {_numbers(self.askings)}" * (game.askings > 1)
        yield f"Take turns in this order: {_seats(self.seats)}{when}."
        yield f"  Say {name} if nobody has guessed and you see no {name} on a later seat."
        yield "  Otherwise pass."

    def explain(self, known: Known) -> str:
        name = known.game.colour_names[self.colour]
        if self.call(known) == PASS:
            return f"It is not my turn, or someone has guessed, or a later seat wears {name}."
        return f"Nobody has guessed, and no later seat wears {name}."


Part = Lookup | Sum | Code | Wait


class Policy:
    """A whole team's strategy. A seat that is in no part passes, or else says colour 0."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)
        self._parts = {seat: part for part in self.parts for seat in part.seats}

    @property
    def rules(self) -> int:
        """How many lines it takes to spell out, roughly."""
        return sum(len(part.rules) if isinstance(part, Lookup) else 1 for part in self.parts)

    def guess(self, view: View) -> Call:
        call = self._call(_known(view))
        return None if call == PASS else call

    def guess_many(self, views: "Views") -> Any:
        return self._call(Known(views.game, views.seat, views.asking, views.hats, views.heard))

    def _call(self, known: Known) -> Any:
        part = self._parts.get(known.seat)
        return part.call(known) if part else _idle(known.game)

    def plan(self, game: Game) -> str:
        if self.rules > 120:
            return f"Each seat looks up its call, among {self.rules:,} rules in all."
        lines = [line for part in self.parts for line in part.plan(game)]
        if len(self._parts) < game.players:
            lines.append(f"Every {'other ' * bool(lines)}seat {_says(game, _idle(game))}.")
        return "\n".join(lines)

    def explain(self, view: View) -> str:
        part, call = self._parts.get(view.seat), self.guess(view)
        reason = part.explain(_known(view)) if part else "The plan has no use for my call."
        return f"{reason}\nSo I {'pass' if call is None else f'say {_name(view.game, call)}'}."


def _known(view: View) -> Known:
    heard = [(seat, PASS if call is None else call) for seat, call in view.heard]
    return Known(view.game, view.seat, view.asking, view.hats, heard)


def _idle(game: Game) -> int:
    return PASS if game.may_pass else 0


@lru_cache(maxsize=1024)
def _steps(game: Game, seats: Seats) -> tuple[int, list[int]]:
    colours = [game.seat_colours[seat] for seat in seats]
    modulus = math.lcm(*set(colours))
    return modulus, [modulus // count for count in colours]


def _dot(values: Sequence[Any], factors: Iterable[int]) -> Any:
    """Multiply each hat or call by its factor, and add them up. A pass counts for nothing."""
    if not values or isinstance(values[0], int):
        return sum(value * by for value, by in zip(values, factors, strict=True) if value > 0)
    import numpy as np

    return np.einsum("i,ij", np.fromiter(factors, np.int64), np.maximum(values, 0))


def _xor(hats: Sequence[Any], labels: Sequence[int]) -> Any:
    if not hats or isinstance(hats[0], int):
        return reduce(xor, compress(labels, hats), 0)
    import numpy as np

    return np.bitwise_xor.reduce(np.array(labels)[:, None] * hats)


def _name(game: Game, call: int) -> str:
    return "pass" if call == PASS else game.colour_names[call]


def _says(game: Game, call: int) -> str:
    return "passes" if call == PASS else f"says {_name(game, call)}"


def _numbers(numbers: Sequence[int]) -> str:
    if len(numbers) > 3 and list(numbers) == list(range(numbers[0], numbers[0] + len(numbers))):
        return f"{numbers[0]} to {numbers[-1]}"
    more = len(numbers) - _MOST_NAMED
    return ", ".join(map(str, numbers[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)


def _seats(seats: Seats) -> str:
    return f"seat{'s' * (len(seats) > 1)} {_numbers(seats)}"
