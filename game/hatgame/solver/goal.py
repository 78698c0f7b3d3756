"""What the team is after, and the features of a game on which the arguments turn.

A feature is false, or empty, in a game whose rules are outside the `scope` in which it has meaning.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple, Self

from hatgame.compiled import compiled
from hatgame.errors import InputError
from hatgame.formulas.tree import Apply, Choice, Comprehension, Logic, Name, Node
from hatgame.layout import layout_of
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.scoring import wins
from hatgame.solver import scope
from hatgame.text import brief


class Bound(NamedTuple):
    """No strategy scores more than `value`, for this reason."""

    value: Fraction
    reason: str


@dataclass(frozen=True)
class Goal:
    game: Game
    objective: str

    def __post_init__(self) -> None:
        if self.objective not in ("average", "worst"):
            raise InputError(f"the objective is average or worst, not {brief(self.objective)}")

    @property
    def worst(self) -> bool:
        return self.objective == "worst"

    @property
    def top(self) -> int:
        """The most that one round can score."""
        return self.game.players if self.game.score == "right" else 1

    @property
    def options(self) -> tuple[int, ...]:
        """How many different calls each seat has."""
        return tuple(count + self.game.may_pass for count in self.game.calls.counts)

    @cached_property
    def separate(self) -> bool:
        """Whether a seat's being right turns only on the deal and its own call."""
        formula = self.game.right_when and compiled(self.game).right_when
        return scope.GENERAL.covers(self.game) and not (formula and _reads_others(formula.root))

    @cached_property
    def by_counts(self) -> bool:
        """Whether the numbers right and wrong decide the score, as `score` takes them to."""
        game = self.game
        return scope.GENERAL.covers(game) and (game.score == "right" or not game.win_when)

    @property
    def simple(self) -> bool:
        """Whether each seat is judged alone, and the team by counting."""
        return self.separate and self.by_counts

    def score(self, right: int, wrong: int) -> int:
        return right if self.game.score == "right" else int(wins(self.game, right, wrong, 0))

    @cached_property
    def winning_counts(self) -> list[int]:
        """The numbers right that can win. Where nobody passes, these alone decide."""
        game = self.game
        counts = game.right_counts or range(game.min_right, game.players + 1)
        return [n for n in counts if game.may_pass or game.players - n <= game.max_wrong]

    @property
    def wrong_matters(self) -> bool:
        """Whether a wrong guess can lose where a pass would win."""
        game, fewest = self.game, min(self.winning_counts, default=0)
        return game.score == "win" and game.may_pass and game.max_wrong < game.players - fewest

    @property
    def more_is_better(self) -> bool:
        """Whether a right guess never hurts, and a wrong one is as good as a pass."""
        counts, players = self.winning_counts, self.game.players
        upwards = bool(counts) and len(counts) == players + 1 - counts[0]
        return self.simple and (self.game.score == "right" or (upwards and not self.wrong_matters))

    @property
    def one_is_enough(self) -> bool:
        return self.game.score == "win" and self.more_is_better and self.winning_counts[0] == 1

    @property
    def pass_game(self) -> bool:
        """Whether the team wins just when someone is right and nobody is wrong."""
        game = self.game
        any_number = self.winning_counts == list(range(1, game.players + 1))
        strict = game.score == "win" and game.may_pass and not game.max_wrong
        return self.simple and strict and any_number

    @property
    def independent(self) -> bool:
        """Whether no hat says anything about another."""
        game = self.game
        linked = game.conditioned or game.supply
        return scope.GENERAL.covers(game) and bool(game.colours) and not linked

    @property
    def even(self) -> bool:
        """Whether the hats are independent, and each seat's colours equally likely."""
        return self.independent and len(set(self.game.weights)) == 1 and not self.game.seat_weights

    @cached_property
    def silent(self) -> bool:
        """Whether no seat ever hears a call, so that all might as well speak at once."""
        spoken = set(range(self.game.players) if self.game.askings > 1 else ())
        for group in self.game.schedule.groups:
            if spoken and any(spoken & self.game.schedule.hears(seat) for seat in group):
                return False
            spoken.update(group)
        return True

    @cached_property
    def sights(self) -> list[int]:
        """For each seat, a bit for each hat that it sees."""
        return [bits(self.game.schedule.sees(seat)) for seat in range(self.game.players)]

    @property
    def full_sight(self) -> bool:
        return all(sight.bit_count() == self.game.players - 1 for sight in self.sights)

    @cached_property
    def learns(self) -> list[int]:
        """For each seat, a bit for each hat that it sees or might hear about."""
        return self._passed_on(self.sights)

    @cached_property
    def informants(self) -> list[int]:
        """For each seat, a bit for each seat whose view can affect its call."""
        return self._passed_on([1 << seat for seat in range(self.game.players)])

    def _passed_on(self, own: list[int]) -> list[int]:
        schedule, known = self.game.schedule, list(own)
        told: dict[int, int] = {}
        for _ in range(0 if self.silent else self.game.askings):
            before = dict(told)
            for group in schedule.groups:
                for seat in group:
                    heard = map(told.__getitem__, schedule.hears(seat) & told.keys())
                    known[seat] = reduce(or_, heard, known[seat])
                told.update((seat, known[seat]) for seat in group)
            if told == before:
                break
        return known

    @cached_property
    def blind(self) -> list[int]:
        """The seats that nothing can tell about their own hats."""
        if not scope.NOISY.covers(self.game):
            return []
        return [seat for seat, known in enumerate(self.learns) if not known >> seat & 1]

    @cached_property
    def weights(self) -> list[tuple[int, ...]]:
        """For each seat, the odds of its colours as whole numbers."""
        layout = layout_of(self.game)
        return [row.odds or (1,) * len(row.values) for row in layout.rows[: layout.hats]]

    @cached_property
    def all_odds(self) -> int:
        """The sum of the odds of every way that independent hats can fall."""
        return math.prod(map(sum, self.weights))

    @property
    def totals(self) -> tuple[int, ...]:
        """The sums that the hats can have, if the rules say so or the bag is emptied."""
        game = self.game
        if sum(game.supply) == game.players:
            return (sum(colour * hats for colour, hats in enumerate(game.supply)),)
        return game.total

    @cached_property
    def chances(self) -> list[Fraction]:
        """For each seat, the odds of its likeliest colour, if hats are independent."""
        return [Fraction(max(odds), sum(odds)) for odds in self.weights]

    @property
    def divisible(self) -> bool:
        """Whether any few seats that win among themselves win for the whole team."""
        return self.apart and (self.one_is_enough or self.pass_game)

    @property
    def apart(self) -> bool:
        """Whether some seats can be taken out, to play a game of their own."""
        return scope.CLASSIC.covers(self.game) and self.silent and self.independent

    def among(self, seats: Seats, needed: int = 1) -> Self:
        """Make a game for only these seats, of one whose seats are `apart`."""
        game, places = self.game, {seat: place for place, seat in enumerate(seats)}
        sight = [[places[s] for s in game.schedule.sees(seat) if s in places] for seat in seats]
        smaller = replace(
            game,
            players=len(seats),
            seat_colours=tuple(game.seat_colours[seat] for seat in seats),
            seat_weights=tuple(game.seat_weights[seat] for seat in seats if game.seat_weights),
            sight="listed",
            sight_lists=tuple(map(tuple, sight)),
            order="together",
            order_lists=(),
            hearing="all",
            hearing_lists=(),
            askings=1,
            min_right=needed,
            right_counts=(),
            max_wrong=min(game.max_wrong, len(seats)),
        )
        return replace(self, game=smaller)

    @cached_property
    def merged(self) -> Self | None:
        """Find a smaller pass game, with full sight, that is at least as easy as this one.

        Split the seats into sets that see nothing of each other. Deal hats, and then shift each
        set's colours by a random step. A set can be all right for only one step, just like a seat.
        """
        game, sights = self.game, self.sights
        alike = self.even and min(game.seat_colours) == game.colours
        if not (alike and self.pass_game and self.divisible):
            return None
        sets: list[tuple[int, int]] = []  # each one's members, and the hats that they see
        for seat in self.walk:
            apart = (not (own & sights[seat] or seen >> seat & 1) for own, seen in sets)
            place = next((place for place, fits in enumerate(apart) if fits), len(sets))
            own, seen = sets[place] if place < len(sets) else (0, 0)
            sets[place : place + 1] = [(own | 1 << seat, seen | sights[seat])]
        if not 1 < len(sets) < game.players:
            return None
        smaller = self.among(tuple(range(len(sets)))).game
        return replace(self, game=replace(smaller, sight="all", sight_lists=()))

    @cached_property
    def walk(self) -> list[int]:
        """The seats in an order in which each, where it can be, is seen by one before it."""
        seats: dict[int, None] = {}
        waiting = list(reversed(range(self.game.players)))
        while len(seats) < self.game.players:
            if (seat := waiting.pop()) not in seats:
                seats[seat] = None
                waiting += self.game.schedule.sees(seat)
        return list(seats)

    @cached_property
    def core(self) -> Seats:
        """Drop the seats that cannot help towards a sure win, if that is the goal.

        A seat that nobody sees can be given a hat that it does not guess. If only one other sees
        it and it has three colours, that other must make the same guess for most of them, and so
        could do without it.
        """
        game, seats = self.game, range(self.game.players)
        if not (self.worst and self.one_is_enough and self.divisible):
            return tuple(seats)
        watchers = [0] * game.players
        for seat in seats:
            for other in game.schedule.sees(seat):
                watchers[other] += 1
        kept, doubtful = set(seats), list(seats)
        while doubtful:
            seat = doubtful.pop()
            if seat in kept and watchers[seat] < min(2, game.seat_colours[seat] - 1):
                kept.remove(seat)
                for other in game.schedule.sees(seat):
                    watchers[other] -= 1
                    doubtful.append(other)
        return tuple(sorted(kept))


def _reads_others(node: Node) -> bool:
    """Whether a formula may read any call but `calls[me]`."""
    match node:
        case Apply("index", [Name("calls"), Name("me")]):
            return False
        case Apply(_, parts) | Logic(_, parts):
            return any(map(_reads_others, parts))
        case Choice(condition, then, otherwise):
            return any(map(_reads_others, (condition, then, otherwise)))
        case Comprehension(item, loops) if not any("me" in loop.target for loop in loops):
            read = [each for loop in loops for each in (loop.source, loop.condition) if each]
            return any(map(_reads_others, (item, *read)))
    return "calls" in node.needs


def bits(seats: Iterable[int]) -> int:
    return sum(1 << seat for seat in seats)
