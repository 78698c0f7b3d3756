"""A line in which each player sees only some of the hats ahead."""

from random import Random
from typing import Annotated, Any

from hatgame.families.settings import Range


def generate(
    rng: Random,
    players: Annotated[int, Range(2, 200, "Seats in the line")] = 24,
    colours: Annotated[int, Range(2, 100, "Colours of hat")] = 3,
    sees: Annotated[float, Range(0, 1, "The odds of seeing each later seat")] = 0.6,
) -> dict[str, Any]:
    return {
        "description": __doc__,
        "players": players,
        "colours": colours,
        "order": "in-turn",
        "hearing": "all",
        "score": "right",
        "sight": [
            [ahead for ahead in range(seat + 1, players) if rng.random() < sees]
            for seat in range(players)
        ],
    }
