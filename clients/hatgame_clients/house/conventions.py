"""Other ways to play a line, for the coach, since people keep the one that they met first."""

from collections.abc import Callable
from itertools import product

from hatgame import Game, Strategy, View
from hatgame.text import counted
from hatgame.view import Call
from hatgame_clients.strategies import parity, sum_mod_k
from hatgame_clients.strategies.shapes import A_LINE, is_line

_PARITIES = ("even", "odd")
Reasoning = Callable[[View], tuple[Call, list[str]]]


def _strategy(
    suits: Callable[[Game], object], plan: Callable[[Game], str], reason: Reasoning
) -> Strategy:
    return Strategy(
        name="convention",
        setup=lambda game, seat: lambda view: reason(view)[0],
        suits=suits,
        plan=plan,
        explain=lambda view: "\n".join(reason(view)[1]),
    )


def _by_parity(colour: int, odd: int) -> Strategy:
    """The back counts `colour`, and says `odd` if that count is odd."""

    def plan(game: Game) -> str:
        names = game.colour_names
        return (
            f"The back counts the {names[colour]} hats that it sees, and says {names[odd]} if that "
            f"is odd, or {names[1 - odd]} if it is even. Everyone else counts the {names[colour]} "
            "hats ahead and those called since, and says what makes the back's count come out."
        )

    def reason(view: View) -> tuple[Call, list[str]]:
        names, ahead = view.game.colour_names, view.hats[view.seat + 1 :].count(colour)
        sight = f"I see {counted(ahead, f'{names[colour]} hat')} ahead of me."
        if not view.heard:
            call = odd if ahead % 2 else 1 - odd
            return call, [sight, f"That is {_PARITIES[ahead % 2]}, so I say {names[call]}."]
        back, *since = (call for _, call in view.heard)
        others = ahead + since.count(colour)
        call = 1 - colour if others % 2 == (back == odd) else colour
        return call, [
            f"The back sees an {_PARITIES[back == odd]} number of {names[colour]} hats.",
            sight,
            f"With the calls since, that makes {others} without mine, so I say {names[call]}.",
        ]

    return _strategy(parity.suits, plan, reason)


def _sum_to_zero() -> Strategy:
    def suits(game: Game) -> bool | str:
        return sum_mod_k.suits(game) if is_line(game) and game.colours > 2 else f"it needs {A_LINE}"

    def plan(game: Game) -> str:
        return (
            "Use each colour's number. Add up the hats ahead of you and every call that you have "
            f"heard, and say the number that brings the total to a multiple of {game.colours}."
        )

    def reason(view: View) -> tuple[Call, list[str]]:
        ahead = sum(filter(None, view.hats[view.seat + 1 :]))
        heard, k = sum(call or 0 for _, call in view.heard), view.game.colours
        call = -(ahead + heard) % k
        return call, [
            f"The hats ahead of me add up to {ahead}, and the calls so far to {heard}.",
            f"Adding {call} makes a multiple of {k}, so I say {view.game.colour_names[call]}.",
        ]

    return _strategy(suits, plan, reason)


CONVENTIONS = {
    **{
        f"count {colour}, odd is {odd}": _by_parity(colour, odd)
        for colour, odd in product((1, 0), repeat=2)
        if (colour, odd) != (1, 1)  # which is `parity`
    },
    "sum to zero": _sum_to_zero(),
}
ALIKE = ("parity", "sum-mod-k")
"""Wherever one of these suits a line, the conventions that suit it score the same."""
