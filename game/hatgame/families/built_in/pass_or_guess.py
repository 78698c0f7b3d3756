"""Each player sees some hats and may pass. Someone must be right, and nobody wrong."""

from random import Random
from typing import Annotated, Any

from hatgame.families.settings import Range


def generate(
    rng: Random,
    players: Annotated[int, Range(2, 200, "Seats in the circle")] = 8,
    colours: Annotated[int, Range(2, 100, "Colours of hat")] = 3,
    sees: Annotated[float, Range(0, 1, "The odds of seeing each seat besides the next")] = 0.4,
) -> dict[str, Any]:
    def in_sight(seat: int, other: int) -> bool:
        # With no loop of sight, no plan would beat a lone guess.
        return other == (seat + 1) % players or (other != seat and rng.random() < sees)

    seats = range(players)
    return {
        "description": __doc__,
        "players": players,
        "colours": colours,
        "may_pass": True,
        "max_wrong": 0,
        "sight": [[other for other in seats if in_sight(seat, other)] for seat in seats],
    }
