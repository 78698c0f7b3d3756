"""Each module here is a family. Its docstring, of one line, is what users are shown."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType


def built_in_families() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(__path__))


def built_in_module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}")
