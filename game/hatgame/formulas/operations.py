"""Each operator and function: what it computes, and what is known of its result beforehand."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from hatgame.formulas.kinds import TRUTH, Kind, Span, list_of, number, row_of

MAX_DIGITS = 100
TOO_BIG = f"this could have over {MAX_DIGITS} digits"


class MistakeError(Exception):
    """These arguments can never do. The reader adds the place."""


class Forecast(NamedTuple):
    kind: Kind
    may_fail: bool = False
    """Whether some values of the arguments' kinds have no result, like a division by zero."""
    steps: int = 0
    """The work that it takes, besides reading its arguments and writing its result."""


class Operation(NamedTuple):
    compute: Callable[..., Any]
    forecast: Callable[..., Forecast]
    """From the kinds of the arguments."""
    usage: str = ""
    """How a function is called, to show when it is called wrongly."""


FAILURES = (ArithmeticError, LookupError, TypeError, ValueError)
"""What `compute` raises for arguments that have no result."""


def why_it_failed(error: Exception) -> str:
    match error:
        case ZeroDivisionError():
            return "divides by zero"
        case IndexError():
            return "asks for an item past the end of a list"
        case TypeError() if "NoneType" in str(error):
            return "works with None, which is the call of a seat that passed"
        case TypeError():
            return "puts values of different sorts in order"
    return str(error)


# What arguments must be. None passes for a number or a list, and then fails on that deal.


def _span(kind: Kind) -> Span:
    if kind.text or kind.lengths or (kind.none and not kind.span):
        hint = "; use sum(...), or take one item" if kind.lengths else ""
        raise MistakeError(f"this needs a number, not {kind.noun}{hint}")
    return kind.span or (0, 0)


def items_of(kind: Kind) -> tuple[Kind, Span]:
    if kind.text or kind.span or (kind.none and not kind.lengths):
        hint = "; to count up to a number, use range(...)" if kind.span else ""
        raise MistakeError(f"this needs a list, not {kind.noun}{hint}")
    return kind.item or Kind(), kind.lengths or (0, 0)


def _holds_none(kind: Kind) -> bool:
    return kind.none or bool(kind.item and _holds_none(kind.item))


def _may_not_sort(kind: Kind) -> bool:
    mixed = bool(kind.span) + kind.text + bool(kind.lengths) > 1
    return mixed or kind.none or any(map(_may_not_sort, kind.parts or filter(None, [kind.item])))


def _magnitude(span: Span) -> int:
    return max(map(abs, span))


def _raised(base: int, exponent: int) -> int:
    if base > 1 and exponent > MAX_DIGITS / math.log10(base):
        raise MistakeError(TOO_BIG)
    return int(base**exponent)


# Arithmetic


def _at_the_corners(compute: Callable[[int, int], int]) -> Callable[[Kind, Kind], Forecast]:
    def forecast(left: Kind, right: Kind) -> Forecast:
        results = (compute(*pair) for pair in product(_span(left), _span(right)))
        return Forecast(number(*results), left.none or right.none)

    return forecast


def _add(left: Kind, right: Kind) -> Forecast:
    if not (left.lengths and right.lengths):
        return _at_the_corners(operator.add)(left, right)
    (first, short), (second, more) = items_of(left), items_of(right)
    joined = list_of(first | second, short[0] + more[0], short[1] + more[1])
    kind = row_of(left.parts + right.parts) if left.parts and right.parts else joined
    return Forecast(kind, left.none or right.none)


def _divide(left: Kind, right: Kind) -> Forecast:
    low, high = _span(right)
    divisors = [each for each in (low, high, -1, 1) if each and low <= each <= high] or [1]
    results = (each // divisor for each in _span(left) for divisor in divisors)
    return Forecast(number(*results), low <= 0 <= high or left.none or right.none)


def _remainder(left: Kind, right: Kind) -> Forecast:
    low, high = _span(right)
    return _divide(left, right)._replace(kind=number(min(low + 1, 0), max(high - 1, 0)))


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("raises to a negative power")
    return int(base**exponent)


def _power_of(left: Kind, right: Kind) -> Forecast:
    base, (least, most) = _span(left), _span(right)
    top = max(1, _raised(_magnitude(base), max(most, 0)))
    bottom = -top if base[0] < 0 else _raised(base[0], max(least, 0)) if base[0] else 0
    return Forecast(number(bottom, top), least < 0 or left.none or right.none)


def _absolute(kind: Kind) -> Forecast:
    low, high = _span(kind)
    return Forecast(number(max(low, -high, 0), _magnitude((low, high))), kind.none)


def _negative(kind: Kind) -> Forecast:
    return Forecast(number(*(-each for each in _span(kind))), kind.none)


@lru_cache(maxsize=4096)
def _is_prime(value: int) -> bool:
    return value > 1 and all(value % each for each in range(2, math.isqrt(value) + 1))


def _primality(kind: Kind) -> Forecast:
    return Forecast(TRUTH, kind.none, steps=math.isqrt(max(_span(kind)[1], 0)) // 4)


def _digits(value: int) -> tuple[int, ...]:
    return tuple(map(int, str(abs(value))))


def _digits_of(kind: Kind) -> Forecast:
    shortest, longest = (len(str(each)) for each in _span(_absolute(kind).kind))
    return Forecast(list_of(number(0, 9), shortest, longest), kind.none)


# Comparisons


def _equality(left: Kind, right: Kind) -> Forecast:
    if not left.may_equal(right):
        one, other = (f"a list of {k.item.noun}" if k.item else k.noun for k in (left, right))
        hint = ""
        if left.text != right.text and (left.none or right.none):
            hint = "; a pass is None, and a colour's name needs no quotes"
        elif left.text != right.text and "colour" in (left.meaning, right.meaning):
            hint = "; a colour's name needs no quotes"
        raise MistakeError(f"this compares {one} with {other}, which are never equal{hint}")
    return Forecast(TRUTH)


def _order(left: Kind, right: Kind) -> Forecast:
    return _equality(left, right)._replace(may_fail=_may_not_sort(left | right))


def _membership(value: Kind, values: Kind) -> Forecast:
    return _equality(value, items_of(values)[0])._replace(may_fail=values.none)


# Lists


def _index(values: Kind, index: Kind) -> Forecast:
    (item, (shortest, longest)), (low, high) = items_of(values), _span(index)
    if low >= longest > 0 or high < -longest < 0:
        raise MistakeError(f"this list has no such item; they count from 0 to {longest - 1}")
    may_fail = low < -shortest or high >= shortest or values.none or index.none
    return Forecast(values.at(low) if low == high else item, may_fail)


def _slice(values: tuple[Any, ...], *ends: int | None) -> tuple[Any, ...]:
    if ends[2] == 0:
        raise ValueError("takes a slice in steps of zero")
    return values[slice(*ends)]


def _slice_of(values: Kind, *ends: Kind) -> Forecast:
    item, (shortest, longest) = items_of(values)
    spans = [None if end.none and not end.span else _span(end) for end in ends]
    may_fail = values.none or bool(spans[2] and spans[2][0] <= 0 <= spans[2][1])
    varies = any(span and (end.none or span[0] != span[1]) for span, end in zip(spans, ends))  # noqa: B905
    if varies or may_fail or shortest != longest:
        return Forecast(list_of(item, 0, longest), may_fail)
    kept = range(longest)[slice(*(span and span[0] for span in spans))]
    fixed = row_of([values.parts[index] for index in kept]) if values.parts else None
    return Forecast(fixed or list_of(item, len(kept), len(kept)))


def _range(*ends: int) -> tuple[int, ...]:
    if ends[2:] == (0,):
        raise ValueError("takes a range in steps of zero")
    return tuple(range(*ends))


def _range_of(first: Kind, second: Kind | None = None, third: Kind | None = None) -> Forecast:
    given = [kind for kind in (first, second, third) if kind]
    start, stop = map(_span, (first, second) if second else (number(0), first))
    step = _span(third or number(1))
    may_fail = step[0] <= 0 <= step[1] or any(kind.none for kind in given)
    if step[0] > 0:
        lengths = -((start[1] - stop[0]) // step[1]), -((start[0] - stop[1]) // step[0])
        item = number(start[0], max(start[0], stop[1] - 1))
    else:
        low, high = min(start + stop), max(start + stop)
        lengths, item = (0, high - low), number(low + (step[1] < 0 and stop[0] == low), high)
    return Forecast(list_of(item, *(max(length, 0) for length in lengths)), may_fail)


def _sum_of(values: Kind) -> Forecast:
    item, lengths = items_of(values)
    sums = [each * length for each in _span(item) for length in lengths]
    if values.parts:
        sums = [sum(ends) for ends in zip(*map(_span, values.parts), strict=True)]
    return Forecast(number(*sums), _holds_none(values))


def _product_of(values: Kind) -> Forecast:
    item, (_, longest) = items_of(values)
    low, top = _span(item)[0], max(1, _raised(_magnitude(_span(item)), longest))
    return Forecast(number(-top if low < 0 else min(low, 1), top), _holds_none(values))


def _gcd_of(values: Kind) -> Forecast:
    return Forecast(number(0, _magnitude(_span(items_of(values)[0]))), _holds_none(values))


def _extreme(pick: Callable[[Any], Any]) -> Callable[[tuple[Any, ...]], Any]:
    def compute(values: tuple[Any, ...]) -> Any:
        if not len(values):
            raise ValueError(f"takes the {pick.__name__} of an empty list")
        return pick(values)

    return compute


def _one_of(values: Kind) -> Forecast:
    item, (shortest, _) = items_of(values)
    return Forecast(item, not shortest or values.none or _may_not_sort(item))


def _sorted(values: Kind) -> Forecast:
    may_fail = values.none or _may_not_sort(items_of(values)[0])
    return Forecast(replace(values, parts=(), none=False), may_fail, steps=values.size)


def _length(values: Kind) -> Forecast:
    return Forecast(number(*items_of(values)[1]), values.none)


def _count(values: Kind, value: Kind) -> Forecast:
    return _membership(value, values)._replace(kind=number(0, items_of(values)[1][1]))


def _test_of(values: Kind) -> Forecast:
    return _length(values)._replace(kind=TRUTH)


OPERATORS: Mapping[str, Operation] = {
    "+": Operation(operator.add, _add),
    "-": Operation(operator.sub, _at_the_corners(operator.sub)),
    "*": Operation(operator.mul, _at_the_corners(operator.mul)),
    "//": Operation(operator.floordiv, _divide),
    "%": Operation(operator.mod, _remainder),
    "**": Operation(_power, _power_of),
    "negative": Operation(operator.neg, _negative),
    "not": Operation(operator.not_, lambda kind: Forecast(TRUTH)),
    "==": Operation(operator.eq, _equality),
    "!=": Operation(operator.ne, _equality),
    "<": Operation(operator.lt, _order),
    "<=": Operation(operator.le, _order),
    ">": Operation(operator.gt, _order),
    ">=": Operation(operator.ge, _order),
    "in": Operation(lambda value, values: value in values, _membership),
    "not in": Operation(lambda value, values: value not in values, _membership),
    "index": Operation(operator.getitem, _index),
    "slice": Operation(_slice, _slice_of),
    "list": Operation(lambda *items: items, lambda *kinds: Forecast(row_of(kinds))),
}
FUNCTIONS: Mapping[str, Operation] = {
    "sum": Operation(sum, _sum_of, "sum(values)"),
    "product": Operation(math.prod, _product_of, "product(values)"),
    "min": Operation(_extreme(min), _one_of, "min(values)"),
    "max": Operation(_extreme(max), _one_of, "max(values)"),
    "gcd": Operation(lambda values: math.gcd(*values), _gcd_of, "gcd(values)"),
    "abs": Operation(abs, _absolute, "abs(number)"),
    "prime": Operation(_is_prime, _primality, "prime(number)"),
    "digits": Operation(_digits, _digits_of, "digits(number)"),
    "len": Operation(len, _length, "len(values)"),
    "all": Operation(all, _test_of, "all(values)"),
    "any": Operation(any, _test_of, "any(values)"),
    "distinct": Operation(lambda each: len(set(each)) == len(each), _test_of, "distinct(values)"),
    "sorted": Operation(lambda values: tuple(sorted(values)), _sorted, "sorted(values)"),
    "count": Operation(operator.countOf, _count, "count(values, value)"),
    "range": Operation(_range, _range_of, "range(stop) or range(start, stop, step)"),
}
OPERATIONS = {**OPERATORS, **FUNCTIONS}
