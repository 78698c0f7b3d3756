"""Find the random generators that a strategy can reach, and tell whether it has used one."""

import gc
import random
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_MOST_OBJECTS = 5000
_MOST_FROM_ONE = 200


class Generators:
    def __init__(self, *, alone: bool = True) -> None:
        """Unless the strategy is `alone` in its process, a draw from `random` proves nothing."""
        self._alone = alone
        self._states: list[tuple[Callable[[], object], object]] = []
        self._stateless = False
        self._watch(random.getstate)
        self._watch(partial(_legacy_state, np.random))

    def add(self, functions: list[Any]) -> None:
        """Search outwards from these functions, through their own modules' code and data."""
        homes = {getattr(function, "__module__", None) for function in functions}
        waiting, seen = deque(functions), set[int]()
        while waiting and len(seen) < _MOST_OBJECTS + len(functions):
            if id(value := waiting.popleft()) in seen:
                continue
            seen.add(id(value))
            if value is secrets or isinstance(value, random.SystemRandom):
                self._stateless = True
            elif isinstance(value, random.Random):
                self._watch(value.getstate)
            elif isinstance(value, np.random.RandomState):
                self._watch(partial(_legacy_state, value))
            elif isinstance(value, np.random.Generator):
                self._watch(partial(_state, value))
            else:
                waiting += islice(filter(gc.is_tracked, _parts(value, homes)), _MOST_FROM_ONE)

    def used(self) -> bool:
        return self._stateless or any(read() != state for read, state in self._states)

    def _watch(self, read: Callable[[], object]) -> None:
        if self._alone or read != random.getstate:
            self._states.append((read, read()))


def _parts(value: object, homes: set[str | None]) -> Iterable[object]:
    foreign = isinstance(value, FunctionType | type) and value.__module__ not in homes
    if foreign or isinstance(value, ModuleType):
        return ()
    if isinstance(value, FunctionType):
        named = [item for name, item in value.__globals__.items() if not name.startswith("__")]
        return [value.__closure__, value.__defaults__, vars(value), *named]
    return gc.get_referents(value)


def _state(generator: np.random.Generator) -> object:
    return str(generator.bit_generator.state)


def _legacy_state(generator: Any) -> object:
    _, key, *rest = generator.get_state()
    return key.tobytes(), rest
