"""A bundle as a zip, and a stranger's zip as a bundle."""

import io
import stat
import unicodedata
import zlib
from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from hatgame.bundle import Bundle, File, folders_of, is_litter
from hatgame.errors import InputError
from hatgame.text import brief, printable

MAX_ZIPPED = 5 << 20
MAX_UNZIPPED = 20 << 20
MAX_FILES = 1000
LIMIT = (
    f"a submission may take {MAX_ZIPPED >> 20} MiB as it is sent, and {MAX_UNZIPPED >> 20} MiB "
    f"in {MAX_FILES:,} files once it is unzipped"
)
_LONGEST_PATH = 250  # bytes


def write_zip(files: Iterable[File], out: IO[bytes]) -> None:
    with ZipFile(out, "w") as archive:
        for file in files:
            if file.link:
                raise _is_a_link(file.name)
            info = ZipInfo(file.name)
            info.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(info, file.data, ZIP_DEFLATED)


def zipped(files: Iterable[File]) -> bytes:
    write_zip(files, out := io.BytesIO())
    return out.getvalue()


def unzipped(data: bytes) -> Bundle:
    """Leave out litter, and any folder that only wraps the rest."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            named = [(info.filename.replace("\\", "/"), info) for info in archive.infolist()]
            wanted = [(safe_path(name), info) for name, info in named if _is_wanted(name)]
            if len(wanted) > MAX_FILES or sum(info.file_size for _, info in wanted) > MAX_UNZIPPED:
                raise InputError(LIMIT)
            paths = _unwrapped([str(path) for path, _ in wanted])
            pairs = zip(paths, wanted, strict=True)
            return Bundle(tuple(sorted(_read(archive, info, path) for path, (_, info) in pairs)))
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        raise InputError("it is not a zip, or is damaged; zip it again") from None


def safe_path(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if ".." in path.parts or PureWindowsPath(name).anchor:
        raise InputError(f"the path {brief(name)} leads outside the submission")
    plain = unicodedata.normalize("NFKC", name)  # a Mac names screenshots with a narrow space
    if not path.parts or printable(plain) != plain or len(name.encode()) > _LONGEST_PATH:
        rule = f"1 to {_LONGEST_PATH} bytes, with no control characters"
        raise InputError(f"the path {brief(name)} must be {rule}")
    return path


def _is_wanted(name: str) -> bool:
    return not name.endswith("/") and not any(map(is_litter, name.split("/")))


def _unwrapped(names: list[str]) -> list[PurePosixPath]:
    if not names:
        raise InputError("the zip holds no files")
    seen = folders_of(names)
    if len(seen) > MAX_FILES:  # each is made again for every game
        raise InputError(f"a submission may hold at most {MAX_FILES:,} folders")
    for name in names:
        if name in seen:
            raise InputError(f"the zip holds {brief(name)} twice")
        seen.add(name)
    wrapper = names[0]
    while wrapper and not all(name.startswith(f"{wrapper}/") for name in names):
        wrapper = wrapper.rpartition("/")[0]
    return [safe_path(name.removeprefix(f"{wrapper}/")) for name in names]


def _read(archive: ZipFile, info: ZipInfo, path: PurePosixPath) -> File:
    mode = info.external_attr >> 16
    if stat.S_ISLNK(mode):
        raise _is_a_link(str(path))
    if info.flag_bits & 1:
        raise InputError("the zip has a password; zip it again without one")
    # The other methods cannot be told to stop at the size that the zip declares.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError("the zip has an unusual compression; zip it again with the usual, Deflate")
    with archive.open(info) as file:
        return File(str(path), file.read(info.file_size), executable=bool(mode & stat.S_IXUSR))


def _is_a_link(name: str) -> InputError:
    return InputError(f"{brief(name)} is a link; replace it by a copy")
