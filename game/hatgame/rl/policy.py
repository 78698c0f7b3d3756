"""A policy over observations, as a strategy over views."""

from collections.abc import Callable, Mapping
from typing import Any

from hatgame.calls import FORFEIT, Call
from hatgame.errors import StrategyError
from hatgame.rl.encoding import Encoding, Observation
from hatgame.rules import Game
from hatgame.strategy.base import Guess, Strategy
from hatgame.text import brief
from hatgame.view import View

Policy = Callable[[Observation], Any]


def as_strategy(policy: Policy | Mapping[str, Policy], *, coin_bits: int = 0) -> Strategy:
    """Make a strategy of a function from an observation to an action, or of one for each agent.

    `coin_bits` must be that of the environment in which the policy learned.
    """

    def setup(game: Game, seat: int) -> Guess:
        encoding = Encoding(game, coin_bits)
        agent = encoding.agents[seat]
        act = policy.get(agent) if isinstance(policy, Mapping) else policy
        if not callable(act):
            raise StrategyError(f"{agent} needs a function of an observation, not {brief(act)}")

        def guess(view: View) -> Call:
            action = act(encoding.encode(view))
            call = encoding.call(seat, action, view.heard)
            if call is FORFEIT:
                raise StrategyError(f"{agent} chose action {action}, which its mask forbids")
            return call

        # The verifier looks for random generators only in the module that `guess` comes from.
        guess.__module__ = getattr(act, "__module__", __name__)
        return guess

    return Strategy(name=getattr(policy, "__name__", "policy"), setup=setup)
