"""In the two-colour pass game, bet that the hats are not a Hamming codeword.

Number the first 2^m - 1 seats from 1. The hats are a codeword if the numbers of those who wear
colour 1 XOR to zero. A seat that could complete a codeword guesses the other colour, and all others
pass. On a codeword, 1 deal in 2^m, all are wrong together. On any other, one speaks and is right.
"""

from functools import reduce
from operator import xor
from typing import TYPE_CHECKING, Any

from hatgame import Game, View
from hatgame.view import PASS
from hatgame_clients.strategies.shapes import (
    NOT_COLOURS,
    all_colours_allowed,
    guesses_colours,
    see_each_other,
)

if TYPE_CHECKING:
    from hatgame import Views


def suits(game: Game) -> bool | str:
    if not guesses_colours(game):
        return NOT_COLOURS
    if not game.may_pass:
        return "it needs a game in which seats may pass"
    if game.colours != 2 or not all_colours_allowed(game):
        return "it needs exactly two colours at every seat"
    team = coded_seats(game)
    return see_each_other(game, team) or f"it needs the first {len(team)} seats to see each other"


def guess(view: View) -> int | None:
    team = coded_seats(view.game)
    if view.seat not in team:
        return None
    syndrome = 0
    for seat in team:
        if view.hats[seat]:
            syndrome ^= seat + 1
    if syndrome == 0:  # colour 0 would complete a codeword
        return 1
    if syndrome == view.seat + 1:  # colour 1 would
        return 0
    return None


def guess_many(views: "Views") -> Any:
    team = coded_seats(views.game)
    if views.seat not in team:
        return PASS
    syndrome: Any = 0
    for seat in team:
        if (hats := views.hats[seat]) is not None:
            syndrome ^= hats * (seat + 1)
    return PASS + (syndrome == views.seat + 1) + 2 * (syndrome == 0)


def plan(game: Game) -> str:
    zero, one = game.colour_names
    size = len(coded_seats(game))
    rest = f" Seats from {size} on always pass, and their hats are ignored." * (size < game.players)
    if size == 3:  # the codewords are the two deals of one colour
        hats = "hats that you see on seats 0 to 2" if rest else "hats that you see"
        return f"If the two {hats} match, say the other colour. Otherwise pass.{rest}"
    return (
        f"A seat's label is its number plus 1. XOR the labels of those whom you see in {one}. If "
        f"you get 0, say {one}. If you get your own label, say {zero}. Otherwise pass. That "
        f"bets against a codeword: a deal whose {one} labels XOR to 0. Only 1 in {size + 1} is "
        f"one, and on any other deal just one seat speaks, and is right.{rest}"
    )


def explain(view: View) -> str:
    (zero, one), team, label = view.game.colour_names, coded_seats(view.game), view.seat + 1
    if view.seat not in team:
        return f"Only the first {len(team)} seats use the code.\nI pass."
    if len(team) == 3:
        return _explain_for_three(view)
    labels = [seat + 1 for seat in team if view.hats[seat]]
    steps = {
        1: f"So {zero} would complete a codeword. Betting against that, I say {one}.",
        0: f"That is mine, so {one} would complete a codeword. Betting against that, I say {zero}.",
        None: "Neither colour would complete a codeword, so I pass.",
    }
    return (
        f"A seat's label is its number plus 1, so mine is {label}.\n"
        f"The labels that I see in {one} are: {', '.join(map(str, labels)) or 'none'}. "
        f"They XOR to {reduce(xor, labels, 0)}.\n{steps[guess(view)]}"
    )


def _explain_for_three(view: View) -> str:
    names, call = view.game.colour_names, guess(view)
    others = [seat for seat in range(3) if seat != view.seat]
    sight = " and ".join(f"{names[view.hats[seat] or 0]} on seat {seat}" for seat in others)
    if call is None:
        return f"I see {sight}.\nThey differ, so I pass."
    return f"I see {sight}.\nThey match. Betting against three alike, I say {names[call]}."


def coded_seats(game: Game) -> range:
    m = (game.players + 1).bit_length() - 1
    return range(2**m - 1)
