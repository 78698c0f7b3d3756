"""What samples can and cannot show, at 95% confidence."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import NormalDist
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
T = TypeVar("T")

Z = NormalDist().inv_cdf(0.975)


def for_share(hits: int, samples: int) -> Interval:
    """Wilson's interval, which stays honest when nearly all or hardly any samples are hits."""
    centre = (hits + Z**2 / 2) / (samples + Z**2)
    half = Z * math.sqrt(hits * (samples - hits) / samples + Z**2 / 4) / (samples + Z**2)
    return (centre - half if hits else 0.0), (centre + half if hits < samples else 1.0)


def for_mean(spread: Sequence[int]) -> Interval:
    """The normal interval for a count, given how many samples had each value.

    A value rarer than about 3 in N may well not have come up in N samples, so the interval
    also allows for that many at either end of the range.
    """
    samples, most = sum(spread), len(spread) - 1
    mean = sum(value * count for value, count in enumerate(spread)) / samples
    squares = sum((value - mean) ** 2 * count for value, count in enumerate(spread))
    half, unseen = Z * math.sqrt(squares) / samples, min(1, 3 / samples)
    below, above = math.hypot(half, unseen * mean), math.hypot(half, unseen * (most - mean))
    return max(0.0, mean - below), min(float(most), mean + above)


def differ(one: NDArray[np.integer], other: NDArray[np.integer]) -> bool:
    """Whether two strategies' scores on the same deals differ by more than luck would explain.

    If neither is better, each deal's gap is as likely to go either way. For wins and losses this
    is McNemar's test, with its correction for continuity.
    """
    gaps = one.astype(np.int64) - other
    return bool(abs(gaps.sum()) - 1 > Z * math.sqrt(gaps @ gaps))


def shared_ranks(best_first: Sequence[T], really_differ: Callable[[T, T], bool]) -> Iterator[int]:
    """Rank from 1. Those that cannot be told from the best among them share its rank."""
    leader = 0
    for index, each in enumerate(best_first):
        if really_differ(best_first[leader], each):
            leader = index
        yield leader + 1
