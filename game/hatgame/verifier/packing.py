"""A strategy on its way to a worker, with its files if the worker cannot reach them."""

import atexit
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from hatgame.strategy.imports import imported_from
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
        bundle = Bundle.read(path.parent, {path, *imported_from(path.parent)})
        return cls(path.name + (member and f":{member}"), bundle)


def unpack(team: Sequence[PackedStrategy]) -> list[str]:
    """Return specs that this process can load."""
    bundles = {each.bundle for each in team if each.bundle.files}
    with _lock:
        for bundle in bundles - _unpacked.keys():
            _unpacked[bundle] = folder = Path(tempfile.mkdtemp(prefix="hatgame-")).resolve()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            bundle.unpack(folder)
    return [str(_unpacked[bundle] / spec) if bundle.files else spec for spec, bundle in team]
