"""Clauses that demand a score on every deal."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hatgame.schedule import Seats
from hatgame.solver.goal import Goal
from hatgame.solver.model import TRUE, Literals, Model

_MOST_SUBSETS = 60


def demand(model: Model, target: int) -> None:
    """Demand at least this score on each of the board's deals."""
    goal, players = model.goal, model.game.players
    right, passes = model.results()
    _, deals = np.unique(np.sort(right, axis=0), axis=1, return_index=True)  # symmetry makes twins
    right, passes = right[:, deals], passes[:, deals]
    counts = goal.winning_counts if model.game.score == "win" else range(target, players + 1)
    _at_least(model, right, counts[0])
    _at_least(model, -right, players - counts[-1])
    if gaps := set(range(counts[0], counts[-1])).difference(counts):
        reached = _count(model, right)
        for gap in gaps:
            model.require(-reached[gap], reached[gap + 1])
    if goal.wrong_matters:
        harmless = model.new(*right.shape) if model.game.max_wrong else np.full_like(right, TRUE)
        model.require(-harmless, right, passes)
        if model.game.max_wrong:
            _at_least(model, harmless, players - model.game.max_wrong)


def _at_least(model: Model, rows: Literals, needed: int) -> None:
    spare = len(rows) - needed
    if math.comb(len(rows), spare + 1) <= _MOST_SUBSETS:
        for subset in combinations(rows, spare + 1):
            model.require(*subset)
    else:
        model.require(_count(model, rows)[needed])


def _count(model: Model, rows: Literals) -> Literals:
    """Count in unary: row n of the result says that at least n of these rows are true."""
    yes = np.full((1, rows.shape[1]), TRUE)
    reached = np.vstack([yes, -yes])
    for row in rows:
        more = model.new(len(reached) - 1, len(row))
        already, nearly = reached[1:], reached[:-1]
        model.require(-already, more)
        model.require(-nearly, -row, more)
        model.require(-more, nearly)
        model.require(-more, already, row)
        reached = np.vstack([yes, more, -yes])
    return reached


class _Claim(NamedTuple):
    """For each way that these seats' hats can fall, that someone in a certain set is right."""

    seats: Seats
    holds: Literals


def plan_elimination(goal: Goal, most: int) -> list[int] | None:
    """Choose the order for `demand_one_right`, unless it would make over `most` clauses."""
    colours, sees = goal.game.seat_colours, goal.game.schedule.sees
    linked = {seat: {seat} for seat in range(goal.game.players)}
    for seat in linked:
        for member in (seat, *sees(seat)):
            linked[member].update((seat, *sees(seat)))
    sizes = {seat: math.prod(colours[s] for s in others) for seat, others in linked.items()}
    order = []
    while len(linked[seat := min(sizes, key=sizes.__getitem__)]) < len(linked):
        if (most := most - sizes.pop(seat)) < 0:
            return None
        order.append(seat)
        others = linked.pop(seat) - {seat}
        for other in others:
            linked[other] = (linked[other] | others) - {seat}
            sizes[other] = math.prod(colours[s] for s in linked[other])
    return order if sizes[seat] <= most else None


def demand_one_right(model: Model, order: list[int]) -> None:
    """Demand a right guess however independent hats fall, without listing the deals.

    Take the hats off one by one. The claims that involve a hat give way to a single claim, that one
    of them holds whatever that hat is. Where seats see few others this is far smaller than a clause
    for each deal, and its new variables shorten the proofs too.
    """
    colours = model.game.seat_colours
    claims = [
        _Claim(cells.seats, cells.right.reshape([colours[seat] for seat in cells.seats]))
        for cells in model.cells
    ]
    for seat in order:
        involved = [claim for claim in claims if seat in claim.seats]
        rest = tuple(sorted({each for claim in involved for each in claim.seats} - {seat}))
        joint = _Claim(rest, model.new(*(colours[each] for each in rest)))
        model.require(*_aligned([joint._replace(holds=-joint.holds), *involved]))
        claims = [joint, *(claim for claim in claims if seat not in claim.seats)]
    model.require(*_aligned(claims))


def _aligned(claims: list[_Claim]) -> list[Literals]:
    """Give each claim an axis for every seat that any of them involves."""
    seats = sorted({seat for claim in claims for seat in claim.seats})
    return [
        np.expand_dims(
            holds.transpose(np.argsort(np.array(own, int))),
            [axis for axis, seat in enumerate(seats) if seat not in own],
        )
        for own, holds in claims
    ]
