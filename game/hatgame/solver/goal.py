"""What the team is after, and the features of a game on which the arguments turn."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, Self

from hatgame.dealing.samplers import whole_weights
from hatgame.errors import InputError
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.text import brief

Objective = Literal["average", "worst"]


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
        return self.game.score == "right" or (upwards and not self.wrong_matters)

    @property
    def one_is_enough(self) -> bool:
        return self.game.score == "win" and self.more_is_better and self.winning_counts[0] == 1

    @property
    def pass_game(self) -> bool:
        """Whether the team wins just when someone is right and nobody is wrong."""
        game = self.game
        any_number = self.winning_counts == list(range(1, game.players + 1))
        return game.score == "win" and game.may_pass and not game.max_wrong and any_number

    @property
    def independent(self) -> bool:
        """Whether no hat says anything about another."""
        return not (self.game.conditioned or self.game.supply)

    @property
    def even(self) -> bool:
        """Whether the hats are independent, and each seat's colours equally likely."""
        return self.independent and len(set(self.game.weights)) == 1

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
    def learns(self) -> list[int]:
        """For each seat, a bit for each hat that it sees or might be told about."""
        schedule, seats = self.game.schedule, range(self.game.players)
        known = [sum(1 << other for other in schedule.sees(seat)) for seat in seats]
        told: dict[int, int] = {}
        for _ in range(0 if self.silent else self.game.askings):
            before = dict(told)
            for group in schedule.groups:
                for seat in group:
                    for speaker in schedule.hears(seat) & told.keys():
                        known[seat] |= told[speaker]
                told.update((seat, known[seat]) for seat in group)
            if told == before:
                break
        return known

    @cached_property
    def blind(self) -> list[int]:
        """The seats that nothing can tell about their own hats."""
        return [seat for seat, known in enumerate(self.learns) if not known >> seat & 1]

    @cached_property
    def weights(self) -> dict[int, list[int]]:
        """For each number of colours that some seat has, their odds as whole numbers."""
        weights = whole_weights(self.game)
        return {count: weights[:count] for count in set(self.game.seat_colours)}

    @cached_property
    def chances(self) -> list[Fraction]:
        """For each seat, the odds of its likeliest colour, if hats are independent."""
        best = {count: Fraction(max(odds), sum(odds)) for count, odds in self.weights.items()}
        return [best[count] for count in self.game.seat_colours]

    def among(self, seats: Seats) -> Self:
        """Leave out the other seats of a silent game with independent hats, where one right wins."""
        game, places = self.game, {seat: place for place, seat in enumerate(seats)}
        sight = [[places[s] for s in game.schedule.sees(seat) if s in places] for seat in seats]
        smaller = replace(
            game,
            players=len(seats),
            seat_colours=tuple(game.seat_colours[seat] for seat in seats),
            sight="listed",
            sight_lists=tuple(map(tuple, sight)),
            order="together",
            order_lists=(),
            hearing="all",
            hearing_lists=(),
            askings=1,
            min_right=1,
            right_counts=(),
            max_wrong=min(game.max_wrong, len(seats)),
        )
        return replace(self, game=smaller)

    @cached_property
    def core(self) -> Seats:
        """Drop the seats that cannot help towards a sure win, if that is the goal.

        A seat that nobody sees can be given a hat that it does not guess. If only one other sees
        it and it has three colours, that other must make the same guess for most of them, and so
        could do without it.
        """
        game, seats = self.game, range(self.game.players)
        if not (self.worst and self.one_is_enough and self.silent and self.independent):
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
