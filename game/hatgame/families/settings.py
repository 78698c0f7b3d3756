"""A family's settings are the parameters of its `generate`, after the first.

Each is read as the type of its annotation, or else of its default.
"""

import hmac
import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from inspect import Parameter
from random import Random
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from hatgame.errors import GameError, InputError, did_you_mean
from hatgame.gamefile import values
from hatgame.gamefile.keys import read_key, standard_key
from hatgame.text import brief

_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


class Range(NamedTuple):
    """Annotates a number with its limits and what it means."""

    low: int
    high: int
    meaning: str


class Setting(NamedTuple):
    name: str
    kind: Any
    default: Any
    limits: Range | None

    def read(self, value: object) -> object:
        if not self.limits:
            return _read(value, self.kind, self.default)
        low, high, _ = self.limits
        if self.kind is int:
            return values.whole(value, low, high)
        if (number := _as_number(value)) is None or not low <= number <= high:
            raise values.invalid(value, f"a number from {low} to {high}")
        return number


def settings_of(generate: Callable[..., object]) -> list[Setting]:
    try:
        signature = inspect.signature(generate, eval_str=True)
    except NameError:  # an annotation names something that is imported only for type checkers
        signature = inspect.signature(generate)
    after_rng = list(signature.parameters.values())[1:]
    return [_setting(each) for each in after_rng if each.kind in _BY_NAME]


def read_settings(generate: Callable[..., object], given: Mapping[str, object]) -> dict[str, Any]:
    """Make the keyword arguments for `generate`, without those that are None or the default."""
    known = {_spelling(setting.name): setting for setting in settings_of(generate)}
    takes_any = inspect.getfullargspec(inspect.unwrap(generate)).varkw
    written: dict[str, object] = {}
    for spelling, value in given.items():
        if (key := _spelling(spelling)) not in known:
            if not takes_any:
                raise _unknown(spelling, [setting.name for setting in known.values()])
            known[key] = Setting(key, None, None, None)
        if known[key].name in written:
            raise InputError(f"{known[key].name} is given twice")
        written[known[key].name] = value
    arguments = {}
    for setting in known.values():
        if written.get(setting.name) is not None:
            if (value := read_key(written, setting.name, None, setting.read)) != setting.default:
                arguments[setting.name] = value
        elif setting.default is Parameter.empty:
            raise InputError(f"the setting {setting.name} has no default, so it must be given")
    return arguments


def rng_for(seed: bytes, arguments: Mapping[str, object]) -> Random:
    """Mix the settings in, or a line of 12 would give away how the line of 24 begins."""
    return Random(hmac.digest(seed, repr(sorted(arguments.items())).encode(), "sha256"))


def _setting(parameter: Parameter) -> Setting:
    kind, limits = parameter.annotation, None
    if get_origin(kind) is Annotated:
        kind, *notes = get_args(kind)
        limits = next((note for note in notes if isinstance(note, Range)), None)
    if kind is Parameter.empty or isinstance(kind, str):
        kind = type(parameter.default)
    return Setting(parameter.name, kind, parameter.default, limits)


def _spelling(name: str) -> str:
    return standard_key(name) or values.word(name).replace("-", "_")


def _unknown(spelling: str, names: list[str]) -> InputError:
    hint = did_you_mean(spelling, names)
    choice = f"its settings are {', '.join(names)}" if names else "it has none"
    return InputError(f"unknown setting {brief(spelling)}{hint}; {choice}")


def _read(value: object, kind: Any, default: Any = None) -> object:
    if kind is bool:
        return values.flag(value)
    if kind is str:
        return values.text(value, 2000)
    if kind is int:
        if (whole := values.as_whole(value)) is None:
            raise values.invalid(value, "a whole number")
        return whole
    if kind is float:
        if (number := _as_number(value)) is None:
            raise values.invalid(value, 'a number, such as 3, 0.25 or "1/3"')
        return number
    if (sequence := get_origin(kind) or kind) in (list, tuple):
        examples = default if isinstance(default, list | tuple) else ()
        kinds = (set(get_args(kind)) - {...}) or set(map(type, examples))
        inner = kinds.pop() if len(kinds) == 1 else None
        return sequence(values.items(value, lambda item: _read(item, inner)))
    return _plain(value)


def _as_number(value: object) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    with suppress(GameError):
        return float(values.weight(value))
    return None


def _plain(value: object) -> object:
    """hatgame reads 0.5 as a Decimal, which a family could not multiply by a float."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return float(value) if isinstance(value, Decimal) else value
