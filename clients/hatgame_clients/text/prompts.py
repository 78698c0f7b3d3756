"""The rules and one view, as a question in plain language."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from hatgame import View
from hatgame.text import listing
from hatgame.words import rules_in_words


def prompt(view: View, *, plan: str = "", coin: bool = False) -> str:
    """Ask for a seat's call, with the `plan` that its team agreed and, if wanted, the `coin`.

    What never changes comes first, where a model's server can cache it.
    """
    game = view.game
    numbers = listing([f"{name} is {number}" for number, name in enumerate(game.colour_names)])
    rules = [*rules_in_words(game, complete=True), f"As numbers, {numbers}."]
    sections = [
        "You are playing a game with hats. Every player knows these rules:\n"
        + "\n".join(f"- {rule}" for rule in rules),
        f"Your team has agreed on this plan:\n{plan.strip()}" if plan.strip() else "",
        "\n".join([f"You are in seat {view.seat}.", *_seen(view), *_heard(view)]),
        f"This round's random number, known to the whole team, is {view.coin}." if coin else "",
        _question(view),
    ]
    return "\n\n".join(filter(None, sections))


def _question(view: View) -> str:
    game = view.game
    calls = [*game.colour_names[: game.seat_colours[view.seat]], *["pass"] * game.may_pass]
    return (
        f"Now you are asked about your own hat. You may answer {listing(calls, 'or')}. "
        'Reason first if you like, and end with "Final answer:" followed by your answer alone.'
    )


def _seen(view: View) -> Iterator[str]:
    if not view.seen:
        yield "You see no hats."
    for seat, hat in enumerate(view.hats):
        if hat is not None:
            yield f"You see that the hat in seat {seat} is {view.game.colour_names[hat]}."


def _heard(view: View) -> Iterator[str]:
    game = view.game
    # A seat is heard at every asking until it guesses, so its nth call was at the nth asking.
    times, askings = Counter[int](), defaultdict[int, list[str]](list)
    for seat, call in view.heard:
        times[seat] += 1
        said = "passed" if call is None else f"guessed {game.colour_names[call]}"
        askings[times[seat]].append(f"seat {seat} {said}")
    for asking, calls in sorted(askings.items()):
        when = f"At asking {asking}, you" if game.askings > 1 else "You"
        yield f"{when} heard that {listing(calls)}."
    if game.schedule.length > 1 and not view.heard:
        yield "You have heard no answers."
    if game.askings > 1:
        so_far = ", and you have passed until now" if view.asking > 1 else ""
        yield f"This is asking {view.asking} of {game.askings}{so_far}."
