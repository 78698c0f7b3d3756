"""The engine for one round. `rounds.py` plays many at once, and is tested against this one."""

from collections.abc import Iterator, Mapping

from hatgame.calls import FORFEIT, NO_CALL, PASS, Call
from hatgame.layout import Deal, layout_of
from hatgame.referee import judge, tell
from hatgame.rules import Game
from hatgame.schedule import Step
from hatgame.scoring import Outcome
from hatgame.view import View, build_view


class Round:
    """One deal, played step by step. It holds the deal, so it is never given to a player.

    Starting it and asking for its outcome raise FormulaError if a formula fails on this deal.
    """

    def __init__(self, game: Game, deal: Deal, coin: int) -> None:
        self.game = game
        self.step = game.schedule.first
        self.over = False
        self.spoken: list[tuple[int, Call]] = []
        """The calls so far, as those in earshot heard them."""
        self._deal = tuple(deal)
        self._layout = layout_of(game)
        self.hats = self._layout.hats_in(self._deal)
        self.told = tell(game, deal)
        self._coin = coin
        self._index = 0
        self._last_calls = [PASS] * game.players
        self._last_askings = [0] * game.players

    def asked(self) -> list[int]:
        """List the seats that owe a call in this step."""
        return [seat for seat in self.step.seats if self._last_calls[seat] == PASS]

    def view(self, seat: int, since: int = 0) -> View:
        """Leave out of `heard` whatever is among the first `since` of `spoken`."""
        schedule = self.game.schedule
        earshot = schedule.hears(seat)
        seen = map(self.hats.__getitem__, schedule.sees(seat))
        heard = [call for call in self.spoken[since:] if call[0] in earshot] if self.spoken else ()
        asking, told = self.step.asking, self.told[seat]
        return build_view(self.game, seat, seen, heard, asking, self._coin, told)

    def advance(self, calls: Mapping[int, Call]) -> None:
        """Close this step with these legal calls. An asked seat that is missing forfeits."""
        last, legal, noisy = self._last_calls, self.game.calls, self._layout.noise
        code_of, call_of, spoken = legal.code, legal.call, self.spoken
        asking, seats = self.step
        for seat in seats:
            if (code := last[seat]) >= 0:
                continue
            if code == PASS:
                code = last[seat] = code_of(calls.get(seat, FORFEIT))
                self._last_askings[seat] = asking
            if code == NO_CALL or seat in noisy:
                shift = self._layout.shift(self._deal, seat)
                spoken.append((seat, legal.sound_of(seat, code, shift, spoken)))
            else:
                spoken.append((seat, call_of(code)))

        schedule = self.game.schedule
        self._index += 1
        # Stopping early would tell a seat about guesses that it may not hear.
        publicly_done = schedule.all_hear_all and PASS not in last and NO_CALL not in last
        self.over = self._index == schedule.length or publicly_done
        if not self.over:
            self.step = schedule.step(self._index)

    def outcome(self) -> Outcome:
        calls, askings = tuple(self._last_calls), tuple(self._last_askings)
        marks, right, wrong, won = judge(self.game, self._deal, calls)
        return Outcome(self._deal, self._coin, calls, askings, right, wrong, won, marks)


def replay_views(game: Game, outcome: Outcome, seat: int | None) -> Iterator[View]:
    """Yield each view that one seat, or every seat, was asked about in a finished round."""
    play = Round(game, outcome.deal, outcome.coin)
    while not play.over:
        yield from (play.view(each) for each in play.asked() if seat in (each, None))
        _repeat_step(play, outcome)


def replay_steps(
    game: Game, outcome: Outcome, seat: int
) -> Iterator[tuple[Step, list[tuple[int, Call]]]]:
    """Yield each step of a finished round, with the calls in it that a seat made or heard."""
    play, earshot = Round(game, outcome.deal, outcome.coin), game.schedule.hears(seat) | {seat}
    while not play.over:
        step, earlier = play.step, len(play.spoken)
        _repeat_step(play, outcome)
        calls = {who: call for who, call in play.spoken[earlier:] if who in earshot}
        if calls.get(seat) is not None and outcome.last_calls[seat] >= 0:
            calls[seat] = game.calls.call(outcome.last_calls[seat])  # however others heard it
        yield step, list(calls.items())


def as_seen(game: Game, outcome: Outcome, seat: int) -> dict[str, object]:
    """Tell a finished round as one seat knew it, for a page to step through."""
    view = Round(game, outcome.deal, outcome.coin).view(seat)
    told = {"told": view.told} if game.told else {}
    steps = [
        {"asking": step.asking, "seats": step.seats, "calls": calls}
        for step, calls in replay_steps(game, outcome, seat)
    ]
    return {"hats": view.hats, **told, "steps": steps}


def _repeat_step(play: Round, outcome: Outcome) -> None:
    spoken = (outcome.call(play.game, speaker, play.step.asking) for speaker in play.asked())
    play.advance({said.seat: said.call for said in spoken if not said.forfeit})
