"""The strategies that the operator offers, and which of them plays a game best."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from hatgame import Game, Strategy, StrategyError, load_strategy
from hatgame.errors import FormulaError, InputError
from hatgame.strategy.loading import fresh_copy, installed_strategies
from hatgame.text import brief

_NAME = re.compile(r"\w[\w .-]{0,39}")
_BASELINES = ("random", "constant")
# On fair deals it only ties with a plan that people can follow, but a trial is partly luck.
_ONLY_ON_REQUEST = ("masked-hamming",)
_TRIAL_CALLS = 4000


class Offer(NamedTuple):
    strategy: str
    plan: str
    clever: bool


class Offers:
    def __init__(self, extra: Sequence[str]) -> None:
        self.specs: dict[str, str] = {}
        """The operator's come first, and so win a tie."""
        self._original = cache(_load_as)
        for offer in extra:
            name, _, spec = (part.strip() for part in offer.partition("="))
            if not spec or not _NAME.fullmatch(name):
                raise InputError(f"--offer needs NAME=STRATEGY, as in mine=bot.py: {brief(offer)}")
            if name in self.specs or name in installed_strategies():
                raise InputError(f"--offer: the name {name} is taken; choose another")
            self._original(name, spec)
            self.specs[name] = spec
        self.specs |= {name: name for name in installed_strategies()}
        self.choose = lru_cache(maxsize=256)(self._choose)

    def load(self, name: str) -> Strategy:
        if name not in self.specs:  # a room from before a restart
            raise StrategyError(f"{name} is no longer on offer")
        return fresh_copy(self._original(name, self.specs[name]))

    def _choose(self, game: Game, wanted: str | None) -> Offer:
        if wanted and (objection := self.load(wanted).objection(game)):
            raise StrategyError(f"{wanted} does not suit this game: {objection}")
        scores = {}
        usual = (name for name in self.specs if name not in _ONLY_ON_REQUEST)
        for name in dict.fromkeys([wanted, *_BASELINES] if wanted else usual):
            with suppress(StrategyError):
                if self.load(name).objection(game) is None:
                    scores[name] = _trial(game, self.load(name))
        if not (wanted or scores):
            raise StrategyError("no strategy on offer can play this game")
        best = wanted or max(scores, key=lambda name: (scores[name], name not in _BASELINES))
        clever = scores.get(best, 0) > max(scores.get(name, 0) for name in _BASELINES)
        return Offer(best, self.load(best).plan_for(game) or "", clever)


def _load_as(name: str, spec: str) -> Strategy:
    """Use the name on offer, since a path or a command is not for the players' eyes."""
    return replace(load_strategy(spec), name=name)


def _trial(game: Game, strategy: Strategy) -> float:
    """Score a strategy roughly, and quickly."""
    from hatgame import verify

    samples = max(8, _TRIAL_CALLS // (game.players * game.askings))
    try:
        verdict = verify(game, strategy, samples=samples, workers=1)
    except FormulaError:
        return 0  # at a table, that would only void a round
    return verdict.win if game.score == "win" else verdict.mean_right
