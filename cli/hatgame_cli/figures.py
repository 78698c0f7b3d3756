"""Figures in words, so that each says what it is: exact, or sampled."""

import math
from fractions import Fraction

from hatgame.verifier.verdict import Verdict

_LONGEST_FRACTION = 10**15


def decimal(value: float) -> str:
    """Round to four digits or so, but never turn "nearly" into a whole number."""
    gap = abs(value - round(value))
    if 0 < value < 1e-6:
        return f"{value:.2g}"
    places = max(4 if value < 1 else 3, 1 - math.floor(math.log10(gap))) if gap else 0
    return f"{value:.{places}f}".rstrip("0") if places else f"{value:.0f}"


def percent(value: float) -> str:
    scaled = 100 * value
    edge = min(scaled, 100 - scaled)
    places = max(2, -math.floor(math.log10(edge))) if edge > 0 else 0
    return (f"{scaled:.{places}f}".rstrip("0").rstrip(".") if places else f"{scaled:.0f}") + "%"


def fraction(value: Fraction) -> str:
    """Write an exact number: in full if it is short enough to read."""
    if value.denominator < _LONGEST_FRACTION:
        return str(value)
    near = float(value)
    return f"just under {near:g}" if near > value and near.is_integer() else f"about {near!r}"


def win(verdict: Verdict) -> str:
    if not verdict.exact:
        return percent(verdict.win)
    exact = verdict.exact.win
    if exact.denominator == 1:
        return percent(verdict.win)
    return f"{fraction(exact)} ({percent(verdict.win)})" if verdict.win < 1 else fraction(exact)


def mean_right(verdict: Verdict) -> str:
    if not verdict.exact:
        return decimal(verdict.mean_right)
    exact = verdict.exact.mean_right
    return fraction(exact) + ("" if exact.denominator == 1 else f" ({decimal(verdict.mean_right)})")


def interval(verdict: Verdict) -> str:
    write = percent if verdict.game.score == "win" else decimal
    return " to ".join(map(write, verdict.interval or ()))


def deal(hats: tuple[int, ...]) -> str:
    return ",".join(map(str, hats))
