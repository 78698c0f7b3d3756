"""Files held in memory, so that they can go to a machine that shares none with this one."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from hatgame.errors import InputError

MAX_BYTES = 64 << 20
MAX_FILES = 10_000
_LONGEST_PATH = 1000  # bytes: it must still fit once it is unpacked into a longer folder
LITTER = frozenset({"__pycache__", "__MACOSX", ".DS_Store", ".git", ".venv", "Thumbs.db"})


def is_litter(name: str) -> bool:
    """A Mac also keeps a file's details in ._NAME, and a folder's icon in Icon."""
    return name in LITTER or name.startswith("._") or name == "Icon\r"


class File(NamedTuple):
    name: str
    """A relative path, with forward slashes."""
    data: bytes
    executable: bool = False
    link: str = ""


class Bundle(NamedTuple):
    files: tuple[File, ...] = ()

    @classmethod
    def of(cls, path: Path, litter: frozenset[str] = LITTER) -> Self:
        """Read one file, or all that a folder holds."""
        if path.is_dir():
            return cls.read(path, _walk(path, path, litter))
        return cls.read(path.parent, [path])

    @classmethod
    def read(cls, folder: Path, paths: Iterable[Path]) -> Self:
        files, room = [], MAX_BYTES
        try:
            for path in paths:
                files.append(file := _read(folder, path, room))
                room -= len(file.data)
                if room < 0 or len(files) > MAX_FILES:
                    limit = f"{MAX_BYTES >> 20} MiB in {MAX_FILES:,} files"
                    raise InputError(f"{path} takes it past the limit of {limit}")
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        return cls(tuple(sorted(files)))

    @property
    def digest(self) -> str:
        listing = [(f.name, hashlib.sha256(f.data).hexdigest(), f.link) for f in self.files]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()

    def unpack(self, folder: Path) -> None:
        """Write the files so that any user can read them: a sandbox may run as another."""
        for name in sorted(folders_of(file.name for file in self.files)):
            (folder / name).mkdir(exist_ok=True)
            (folder / name).chmod(0o755)
        for file in self.files:
            path = folder / file.name
            if file.link:
                path.symlink_to(file.link)
            else:
                path.write_bytes(file.data)
                path.chmod(0o755 if file.executable else 0o644)


def folders_of(names: Iterable[str]) -> set[str]:
    """Name each folder that these files are in, at any depth. The top one is ""."""
    folders: set[str] = set()
    for name in names:
        while (name := name.rpartition("/")[0]) not in folders:
            folders.add(name)
    return folders


def _walk(top: Path, folder: Path, litter: frozenset[str]) -> Iterator[Path]:
    for path in folder.iterdir():
        if len(os.fsencode(path)) - len(os.fsencode(top)) > _LONGEST_PATH:
            raise InputError(f"{top} holds a path of over {_LONGEST_PATH:,} bytes")
        if path.name not in litter:
            inner = path.is_dir() and not path.is_symlink()
            yield from _walk(top, path, litter) if inner else [path]


def _read(folder: Path, path: Path, room: int) -> File:
    name = path.relative_to(folder).as_posix()
    if path.is_symlink():
        # Following it would hand a stranger's code whatever file of ours it names.
        target = Path(os.path.realpath(path))
        if not target.is_relative_to(folder.resolve()):
            raise InputError(f"{path} is a link that leads outside {folder}; replace it by a copy")
        return File(name, b"", link=os.path.relpath(target, path.parent.resolve()))
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file")
    with path.open("rb") as file:
        data = file.read(min(path.stat().st_size, room) + 1)
    return File(name, data, executable=os.access(path, os.X_OK))
