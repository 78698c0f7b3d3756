"""PettingZoo's two interfaces, over the same episodes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from hatgame.calls import Call
from hatgame.errors import HatgameError, InputError
from hatgame.layout import layout_of
from hatgame.rl.encoding import Encoding, Facts, Observation
from hatgame.rl.episodes import Deck, Episode
from hatgame.rules import Game
from hatgame.text import brief

Options = Mapping[str, Any] | None
Infos = dict[str, dict[str, Any]]

_RENDER_MODES = ["ansi", "human"]


class _Environment:
    """What the two have in common. All seats have equal spaces, so they can share a network."""

    def __init__(self, game: Game, coin_bits: int, render_mode: str | None) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise InputError(f'render_mode is "ansi", "human" or None, not {brief(render_mode)}')
        self.game = game
        self.render_mode = render_mode
        self.metadata = {
            "name": "hatgame_v0",
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": len(game.schedule.groups) == 1,
        }
        self._encoding = Encoding(game, coin_bits)
        self.possible_agents = self._encoding.agents.copy()
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._deck: Deck | None = None  # made late, so that copies of a new environment differ
        self._episode: Episode | None = None

        sizes, actions = np.array(self._encoding.sizes), self._encoding.actions
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.MultiDiscrete(sizes),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self._seats
        }
        layout = layout_of(game)
        hidden = np.array(layout.sizes[layout.hats :], sizes.dtype)
        self.state_space = spaces.MultiDiscrete(
            np.append(np.delete(sizes[: self._encoding.shared], game.players), hidden)
        )

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def state(self) -> Facts:
        """Return an observation with no seat and nothing hidden. It is for a critic alone.

        In place of what is told, it ends with the unknowns and the noise.
        """
        episode = self._started()
        public = np.delete(episode.facts[: self._encoding.shared], self.game.players)
        return np.array([*public, *episode.deal[layout_of(self.game).hats :]], np.int64)

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self._started().picture(), end="\n\n")
        return self._started().picture() if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _deal(self, seed: int | None, options: Options) -> Episode:
        deck = self._deck if self._deck and seed is None else Deck(self.game, seed)
        self._episode = Episode(self._encoding, deck, self._chosen(options) if options else None)
        self._deck, self.agents = deck, self.possible_agents.copy()
        return self._episode

    def _chosen(self, options: Mapping[str, Any]) -> object:
        hats, unknowns = options.get("hats"), options.get("unknowns")
        if unknowns is None:
            return hats
        worn = () if hats is None else np.asarray(hats).tolist()
        return [*worn, *(unknowns.get(name) for name, _ in self.game.unknowns)]

    def _started(self) -> Episode:
        if self._episode is None:
            raise HatgameError("no round has been dealt; call reset() first")
        return self._episode

    def _in_play(self) -> Episode:
        if self._episode is None or not self.agents:
            raise HatgameError("no round is in play; call reset() first")
        return self._episode

    def _advance(self, episode: Episode, calls: Mapping[int, Call]) -> None:
        episode.advance(calls)
        if self.render_mode == "human":
            self.render()


class Parallel(_Environment, ParallelEnv):  # type: ignore[misc]
    """A step is one group's moment to speak. The other seats' actions are ignored."""

    def reset(
        self, seed: int | None = None, options: Options = None
    ) -> tuple[dict[str, Observation], Infos]:
        episode = self._deal(seed, options)
        return episode.observe_all().copy(), {agent: {} for agent in self._seats}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        episode, agents, call = self._in_play(), self.possible_agents, self._encoding.call
        try:
            spoken = episode.round.spoken
            calls = {seat: call(seat, actions[agents[seat]], spoken) for seat in episode.asked}
        except KeyError as error:
            raise InputError(f"{error.args[0]} is asked, but was given no action") from None
        self._advance(episode, calls)
        reward, news = episode.result()
        if episode.round.over:
            self.agents = []
        return (
            episode.observe_all(),
            dict.fromkeys(agents, reward),
            dict.fromkeys(agents, episode.round.over),
            dict.fromkeys(agents, False),
            {agent: news.copy() for agent in agents},
        )


class Cycle(_Environment, AECEnv):  # type: ignore[misc]
    """Seats act in the order of the schedule, and a group's calls are sealed until all are in.

    A seat that has guessed is still selected, to wait: skipping it would show that it had.
    """

    agent_selection = "seat_0"  # so that `last` gets as far as asking for a reset

    def reset(self, seed: int | None = None, options: Options = None) -> None:
        episode = self._deal(seed, options)
        self.truncations = dict.fromkeys(self.agents, False)
        self._open_step(episode)

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:
        self._started()  # or the loop would silently do nothing
        agents: Iterable[str] = super().agent_iter(max_iter)
        return agents

    def observe(self, agent: str) -> Observation:
        episode = self._started()
        if not self._encoding.changes:
            return episode.observe_all()[agent]
        return self._encoding.observe(episode.facts, [self._seats[agent]], episode.asked)[agent]

    def step(self, action: Any) -> None:
        episode = self._in_play()
        if episode.round.over:
            self._was_dead_step(action)
            return
        group = episode.round.step.seats
        if (seat := group[self._acted]) in episode.asked:
            self._sealed[seat] = self._encoding.call(seat, action, episode.round.spoken)
        self._acted += 1
        if self._acted < len(group):
            self.agent_selection = self.possible_agents[group[self._acted]]
        else:
            self._advance(episode, self._sealed)
            self._open_step(episode)

    def _open_step(self, episode: Episode) -> None:
        over = episode.round.over
        self._acted: int = 0
        self._sealed: dict[int, Call] = {}
        self.agent_selection = self.possible_agents[0 if over else episode.round.step.seats[0]]
        if over or not episode.round.spoken:  # in between, these do not change
            reward, news = episode.result()
            self.rewards = dict.fromkeys(self.agents, reward)
            self._cumulative_rewards = self.rewards.copy()
            self.terminations = dict.fromkeys(self.agents, over)
            self.infos = {agent: news.copy() for agent in self.agents}
