"""The engine for one round. `rounds.py` plays many at once, and is tested against this one."""

from collections.abc import Iterator, Mapping, Sequence

from hatgame.rules import Game
from hatgame.schedule import Step
from hatgame.scoring import Outcome, wins
from hatgame.view import NO_CALL, PASS, Call, View, build_view


class Round:
    """One deal, played step by step. It holds the deal, so it is never given to a player."""

    def __init__(self, game: Game, hats: Sequence[int], coin: int) -> None:
        self.game = game
        self.step: Step = game.schedule.step(0)
        self.over = False
        self.spoken: list[tuple[int, Call]] = []
        """The calls so far, as those in earshot heard them."""
        self._hats = tuple(hats)
        self._coin = coin
        self._index = 0
        self._last_calls = [PASS] * game.players
        self._last_askings = [0] * game.players
        self._unguessed = game.players

    def asked(self) -> list[int]:
        """List the seats that owe a call in this step."""
        return [seat for seat in self.step.seats if self._last_calls[seat] == PASS]

    def view(self, seat: int) -> View:
        schedule = self.game.schedule
        earshot = schedule.hears(seat)
        seen = map(self._hats.__getitem__, schedule.sees(seat))
        heard = [call for call in self.spoken if call[0] in earshot]
        return build_view(self.game, seat, seen, heard, self.step.asking, self._coin)

    def advance(self, calls: Mapping[int, Call]) -> None:
        """Close this step with these legal calls. An asked seat that is missing forfeits."""
        for seat in self.step.seats:
            if self._last_calls[seat] >= 0:
                continue
            if self._last_calls[seat] == PASS:
                call = calls.get(seat, NO_CALL)
                self._last_calls[seat] = PASS if call is None else call
                self._last_askings[seat] = self.step.asking
            if self._last_calls[seat] >= 0:
                self._unguessed -= 1
                self.spoken.append((seat, self._last_calls[seat]))
            else:
                # A forfeit sounds like a legal call, or it would be one more way to signal.
                self.spoken.append((seat, None if self.game.may_pass else 0))

        schedule = self.game.schedule
        self._index += 1
        # Stopping early would tell a seat about guesses that it may not hear.
        publicly_done = schedule.all_hear_all and not self._unguessed
        self.over = self._index == schedule.length or publicly_done
        if not self.over:
            self.step = schedule.step(self._index)

    def outcome(self) -> Outcome:
        calls = tuple(self._last_calls)
        right = sum(call == hat for call, hat in zip(calls, self._hats, strict=True))
        wrong = len(calls) - calls.count(PASS) - right
        won = wins(self.game, right, wrong, calls.count(NO_CALL))
        return Outcome(self._hats, self._coin, calls, tuple(self._last_askings), right, wrong, won)


def replay_views(game: Game, outcome: Outcome, seat: int | None) -> Iterator[View]:
    """Yield each view that one seat, or every seat, was asked about in a finished round."""
    play = Round(game, outcome.hats, outcome.coin)
    while not play.over:
        yield from (play.view(each) for each in play.asked() if seat in (each, None))
        _repeat_step(play, outcome)


def replay_steps(
    game: Game, outcome: Outcome, seat: int
) -> Iterator[tuple[Step, list[tuple[int, Call]]]]:
    """Yield each step of a finished round, with the calls in it that a seat made or heard."""
    play, earshot = Round(game, outcome.hats, outcome.coin), game.schedule.hears(seat) | {seat}
    while not play.over:
        step, earlier = play.step, len(play.spoken)
        _repeat_step(play, outcome)
        yield step, [call for call in play.spoken[earlier:] if call[0] in earshot]


def _repeat_step(play: Round, outcome: Outcome) -> None:
    spoken = (outcome.call(speaker, play.step.asking) for speaker in play.asked())
    play.advance({said.seat: said.call for said in spoken if not said.forfeit})
