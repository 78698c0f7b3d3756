"""Each seat's turns: their ids, who still owes an answer, and what each has answered."""

from hatgame.rules import Game
from hatgame_protocol import notices, requests
from hatgame_protocol.errors import Code, RefusalError


class TurnBook:
    def __init__(self, game: Game, last_id: int = 0) -> None:
        self.latest = [last_id] * game.players
        self.owing: set[int] = set()
        self._askings = game.askings
        self._answered = [0] * game.players
        self._this_round: dict[int, tuple[requests.Answer, int]] = {}

    def begin_round(self) -> None:
        self._this_round.clear()

    def open(self, seat: int) -> int:
        self.owing.add(seat)
        self.latest[seat] += 1
        return self.latest[seat]

    def require_open(self, seat: int, turn: int, in_time: bool) -> None:
        """Each refusal rests on this seat's own turns alone."""
        if not 1 <= turn <= self.latest[seat]:
            raise RefusalError(Code.NOT_YOUR_TURN, f"this seat has had no turn {turn}", turn)
        if turn == self._answered[seat]:
            raise RefusalError(Code.ALREADY_CALLED, f"turn {turn} has its answer already", turn)
        if turn < self.latest[seat] or seat not in self.owing or not in_time:
            raise RefusalError(Code.TOO_LATE, f"turn {turn} is over", turn)

    def accept(self, seat: int, answer: requests.Answer, asking: int) -> None:
        self.owing.remove(seat)
        self._answered[seat] = answer.id
        self._this_round[seat] = answer, asking

    def receipt(self, seat: int) -> notices.Receipt | None:
        """Repeat a seat's latest answer in this round."""
        if seat not in self._this_round:
            return None
        answer, asking = self._this_round[seat]
        call = answer.call if isinstance(answer, requests.Call) else None
        forfeit = isinstance(answer, requests.Forfeit)
        return notices.Receipt(id=answer.id, asking=asking, call=call, forfeit=forfeit)

    def has_had_its_say(self, seat: int) -> bool:
        last = self.receipt(seat)
        return bool(
            last and (last.call is not None or last.forfeit or last.asking == self._askings)
        )
