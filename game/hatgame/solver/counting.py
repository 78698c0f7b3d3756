"""Bounds from counting arguments, quick at any size.

Each holds for every strategy without a coin. A coin only picks one of those, so the bounds on the
average hold with it too.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from hatgame.solver import scope
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.noise import fewest_wrong
from hatgame.text import counted


def counting_bound(goal: Goal) -> Bound:
    easier = _eased(goal)
    bounds = [_rounded(easier, bound) for bound in _bounds(easier)]
    bounds += [_rounded(goal, bound) for bound in _by_noise(goal)]
    return min(bounds, key=lambda bound: bound.value)


def _eased(goal: Goal) -> Goal:
    """Drop some rules that counting does not know, in ways that can only raise the best score."""
    game = goal.game
    if scope.CLASSIC.covers(game) or not scope.GENERAL.covers(game):
        return goal
    if goal.worst and 0 < game.noise < 1 and not game.may_pass:
        # The noise can make every guess sound like the first choice, and then hearing is no use.
        game = replace(game, hearing="none", hearing_lists=())
    # Fix the noise at whichever way of falling suits a strategy best. In a game without noise,
    # hearers could shift each guess by that much themselves, and score the same.
    game = replace(game, noise=Fraction(0))
    # A strategy that never repeats a guess plays just the same where it may.
    game = replace(game, repeats=True)
    # Where the number right is scored, winning is worth nothing.
    return replace(goal, game=replace(game, win_when="") if game.score == "right" else game)


def from_mean_right(goal: Goal, blind: Fraction, told: int, why: str) -> Iterator[Bound]:
    """Bound the score, if `told` seats may always be right and the rest average `blind` right."""
    if goal.game.score == "right":
        yield Bound(blind + told, why)
    elif (needed := min(goal.winning_counts, default=0) - told) > 0:
        yield Bound(blind / needed, f"{why}, and a win uses up {needed} of those right guesses")


def from_core(goal: Goal, bound: Bound) -> Bound:
    dropped = counted(goal.game.players - len(goal.core), "seat")
    return Bound(bound.value, f"{dropped} that few see cannot help; for the rest, {bound.reason}")


def from_merged(merged: Goal, bound: Bound) -> Bound:
    left = merged.game.players
    why = f"seats that do not see each other do no better than one seat, which leaves {left}"
    return Bound(bound.value, f"{why}; for those, {bound.reason}")


def _rounded(goal: Goal, bound: Bound) -> Bound:
    """Round down to a score that a strategy could have."""
    value, reason = bound
    if goal.worst and value.denominator > 1:
        return Bound(Fraction(math.floor(value)), f"{reason}; no guarantee exceeds the average")
    if goal.independent and scope.CLASSIC.covers(goal.game):
        value = Fraction(math.floor(value * goal.all_odds), goal.all_odds)
    return Bound(value, reason)


def _bounds(goal: Goal) -> Iterator[Bound]:
    game = goal.game
    if game.score == "right":
        yield Bound(Fraction(game.players), "no more than all can be right")
    elif goal.winning_counts or not goal.by_counts:
        yield Bound(Fraction(1), "no strategy does better than always winning")
    else:
        yield Bound(Fraction(0), "no number of right guesses wins under these rules")
        return
    if not (scope.CLASSIC.covers(game) and goal.independent):
        return
    yield from _by_blind_guesses(goal)
    yield from _by_chains(goal)
    yield from _by_first_guess(goal)
    if goal.merged:
        yield from_merged(goal.merged, counting_bound(goal.merged))
    if not goal.core:
        yield Bound(Fraction(0), "a seat that few see cannot help, and one by one all drop out")
    elif len(goal.core) < game.players:
        yield from_core(goal, counting_bound(goal.among(goal.core)))


def _by_noise(goal: Goal) -> Iterator[Bound]:
    if wrong := fewest_wrong(goal):
        wrong += sum(1 - goal.chances[seat] for seat in goal.blind)
        why = (
            f"noisy guesses carry so little that at least {_short(wrong)} seats are wrong "
            "on average (Fano's inequality)"
        )
        yield from from_mean_right(goal, goal.game.players - wrong, 0, why)


def _by_blind_guesses(goal: Goal) -> Iterator[Bound]:
    """A seat that learns nothing of its own hat can do no better than its likeliest colour."""
    game, blind = goal.game, len(goal.blind)
    if not blind:
        return
    told, chances = game.players - blind, [goal.chances[seat] for seat in goal.blind]
    mean = sum(chances, Fraction(0))
    why = (
        f"{counted(blind, 'seat')} must guess blind, which gives at most {_short(mean)} right "
        "on average"
    )
    yield from from_mean_right(goal, mean, told, why)
    if game.score == "right":
        return
    # Among blind seats, wrong guesses outnumber right ones by `odds`. Wins have too few to keep
    # up that ratio, so losses must make up for them, and each can hold only so many.
    needed, odds = goal.winning_counts[0] - told, 1 / max(chances) - 1
    if (shortfall := odds * needed - game.max_wrong) > 0:
        yield Bound(
            blind / (blind + shortfall),
            f"each right guess is matched by {_short(odds)} wrong in other deals, "
            f"and a lost deal holds at most {blind} wrong guesses",
        )
    if not game.may_pass and (misses := blind - goal.winning_counts[-1]) > 0:
        odds_by_seat = (goal.weights[seat] for seat in goal.blind)
        wrong = sum(1 - Fraction(min(each), sum(each)) for each in odds_by_seat)
        why = f"blind guesses average at most {_short(Fraction(wrong))} wrong"
        yield Bound(Fraction(wrong, misses), f"{why}, and a win uses up {misses} of those")
    two_colours = goal.even and set(game.seat_colours) == {2}
    if two_colours and not (told or game.max_wrong or game.players % 2) and needed and goal.silent:
        yield Bound(
            1 - Fraction(1, game.players),
            "the lost deals form a covering code, which for an even number of players has at "
            f"least 1 deal in {game.players} (van Wee's bound)",
        )


def _by_chains(goal: Goal) -> Iterator[Bound]:
    """In a chain, each seat learns only of the hats before its own, so all guess by luck alone."""
    game, chains = goal.game, _chains(goal)
    if not chains:
        return
    longest = [seat for seat in max(chains, key=len) if game.seat_colours[seat] > 1]
    others = game.players - len(longest)
    why = f"{counted(len(longest), 'seat')} can be given hats one by one, each after it has guessed"
    if game.score == "right":
        if goal.worst:
            yield Bound(Fraction(others), why)
        return
    if (needed := goal.winning_counts[0] - others) > 0:
        yield Bound(_at_least(needed, [goal.chances[seat] for seat in longest]), why)
    if len(goal.blind) < game.players or not goal.winning_counts[0]:
        return
    why = f"the seats split into {counted(len(chains), 'group')} with no loop of sight inside"
    lucky = (1 - math.prod(1 - goal.chances[seat] for seat in chain) for chain in chains)
    yield Bound(Fraction(sum(lucky)), f"{why}, and within a group right guesses are independent")
    if not game.max_wrong:
        odds = 1 / max(goal.chances) - 1
        yield Bound(len(chains) / (len(chains) + odds), f"{why}, and each fares like one seat")


def _by_first_guess(goal: Goal) -> Iterator[Bound]:
    """However calls are heard, change the hat of the first seat to guess right.

    Either that deal is lost, or someone guesses sooner in it. So from the lost deals, all others
    follow by filling in the last deal of a set that differs in one hat. By linear algebra, that
    takes as many as there are deals without some chosen colour on each seat.
    """
    game = goal.game
    lucky = 1 - math.prod(1 - chance for chance in goal.chances)
    why = "whoever guesses first has heard only passes, and is wrong if its own hat changes"
    if game.score == "right":
        yield Bound(Fraction(game.players - 1 + lucky), why)
    elif goal.winning_counts[0] == game.players or (goal.winning_counts[0] and not game.max_wrong):
        yield Bound(Fraction(lucky), why)


def _chains(goal: Goal) -> list[list[int]]:
    """Split the blind seats greedily into groups within which no knowledge runs in a loop."""
    chains: list[list[int]] = []
    reaches: list[dict[int, int]] = []  # for each member, the hats that it depends on at any remove
    for seat in sorted(goal.blind, key=lambda seat: goal.learns[seat].bit_count()):
        bit = 1 << seat
        for chain, reach in zip(chains, reaches, strict=True):
            mine = goal.learns[seat]
            for member in chain:
                if mine >> member & 1:
                    mine |= reach[member]
            if not mine & bit:
                for member in chain:
                    if reach[member] & bit:
                        reach[member] |= mine
                chain.append(seat)
                reach[seat] = mine
                break
        else:
            chains.append([seat])
            reaches.append({seat: goal.learns[seat]})
    return chains


def _at_least(needed: int, chances: Sequence[Fraction]) -> Fraction:
    """Bound the odds of so many successes in independent tries. It is exact if all are alike."""
    if needed == 1:
        return Fraction(1 - math.prod(1 - chance for chance in chances))
    tries, best = len(chances), max(chances, default=Fraction(0))
    hit, miss = best.numerator, best.denominator - best.numerator
    ways = 0
    for misses in reversed(range(tries - needed + 1)):  # Horner's rule keeps the products small
        ways = ways * miss + math.comb(tries, misses) * hit ** (tries - needed - misses)
    return Fraction(ways * hit**needed, best.denominator**tries)


def _short(value: Fraction) -> str:
    return str(value) if value.denominator < 10**6 else f"about {float(value):.6g}"
