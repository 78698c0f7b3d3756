"""Which of the newer rules each method is sound with. It stands down in a game with any other.

Every scope spells out its keys, so a rule that is added to `Game` is in none of them. `solve` then
refuses a game that uses it, and the bound is the trivial one, until someone has checked a method
against that rule and added it here.
"""

from hatgame.rules import Game


class Scope:
    def __init__(self, *rules: str) -> None:
        self.rules = frozenset(rules)

    def plus(self, *rules: str) -> "Scope":
        return Scope(*self.rules, *rules)

    def covers(self, game: Game) -> bool:
        return game.features <= self.rules


COVERING = Scope("numbers", "open_ended")
"""Covering codes. `numbers` only renames the colours, and an open-ended game is solved as dealt."""

CLASSIC = COVERING.plus("where", "seat_weights")
"""Counting, reductions, symmetries and flows. These rules change only the odds of the deals, which
those methods read from the list, or seat by seat once they know that the hats are independent."""

NOISY = CLASSIC.plus("noise")
"""What a seat can learn of its own hat from sight and hearing, and so the bound from noise."""

PREDICTION = NOISY.plus("unknowns", "told")
"""The arithmetic of the constructions, which take no notice of what a seat is told."""

CONSTRUCTION = PREDICTION.plus("right_when", "win_when", "repeats")
"""The constructions as strategies to be tried. They need only that a guess names a hat."""

GENERAL = CONSTRUCTION.plus("question", "choices")
"""The methods that ask the rules core about each deal: greedy, local search, SAT and CP-SAT."""
