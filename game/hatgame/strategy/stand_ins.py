"""Let libraries find a bot's modules by name, although every copy of the bot has its own.

`pickle`, `dataclasses` and `typing` look a class's module up in `sys.modules`. What they find there
is a stand-in, which answers for whichever bot is on the call stack. All copies of a helper have one
name, `hatgame_bot.helper`, so that what one copy pickles, another reads into its own classes.
"""

import sys
import weakref
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    from importlib.abc import Loader

PACKAGE = "hatgame_bot"
OWNER = "__hatgame_owner__"
"""The key, in the builtins of a bot's code, of the `Owner` of that code."""

_latest: dict[str, Callable[[], ModuleType | None]] = {}
"""Answers where no bot is on the stack, as in the threads of a process pool."""


class Owner(Protocol):
    modules: dict[str, ModuleType]

    def owns(self, name: str) -> bool: ...

    def import_module(self, name: str) -> ModuleType: ...


def publish(name: str, module: ModuleType) -> None:
    """Put a stand-in under this name, unless the program itself has a module there."""
    if FINDER not in sys.meta_path:
        sys.meta_path.append(FINDER)
        sys.modules[PACKAGE] = _StandIn(PACKAGE)
    _latest[name] = weakref.ref(module)  # a server's house loads copies without end
    sys.modules.setdefault(name, _StandIn(name))


def is_for_helper(module: ModuleType) -> bool:
    return type(module) is _StandIn and module.__name__ != PACKAGE


class _StandIn(ModuleType):
    def __getattribute__(self, attribute: str) -> Any:
        name = super().__getattribute__("__name__")
        if attribute == "__name__":
            return name
        if attribute == "__path__":
            return []  # leaves its submodules to our finder
        # Tools that scan every module ask for the likes of __file__, which must not run a helper.
        wanted = attribute == "__spec__" or not attribute.startswith("__")
        module = _resolve(name, load=wanted)
        return getattr(module, attribute) if module else super().__getattribute__(attribute)

    def __setattr__(self, attribute: str, value: object) -> None:
        # Python's importer sets dunders and submodules, and the real module has its own.
        if not attribute.startswith("__") and type(value) is not _StandIn:
            setattr(_resolve(self.__name__, load=True), attribute, value)


class _Finder:
    """Finds a bot's helper for a library that imports it on the bot's behalf, as `joblib` does."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        owner = _caller()
        return (
            ModuleSpec(name, cast("Loader", self)) if owner and owner.owns(_short(name)) else None
        )

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, stand_in: ModuleType) -> None:
        if module := _resolve(stand_in.__name__, load=True):
            publish(stand_in.__name__, module)


FINDER = _Finder()


def _resolve(name: str, *, load: bool) -> ModuleType | None:
    owner = _caller()
    if owner is None:
        return _latest[name]() if name in _latest else None
    if load and owner.owns(_short(name)):
        return owner.import_module(name)
    return owner.modules.get(_short(name))


def _caller() -> Owner | None:
    frame: FrameType | None = sys._getframe()
    while frame and OWNER not in frame.f_builtins:
        frame = frame.f_back
    return frame.f_builtins[OWNER] if frame else None


def _short(name: str) -> str:
    return name.removeprefix(f"{PACKAGE}.")
