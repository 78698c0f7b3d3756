"""With full sight, a guess can be right in only one deal. So give views to deals, as a flow."""

from fractions import Fraction

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow  # type: ignore[import-untyped]

from hatgame.rounds import Flags
from hatgame.solver import scope
from hatgame.solver.counting import short_fraction
from hatgame.solver.deal_list import DealList, classify_pairs
from hatgame.solver.goal import Bound
from hatgame.solver.state import SearchState, Steps

_MOST_ARCS = 300_000


def fits(listed: DealList) -> bool:
    goal = listed.goal
    return (
        scope.CLASSIC.covers(goal.game)
        and goal.silent
        and (goal.more_is_better if goal.worst else goal.one_is_enough)
        and listed.size * listed.game.players <= _MOST_ARCS
        and all(
            len(classify_pairs(sight.ids, hats)) == listed.size
            for sight, hats in zip(listed.sights, listed.deals, strict=True)
        )
    )


def share_out(state: SearchState, listed: DealList) -> Steps:
    goal = state.goal
    why = (
        f"the seats have {sum(map(len, listed.sights)):,} views in all, the guess in each is "
        f"right in only one of the {listed.size:,} deals, and "
    )
    while not state.settled:
        target = state.target if goal.worst else 1
        needed = target if state.game.score == "right" else goal.winning_counts[0]
        right = _assign(listed, needed)
        calls = np.zeros_like(listed.deals)
        for seat, sight in enumerate(listed.sights):
            table = np.zeros(len(sight), np.int16)
            table[sight.ids[right[seat]]] = listed.deals[seat, right[seat]]
            calls[seat] = table[sight.ids]
        state.offer_rounds(listed.replay(calls), "a maximum flow")
        if not goal.worst:
            best = Fraction(listed.weigh(right.max(axis=0)), listed.total)
            shared = f"the best way to share them out wins with odds of {short_fraction(best)}"
            state.prove(Bound(best, why + shared))
        elif right.sum() < needed * listed.size:
            shared = f"no way to share them out gives every deal {needed}"
            state.prove(Bound(Fraction(target - 1), why + shared))
        yield


def _assign(listed: DealList, needed: int) -> Flags:
    """Mark who is right in each deal: as many as can be, up to `needed`, likeliest deals first.

    The sets of deals that can all have a view form a matroid. So only the order of the odds
    matters, and their ranks can stand for them.
    """
    deals, views = np.arange(listed.size), [len(sight) for sight in listed.sights]
    starts = listed.size + np.cumsum([0, *views])
    sink = int(starts[-1])
    tails = np.concatenate([s.ids + start for s, start in zip(listed.sights, starts, strict=False)])
    flow, ones = SimpleMinCostFlow(), np.ones_like(tails)
    arcs = flow.add_arcs_with_capacity_and_unit_cost(
        tails, np.resize(deals, len(tails)), ones, 0 * ones
    )
    costs = listed.ranks * (0 if listed.goal.worst else -1)
    flow.add_arcs_with_capacity_and_unit_cost(deals, 0 * deals + sink, 0 * deals + needed, costs)
    flow.set_nodes_supplies(np.arange(listed.size, sink), np.ones(sum(views), np.int64))
    flow.set_node_supply(sink, -needed * listed.size)
    status = flow.solve_max_flow_with_min_cost()
    assert status == flow.OPTIMAL
    return np.asarray(flow.flows(arcs), bool).reshape(listed.deals.shape)
