"""A strategy on its way to a worker, with its files if the worker cannot reach them."""

import atexit
import shutil
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from hatgame.verifier.bundle import Bundle

_lock = threading.Lock()
_unpacked: dict[Bundle, Path] = {}


class PackedStrategy(NamedTuple):
    spec: str
    bundle: Bundle = Bundle()

    @classmethod
    def of(cls, spec: str) -> Self:
        """Pack a loaded strategy's file, and the modules that it has imported from beside it."""
        where, _, member = spec.rpartition(":")
        if not (where and member.isidentifier()):
            where, member = spec, ""
        path = Path(where).expanduser()
        if not (path.suffix and path.is_file()):
            return cls(spec)  # installed, so the worker needs it installed too
        path = path.resolve()
        modules = _modules_from(path.parent)
        bundle = Bundle.read(path.parent, {path, *modules.values()})
        return cls(path.name + (member and f":{member}"), bundle)


def unpack(team: Sequence[PackedStrategy]) -> list[str]:
    """Return specs that this process can load."""
    bundles = {each.bundle for each in team if each.bundle.files}
    with _lock:
        for bundle in bundles - _unpacked.keys():
            _unpacked[bundle] = folder = Path(tempfile.mkdtemp(prefix="hatgame-")).resolve()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            bundle.unpack(folder)
        # A cluster outlives a job, and must not answer with an earlier job's modules.
        for bundle, folder in _unpacked.items():
            if bundles and bundle not in bundles and str(folder) in sys.path:
                sys.path.remove(str(folder))
                for name in _modules_from(folder):
                    del sys.modules[name]
    return [str(_unpacked[bundle] / spec) if bundle.files else spec for spec, bundle in team]


def _modules_from(folder: Path) -> dict[str, Path]:
    """Find the modules that were imported with this folder as their root."""
    found = {}
    for name, module in sys.modules.copy().items():
        stem = folder.joinpath(*name.split("."))
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        if name != "__main__" and file in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            found[name] = file
    return found
