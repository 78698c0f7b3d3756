"""Entries: what each is called, which files are its own, and how it is run."""

import glob
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatgame.errors import GameError, InputError, did_you_mean
from hatgame.gamefile import values
from hatgame.gamefile.keys import read_key
from hatgame.text import brief
from hatgame.verifier.bundle import Bundle

_KEYS = ("name", "path", "command", "remote")
_MEMBER = re.compile(r"(?P<where>.+):(?P<what>\w+)")
_LOADABLE = (".py", ".json")
_JAVASCRIPT = (".js", ".mjs", ".cjs")
_MAIN_FILES = ("bot.py", "main.py", "bot.js", "strategy.json")


@dataclass(frozen=True)
class Entry:
    name: str
    strategy: str = ""
    """What the Python runner is to load."""
    command: tuple[str, ...] = ()
    """Or the program to run."""
    remote: bool = False
    path: Path | None = None
    files: Bundle = Bundle()  # noqa: RUF009 (a tuple)
    """A copy of `path`, taken once, so that editing an entry cannot change a run."""
    package: str = ""
    """The installed package that holds the strategy."""
    version: str = ""
    built_in: bool = False

    @property
    def fingerprint(self) -> list[object]:
        return [self.strategy, list(self.command), self.remote, self.files.digest, self.version]

    def can_read(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() in path.resolve().parents


def read_entries(written: object, home: Path) -> Iterator[Entry]:
    """Read one item of `entries`, which may be a pattern for many. Paths start from `home`."""
    if isinstance(written, Mapping):
        yield _from_table(known_keys(written, _KEYS), home)
    elif not isinstance(written, str) or not written.strip():
        raise InputError(f"{brief(written)} is not an entry; use a name or a path in quotes")
    elif _is_pattern(written := written.strip(), home):
        found = sorted(glob.glob(_slashed(written), root_dir=home, recursive=True))  # noqa: PTH207
        found = [path for path in found if "__pycache__" not in Path(path).parts]
        if not found:
            raise InputError(f"nothing matches {written}, starting from {home.resolve()}")
        yield from (_from_path(home / path) for path in found)
    else:
        yield _from_text(written, home)


def _is_pattern(text: str, home: Path) -> bool:
    literal = text.startswith("exec:") or os.path.lexists(locate(text, home))
    return not literal and any(char in text for char in "*?[")


def _slashed(text: str) -> str:
    return os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (Path's raises on ~nobody)


def locate(text: str, home: Path) -> Path:
    """Find a path as it is written on any system."""
    return home / _slashed(text.strip())


def known_keys(written: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """Respell each key in the standard way, and refuse those that mean nothing."""
    keys = {values.word(key).replace("-", "_"): value for key, value in written.items()}
    if len(keys) < len(written):
        raise GameError(f"a key is given twice, among {', '.join(written)}")
    for key in keys:
        if key not in known:
            hint = did_you_mean(key, known)
            raise GameError(f"unknown key {brief(key)}{hint}; the keys are {', '.join(known)}")
    return keys


def _from_table(keys: dict[str, Any], home: Path) -> Entry:
    name = read_key(keys, "name", "", _name)
    path = read_key(keys, "path", "", _string)
    command: tuple[str, ...] = read_key(keys, "command", (), _words)
    if read_key(keys, "remote", False, values.flag):
        if path or command or not name:
            raise InputError("a remote entry has a name, and no path or command")
        return Entry(name, remote=True)
    if path and command:
        entry = _from_path(locate(path, home), command=command)
    elif command:
        entry = _from_command(command, home)
    elif path:
        entry = _from_text(path.strip(), home)
    else:
        raise InputError(f"{name or 'an entry'} needs a path, a command, or remote = true")
    return replace(entry, name=name or entry.name)


def _from_text(text: str, home: Path) -> Entry:
    if text.startswith("exec:"):
        return _from_command(_words(text.removeprefix("exec:")), home)
    installed = {values.word(each.name): each for each in entry_points(group="hatgame.strategies")}
    if values.word(text) in installed:
        return _from_installed(installed[values.word(text)])
    if os.path.lexists(locate(text, home)):
        return _from_path(locate(text, home))
    if match := _MEMBER.fullmatch(text):
        if os.path.lexists(path := locate(match["where"], home)) and path.suffix:
            return _from_path(path, member=match["what"])
        if all(part.isidentifier() for part in match["where"].split(".")):
            return _from_module(text, match["where"].partition(".")[0], home)
    beside = glob.glob(f"{glob.escape(os.path.dirname(text) or '.')}/*", root_dir=home)  # noqa: PTH120, PTH207
    hint = did_you_mean(text, [*installed, *(name.removeprefix("./") for name in beside)])
    raise InputError(
        f"{brief(text)} is neither an installed strategy nor a path from {home.resolve()}{hint}"
    )


def _from_installed(point: EntryPoint) -> Entry:
    assert point.dist
    name, package = values.word(point.name), point.module.partition(".")[0]
    built_in = point.dist.name == "hatgame"
    return Entry(name, name, package=package, version=point.dist.version, built_in=built_in)


def _from_module(spec: str, package: str, home: Path) -> Entry:
    for path in home / package, home / f"{package}.py":
        if path.exists():
            inside = Bundle.of(path).files
            prefix = f"{package}/" if path.is_dir() else ""
            files = Bundle(tuple(file._replace(name=prefix + file.name) for file in inside))
            return Entry(_name(spec), spec, path=path, files=files)
    if find_spec(package) is None:  # which, for a name with no dot, imports nothing
        raise InputError(f"{spec}: no module {package} is installed, or in {home.resolve()}")
    return Entry(_name(spec), spec, package=package)


def _from_command(command: tuple[str, ...], home: Path) -> Entry:
    """A bare command's one file is the first of its words that names a file near the plan."""
    for place, word in enumerate(command):
        path = locate(word, home)
        if os.path.isfile(path) and (place or not Path(word).is_absolute()):  # noqa: PTH113
            words = (*command[:place], f"./{path.name}", *command[place + 1 :])
            return _from_path(path, command=words)
    return Entry(_name(" ".join(command)[: values.MAX_NAME]), command=command)


def _from_path(path: Path, member: str = "", command: tuple[str, ...] = ()) -> Entry:
    if not os.path.lexists(path):
        raise InputError(f"there is no file or folder {path}")
    if path.is_symlink():  # it may be a stranger's, matched by a pattern
        raise InputError(f"{path} is a link; name what it leads to instead")
    name = path.resolve().name if path.is_dir() else path.stem
    entry = Entry(_name(name + (member and f":{member}")), path=path, files=Bundle.of(path))
    if command:
        return replace(entry, command=command)
    main = _main_file(path) if path.is_dir() else path
    if main.suffix.lower() in _LOADABLE:
        return replace(entry, strategy=main.name + (member and f":{member}"))
    if main.suffix.lower() in _JAVASCRIPT:
        return replace(entry, command=("node", f"./{main.name}"))
    if os.name == "posix" and os.access(main, os.X_OK):
        return replace(entry, command=(f"./{main.name}",))
    raise _needs_command(path)


def _main_file(folder: Path) -> Path:
    named = [folder / name for name in _MAIN_FILES if (folder / name).is_file()]
    scripts = [path for path in folder.glob("[!.]*") if path.suffix in (".py", *_JAVASCRIPT)]
    if not named and len(scripts) != 1:
        raise _needs_command(folder, f"has no {' or '.join(_MAIN_FILES)}")
    return (named or scripts)[0]


def _needs_command(path: Path, why: str = "is not Python, JavaScript or executable") -> InputError:
    example = f'{{ path = "{path.name}", command = ["ruby", "bot.rb"] }}'
    return InputError(f"{path} {why}; say how to run it, as in {example}")


def _name(value: object) -> str:
    return values.text(value, values.MAX_NAME)


def _string(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise values.invalid(value, "text in quotes")
    return value


def _words(value: object) -> tuple[str, ...]:
    words = value
    if isinstance(value, str):
        with suppress(ValueError):  # on Windows a backslash is part of a path, not an escape
            words = shlex.split(_slashed(value) if os.name == "nt" else value)
    if not isinstance(words, list) or not words:
        raise values.invalid(value, 'a list of words, such as ["node", "bot.js"]')
    return tuple(_string(str(word) if type(word) is int else word) for word in words)
