"""Learn the three-player pass game with a table of values, and see how near the optimum it gets.

    python examples/q_learning.py [GAME]
    hatgame run ebert --strategy examples/q_learning.py

Each seat learns alone from the team's reward, so a team can settle for less than the best.
"""

import math
import random
import sys
from collections import defaultdict

import hatgame
from hatgame import rl

ROUNDS = 5000
RATE = 0.1


def learn(game, seed):
    """Play many rounds, and return the policy that picks whatever paid best."""
    env, chance = rl.parallel_env(game), random.Random(seed)
    table = defaultdict(dict)

    def values(seen):
        """Map each legal action to its value. An observation includes its seat."""
        row = table[seen["observation"].tobytes(), seen["action_mask"].tobytes()]
        if not row:
            row.update(dict.fromkeys(seen["action_mask"].nonzero()[0].tolist(), 0.0))
        return row

    for number in range(ROUNDS):
        temperature = 0.01 + 0.15 * (1 - number / ROUNDS)  # explore less and less
        observations, _ = env.reset(seed=None if number else seed)
        taken = []
        while env.agents:
            actions = {}
            for agent, seen in observations.items():
                row = values(seen)
                best = max(row.values())
                odds = [math.exp((value - best) / temperature) for value in row.values()]
                [actions[agent]] = chance.choices(list(row), odds)
                taken.append((row, actions[agent]))
            observations, rewards, *_ = env.step(actions)
        for row, action in taken:
            row[action] += RATE * (rewards["seat_0"] - row[action])

    return lambda seen: max(values(seen), key=values(seen).get)


def setup(game, seat):
    """Play at a table. One seed makes every seat learn the same team's policy."""
    return rl.as_strategy(learn(game, seed=0)).setup(game, seat)


def main(source="ebert", seeds=3):
    game = hatgame.load_game(source)
    best = hatgame.solve(game, time_limit=10)
    known = best.value if best.status == "optimal" else f"at most {best.bound}"
    print(f"The optimum is {known}.")
    for seed in range(seeds):
        verdict = hatgame.verify(game, rl.as_strategy(learn(game, seed)))
        how = "exact" if verdict.exact else "sampled"
        print(f"Seed {seed} learns to score {verdict.score} ({how}, on {verdict.deals:,} deals).")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except hatgame.HatgameError as error:
        sys.exit(str(error))
