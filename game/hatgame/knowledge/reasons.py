"""One logician's reasoning, in words."""

from collections.abc import Iterator

import numpy as np

from hatgame.knowledge.dialogue import Agents, Dialogue, Scenes
from hatgame.text import counted
from hatgame.view import View

_MOST_NAMED = 6


def reasons(dialogue: Dialogue, view: View) -> Iterator[str]:
    """Follow the colours that a seat's hat could be, from what it sees to its call."""
    game, scene, now = view.game, Scenes.of(view), dialogue.step_of(view.seat, view.asking)
    me = Agents(np.array([view.seat]), np.array([0]))

    def narrow(agents: Agents, step: int) -> Agents:
        fits = dialogue.keys(dialogue.worlds, agents, step) == dialogue.keys(scene, me, step)
        return Agents(agents.seats[fits], agents.worlds[fits])

    def colours(agents: Agents) -> list[int]:
        return sorted(set(dialogue.worlds.hats[agents].tolist()))

    agents = narrow(dialogue.agents(dialogue.set_of[view.seat], 0), 0)
    if not (possible := colours(agents)):
        yield "No deal that the rules allow fits what I see, so I pass."
        return
    yield f"From the rules and the hats that I see, mine is {_any_of(view, possible)}."
    for step in range(now):
        asking = game.schedule.step(step).asking
        if view.seat in game.schedule.step(step).seats and len(possible) == 1:
            yield f"A logician would have said so at asking {asking}. No deal fits, so I pass."
            return
        before, agents = agents, narrow(agents, step + 1)
        for colour in sorted(set(possible) - set(colours(agents)))[:_MOST_NAMED]:
            wearing = dialogue.worlds.hats[before] == colour
            cases = Agents(before.seats[wearing], before.worlds[wearing])
            yield _refutation(dialogue, view, scene, cases, step)
        if not (possible := colours(agents)):
            yield "No deal fits what I have heard, so someone has erred. I pass."
            return
    if len(possible) == 1:
        yield f"Only {game.colour_names[possible[0]]} is left, so I say it."
    else:
        still = "Nothing that I have heard settles it. " if view.heard else ""
        yield f"{still}It could be {_any_of(view, possible)}, so I pass."


def _refutation(dialogue: Dialogue, view: View, scene: Scenes, cases: Agents, step: int) -> str:
    """Say which call at this step rules out the cases, in which the seat wears one colour."""
    game, (asking, speakers) = view.game, view.game.schedule.step(step)
    me, case = Agents(np.array([view.seat]), np.array([0])), Agents(*(c[:1] for c in cases))
    # Line the first case's twins up with the real seats that they stand for.
    stand_in = np.arange(game.players)
    for twins, seats in enumerate(map(np.array, dialogue.twins)):
        real = dialogue.codes(scene, me, twins, step)[:, 0].argsort(kind="stable")
        imagined = dialogue.codes(dialogue.worlds, case, twins, step)[:, 0].argsort(kind="stable")
        stand_in[seats[real]] = seats[imagined]
    world = Scenes(*(rows[stand_in][:, case.worlds] for rows in dialogue.worlds))

    def call(scenes: Scenes, seat: int) -> str:
        guessed = scenes.askings[seat, 0] == asking
        return f"said {game.colour_names[scenes.guesses[seat, 0]]}" if guessed else "passed"

    heard = (seat for seat in speakers if seat in game.schedule.hears(view.seat))
    witness = next(seat for seat in heard if call(world, seat) != call(scene, seat))
    colour = game.colour_names[world.hats[view.seat, 0]]
    when = f" at asking {asking}" if game.askings > 1 else ""
    clash = f"seat {witness} would have {call(world, witness)}{when}, but it {call(scene, witness)}"
    if len(cases.worlds) == 1 and len(view.seen) == game.players - 1:
        return f"If mine were {colour}, {clash}."
    hats = ", ".join(game.colour_names[hat] for hat in world.hats[:, 0])
    return f"No deal in which mine is {colour} fits the calls. With {hats}, for one, {clash}."


def _any_of(view: View, colours: list[int]) -> str:
    if len(colours) > _MOST_NAMED:
        return f"any of {counted(len(colours), 'colour')}"
    return " or ".join(view.game.colour_names[colour] for colour in colours)
