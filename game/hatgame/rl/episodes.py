"""One round after another, in observations and actions. It holds the deal, as a table does."""

from collections.abc import Mapping
from typing import Any

from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.choose import sampler_for
from hatgame.gamefile.deals import read_deals
from hatgame.rl.encoding import Encoding, Facts, Observation
from hatgame.round import Round
from hatgame.rules import Game
from hatgame.view import Call


class Deck:
    """The deals that a table with this seed would play. Unlike a `Dealer`, it can be pickled."""

    def __init__(self, game: Game, seed: int | None) -> None:
        self._game = game
        self._secret = deal_secret(seed)
        self._dealt = 0
        self._ready: list[tuple[list[int], int]] = []

    def draw(self) -> tuple[list[int], int]:
        if not self._ready:
            block = sampler_for(self._game).block
            # A caller who seeds every episode should not pay for a whole block of lists.
            count = block - self._dealt % block if self._dealt else 1
            hats, coins = Dealer(self._game, self._secret).deal(
                range(self._dealt, self._dealt + count)
            )
            self._ready = [*zip(hats.T.tolist(), coins.tolist(), strict=True)][::-1]
            self._dealt += count
        return self._ready.pop()


class Episode:
    def __init__(self, encoding: Encoding, deck: Deck, chosen: object = None) -> None:
        game = encoding.game
        legal = None if chosen is None else read_deals(game, [_as_list(chosen)])[:, 0].tolist()
        hats, coin = deck.draw()
        self.hats: list[int] = legal or hats
        self.round = Round(game, self.hats, coin)
        self.facts: Facts = encoding.facts(self.hats, coin)
        self.asked = set(self.round.step.seats)
        self._encoding = encoding
        self._observed: dict[str, Observation] | None = None

    def observe_all(self) -> dict[str, Observation]:
        if self._observed is None:
            self._observed = self._encoding.observe(self.facts, range(len(self.hats)), self.asked)
        return self._observed

    def advance(self, calls: Mapping[int, Call]) -> None:
        play, before = self.round, len(self.round.spoken)
        play.advance(calls)
        if self._encoding.changes:
            self._encoding.add(self.facts, play.spoken[before:], play.step.asking)
            self.asked = set() if play.over else set(play.asked())
            self._observed = None

    def result(self) -> tuple[float, dict[str, Any]]:
        """Return the team's reward and the news for each seat. Both wait for the round's end."""
        if not self.round.over:
            return 0.0, {}
        outcome = self.round.outcome()
        return float(outcome.won if self.round.game.score == "win" else outcome.right), {
            "hats": outcome.deal,
            "right": outcome.right,
            "wrong": outcome.wrong,
            "faults": outcome.faults,
            "won": outcome.won,
        }

    def picture(self) -> str:
        """Show every hat, and every call that has been heard."""
        names = self.round.game.colour_names
        lines = [f"seat {seat} wears {names[hat]}" for seat, hat in enumerate(self.hats)]
        for seat, call in self.round.spoken:
            lines[seat] += ", passes" if call is None else f", says {names[call]}"
        return "\n".join(lines)


def _as_list(hats: Any) -> object:
    return hats.tolist() if hasattr(hats, "tolist") else hats
