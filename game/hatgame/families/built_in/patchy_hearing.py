"""Everyone sees everyone, but each player hears only a few of those who spoke before."""

from random import Random
from typing import Annotated, Any

from hatgame.families.settings import Range


def generate(
    rng: Random,
    players: Annotated[int, Range(2, 200, "Seats in the hall")] = 24,
    bits: Annotated[int, Range(1, 6, "A seat has from 2 to 2^bits colours, a power of 2")] = 3,
    hears: Annotated[float, Range(0, 1, "The odds of hearing each earlier seat")] = 0.3,
) -> dict[str, Any]:
    return {
        "description": __doc__,
        "players": players,
        "colours": 2**bits,
        "seat_colours": [2 ** rng.randint(1, bits) for _ in range(players)],
        "sight": "all",
        "order": "in-turn",
        "score": "right",
        "hearing": [
            [earlier for earlier in range(seat) if rng.random() < hears] for seat in range(players)
        ],
    }
