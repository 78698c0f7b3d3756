"""One logician's reasoning, in words."""

from collections.abc import Iterator

import numpy as np

from hatgame.compiled import compiled
from hatgame.knowledge.deals import values_in_words
from hatgame.knowledge.logicians import Agents, Logicians, Scenes
from hatgame.layout import layout_of
from hatgame.text import counted
from hatgame.view import View
from hatgame.words import call_in_words, hat_in_words, value_in_words

_MOST_NAMED = 6


def reasons(logicians: Logicians, view: View) -> Iterator[str]:
    """Follow what a seat thinks possible, from what it sees to its call."""
    return _Reasoner(logicians, view).lines()


class _Reasoner:
    """It follows the possible answers to its question or, with `right_when`, the deals."""

    def __init__(self, logicians: Logicians, view: View) -> None:
        self._logicians, self._view, self._game = logicians, view, view.game
        self._scene = logicians.scenes(view)
        self._me = Agents(np.array([view.seat]), np.array([0]))
        asked = "the answer" if view.game.question else "mine"
        self._subject = "the deal" if view.game.right_when else asked

    def lines(self) -> Iterator[str]:
        logicians, view, game = self._logicians, self._view, self._game
        agents = self._narrow(logicians.agents(logicians.set_of[view.seat]), 0)
        if not (possible := self._possible(agents)):
            yield "No deal that the rules allow fits what I see, so I pass."
            return
        sources = ["the hats that I see"] * bool(game.colours) + ["what I am told"] * bool(
            game.told
        )
        known = " and ".join([", ".join(["the rules", *sources[:-1]]), *sources[-1:]])
        yield f"From {known}, {self._subject} is {self._any_of(possible)}."
        for step in range(logicians.step_of(view.seat, view.asking)):
            asking, speakers = game.schedule.step(step)
            if view.seat in speakers and (logicians.worlds.askings[agents] == asking).all():
                yield f"A logician would have said so at asking {asking}. No deal fits, so I pass."
                return
            before, agents = agents, self._narrow(agents, step + 1)
            for lost in sorted(set(possible) - set(self._possible(agents)))[:_MOST_NAMED]:
                cases = self._answers(before) == lost
                yield self._refutation(before.take(cases), step)
            if not (possible := self._possible(agents)):
                yield "No deal fits what I have heard, so someone has erred. I pass."
                return
        yield self._conclusion(possible)

    def _conclusion(self, possible: list[int]) -> str:
        game, view = self._game, self._view
        call = self._logicians.call(view)
        if game.right_when and call is not None:
            return f"In every deal that is left {call_in_words(game, call)} is right, so I say it."
        if game.right_when:
            return "No guess that I may make is right in every deal that is left, so I pass."
        if len(possible) == 1:
            end = "but I may not say it, so I pass" if call is None else "so I say it"
            return f"Only {self._name(possible[0])} is left, {end}."
        still = "Nothing that I have heard settles it. " if view.heard else ""
        return f"{still}It could be {self._any_of(possible)}, so I pass."

    def _narrow(self, agents: Agents, step: int) -> Agents:
        keys = self._logicians.keys
        fits = keys(self._logicians.worlds, agents, step) == keys(self._scene, self._me, step)
        return agents.take(fits)

    def _answers(self, agents: Agents) -> np.ndarray:
        if not self._game.right_when:
            return self._logicians.guessing.true_answers(*agents)
        return agents.worlds - agents.worlds % self._logicians.ways_to_mishear

    def _possible(self, agents: Agents) -> list[int]:
        return np.unique(self._answers(agents)).tolist() if len(agents.worlds) else []

    def _refutation(self, cases: Agents, step: int) -> str:
        """Say which call at this step rules out the cases, which all have one answer."""
        logicians, view, game, scene = self._logicians, self._view, self._game, self._scene
        (asking, speakers), case = game.schedule.step(step), Agents(*(c[:1] for c in cases))
        # Line the first case's twins up with the real seats that they stand for.
        stand_in = np.arange(game.players)
        for twins, seats in enumerate(map(np.array, logicians.twins)):
            real, imagined = (
                logicians.codes(scenes, agent, twins, step)[:, 0].argsort(kind="stable")
                for scenes, agent in ((scene, self._me), (logicians.worlds, case))
            )
            stand_in[seats[real]] = seats[imagined]
        world = Scenes(*(rows[:, case.worlds][stand_in] for rows in logicians.worlds))

        def call(scenes: Scenes, seat: int) -> str:
            if scenes.askings[seat, 0] != asking:
                return "passed"
            guess = call_in_words(game, logicians.imagined.calls.values[scenes.guesses[seat, 0]])
            return f"{'seemed to say' if game.noise else 'said'} {guess}"

        def differs(seat: int) -> bool:
            mine, its = ((s.askings[seat, 0] == asking, s.guesses[seat, 0]) for s in (scene, world))
            return bool(mine != its and (mine[0] or its[0]))

        witness = next(s for s in speakers if s in game.schedule.hears(view.seat) and differs(s))
        when = f" at asking {asking}" if game.askings > 1 else ""
        clash = f"seat {witness} would have {call(world, witness)}{when}"
        clash += f", but it {call(scene, witness)}"
        subject, answer = self._subject, self._name(int(self._answers(case)[0]))
        if len(cases.worlds) == 1 and (game.right_when or len(view.seen) == game.players - 1):
            return f"If {subject} were {answer}, {clash}."
        if game.right_when:
            return f"The deal is not {answer}, however the noise fell. For one, {clash}."
        deal = self._deal(int(case.worlds[0]), world.hats[:, 0].tolist())
        return (
            f"No deal in which {subject} is {answer} fits the calls. With {deal}, for one, {clash}."
        )

    def _deal(self, world: int, hats: list[int] | None = None) -> str:
        game, deal = self._logicians.imagined, self._logicians.deals[:, world].tolist()
        layout = layout_of(game)
        if hats and game.colours:
            deal[: layout.hats] = hats
        if hats and not game.unknowns:
            return ", ".join(hat_in_words(game, hat) for hat in layout.hats_in(deal))
        return values_in_words(game, layout.values_in(deal))

    def _name(self, answer: int) -> str:
        game, seat = self._game, self._view.seat
        if game.right_when:
            return self._deal(answer)
        value = self._logicians.guessing.answers[seat].values[answer]
        return value_in_words(game, value, compiled(game).questions[seat].root.kind)

    def _any_of(self, possible: list[int]) -> str:
        game = self._game
        if len(possible) <= (2 if game.right_when else _MOST_NAMED):
            return " or ".join(map(self._name, possible))
        if game.right_when:
            return f"one of {len(possible):,}"
        noun = "value" if game.question else "number" if game.numbers else "colour"
        return f"any of {counted(len(possible), noun)}"
