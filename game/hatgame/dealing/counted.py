"""Deal by counting: exact for any mix of rules, as long as few states tell the prefixes apart."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from hatgame.dealing.legal import as_columns
from hatgame.dealing.stream import Stream
from hatgame.layout import layout_of
from hatgame.rules import Game
from hatgame.views import Small

_WORK = 500_000
_BITS = 10  # for one colour's count: enough for 1,000 players


class TooManyStatesError(Exception):
    pass


class _State(NamedTuple):
    """All that the hats dealt so far mean for those still to come."""

    total: int
    worn: int
    """A packed count per colour, kept only as far as `supply` or `at_least` cares."""
    owed: int
    """Hats still needed for `at_least`."""
    banned: int
    """A packed set of colours per coming seat, for `neighbours_differ`."""


class Choices(NamedTuple):
    """The hats that can follow a state, each with its share of the legal deals from there."""

    totals: list[int]
    moves: list[tuple[int, int, "Choices"]]
    """Each hat, with its odds and the choices after it."""
    deals: int
    """In how many legal ways the deal can be finished."""


class Counted:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._weights = [row.odds or (1,) * len(row.values) for row in layout_of(game).rows]
        heaviest = max(game.supply or map(max, self._weights))
        self._odds_bits = game.players * heaviest.bit_length()
        self._work = 0
        start = _State(0, 0, sum(game.at_least), 0)
        layers, states = [], {start}
        for seat in range(game.players):
            if self._work + len(states) * game.seat_colours[seat] > _WORK:
                raise TooManyStatesError  # as `_moves` would, but seconds sooner
            bans = self._bans(seat)
            layers.append({state: list(self._moves(seat, state, bans)) for state in states})
            states = {after for moves in layers[-1].values() for _, _, after in moves}

        allowed = set(game.total) or {0}
        choices = {state: Choices([1], [], 1) for state in states if state.total in allowed}
        for layer in reversed(layers):
            later, choices = choices, {}
            for state, all_moves in layer.items():
                moves = [(hat, odds, later[to]) for hat, odds, to in all_moves if to in later]
                if moves:
                    totals = accumulate(odds * rest.totals[-1] for _, odds, rest in moves)
                    deals = sum(rest.deals for _, _, rest in moves)
                    choices[state] = Choices(list(totals), moves, deals)
        self.possible = start in choices
        self.start = choices.get(start, Choices([], [], 0))

    def _bans(self, seat: int) -> int:
        """Pack colour 0 for each later seat that must differ from this one."""
        game, sees = self._game, self._game.schedule.sees
        if not game.neighbours_differ:
            return 0
        later = range(seat + 1, game.players)
        apart = (other for other in later if other in sees(seat) or seat in sees(other))
        return sum(1 << (other - seat - 1) * game.colours for other in apart)

    def _moves(self, seat: int, state: _State, bans: int) -> Iterator[tuple[int, int, _State]]:
        game = self._game
        seats_left = game.players - seat - 1
        bits = self._odds_bits + state.worn.bit_length() + (state.banned | bans).bit_length()
        self._work += game.seat_colours[seat] * (1 + bits // 2000)
        if self._work > _WORK:
            raise TooManyStatesError

        for hat in range(game.seat_colours[seat]):
            worn = (state.worn >> hat * _BITS) & ((1 << _BITS) - 1)
            odds = game.supply[hat] - worn if game.supply else self._weights[seat][hat]
            needed = worn < game.at_least[hat]
            total = state.total + hat if game.total else 0
            if not odds or state.banned >> hat & 1 or state.owed - needed > seats_left:
                continue
            reach = seats_left * (game.colours - 1)
            if game.total and not game.total[0] - reach <= total <= game.total[-1]:
                continue
            counts = state.worn + (1 << hat * _BITS) if game.supply or needed else state.worn
            banned = state.banned >> game.colours | bans << hat
            yield hat, odds, _State(total, counts, state.owed - needed, banned)

    def draw(self, stream: Stream, count: int) -> Small:
        return as_columns(self._game, [self._deal(stream) for _ in range(count)])

    def _deal(self, stream: Stream) -> list[int]:
        """Draw one number below the weight of all legal deals, and find the deal that owns it."""
        hats, choices = [], self.start
        number = stream.below(choices.totals[-1])
        while choices.moves:
            index = bisect_right(choices.totals, number)
            number -= choices.totals[index - 1] if index else 0
            hat, odds, choices = choices.moves[index]
            number //= odds
            hats.append(hat)
        return hats
