"""A simple rule for each seat, in a game with one asking.

With the other seats fixed, the rules core says what each call is worth in each of a seat's views.
That prices every simple rule at once, so the seats take turns to choose their best.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, cycle
from typing import Any, NamedTuple

import numpy as np

from hatgame.plans.cases import Answer, Cases, Values
from hatgame.plans.clues import Clue, Kind
from hatgame.plans.lookup import Lookup
from hatgame.plans.part import Known, Part
from hatgame.plans.policy import Policy, made_legal
from hatgame.referees import places_of
from hatgame.rules import Game
from hatgame.solver.deal_list import (
    DealList,
    Floats,
    Indices,
    classify,
    classify_views,
    play,
    scores_of,
)
from hatgame.solver.simple import menus
from hatgame.solver.simple.menus import METHOD, STEP, TIE, Answers, Clues, Work
from hatgame.solver.state import SearchState
from hatgame.view import PASS
from hatgame.views import Views

SUMS, ONE_CLUE, TWO_CLUES = LEVELS = range(3)
_HEATS = (0.3, 0.1)
_SHORTEST = (1, 4, 6)  # the fewest rules at each level
_DISLIKE = 0.7  # of each thing to remember, against luck
_SWEEPS = 12
_FEW_SUMS = 100
_MOST_PAIRS = 30
_MOST_ENTRIES = 16


def tidy(state: SearchState, listed: DealList, parts: Sequence[Part]) -> Work:
    """Give each seat the simplest rule that does as well as its part. Yield each step's work."""
    if all(len(part.seats) == 1 for part in parts):
        yield from _Team(state, listed).tidy({part.seats[0]: part for part in parts})


def one_each(state: SearchState, listed: DealList, level: int) -> Work:
    """Start afresh again and again, from rules of this level drawn at random."""
    team, rng, players = _Team(state, listed), np.random.default_rng(level), state.game.players
    for heat in cycle(_HEATS):
        team.seat(parts := dict[int, Part]())
        for step in range(_SWEEPS * players):
            blur = (heat if step >= players else 100) / listed.size**0.5 / players
            promising = team.reply(step % players, level, blur, rng)
            yield team.work()
            if promising:
                yield from team.tidy(parts)
                if state.best.value - TIE < team.record:
                    break


class _Menu(NamedTuple):
    """The rules of one level, for some views of one seat."""

    sets: list[Clues]
    answers: Answers
    places: Indices
    """The call of each answer in each view."""
    entries: Indices
    """For each set of clues, the entry that each view falls under. All sets' are numbered apart."""
    values: list[Values]
    """Of the clues, at each entry."""
    starts: Indices
    members: Floats
    """For each view and entry, 1 if the view falls under it."""

    @classmethod
    def of(cls, views: Views, sets: list[Clues], answers: Answers) -> "_Menu":
        known, kept, rows, starts, values = Known.of_many(views), [], [], [], list[Values]()
        clues = list(dict.fromkeys(clue for some in sets for clue in some))
        each = dict(zip(clues, menus.values_of(clues, known, views.rounds), strict=True))
        for some in sets:
            grid = np.array([each[clue] for clue in some], np.intp).reshape(-1, views.rounds)
            firsts, ids = classify(grid - grid.min(initial=0))
            if len(firsts) <= _MOST_ENTRIES:
                kept.append(some)
                rows.append(len(values) + ids)
                starts.append(len(values))
                values += map(tuple, grid[:, firsts].T.tolist())
        members = np.zeros((views.rounds, len(values)))
        members[np.arange(views.rounds), np.array(rows)] = 1
        places = answers.places(known, views.rounds)
        return cls(kept, answers, places, np.array(rows), values, np.array(starts), members)

    def prices(self, gains: Floats) -> Floats:
        """Say what each answer is worth at each entry."""
        prices: Floats = gains[np.arange(len(gains)), self.places] @ self.members
        return prices

    def totals(self, prices: Floats) -> Floats:
        """Say what each set of clues is worth, with the best answer at each entry."""
        totals: Floats = np.add.reduceat(prices.max(axis=0), self.starts)
        return totals

    def span(self, chosen: int) -> range:
        return range(self.starts[chosen], self.entries[chosen].max() + 1)


@lru_cache(maxsize=256)
def choices(game: Game, seat: int, level: int) -> tuple[list[Clues], Answers]:
    """List the sets of clues and the answers that a seat's rule may have at this level."""
    hats = [Clue(Kind.HAT, other) for other in game.sees(seat)]
    calls = [Clue(Kind.CALL, other) for other in game.hears(seat)]
    plain = menus.usable(game, (seat,), [*hats, *calls, Clue(Kind.TOLD)])
    terms = [clue for clue in plain if clue.can_be_added(game, seat)]
    clues = list(plain)
    if game.colours and hats[1:]:
        clues += menus.counts(game) + menus.counts(game, Kind.ODD) + [Clue(Kind.COLOURS)]
    clues += [Clue(Kind.GUESSED)] * (game.may_pass and len(calls) > 1)
    if level == TWO_CLUES:
        return [(), *list(combinations(clues, 2))[:_MOST_PAIRS]], Answers(game, seat)
    modulus = game.calls.counts[seat]
    sums = [*menus.sums_of(terms, modulus, len(terms))]
    whole = [*menus.whole_view_answers(game, (seat,))] if terms[1:] else []
    if level == SUMS:
        return [()], Answers(game, seat, sums + whole)
    return [(), *((clue,) for clue in clues)], Answers(game, seat, sums[:_FEW_SUMS] + whole)


class _Team:
    def __init__(self, state: SearchState, listed: DealList) -> None:
        self._state, self._listed, self._game = state, listed, listed.game
        self._menus: dict[tuple[int, int], _Menu] = {}
        self._views: dict[int, tuple[Views, Indices]] = {}
        """Each seat's different views, and which of them it has in each deal."""
        self._work = 0
        self.record = 0.0

    def work(self) -> int:
        """Count the work since this was last asked."""
        work, self._work = self._work, 0
        return work

    def seat(self, parts: dict[int, Part]) -> None:
        self._parts = parts
        self._places = places_of(self._game, self._listed.play(self._answer).last_calls)
        self._work += STEP * self._game.players

    def _answer(self, views: Views, rounds: Indices) -> Any:
        seat = views.seat
        if seat not in self._views or self._game.hears(seat):
            firsts, ids = classify_views(views)
            self._views[seat] = views.take(firsts), ids
        return Policy(self._parts.values()).guess_many(views)

    def _gains(self, seat: int) -> tuple[Floats, float]:
        """Say what each call is worth in each view, with a pass last, and what all is worth now."""
        listed, game = self._listed, self._game
        forced = np.repeat(listed.places(seat), listed.size)
        if listed.goal.silent and game.repeats:
            places = np.tile(self._places, listed.goal.options[seat])
            places[seat] = forced
            scores = listed.scores_if(places)
        else:
            self.seat(self._parts)
            policy, calls = Policy(self._parts.values()), listed.codes[forced]

            def answer(views: Views, rounds: Indices) -> Any:
                return made_legal(views, calls) if views.seat == seat else policy.guess_many(views)

            deals = np.tile(listed.deals, listed.goal.options[seat])
            scores = scores_of(game, play(game, deals, answer))
            self._work += STEP * game.players + 4 * deals.size
        self._work += STEP + len(forced) * game.players // 4
        worth = menus.worth(listed, scores, menus.target_of(self._state))
        views, ids = self._views[seat]
        now = worth[self._places[seat], np.arange(listed.size)].sum()
        return np.array([np.bincount(ids, row, views.rounds) for row in worth], float).T, now

    def _menu(self, seat: int, level: int) -> _Menu:
        if (new := (seat, level) not in self._menus) or self._game.hears(seat):
            menu = _Menu.of(self._views[seat][0], *choices(self._game, seat, level))
            self._work += STEP // 5 * len(menu.sets) + STEP // 40 * len(menu.answers) * new
            self._menus[seat, level] = menu
        menu = self._menus[seat, level]
        self._work += menu.places.size * (1 + len(menu.values) // 50)
        return menu

    def reply(self, seat: int, level: int, heat: float, rng: np.random.Generator) -> bool:
        """Give a seat its best rule if that is promising, and say so. Otherwise blur the choice."""
        gains, _ = self._gains(seat)
        menu = self._menu(seat, level)
        prices = menu.prices(gains)
        total = menu.totals(prices).max()
        if promising := menus.promising(self._state, total, self.record):
            self.record = total + TIE
        else:
            luck = rng.gumbel(size=prices.shape) - _DISLIKE * menu.answers.rules[:, None]
            prices += heat * luck * menu.members.mean(axis=0) ** 0.5
        self._adopt(seat, menu, int(menu.totals(prices).argmax()), prices.argmax(axis=0))
        return promising

    def _rule(self, seat: int, menu: _Menu, chosen: int, picks: Indices) -> Cases:
        table = {menu.values[entry]: menu.answers.all[picks[entry]] for entry in menu.span(chosen)}
        return menus.as_cases(self._game, (seat,), menu.sets[chosen], table)

    def _adopt(self, seat: int, menu: _Menu, chosen: int, picks: Indices) -> None:
        self._parts[seat], entries = self._rule(seat, menu, chosen, picks), menu.entries[chosen]
        places = menu.places[picks[entries], np.arange(len(entries))]
        self._places[seat] = places[self._views[seat][1]]

    def tidy(self, parts: dict[int, Part]) -> Work:
        """Let each seat take the shortest rule that loses nothing, until none can. Offer them."""
        self.seat(parts)
        changed = True
        while changed:
            changed = False
            for seat in list(parts):
                changed |= self._shorten(seat)
                yield self.work()
        idle: dict[Values, Answer] = {(): Answer(PASS if self._game.may_pass else 0)}
        busy = [
            parts[s]
            for s in sorted(parts)
            if parts[s] != menus.as_cases(self._game, (s,), (), idle)
        ]
        self._state.offer_policy(Policy(busy), METHOD)

    def _shorten(self, seat: int) -> bool:
        (gains, now), fewest, best = self._gains(seat), self._parts[seat].rules, None
        if isinstance(self._parts[seat], Lookup):  # a table is easier than a rule of its length
            fewest = max(_SHORTEST[TWO_CLUES] + 1, fewest * 2 // 3)
        for level in LEVELS:
            if fewest <= _SHORTEST[level]:
                break
            menu = self._menu(seat, level)
            prices = menu.prices(gains)
            tops = prices.max(axis=0)
            for chosen in np.flatnonzero(menu.totals(prices) > now - TIE).tolist():
                picks = _fewest_answers(prices > tops - TIE, menu.span(chosen), menu.answers)
                self._work += STEP // 2
                if (rules := self._rule(seat, menu, chosen, picks).rules) < fewest:
                    fewest, best = rules, (menu, chosen, picks)
        if best:
            self._adopt(seat, *best)
        return bool(best)


def _fewest_answers(best: Any, entries: range, answers: Answers) -> Indices:
    """Cover these entries greedily with answers that are best there."""
    picks, left = np.zeros(best.shape[1], np.intp), np.array(entries)
    while len(left):
        pick = (best[:, left].sum(axis=1) / answers.rules).argmax()
        picks[left[best[pick, left]]] = pick
        left = left[~best[pick, left]]
    return picks
