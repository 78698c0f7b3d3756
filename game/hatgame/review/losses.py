"""Share out what a team falls short of a perfect round, by cause."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.columns import distinct
from hatgame.layout import layout_of
from hatgame.review.seats import Skill, Users
from hatgame.review.trial import SURE, Trial
from hatgame.rounds import Flags
from hatgame.rules import Game
from hatgame.scoring import wins
from hatgame.solver.goal import Goal
from hatgame.view import PASS

SPOILED = "one wrong guess spoiled right ones"
LONE = "the only guess was wrong"

_MOST_OF = Fraction(3, 4)
_LEAST_LOST = 10  # sampled deals, before a seat is blamed
_LEAST_ALIKE = 30  # sampled deals, before seats are said to be right together


class Cause(NamedTuple):
    name: str
    cost: Fraction
    """In the game's own score."""
    deal: int
    """A deal of the trial that shows it."""


class Culprit(NamedTuple):
    seat: int
    cost: Fraction
    deal: int


class FatalHat(NamedTuple):
    seat: int
    colour: int
    lost: Fraction
    """The share lost of the deals with that hat."""
    otherwise: Fraction


def lost_deals(trial: Trial) -> list[Cause]:
    """Sort the lost deals of a game that is scored by wins."""
    game, played = trial.game, trial.played
    firsts, kinds = distinct(played.right.astype(np.intp) * (game.players + 1) + played.wrong)
    causes = defaultdict(list)
    for kind, deal in enumerate(firsts):
        if not played.won[deal]:
            causes[_cause(game, int(played.right[deal]), int(played.wrong[deal]))].append(kind)
    flags = {name: np.isin(kinds, some) for name, some in causes.items()}
    return _ranked([Cause(name, trial.mean(f), int(f.argmax())) for name, f in flags.items()])


def _cause(game: Game, right: int, wrong: int) -> str:
    """Name a loss by asking the rules what would have won instead."""
    if not right and not wrong:
        return "nobody guessed"
    if game.win_when:
        return f"win_when was not met, with {right:,} right and {wrong:,} wrong"
    if not right and not game.may_pass:
        return "nobody was right"
    if not right:
        return LONE if wrong == 1 else "all who guessed were wrong together"
    if wrong == 1 and wins(game, right + (not game.may_pass), 0, 0):
        return SPOILED
    if wins(game, right, 0, 0):
        return "several wrong guesses spoiled right ones"
    more = any(wins(game, count, 0, 0) for count in range(right, game.players + 1))
    fewer = any(wins(game, count, 0, 0) for count in range(right))
    if more == fewer:
        return "the number right was not one that wins"
    return "too few were right" if more else "too many were right"


def lost_points(trial: Trial, skills: list[Skill], users: Users) -> list[Cause]:
    """Sort the seats that were not right, in a game that is scored by the number right."""
    passed = trial.played.last_calls == PASS
    wrong = ~trial.played.marks & ~passed
    seats = defaultdict(list)
    for seat, skill in enumerate(skills):
        if users.of.get(seat):
            seats["wrong guesses that tell others something"].append(seat)
        elif seat in users.of:
            seats["wrong guesses that help nobody"].append(seat)
        elif skill is Skill.NEARLY:
            seats["slips by seats that are nearly always right"].append(seat)
        else:
            seats["other wrong guesses" if users.of else "wrong guesses"].append(seat)
    points = {name: wrong[some].sum(axis=0) for name, some in seats.items()}
    points["passes"] = passed.sum(axis=0)
    return _ranked([Cause(name, trial.mean(p), int(p.argmax())) for name, p in points.items()])


def _ranked(causes: list[Cause]) -> list[Cause]:
    return sorted((cause for cause in causes if cause.cost), key=lambda cause: -cause.cost)


def culprits(trial: Trial, *causes: str) -> Flags:
    """Mark, for each seat, the deals lost to these causes in which it alone was wrong."""
    game, played = trial.game, trial.played
    counts = [right for right in range(game.players) if _cause(game, right, 1) in causes]
    lost = ~played.won & (played.wrong == 1) & np.isin(played.right, counts)
    marks: Flags = ~played.marks & (played.last_calls != PASS) & lost
    return marks


def find_culprit(trial: Trial) -> Culprit | None:
    """Find a seat that made most of the wrong guesses that lost a deal by themselves."""
    lost = culprits(trial, SPOILED, LONE)
    seat = _standing_out(shares := [trial.mean(deals) for deals in lost])
    if trial.game.score != "win" or seat is None:
        return None
    if not trial.exact and lost[seat].sum() < _LEAST_LOST:
        return None
    return Culprit(seat, shares[seat], int(lost[seat].argmax()))


def find_twins(trial: Trial) -> list[int]:
    """Find seats that are right in just the same deals, where one right guess would do."""
    goal, right = Goal(trial.game, "average"), trial.played.marks
    if trial.game.win_when or not (goal.one_is_enough or goal.pass_game):
        return []
    alike = defaultdict(list)
    for seat, deals in enumerate(right):
        if (1 if trial.exact else _LEAST_ALIKE) <= deals.sum() < len(deals):
            alike[deals.tobytes()].append(seat)
    return next((seats for seats in alike.values() if seats[1:]), [])


def find_fatal_hat(trial: Trial) -> FatalHat | None:
    """Find a seat whose hat bears on the result far more than any other seat's does."""
    worst: list[FatalHat] = []
    for seat in range(layout_of(trial.game).hats):
        worn, lost = trial.odds_by_hat(seat), trial.odds_by_hat(seat, ~trial.played.won)
        hats = []
        for colour, (odds, losses) in enumerate(zip(worn, lost, strict=True)):
            if odds and (rest := trial.total - odds):
                shares = Fraction(losses, odds), Fraction(sum(lost) - losses, rest)
                luck = 0 if trial.exact else SURE * math.sqrt(1 / odds + 1 / rest) / 2
                if shares[0] - shares[1] > luck:
                    hats.append(FatalHat(seat, colour, *shares))
        worst += sorted(hats, key=_harm)[-1:]
    harms = list(map(_harm, worst))
    return None if (index := _standing_out(harms)) is None else worst[index]


def _harm(hat: FatalHat) -> Fraction:
    return hat.lost - hat.otherwise


def _standing_out(amounts: list[Fraction]) -> int | None:
    """Index the amount that is most of the total, if there is one."""
    total = sum(amounts)
    return next((i for i, own in enumerate(amounts) if own and own >= _MOST_OF * total), None)
