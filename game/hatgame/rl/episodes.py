"""One round after another, in observations and actions. It holds the deal, as a table does."""

from collections.abc import Mapping
from typing import Any

from hatgame.calls import Call
from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.choose import sampler_for
from hatgame.gamefile.deals import read_deals
from hatgame.layout import layout_of
from hatgame.rl.encoding import Encoding, Facts, Observation
from hatgame.round import Round
from hatgame.rules import Game
from hatgame.words import call_in_words, hat_in_words, told_in_words, unknown_in_words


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
            deals, coins = Dealer(self._game, self._secret).deal(
                range(self._dealt, self._dealt + count)
            )
            self._ready = [*zip(deals.T.tolist(), coins.tolist(), strict=True)][::-1]
            self._dealt += count
        return self._ready.pop()


class Episode:
    def __init__(self, encoding: Encoding, deck: Deck, chosen: object = None) -> None:
        game = encoding.game
        legal = None if chosen is None else read_deals(game, [_as_list(chosen)])[:, 0].tolist()
        deal, coin = deck.draw()
        self.deal: list[int] = deal if legal is None else legal + deal[len(legal) :]
        self.round = Round(game, self.deal, coin)
        hats = self.deal[: game.players] if game.colours else ()
        self.facts: Facts = encoding.facts(
            hats, coin, enumerate(self.round.told) if game.told else ()
        )
        self.asked = set(self.round.step.seats)
        self._encoding = encoding
        self._observed: dict[str, Observation] | None = None

    def observe_all(self) -> dict[str, Observation]:
        if self._observed is None:
            self._observed = self._encoding.observe(
                self.facts, range(self.round.game.players), self.asked
            )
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
        game, outcome = self.round.game, self.round.outcome()
        news: dict[str, Any] = {
            "hats": self.round.hats,
            "right": outcome.right,
            "wrong": outcome.wrong,
            "faults": outcome.faults,
            "won": outcome.won,
        }
        if game.unknowns:
            news["unknowns"] = layout_of(game).unknowns_in(self.deal)
        return float(outcome.won if game.score == "win" else outcome.right), news

    def picture(self) -> str:
        """Show every hat, and every call that has been heard."""
        game = self.round.game
        lines = [f"seat {seat}" for seat in range(game.players)]
        for seat, hat in enumerate(self.round.hats):
            lines[seat] += f" wears {hat_in_words(game, hat)}"
        for seat, told in enumerate(self.round.told if game.told else ()):
            lines[seat] += f"{',' * bool(game.colours)} is told {told_in_words(game, seat, told)}"
        for seat, call in self.round.spoken:
            lines[seat] += ", passes" if call is None else f", says {call_in_words(game, call)}"
        unknowns = layout_of(game).unknowns_in(self.deal).items()
        lines += (f"{name} is {unknown_in_words(game, name, value)}" for name, value in unknowns)
        return "\n".join(lines)


def _as_list(hats: Any) -> object:
    return hats.tolist() if hasattr(hats, "tolist") else hats
