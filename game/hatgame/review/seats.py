"""How well each seat guesses, and who makes use of the calls of those that guess by luck."""

import math
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.referees import Referees, places_of
from hatgame.review.replays import Replayer, Turn
from hatgame.review.trial import SURE, WORK, Trial
from hatgame.verifier.answers import calls_made, turns_of
from hatgame.view import PASS, View

_NEARLY = Fraction(4, 5)
"""A seat is nearly always right if it gets this far along the way from chance to certainty."""
_PROBES = 500
_LEAST_PROBES = 20
_LEAST_GUESSES = 20
_MOST_GUESSES_TRIED = 50


class Skill(StrEnum):
    """How a seat does when it guesses."""

    ALWAYS = "always right"
    NEARLY = "nearly always right"
    BETTER = "better than chance"
    CHANCE = "no better than chance"
    WORSE = "worse than chance"
    SILENT = "never guesses"


class Slip(NamedTuple):
    """A wrong guess by a seat that is nearly always right."""

    view: View
    deal: int


class Users(NamedTuple):
    of: dict[int, list[int]]
    """For seats that do not beat chance, the seats that do, and whose calls change with theirs.

    A seat is left out if that could not be tried.
    """
    probes: int
    """In how many random deals each call was changed. 0 if none needed to be, or could be."""

    @property
    def unused(self) -> list[int]:
        return sorted(seat for seat, users in self.of.items() if not users)


def skill_of(trial: Trial, seat: int) -> Skill:
    calls = trial.played.last_calls[seat]
    if not (guesses := int(np.count_nonzero(calls != PASS))):
        return Skill.SILENT
    right = trial.mean(trial.played.marks[seat]) / trial.mean(calls != PASS)
    chance = _by_chance(trial, seat)
    # Both figures are sampled, so both have an error.
    luck = 0 if trial.exact else SURE * math.sqrt(2 * chance * (1 - chance) / guesses)
    if right == 1 and (not luck or guesses >= _LEAST_GUESSES):
        return Skill.ALWAYS
    if abs(right - chance) <= luck:
        return Skill.CHANCE
    if right < chance:
        return Skill.WORSE
    return Skill.NEARLY if right - chance >= _NEARLY * (1 - chance) else Skill.BETTER


def _by_chance(trial: Trial, seat: int) -> Fraction:
    """Say how often a seat would be right if it always made the one best guess."""
    game, calls = trial.game, trial.played.last_calls.copy()
    if game.guesses_own_colour:
        return Fraction(max(trial.odds_by_hat(seat)), trial.total)
    referees, shares = Referees(game, trial.played.deal, strict=False), []
    codes = game.calls.codes[: game.calls.counts[seat]]
    for code in codes[:: 1 + len(codes) // _MOST_GUESSES_TRIED]:
        calls[seat] = code
        shares.append(trial.mean(referees.marks(calls, [seat])[0]))
    return max(shares)


def find_slip(trial: Trial, skills: list[Skill]) -> Slip | None:
    """One slip misleads those who hear it, so pick the seat that is most often the first."""
    game, played = trial.game, trial.played
    seats = [s for group in game.schedule.groups for s in group if skills[s] is Skill.NEARLY]
    if not seats:
        return None
    calls = played.last_calls[seats]
    wrong = ~played.marks[seats] & (calls != PASS)
    firsts = np.where(wrong, played.last_askings[seats], game.askings + 1).argmin(axis=0)
    first = np.bincount(firsts[wrong.any(axis=0)]).argmax()
    seat, deal = seats[first], int((wrong[first] & (firsts == first)).argmax())
    turns = [views for views, _ in turns_of(game, played.take([deal])) if views.seat == seat]
    return Slip(next(turns[-1].each()), deal)


def find_users(trial: Trial, skills: list[Skill], replayer: Replayer) -> Users:
    game = trial.game
    lucky = [s for s, skill in enumerate(skills) if skill in (Skill.CHANCE, Skill.WORSE)]
    skilled = np.isin(skills, [Skill.ALWAYS, Skill.NEARLY, Skill.BETTER])
    audible = {speaker for seat in range(game.players) for speaker in game.hears(seat)}
    speakers = [seat for seat in lucky if seat in audible] if skilled.any() else []
    users: dict[int, list[int]] = {seat: [] for seat in lucky if seat not in speakers}
    probes = min(_PROBES, replayer.affords(WORK // max(1, 2 * len(speakers))))
    if not speakers or probes < _LEAST_PROBES:
        return Users(users, 0)
    picker = np.random.default_rng(0)
    played = trial.played.take(picker.integers(trial.played.rounds, size=probes))
    for seat in speakers:
        count, calls = game.calls.counts[seat], calls_made(played, seat, 1)
        places = (places_of(game, calls) + picker.integers(1, max(count, 2), probes)) % count
        others = np.array(game.calls.codes, np.int16).take(places)
        # A team that draws random numbers also changes its calls when nothing has changed.
        same, changed = (replayer.replay(played, Turn(seat, 1), each) for each in (calls, others))
        if same and changed:
            noise, moved = ((e.last_calls != played.last_calls).sum(1) for e in (same, changed))
            follows = moved > noise + SURE * np.sqrt(2 * noise)
            users[seat] = np.flatnonzero(follows & skilled).tolist()
    return Users(users, probes)
