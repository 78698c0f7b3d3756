"""Bounds from counting arguments, quick at any size.

Each holds for every strategy without a coin. A coin only picks one of those, so the bounds on the
average hold with it too.

The arguments are that a seat which learns nothing of its own hat guesses by luck; that seats with
no loop of sight among them are right independently; that the first to guess has heard only passes;
that a seat which few see cannot help towards a sure win; that in a pass game, seats which do not
see each other do no better than one; and van Wee's bound for an even number of players.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from hatgame.plans.wording import seats
from hatgame.solver import scope
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.noise import fewest_wrong
from hatgame.text import counted

_MOST_SPELT = 10**6
_FEW_SEE = (
    "a seat is no help towards a sure win if nobody sees it, or if only one other sees it and it "
    "may wear three or more colours"
)


def counting_bound(goal: Goal) -> Bound:
    easier = _eased(goal)
    bounds = [rounded(easier, bound) for bound in _bounds(easier)]
    bounds += [rounded(goal, bound) for bound in _by_noise(goal)]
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
        others = f", and the rest can add at most {told}"
        yield Bound(blind + told, why + others * bool(told))
    elif (needed := min(goal.winning_counts, default=0) - told) > 0:
        need = f"{needed + told} right" + f", of which the rest can supply only {told}" * bool(told)
        yield Bound(blind / needed, f"{why}, and a win needs {need}")


def from_core(goal: Goal, bound: Bound) -> Bound:
    dropped = seats([seat for seat in range(goal.game.players) if seat not in goal.core])
    why = f"{_FEW_SEE}, which rules out {dropped}; in the game that is left, {bound.reason}"
    return Bound(bound.value, why)


def from_merged(merged: Goal, bound: Bound) -> Bound:
    left = merged.game.players
    why = "seats that do not see each other do no better together than one seat does alone"
    smaller = f"so the odds are at most those of {left} players who all see each other"
    return Bound(bound.value, f"{why}, {smaller}; for those, {bound.reason}")


def rounded(goal: Goal, bound: Bound) -> Bound:
    """Round down to a score that a strategy could have."""
    value, reason = bound
    if goal.worst and value.denominator > 1:
        return Bound(Fraction(math.floor(value)), f"{reason}, {_some_deal(goal, value)}")
    if goal.independent and scope.CLASSIC.covers(goal.game):
        whole = Fraction(most := math.floor(value * goal.all_odds), goal.all_odds)
        if whole < value and goal.even and goal.game.score == "win" and goal.all_odds < _MOST_SPELT:
            reason += f"; that allows {most:,} wins in the {goal.all_odds:,} deals"
        value = whole
    return Bound(value, reason)


def _some_deal(goal: Goal, mean: Fraction) -> str:
    if goal.game.score == "right":
        return f"so on some deal at most {math.floor(mean)} are right"
    return f"so the odds of winning are at most {short_fraction(mean)}"


def _bounds(goal: Goal) -> Iterator[Bound]:
    game = goal.game
    if game.score == "right":
        yield Bound(Fraction(game.players), f"there are only {game.players} seats to be right")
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
        yield Bound(Fraction(0), f"{_FEW_SEE}, and that rules out every seat in turn")
    elif len(goal.core) < game.players:
        yield from_core(goal, counting_bound(goal.among(goal.core)))


def _by_noise(goal: Goal) -> Iterator[Bound]:
    if wrong := fewest_wrong(goal):
        wrong += sum(1 - goal.chances[seat] for seat in goal.blind)
        why = (
            "a guess that may be misheard can carry only so much (Fano's inequality), so the mean "
            f"number wrong in a round is at least {short_fraction(wrong)}"
        )
        yield from from_mean_right(goal, goal.game.players - wrong, 0, why)


def _by_blind_guesses(goal: Goal) -> Iterator[Bound]:
    """A seat that learns nothing of its own hat can do no better than its likeliest colour."""
    game, blind = goal.game, len(goal.blind)
    if not blind:
        return
    told, chances = game.players - blind, [goal.chances[seat] for seat in goal.blind]
    mean = sum(chances, Fraction(0))
    why = f"{_blind(goal)}, so whatever the plan "
    why += at_most("it" if blind == 1 else "they", goal.blind, mean)
    yield from from_mean_right(goal, mean, told, why)
    if game.score == "right":
        return
    # Among blind seats, wrong guesses outnumber right ones by `odds`. Wins have too few to keep
    # up that ratio, so losses must make up for them, and each can hold only so many.
    needed, odds = goal.winning_counts[0] - told, 1 / max(chances) - 1
    if (shortfall := odds * needed - game.max_wrong) > 0:
        losses, spare = Fraction(shortfall, blind), f"at most {game.max_wrong}"
        why = (
            f"{_blind(goal)}, so at best, over all deals, "
            f"{_ratio(odds, ('wrong guess', 'wrong guesses'), 'right one')}; a win needs "
            f"{needed}{' of them' * bool(told)} right and {spare if game.max_wrong else 'none'} "
            f"wrong, and a lost deal can hold only {blind} wrong guesses, so "
            f"{_ratio(losses, ('loss', 'losses'), 'win')}"
        )
        yield Bound(1 / (1 + losses), why)
    if not game.may_pass and (misses := blind - goal.winning_counts[-1]) > 0:
        odds_by_seat = (goal.weights[seat] for seat in goal.blind)
        wrong = sum(1 - Fraction(min(each), sum(each)) for each in odds_by_seat)
        why = f"{_blind(goal)}, so they average at most {short_fraction(Fraction(wrong))} wrong"
        yield Bound(Fraction(wrong, misses), f"{why}, and a win needs {misses} of them wrong")
    two_colours = goal.even and set(game.seat_colours) == {2}
    if two_colours and not (told or game.max_wrong or game.players % 2) and needed and goal.silent:
        yield Bound(
            1 - Fraction(1, game.players),
            "whoever is right in a won deal is wrong if its own hat changes, so each won deal is "
            "one hat away from a lost one; with an even number of players, that takes at least "
            f"1 lost deal in {game.players} (van Wee's bound)",
        )


def _by_chains(goal: Goal) -> Iterator[Bound]:
    """In a chain, each seat learns only of the hats before its own, so all guess by luck alone."""
    game, chains = goal.game, _chains(goal)
    if not chains:
        return
    longest = [seat for seat in max(chains, key=len) if game.seat_colours[seat] > 1]
    others = game.players - len(longest)
    why = (
        f"{seats(sorted(longest))} can be taken in an order in which none learns of its own hat or "
        "a later one, so each can be given a hat that it does not guess"
    )
    why = why if longest[1:] else f"{_blind(goal, longest)}, and can be given one it does not guess"
    if game.score == "right":
        if goal.worst:
            yield Bound(Fraction(others), why)
        return
    if (needed := goal.winning_counts[0] - others) > 0:
        luck = _at_least(needed, [goal.chances[seat] for seat in longest])
        yield Bound(luck, f"{why}; a win needs {needed} of them to be right by luck alone")
    if len(goal.blind) < game.players or not goal.winning_counts[0]:
        return
    why = f"the seats split into {counted(len(chains), 'group')} with no loop of sight inside any"
    lucky = (1 - math.prod(1 - goal.chances[seat] for seat in chain) for chain in chains)
    yield Bound(
        Fraction(sum(lucky)), f"{why}, and in such a group each seat is right only by its own luck"
    )
    if not game.max_wrong:
        odds = 1 / max(goal.chances) - 1
        yield Bound(
            len(chains) / (len(chains) + odds),
            f"{why}, and such a group does no better than a single seat",
        )


def _by_first_guess(goal: Goal) -> Iterator[Bound]:
    """However calls are heard, change the hat of the first seat to guess right.

    Either that deal is lost, or someone guesses sooner in it. So from the lost deals, all others
    follow by filling in the last deal of a set that differs in one hat. By linear algebra, that
    takes as many as there are deals without some chosen colour on each seat.
    """
    game = goal.game
    lucky = 1 - math.prod(1 - chance for chance in goal.chances)
    why = (
        "whoever guesses first has heard only passes, and would be wrong if its own hat were "
        "changed; that forces a wrong guess, or no guess at all, with odds of at least "
        + short_fraction(1 - Fraction(lucky))
    )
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


def _blind(goal: Goal, some: Sequence[int] = ()) -> str:
    some = some or goal.blind
    if len(some) == goal.game.players:
        return f"none of the {len(some)} seats can learn anything about its own hat"
    return (
        f"{seats(some)} can learn nothing about {'their own hats' if some[1:] else 'its own hat'}"
    )


def at_most(who: str, some: Sequence[int], mean: Fraction) -> str:
    if some[1:]:
        return f"{who} average at most {short_fraction(mean)} right"
    return f"{who} is right with odds of at most {short_fraction(mean)}"


def _ratio(ratio: Fraction, forms: tuple[str, str], per: str) -> str:
    count, every = ratio.as_integer_ratio() if ratio.denominator < _MOST_SPELT else (ratio, 1)
    there = (
        f"there is 1 {forms[0]}"
        if count == 1
        else f"there are {short_fraction(Fraction(count))} {forms[1]}"
    )
    return f"{there} for every {counted(every, per) if every > 1 else per}"


def short_fraction(value: Fraction) -> str:
    return str(value) if value.denominator < _MOST_SPELT else f"about {float(value):.6g}"
