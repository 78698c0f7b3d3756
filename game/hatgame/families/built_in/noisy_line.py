"""A line in which guesses are sometimes misheard, and some hats are easier to guess than others."""

from random import Random
from typing import Annotated, Any

from hatgame.families.settings import Range

_HEAVIEST = 30


def generate(
    rng: Random,
    players: Annotated[int, Range(2, 100, "Seats in the line")] = 24,
    colours: Annotated[int, Range(2, 100, "Colours of hat")] = 3,
    noise: Annotated[float, Range(0, 1, "The odds that a guess is misheard")] = 0.15,
    sees: Annotated[float, Range(0, 1, "The odds of seeing each later seat")] = 0.7,
    loaded: Annotated[float, Range(0, 1, "The odds that a seat has a favoured colour")] = 0.5,
) -> dict[str, Any]:
    def weights() -> list[int]:
        odds = [1] * colours
        if rng.random() < loaded:
            odds[rng.randrange(colours)] = rng.randint(2, _HEAVIEST)
        return odds

    return {
        "description": __doc__,
        "players": players,
        "colours": colours,
        "order": "in-turn",
        "hearing": "all",
        "noise": noise,
        "score": "right",
        "sight": [
            [ahead for ahead in range(seat + 1, players) if rng.random() < sees]
            for seat in range(players)
        ],
        "weights": [weights() for _ in range(players)],
    }
