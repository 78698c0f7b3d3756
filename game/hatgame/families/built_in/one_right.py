"""A circle with a few lines of sight across it, in which one right guess saves everyone."""

from itertools import combinations
from random import Random
from typing import Annotated, Any

from hatgame.families.settings import Range


def generate(
    rng: Random,
    players: Annotated[int, Range(3, 200, "Seats in the circle")] = 6,
    colours: Annotated[int, Range(2, 200, "The most colours that a seat may have")] = 7,
    sees: Annotated[float, Range(0, 1, "The odds that two seats apart see each other")] = 0.25,
) -> dict[str, Any]:
    sight: list[list[int]] = [[] for _ in range(players)]
    for one, other in combinations(range(players), 2):
        if other - one in (1, players - 1) or rng.random() < sees:
            sight[one].append(other)
            sight[other].append(one)
    return {
        "description": __doc__,
        "players": players,
        "colours": colours,
        "seat_colours": [rng.randint(colours // 2 + 1, colours) for _ in range(players)],
        "min_right": 1,
        "sight": sight,
    }
