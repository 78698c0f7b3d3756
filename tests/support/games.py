"""Random small games that use every key, and their odds worked out the slow way."""

from fractions import Fraction
from itertools import product

from hypothesis import reject
from hypothesis import strategies as st

from hatgame import GameError, load_game


@st.composite
def game_keys(draw):
    """Draw keys that are well formed, though they may leave no legal deal."""
    n, k = draw(st.integers(2, 4)), draw(st.integers(2, 3))

    def lists(size, low, high):
        return st.lists(st.integers(low, high), min_size=size, max_size=size)

    def sometimes(key, values):
        if draw(st.integers(0, 4)) == 4:
            keys[key] = draw(values)

    others = [st.sets(st.sampled_from([s for s in range(n) if s != seat])) for seat in range(n)]
    relation = st.tuples(*others).map(lambda sets: [sorted(seats) for seats in sets])
    groups = lists(n, 0, n).map(
        lambda rank: [[s for s in range(n) if rank[s] == r] for r in sorted(set(rank))]
    )
    keys = {
        "players": n,
        "colours": k,
        "sight": draw(st.sampled_from(["all", "ahead", "next", "ring", "path", "none"]) | relation),
        "order": draw(st.sampled_from(["in-turn", "together"]) | groups),
        "hearing": draw(st.sampled_from(["all", "previous", "none"]) | relation),
        "may_pass": draw(st.booleans()),
        "max_wrong": draw(st.integers(0, n)),
    }
    if keys["may_pass"]:
        keys["askings"] = draw(st.integers(1, 3))
    if draw(st.booleans()):
        keys["min_right"] = draw(st.integers(0, n))
    else:
        keys["right_counts"] = draw(st.lists(st.integers(0, n), min_size=1))
    if draw(st.booleans()):
        sometimes("weights", lists(k, 1, 5))
    else:
        sometimes("supply", lists(k, 0, n))
    sometimes("seat_colours", lists(n, 1, k))
    sometimes("at_least", st.dictionaries(st.sampled_from("01"), st.integers(0, 2)))
    sometimes("total", st.lists(st.integers(0, n * (k - 1)), min_size=1))
    sometimes("neighbours_differ", st.booleans())
    sometimes("deals", st.lists(lists(n, 0, k - 1), min_size=1))
    return keys


@st.composite
def playable_keys(draw):
    keys = draw(game_keys())
    try:
        load_game(keys)
    except GameError:
        reject()
    return keys


def odds(game):
    """Map each legal deal to its probability, straight from the definitions."""
    weights = {}
    for deal in product(*map(range, game.seat_colours)):
        weight = Fraction(1)
        for seat, hat in enumerate(deal):
            left = max(0, game.supply[hat] - deal[:seat].count(hat)) if game.supply else None
            weight *= game.weights[hat] if left is None else left
        clash = any(deal[a] == deal[b] for a in range(len(deal)) for b in game.schedule.sees(a))
        if (
            weight
            and all(deal.count(colour) >= least for colour, least in enumerate(game.at_least))
            and (not game.total or sum(deal) in game.total)
            and (not game.deals or deal in game.deals)
            and not (game.neighbours_differ and clash)
        ):
            weights[deal] = weight
    total = sum(weights.values())
    return {deal: weight / total for deal, weight in weights.items()}
