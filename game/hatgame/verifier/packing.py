"""A strategy on its way to a worker, with its files if the worker cannot reach them."""

import atexit
import shutil
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple, Self

from hatgame.bundle import Bundle
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.imports import imported_from
from hatgame.strategy.loading import is_folder, load_strategy

_lock = threading.Lock()
_unpacked: dict[Bundle, Path] = {}


class PackedStrategy(NamedTuple):
    spec: str
    huddle: str
    bundle: Bundle = Bundle()

    def with_files(self) -> Self:
        """Add a loaded strategy's folder, or its file and what it has imported from beside that."""
        where, _, member = self.spec.rpartition(":")
        if not (where and member.isidentifier()):
            where, member = self.spec, ""
        path = Path(where).expanduser()
        if is_folder(self.spec):
            return self._replace(spec=".", bundle=Bundle.of(Path(self.spec).expanduser()))
        if not (path.suffix and path.is_file()):
            return self  # installed, so the worker needs it installed too
        path = path.resolve()
        bundle = Bundle.read(path.parent, {path, *imported_from(path.parent)})
        return self._replace(spec=path.name + (member and f":{member}"), bundle=bundle)

    def load(self, game: Game) -> Strategy:
        spec = str(_unpack(self.bundle) / self.spec) if self.bundle.files else self.spec
        strategy = load_strategy(spec)
        strategy.remember_huddle(game, self.huddle)
        return strategy


def _unpack(bundle: Bundle) -> Path:
    with _lock:
        if bundle not in _unpacked:
            _unpacked[bundle] = folder = Path(tempfile.mkdtemp(prefix="hatgame-")).resolve()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            bundle.unpack(folder)
        return _unpacked[bundle]
