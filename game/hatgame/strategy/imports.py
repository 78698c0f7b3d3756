"""Give each copy of a bot its own copies of the modules that it imports from beside it.

Python has one `sys.modules` for a process, and swapping it between calls cannot work while bots
think on threads. So a bot's code runs with an `__import__` of its own, which follows that code
wherever and whenever it runs. The standard library and installed packages stay shared.
"""

import builtins
import importlib
import os
import sys
import threading
from collections import Counter, UserDict, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, resolve_name
from itertools import count, takewhile
from pathlib import Path
from pkgutil import get_importer
from types import CodeType, ModuleType
from typing import Any

from hatgame.strategy import stand_ins

_PREFIX = stand_ins.PACKAGE + "."
_copies = count()
_files: set[str] = set()


def imported_from(folder: Path) -> set[Path]:
    """List the files under a folder that bots in this process have imported."""
    paths = map(Path, _files.copy())
    return {path for path in paths if path.is_relative_to(folder) and path.is_file()}


class Barrier:
    """Refuses the imports that a tournament bars. Its sandbox also hides their files."""

    def __init__(self, barred: Sequence[str]) -> None:
        self._barred = barred

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._barred:
            raise ImportError(f"{name} is barred: this tournament has solver = false", name=name)


class Importer:
    """One copy of a bot: its modules, by the names that it imports them by, and its `sys.path`."""

    def __init__(self, folder: Path) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._folder = str(folder)
        self._host_path = list(sys.path)
        # Last, so that a bot named random.py does not hide the standard library's.
        self._sys = _Overlay(sys, path=[*sys.path, self._folder], modules=_Modules(self.modules))
        self._importlib = _Overlay(importlib, import_module=self.import_module, reload=self._reload)
        self._builtins = vars(builtins) | {"__import__": self._import, stand_ins.OWNER: self}
        self._locks: dict[str, threading.RLock] = defaultdict(threading.RLock)
        self._owned: dict[tuple[str, ...], bool] = {}

    def run(self, code: CodeType) -> ModuleType:
        """Run the bot's own file."""
        module = ModuleType(f"hatgame_strategy_{next(_copies)}")
        module.__file__ = code.co_filename
        self._register(module.__name__, module)
        exec(code, vars(module))
        return module

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        name = resolve_name(name, package).removeprefix(_PREFIX)
        if self.owns(name):
            return self._load(name)
        return self._as_seen(importlib.import_module(name))

    def owns(self, name: str) -> bool:
        """Whether a module is the bot's own, rather than shared by the whole process."""
        top = name.partition(".")[0]
        if top in self.modules:
            return True
        if (key := (top, *self._sys.path)) not in self._owned:
            self._owned[key] = self._is_own(top)
        return self._owned[key]

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = None,
        level: int = 0,
    ) -> ModuleType:
        if level:
            name = resolve_name("." * level + name, (globals or {}).get("__package__"))
        own = name.removeprefix(_PREFIX)
        if not self.owns(own):
            return self._as_seen(builtins.__import__(name, globals, locals, fromlist or ()))
        module = self._load(own)
        if fromlist:
            self._load_members(own, fromlist)
            return module
        if fromlist is not None:  # no statement, but C code such as pickle: it reads sys.modules
            stand_ins.publish(name, module)
        return self._load(own.partition(".")[0])

    def _as_seen(self, shared: ModuleType) -> ModuleType:
        if stand_ins.is_for_helper(shared):  # it is there for some other bot
            raise ModuleNotFoundError(f"No module named {shared.__name__!r}", name=shared.__name__)
        return self._sys if shared is sys else self._importlib if shared is importlib else shared

    def _is_own(self, name: str) -> bool:
        spec = _find(name, self._folders())
        if spec is None or name == "__main__" or name.partition("_")[0] == "hatgame":
            return False
        if spec.loader is None:  # a mere folder, which yields to a real package anywhere
            return name not in sys.stdlib_module_names and not _is_importable(name)
        if name in sys.stdlib_module_names or _find(name, filter(_holds_packages, sys.path)):
            ahead = takewhile(lambda entry: entry not in self._host_path, self._sys.path)
            return name not in sys.modules and _find(name, ahead) is not None
        return True

    def _folders(self) -> list[str]:
        """List the bot's folder, and any that it has added to its `sys.path`."""
        added = list(Counter(self._sys.path) - Counter(self._host_path))
        installed = [entry for entry in added if entry != self._folder and _holds_packages(entry)]
        # Compiled packages such as numpy cannot be loaded twice, so what pip put there is shared.
        sys.path += [entry for entry in installed if entry not in sys.path]
        return [entry for entry in added if entry not in installed]

    def _load(self, name: str) -> ModuleType:
        parent_name, _, child = name.rpartition(".")
        parent = self._load(parent_name) if parent_name else None
        with self._locks[name]:
            if name in self.modules:
                return self.modules[name]
            folders = getattr(parent, "__path__", ()) if parent else self._folders()
            if (spec := _find(_PREFIX + name, folders)) is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            self._register(name, module := module_from_spec(spec))
            try:
                _execute(module)
            except BaseException:
                del self.modules[name]
                raise
            if parent:
                setattr(parent, child, module)
            return module

    def _load_members(self, name: str, members: Iterable[str]) -> None:
        """Load the submodules among the names that `from package import ...` asks for."""
        package = self.modules[name]
        if not hasattr(package, "__path__"):
            return
        for member in getattr(package, "__all__", ()) if "*" in members else members:
            if not hasattr(package, member) and _find(member, package.__path__):
                self._load(f"{name}.{member}")

    def _register(self, name: str, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        self.modules[name] = module
        stand_ins.publish(module.__name__, module)

    def _reload(self, module: ModuleType) -> ModuleType:
        if module not in self.modules.values():
            return importlib.reload(module)
        _execute(module)
        return module


class _Overlay(ModuleType):
    """A shared module as one bot sees it, with a few attributes of the bot's own."""

    def __init__(self, shared: ModuleType, **own: object) -> None:
        vars(self).update(own, __name__=shared.__name__, __wrapped__=shared)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            vars(self)[name] = value
        else:
            setattr(self.__wrapped__, name, value)


class _Modules(UserDict[str, ModuleType]):
    """`sys.modules`, in which a bot can also look its own modules up."""

    def __init__(self, own: Mapping[str, ModuleType]) -> None:
        self.data, self._own = sys.modules, own

    def __getitem__(self, name: str) -> ModuleType:
        return self._own[name] if name in self._own else self.data[name]


def _execute(module: ModuleType) -> None:
    spec = module.__spec__
    if spec and spec.loader and spec.origin:
        _files.add(spec.origin)
        spec.loader.exec_module(module)


def _find(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    """Search as Python does, but without consulting `sys.modules` for a parent."""
    portions: list[str] = []
    for folder in folders:
        finder = get_importer(os.path.realpath(folder))
        if spec := finder and finder.find_spec(name):
            if spec.loader:
                return spec
            portions += spec.submodule_search_locations or ()
    namespace = ModuleSpec(name, None)
    namespace.submodule_search_locations = portions
    return namespace if portions else None


@cache
def _holds_packages(folder: str) -> bool:
    """Whether an installer has put packages in this folder."""
    path = Path(folder)
    return path.name in ("site-packages", "dist-packages") or any(path.glob("*.dist-info"))


def _is_importable(name: str) -> bool:
    """Whether the process can import something by this name that is more than a user's folder."""
    specs = (each.find_spec(name, None) for each in sys.meta_path if each is not stand_ins.FINDER)
    real = any(spec and spec.origin for spec in specs)
    return real or _find(name, filter(_holds_packages, sys.path)) is not None
