"""With full sight, a guess can be right in only one deal. So give views to deals, as a flow."""

from fractions import Fraction

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow  # type: ignore[import-untyped]

from hatgame.rounds import Flags
from hatgame.solver.board import Board, classify_pairs
from hatgame.solver.goal import Bound
from hatgame.solver.record import Record, Steps

_MOST_ARCS = 300_000
_WHY = "each view's guess can be right in only one deal, and a maximum flow shares them out best"


def fits(board: Board) -> bool:
    goal = board.goal
    return (
        goal.silent
        and (goal.more_is_better if goal.worst else goal.one_is_enough)
        and board.size * board.game.players <= _MOST_ARCS
        and all(
            len(classify_pairs(sight.ids, hats)) == board.size
            for sight, hats in zip(board.sights, board.hats, strict=True)
        )
    )


def share_out(record: Record, board: Board) -> Steps:
    goal = record.goal
    while not record.settled:
        target = record.target if goal.worst else 1
        needed = target if record.game.score == "right" else goal.winning_counts[0]
        right = _assign(board, needed)
        calls = np.zeros_like(board.hats)
        for seat, sight in enumerate(board.sights):
            table = np.zeros(len(sight), np.int16)
            table[sight.ids[right[seat]]] = board.hats[seat, right[seat]]
            calls[seat] = table[sight.ids]
        record.offer_rounds(board.replay(calls), "a maximum flow")
        if not goal.worst:
            record.prove(Bound(Fraction(board.weigh(right.max(axis=0)), board.total), _WHY))
        elif right.sum() < needed * board.size:
            record.prove(Bound(Fraction(target - 1), _WHY))
        yield


def _assign(board: Board, needed: int) -> Flags:
    """Mark who is right in each deal: as many as can be, up to `needed`, likeliest deals first.

    The sets of deals that can all have a view form a matroid. So only the order of the odds
    matters, and their ranks can stand for them.
    """
    deals, views = np.arange(board.size), [len(sight) for sight in board.sights]
    starts = board.size + np.cumsum([0, *views])
    sink = int(starts[-1])
    tails = np.concatenate([s.ids + start for s, start in zip(board.sights, starts, strict=False)])
    flow, ones = SimpleMinCostFlow(), np.ones_like(tails)
    arcs = flow.add_arcs_with_capacity_and_unit_cost(
        tails, np.resize(deals, len(tails)), ones, 0 * ones
    )
    costs = board.ranks * (0 if board.goal.worst else -1)
    flow.add_arcs_with_capacity_and_unit_cost(deals, 0 * deals + sink, 0 * deals + needed, costs)
    flow.set_nodes_supplies(np.arange(board.size, sink), np.ones(sum(views), np.int64))
    flow.set_node_supply(sink, -needed * board.size)
    status = flow.solve_max_flow_with_min_cost()
    assert status == flow.OPTIMAL
    return np.asarray(flow.flows(arcs), bool).reshape(board.hats.shape)
