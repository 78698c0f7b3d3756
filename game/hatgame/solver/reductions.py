"""Methods that search a smaller or simpler game, and bring back its strategy or its bound."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count
from random import Random

from hatgame.plans.checksums import Code
from hatgame.plans.part import Part
from hatgame.plans.policy import Policy
from hatgame.schedule import Seats
from hatgame.solver.constructions import spread_bets
from hatgame.solver.counting import counting_bound, from_core, from_merged
from hatgame.solver.covering import doubled
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.prediction import predict_score
from hatgame.solver.state import Candidate, SearchState, Source, Steps

Search = Callable[[SearchState], Steps]

_LARGEST_TEAM = 9
_DEALS_OF_A_TEAM = 750


def for_a_sure_win(state: SearchState, search: Search) -> Steps:
    """Methods for guarantees reach further than those for averages, and a sure win is both."""
    inner, top = state.nested(replace(state.goal, objective="worst")), state.goal.top

    def adopt(found: Candidate) -> None:
        if found.value == top:
            state.offer(found._replace(mean=found.value, estimated=False))

    with closing(search(inner)) as steps:
        for _ in steps:
            if inner.bound.value < top:
                break
            yield
    if inner.best.value == top:
        adopt(inner.best._replace(source=Source(inner, adopt)))
    elif inner.bound.value < top and (listed := state.listed):
        state.prove(Bound(top - Fraction(listed.odds[0], listed.total), inner.bound.reason))


def on_the_core(state: SearchState, search: Search) -> Steps:
    seats = state.goal.core
    inner = state.nested(state.goal.among(seats))
    yield from _following(inner, search, partial(adopt_at, state, seats, ()))
    state.prove(from_core(state.goal, inner.bound))


def on_merged_seats(state: SearchState, search: Search) -> Steps:
    assert state.goal.merged
    inner = state.nested(state.goal.merged)
    yield from search(inner)
    state.prove(from_merged(inner.goal, inner.bound))


def by_doubling(state: SearchState, search: Search) -> Steps:
    def adopt(found: Candidate) -> None:
        if isinstance(code := found.policy().parts[0], Code):
            value, method = (1 + found.value) / 2, "doubling a smaller team's covering code"
            state.offer(Candidate.of(Policy([doubled(code)]), value, value, method))

    half = tuple(range((state.game.players - 1) // 2))
    yield from _following(state.nested(state.goal.among(half)), search, adopt)


def in_small_teams(state: SearchState, search: Search) -> Steps:
    """Give a few seats that are close together a short search of their own, and then others."""
    goal, game, rng, tried = state.goal, state.game, Random(0), set()
    for attempt in count():
        yield
        team = [rng.randrange(game.players)]
        for _ in range(rng.randrange(2, min(_LARGEST_TEAM, game.players - 1))):
            near = [s for member in team for s in game.schedule.sees(member) if s not in team]
            team += [rng.choice(near)] if near else []
        team.sort()
        seats = tuple(team[place] for place in goal.among(tuple(team)).core)
        if len(seats) < 2 or (smaller := goal.among(seats)) in tried:
            continue
        tried.add(smaller)
        if (inner := state.nested(smaller)).bound.value > state.best.value:
            adopt = partial(adopt_at, state, seats, ())
            yield from _following(inner, search, adopt, 0.1 + attempt / 50)


def beside_steady_bets(state: SearchState, search: Search) -> Steps:
    """Where many must be right, most seats supply a steady number and a few play for the rest."""
    if options := list(_splits(state.goal)):
        smaller, team, bets, steady = max(options, key=lambda o: counting_bound(o[0]).value)

        def adopt(found: Candidate) -> None:
            adopt_at(state, team, bets, found._replace(estimated=not steady))

        yield from _following(state.nested(smaller), search, adopt)


def _splits(goal: Goal) -> Iterator[tuple[Goal, Seats, list[Part], bool]]:
    """Yield a team's game and seats, the others' bets, and whether their number right is fixed."""
    game, seats = goal.game, tuple(goal.walk)
    counting_right = replace(goal, game=replace(game, score="right", may_pass=True))
    for size in range(2, min(_LARGEST_TEAM + 1, game.players - 1)):
        team = tuple(sorted(seats[:size]))
        if math.prod(game.seat_colours[seat] for seat in team) <= _DEALS_OF_A_TEAM:
            bets = spread_bets(goal, seats[size:])
            sure, mean = predict_score(counting_right, bets)
            if 0 < (needed := goal.winning_counts[0] - sure) <= size:
                yield goal.among(team, needed), team, bets, mean == sure


def _following(
    inner: SearchState,
    search: Search,
    adopt: Callable[[Candidate], None],
    seconds: float = math.inf,
) -> Steps:
    """Search for so many seconds of work, and pass on each better strategy."""
    adopted = None
    with closing(search(inner)) as steps:
        started = time.monotonic()
        for _ in steps:
            if inner.best is not adopted:
                adopt((adopted := inner.best)._replace(source=Source(inner, adopt)))
            if (seconds := seconds - (time.monotonic() - started)) < 0:
                return
            yield
            started = time.monotonic()


def adopt_at(state: SearchState, seats: Seats, others: Sequence[Part], found: Candidate) -> None:
    """Seat a smaller team's strategy at these seats."""

    def policy() -> Policy:
        return Policy([*(part.seated(seats) for part in found.policy().parts), *others])

    state.offer(found._replace(policy=policy, rules=found.rules + bool(others)))
