"""Refuse a function that could never be asked, before it sits down and forfeits every round."""

import inspect
from collections.abc import Callable
from weakref import WeakKeyDictionary

from hatgame.errors import StrategyError
from hatgame.text import brief

ARGUMENTS = {
    "guess": ("view",),
    "setup": ("game", "seat"),
    "huddle": ("game",),
    "deal": ("game", "history"),
}
# Every seat of a built-in strategy has the same function, and reading a signature is slow.
_FIT: WeakKeyDictionary[object, str] = WeakKeyDictionary()


def takes(function: Callable[..., object], arguments: tuple[str, ...]) -> bool:
    try:
        # A decorator may supply some of the arguments of what it wraps.
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # compiled code may not say what it takes
        pass
    return True


def has_parameter(function: Callable[..., object], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:
        return False


def require_fit(function: object, role: str) -> None:
    """Require something that can serve in one of those roles."""
    plain = inspect.isfunction(function)
    if plain and _FIT.get(function) == role:
        return
    wanted = f"{role}({', '.join(ARGUMENTS[role])})"
    if not callable(function):
        raise StrategyError(f"{wanted} must be a function, not {brief(function)}")
    if role == "guess" and inspect.isclass(function) and not issubclass(function, int):
        raise StrategyError(f"{wanted} must be a function, not the class {function.__name__}")
    bodies = (function, type(function).__call__)
    if any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in bodies):
        raise StrategyError("use plain def, not async def: each seat has a thread of its own")
    if any(map(inspect.isgeneratorfunction, bodies)):
        raise StrategyError(f"{wanted} must use return, not yield")
    if not takes(function, ARGUMENTS[role]):
        raise StrategyError(f"it is called as {wanted}, but is defined as {spelled(function)}")
    if plain:
        _FIT[function] = role


def spelled(function: Callable[..., object]) -> str:
    """Write a function as its definition begins, with `self` if it is a method."""
    plain = getattr(function, "__func__", function)
    signature = inspect.signature(plain, follow_wrapped=False)
    bare = [p.replace(annotation=p.empty, default=p.empty) for p in signature.parameters.values()]
    return f"{getattr(plain, '__name__', type(plain).__name__)}{inspect.Signature(bare)}"
