"""What the general environments cost, against ones written by hand for rainbow alone.

Machines are noisy, so the contenders take turns and each keeps its best CPU time.
"""

import time

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from hatgame import rl

TURNS = 15
ROUNDS = 4096
AGENTS = [f"seat_{seat}" for seat in range(7)]


class ByHand:
    """The least that will do: no checks, no last look at the round, and one shared mask."""

    def __init__(self):
        self.metadata = {"name": "rainbow"}
        self.possible_agents = AGENTS
        self.random = np.random.default_rng(0)
        self.mask = np.ones(7, np.int8)
        self.actions = spaces.Discrete(7)
        self.observations = spaces.Dict(
            observation=spaces.MultiDiscrete([8] * 7), action_mask=spaces.MultiBinary(7)
        )

    def observation_space(self, agent):
        return self.observations

    def action_space(self, agent):
        return self.actions

    def deal(self):
        self.agents = AGENTS.copy()
        self.hats = self.random.integers(7, size=7)
        self.seen = {}
        for seat, agent in enumerate(AGENTS):
            hats = self.hats.copy()
            hats[seat] = 7
            self.seen[agent] = {"observation": hats, "action_mask": self.mask}

    def reward(self, actions):
        return float(any(actions[agent] == self.hats[seat] for seat, agent in enumerate(AGENTS)))


class ParallelByHand(ByHand, ParallelEnv):
    def reset(self, seed=None, options=None):
        self.deal()
        return self.seen, {agent: {} for agent in AGENTS}

    def step(self, actions):
        self.agents = []
        rewards = dict.fromkeys(AGENTS, self.reward(actions))
        ended, cut = dict.fromkeys(AGENTS, True), dict.fromkeys(AGENTS, False)
        return self.seen, rewards, ended, cut, {agent: {} for agent in AGENTS}


class CycleByHand(ByHand, AECEnv):
    def reset(self, seed=None, options=None):
        self.deal()
        self.calls, self.agent_selection = {}, AGENTS[0]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: {} for agent in AGENTS}

    def observe(self, agent):
        return self.seen[agent]

    def step(self, action):
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.calls[self.agent_selection] = action
        self.agent_selection = AGENTS[len(self.calls) % 7]
        if len(self.calls) == 7:
            self.rewards = dict.fromkeys(AGENTS, self.reward(self.calls))
            self.terminations = dict.fromkeys(AGENTS, True)
            self._accumulate_rewards()


# The actions are fixed, so that no policy's time hides the environment's.
def play_parallel(env):
    env.reset()
    return env.step(dict.fromkeys(env.agents, 0))[1]["seat_0"]


def play_cycle(env):
    env.reset()
    for _ in env.agent_iter():
        _, reward, ended, _, _ = env.last()
        env.step(None if ended else 0)
    return reward


def microseconds(play, env):
    started = time.process_time()
    wins = sum(play(env) for _ in range(ROUNDS))
    spent = time.process_time() - started
    assert abs(wins / ROUNDS - (1 - (6 / 7) ** 7)) < 0.05  # both really play rainbow
    return spent / ROUNDS * 1e6


def main():
    for label, play, *rivals in (
        ("parallel", play_parallel, rl.parallel_env("rainbow"), ParallelByHand()),
        ("AEC", play_cycle, rl.env("rainbow"), CycleByHand()),
    ):
        turns = [[microseconds(play, env) for env in rivals] for _ in range(TURNS)]
        ours, by_hand = np.min(turns, axis=0)
        print(
            f"rainbow, {label:8} {ours:5.1f} µs a round, {by_hand:5.1f} by hand: "
            f"{ours / by_hand:.2f} times; target 1.5 at most"
        )


if __name__ == "__main__":
    main()
