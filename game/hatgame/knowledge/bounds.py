"""Arithmetic on numbers that are known only to lie in boxes, some of which have no top.

A number is a polynomial in how far each variable is above the floor of its box, plus a range for
all that is not polynomial. Ranges alone could never show that 2x and x + 9 stay apart for ever.
Bounds may be loose, but are never wrong. Every array has an item for each box, or one for all.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.formulas.arrays import Budget
from hatgame.referees import Flags

Array = NDArray[Any]
Powers = tuple[int, ...]
"""The variables that a term multiplies, in order."""

MOST_POWERS = 6
PRECISIONS = (53, 200, 1200)
"""In bits. The first is that of floats, and the others need Python's slower integers."""
_MOST_TERMS = 64


class TooLargeError(Exception):
    """The next of the `PRECISIONS` is needed."""


@dataclass
class Bounded:
    low: Array
    high: Array
    """With `low`, the range that is added to the terms."""
    size: int
    """No finite number in it, or in its bounds, is larger."""
    terms: Mapping[Powers, Array] = field(default_factory=dict)
    least: Mapping[int, Array] = field(default_factory=dict)
    most: Mapping[int, Array] = field(default_factory=dict)
    """With `least`, and for a truth: it is false unless the variables lie between these."""


class Arithmetic:
    def __init__(self, spans: Mapping[int, Array], boxes: int, bits: int, budget: Budget) -> None:
        """Each variable goes from 0 to its span, or for ever if that is negative."""
        self._dtype = float if bits == PRECISIONS[0] else object
        self._largest = 1 << bits
        # Infinity times 0 must be 0, so a number far beyond any that is allowed stands in for it.
        self.endless = np.array([1 << bits + 64], self._dtype)
        self._beyond = np.array([self._largest], self._dtype)
        self._zero = np.zeros(1, self._dtype)
        self._budget = budget
        self._cost = 6000 + boxes * (3 if self._dtype is float else 80 + bits // 4)
        self._sizes = {variable: max(1, int(span.max())) for variable, span in spans.items()}
        if max(self._sizes.values(), default=0) > self._largest:
            raise TooLargeError
        self._reach: dict[Powers, Array] = {
            (variable,): np.where(span < 0, self.endless, span.astype(self._dtype))
            for variable, span in spans.items()
        }
        self.anything = Bounded(-self.endless, self.endless, 0)
        self.maybe = Bounded(self._zero, self._zero + 1, 1)

    def number(self, values: Array | int, variable: int | None = None) -> Bounded:
        """Give a known number or, with a variable, that much more than it."""
        known = np.array([values], object) if isinstance(values, int) else values
        size = max(int(known.max()), -int(known.min()))
        terms: dict[Powers, Array] = {} if variable is None else {(variable,): self._zero + 1}
        size += 0 if variable is None else self._sizes[variable]
        known = known.astype(self._dtype if size <= self._largest else object)
        return self._checked(known, known, size, terms)

    def ends(self, number: Bounded) -> tuple[Array, Array]:
        if not number.terms:
            return number.low, number.high
        self._budget.spend(self._cost * len(number.terms))
        spreads = [self._spread(powers, factor) for powers, factor in number.terms.items()]
        low = sum((np.minimum(each, 0) for each in spreads), number.low)
        high = sum((np.maximum(each, 0) for each in spreads), number.high)
        return np.maximum(low, -self.endless), np.minimum(high, self.endless)

    def is_finite(self, bounds: Array) -> Flags:
        return np.asarray(bounds <= self._beyond)

    def add(self, one: Bounded, other: Bounded) -> Bounded:
        terms = _collected([*one.terms.items(), *other.terms.items()])
        low = one.low + other.low
        high = low if _is_exact(one) and _is_exact(other) else one.high + other.high
        return self._checked(low, high, one.size + other.size, terms)

    def negative(self, number: Bounded) -> Bounded:
        terms, low = {powers: -factor for powers, factor in number.terms.items()}, -number.high
        return self._checked(low, low if _is_exact(number) else -number.low, number.size, terms)

    def subtract(self, one: Bounded, other: Bounded) -> Bounded:
        return self.add(one, self.negative(other))

    def multiply(self, one: Bounded, other: Bounded) -> Bounded:
        size = max(one.size, 1) * max(other.size, 1)
        degree = sum(max(map(len, each.terms), default=0) for each in (one, other))
        if degree > MOST_POWERS or len(one.terms) * len(other.terms) > _MOST_TERMS:
            return self._product_of_ends(one, other, size)
        pairs = product(*([((), each.low), *each.terms.items()] for each in (one, other)))
        terms = _collected((tuple(sorted(a + b)), x * y) for (a, x), (b, y) in pairs)
        constant = terms.pop(())
        polynomial = self._checked(constant, constant, size, terms)
        if _is_exact(one) and _is_exact(other):
            return polynomial
        exact = (one.low == one.high) & (other.low == other.high)
        return self.pick(exact, polynomial, self._product_of_ends(one, other, size))

    def power(self, base: Bounded, exponent: Bounded) -> Bounded:
        """Bound any power, crudely: it is at least its base, and at least its exponent."""
        (bottom, top), (least, most) = self.ends(base), self.ends(exponent)
        low = np.where((bottom >= 2) & (least >= 1), np.maximum(bottom, least), self._zero)
        self._budget.spend(20 * self._cost)
        pairs = zip(*np.broadcast_arrays(np.maximum(top, 1), np.maximum(most, 0)), strict=True)
        highs = [_small_power(int(a), int(b)) if a <= self._largest else 0 for a, b in pairs]
        size = max(base.size, exponent.size, *highs)
        high = np.array([each or self.endless[0] for each in highs], self._dtype)
        return self.pick(bottom >= 0, self._checked(low, high, size), self.anything)

    def divide(self, one: Bounded, other: Bounded) -> Bounded:
        (low, high), (least, most) = self.ends(one), self.ends(other)
        top = np.where(self.is_finite(high), self._floor(high, np.maximum(least, 1)), self.endless)
        quotient = self._checked(self._floor(low, np.maximum(most, 1)), top, one.size)
        return self.pick((low >= 0) & (least > 0), quotient, self.anything)

    def remainder(self, one: Bounded, other: Bounded) -> Bounded:
        least, most = self.ends(other)
        return self.pick(least > 0, self._checked(self._zero, most - 1, other.size), self.anything)

    def larger(self, one: Bounded, other: Bounded) -> Bounded:
        low, high = self.ends(self.subtract(one, other))
        first, second = low >= 0, high <= 0
        if (first | second).all():
            return self.pick(first, one, other)
        low, high = map(np.maximum, self.ends(one), self.ends(other))
        either = self._checked(low, high, max(one.size, other.size))
        return self.pick(first, one, self.pick(second, other, either))

    def smaller(self, one: Bounded, other: Bounded) -> Bounded:
        return self.negative(self.larger(self.negative(one), self.negative(other)))

    def choose(self, truth: Bounded, then: Bounded, otherwise: Bounded) -> Bounded:
        (low, high), (least, most) = self.ends(then), self.ends(otherwise)
        size = max(then.size, otherwise.size)
        either = self._checked(np.minimum(low, least), np.maximum(high, most), size)
        return self.pick(truth.low > 0, then, self.pick(truth.high > 0, either, otherwise))

    def pick(self, chosen: Flags, then: Bounded, otherwise: Bounded) -> Bounded:
        if chosen.all() or not chosen.any():
            return then if chosen[0] else otherwise
        terms = {
            powers: np.where(chosen, *(each.terms.get(powers, 0) for each in (then, otherwise)))
            for powers in {**then.terms, **otherwise.terms}
        }
        low = np.where(chosen, then.low, otherwise.low)
        exact = _is_exact(then) and _is_exact(otherwise)
        high = low if exact else np.where(chosen, then.high, otherwise.high)
        return self._checked(low, high, max(then.size, otherwise.size), terms)

    def at_most(self, one: Bounded, other: Bounded) -> Bounded:
        return self._not_positive(self.subtract(one, other))

    def equal(self, one: Bounded, other: Bounded) -> Bounded:
        gap = self.subtract(one, other)
        return self.both(self._not_positive(gap), self._not_positive(self.negative(gap)))

    def opposite(self, truth: Bounded) -> Bounded:
        return Bounded(1 - truth.high, 1 - truth.low, 1)

    def both(self, one: Bounded, other: Bounded) -> Bounded:
        least, most = {**one.least, **other.least}, {**one.most, **other.most}
        for variable in one.least.keys() & other.least.keys():
            least[variable] = np.maximum(one.least[variable], other.least[variable])
            most[variable] = np.minimum(one.most[variable], other.most[variable])
        high = one.high * other.high
        for variable in least:
            high = np.where(least[variable] <= most[variable], high, self._zero)
        return replace(self._checked(one.low * other.low, high, 1), least=least, most=most)

    def either(self, one: Bounded, other: Bounded) -> Bounded:
        least, most = {}, {}
        for variable in one.least.keys() | other.least.keys():
            cases = [(each.high > 0, each) for each in (one, other)]
            lows = (np.where(may, t.least.get(variable, 0), self.endless) for may, t in cases)
            highs = (np.where(may, t.most.get(variable, self.endless), 0) for may, t in cases)
            least[variable], most[variable] = reduce(np.minimum, lows), reduce(np.maximum, highs)
        low, high = np.maximum(one.low, other.low), np.maximum(one.high, other.high)
        return replace(self._checked(low, high, 1), least=least, most=most)

    def _not_positive(self, number: Bounded) -> Bounded:
        """Also solve for each variable, taking all the other terms to be as low as they can."""
        low, high = self.ends(number)
        drops = {p: np.minimum(self._spread(p, f), 0) for p, f in number.terms.items()}
        least, most = {}, {}
        for powers, factor in number.terms.items():
            if len(powers) == 1:
                self._budget.spend(2 * self._cost)
                rest = sum((drop for other, drop in drops.items() if other != powers), number.low)
                room = self._floor(-rest, np.maximum(abs(factor), 1))
                least[powers[0]] = np.where(factor < 0, np.maximum(-room, 0), self._zero)
                most[powers[0]] = np.where((factor > 0) & self.is_finite(-rest), room, self.endless)
        surely, possibly = ((each <= 0).astype(self._dtype) for each in (high, low))
        return Bounded(surely, possibly, 1, least=least, most=most)

    def _product_of_ends(self, one: Bounded, other: Bounded, size: int) -> Bounded:
        corners = [a * b for a in self.ends(one) for b in self.ends(other)]
        low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
        return self._checked(np.maximum(low, -self.endless), np.minimum(high, self.endless), size)

    def _spread(self, powers: Powers, factor: Array) -> Array:
        """Give a term's value at the far corner of each box."""
        if powers not in self._reach:
            reach = math.prod(self._reach[variable,] for variable in powers)
            self._reach[powers] = np.minimum(reach, self.endless)
        return np.asarray(factor * self._reach[powers])

    def _floor(self, one: Array, other: Array) -> Array:
        return np.asarray(one // other if self._dtype is object else np.floor(one / other))

    def _checked(
        self, low: Array, high: Array, size: int, terms: Mapping[Powers, Array] | None = None
    ) -> Bounded:
        self._budget.spend(self._cost * (1 + len(terms or ())))
        if size > self._largest:
            raise TooLargeError
        return Bounded(low, high, size, terms or {})


def _small_power(base: int, exponent: int) -> int:
    """Give 0 for a power that is too large to be worth working out."""
    return int(base**exponent) if base.bit_length() * exponent <= PRECISIONS[1] else 0


def _is_exact(number: Bounded) -> bool:
    return number.low is number.high


def _collected(terms: Iterable[tuple[Powers, Array]]) -> dict[Powers, Array]:
    sums: dict[Powers, Array] = {}
    for powers, factor in terms:
        sums[powers] = sums[powers] + factor if powers in sums else factor
    return sums
