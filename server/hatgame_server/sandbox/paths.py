"""Which of this machine's files a sandbox shows, and which of those it hides again."""

import site
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from hatgame.languages.toolchains import own_files

HEADERS = (Path("/usr/include"), Path("/usr/local/include"))

_PARTS = ("bin", "lib", "lib64", "libexec", "share")
_SYSTEM = (
    *(f"{root}/{part}" for root in ("", "/usr", "/usr/local") for part in _PARTS),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/ssl/openssl.cnf"),
)
_OWN_PACKAGES = ("hatgame", "hatgame_protocol")
_SITES = ("py*/*-packages", "*-packages")


def visible_paths(packages: Iterable[str] = (), tools: Iterable[Path] = ()) -> list[Path]:
    """List all that a seat can read, apart from its own entry."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()}
    python = [path for prefix in prefixes for path in own_files(prefix, "python")]
    java = Path("/etc").glob("java*")
    paths = {*map(Path, _SYSTEM), *python, *java, *_user_site(), *_package_paths(packages), *tools}
    found = sorted(path for path in paths if path.exists())
    return [path for path in found if paths.isdisjoint(path.parents)]


def import_path(packages: Iterable[str]) -> list[Path]:
    roots = [*(path.parent for path in _package_paths(packages)), *_user_site()]
    return list(dict.fromkeys(roots))


def module_paths(modules: Sequence[str], visible: Sequence[Path]) -> list[Path]:
    """Find these modules in every Python that is visible, by every way that leads to them."""
    if not modules:
        return []
    sites = {site for root in visible for pattern in _SITES for site in root.glob(pattern)}
    sites |= {*map(Path, sys.path), *(root.parent for root in visible), *_user_site()}
    found = {path.resolve() for site in sites for path in _modules_in(site, modules)}
    # A folder is often visible twice, as lib and lib64, or as /lib and /usr/lib.
    roots = {root: root.resolve() for root in visible}
    return sorted(
        root / path.relative_to(real)
        for path in found
        for root, real in roots.items()
        if path.is_relative_to(real) and path.exists()
    )


def _modules_in(site: Path, modules: Sequence[str]) -> Iterator[Path]:
    """Yield their sources, bytecode, compiled modules and libraries, such as ortools.libs."""
    wanted: dict[Path, set[str]] = defaultdict(set)
    for *packages, name in (module.split(".") for module in modules):
        wanted[site.joinpath(*packages)].add(name)
        wanted[site.joinpath(*packages, "__pycache__")].add(name)
    for folder, names in wanted.items():
        with suppress(OSError):
            yield from (path for path in folder.iterdir() if path.name.partition(".")[0] in names)


def _user_site() -> list[Path]:
    return [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []


def _package_paths(packages: Iterable[str]) -> list[Path]:
    """Find packages, which an editable install keeps anywhere. None of them is imported."""
    specs = filter(None, map(find_spec, filter(None, [*_OWN_PACKAGES, *packages])))
    places = (spec.submodule_search_locations or [spec.origin or ""] for spec in specs)
    return [Path(place) for each in places for place in each if place]
