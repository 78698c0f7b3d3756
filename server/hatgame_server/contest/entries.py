"""Entries: what each is called, which files are its own, and how it is run.

A mistake in what the organiser wrote raises InputError. Whatever is wrong with an entrant's own
files, their names included, makes that entry broken instead, and costs no other entry anything.
"""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from itertools import chain, count
from pathlib import Path
from typing import Any

from hatgame.bundle import Bundle, is_litter
from hatgame.errors import GameError, InputError, did_you_mean
from hatgame.gamefile import values
from hatgame.gamefile.keys import read_key
from hatgame.languages.sources import (
    KINDS,
    command_for,
    is_for_python,
    is_program,
    main_file,
    unknown_language,
)
from hatgame.rules import Game
from hatgame.text import brief, fold, printable

_KEYS = ("name", "path", "command", "remote")
_MEMBER = re.compile(r"(?P<where>.+):(?P<what>\w+)")
# The last release in which a built-in strategy changed its play. Unlike hatgame's own version,
# this lets a tournament resume after an upgrade.
_BUILT_IN_VERSION = "0.1.0"

OnSkip = Callable[[str], None]
"""Is given a note on each path that a pattern finds, and that is no entry."""


@dataclass(frozen=True)
class Entry:
    name: str
    strategy: str = ""
    """What the Python runner is to load."""
    command: tuple[str, ...] = ()
    """Or the program to run. Until it is built, a compiled program is its main source file."""
    remote: bool = False
    path: Path | None = None
    files: Bundle = Bundle()  # noqa: RUF009 (a tuple)
    """A copy of `path`, taken once, so that editing an entry cannot change a run."""
    package: str = ""
    """The installed package that holds the strategy."""
    version: str = ""
    built_in: bool = False
    matched: str = ""
    """Its path as a pattern found it, if one did. Then an entrant chose its name."""
    broken: str = ""
    """Why its files cannot be played, if they cannot."""
    role: str = ""
    """`executioner`, if it deals the hats and does not wear them."""
    build_log: str = ""
    """What the compiler said, for the entry's author."""
    huddles: bool = False
    """Whether it has a huddle. That is found out once it is built."""
    costly: bool = False
    """Whether it says that each of its answers costs a request, as a language model's does."""
    features: tuple[str, ...] | None = None
    """If it is a program, the newer rules that it says that it understands."""

    def objection(self, game: Game) -> str | None:
        return None if self.features is None else game.unknown_to(self.features)

    @property
    def fingerprint(self) -> list[object]:
        return [self.strategy, list(self.command), self.remote, self.files.digest, self.version]

    def holds(self, program: str) -> bool:
        return any(file.name == program.removeprefix("./") for file in self.files.files)

    def can_read(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() in path.resolve().parents


def read_entries(
    listed: Iterable[object], home: Path, on_skip: OnSkip = lambda _: None
) -> tuple[Entry, ...]:
    """Read the items of `entries`, and give each entry a name of its own. Paths start at `home`."""
    found = (entry for item in listed for entry in _read_item(item, home, on_skip))
    entries = list(map(_with_usable_name, found))
    taken: dict[str, Entry] = {}
    # The organiser's names come first, and a stray file does not take the name of a real entry.
    for place, entry in sorted(enumerate(entries), key=lambda each: _precedence(each[1])):
        if rival := taken.get(fold(entry.name)):
            if not entry.matched or (entry.path and entry.path == rival.path):
                advice = 'give one a name = "..." of its own'
                raise InputError(f"two entries are named {entry.name}; {advice}")
            path = _tidy(entry.matched)
            names = chain([path], (f"{path} ({number})" for number in count(2)))
            entry = replace(entry, name=next(name for name in names if fold(name) not in taken))
        entries[place] = taken[fold(entry.name)] = entry
    return tuple(entries)


def _precedence(entry: Entry) -> int:
    return 0 if not entry.matched else 2 if entry.broken else 1


def _with_usable_name(entry: Entry) -> Entry:
    with suppress(InputError):
        if name := _name(entry.name):
            return replace(entry, name=name)
    rule = f"1 to {values.MAX_NAME} characters, with no control characters"
    return replace(entry, name=_tidy(entry.name) or "unnamed", broken=f"Its name must be {rule}")


def _tidy(name: str) -> str:
    return printable(" ".join(name.split()))[: values.MAX_NAME].strip()


def _read_item(written: object, home: Path, on_skip: OnSkip) -> Iterator[Entry]:
    """An item may be a pattern for many entries."""
    if isinstance(written, Mapping):
        yield _from_table(known_keys(written, _KEYS), home)
    elif not isinstance(written, str) or not written.strip():
        raise InputError(f"{brief(written)} is not an entry; use a name or a path in quotes")
    elif _is_pattern(written := written.strip(), home):
        found = sorted(glob.glob(_slashed(written), root_dir=home, recursive=True))  # noqa: PTH207
        found = [path for path in found if "__pycache__" not in Path(path).parts]
        strays = {path: why for path in found if (why := _why_no_entry(home, Path(path)))}
        if len(strays) == len(found):
            but = f", but {printable(found[0])}, which {strays[found[0]]}" if found else ""
            raise InputError(f"nothing matches {written}, starting from {home.resolve()}{but}")
        for path in found:
            if path in strays:
                on_skip(f"Skipped {printable(path)}, which {strays[path]}.")
            else:
                yield replace(_from_path(home / path), matched=Path(path).as_posix())
    else:
        yield _from_text(written, home)


def _why_no_entry(home: Path, found: Path) -> str:
    if "__MACOSX" in found.parts or is_litter(found.name):
        return "was left by a system or a tool"
    if (path := home / found).is_symlink() or not os.path.isfile(path):  # noqa: PTH113
        return ""
    try:
        with path.open("rb") as file:
            return "" if is_program(path.name, file.read(4)) else f"is not {KINDS}"
    except OSError:
        return ""  # so it is a broken entry, whose note gives the cause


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
    version = _BUILT_IN_VERSION if built_in else point.dist.version
    return Entry(name, name, package=package, version=version, built_in=built_in)


def _from_module(spec: str, package: str, home: Path) -> Entry:
    for path in home / package, home / f"{package}.py":
        if path.exists():
            entry = Entry(_name(spec), spec, path=path)
            try:
                inside = Bundle.of(path).files
            except InputError as error:
                return _broken(entry, path, error)
            prefix = f"{package}/" if path.is_dir() else ""
            files = tuple(file._replace(name=prefix + file.name) for file in inside)
            return replace(entry, files=Bundle(files))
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


def entry_at(path: Path, name: str) -> Entry:
    """Make an entry of a file or a folder, whatever its name may look like."""
    return replace(_from_path(path), name=name)


def _from_path(path: Path, member: str = "", command: tuple[str, ...] = ()) -> Entry:
    if not os.path.lexists(path):
        raise InputError(f"there is no file or folder {path}")
    # Unlike Path's methods, these neither take a link's name from its target nor raise.
    name = Path(os.path.abspath(path)).name if os.path.isdir(path) else path.stem  # noqa: PTH100, PTH112
    entry = Entry(name + (member and f":{member}"))
    if path.is_symlink():  # it may be a stranger's, and lead to anything of the organiser's
        return replace(entry, broken=f"{printable(path.name)} is a link; replace it by a copy")
    entry = replace(entry, path=path)
    try:
        return _with_way_to_run(replace(entry, files=Bundle.of(path)), path, member, command)
    except InputError as error:
        return _broken(entry, path, error)


def _broken(entry: Entry, path: Path, error: InputError) -> Entry:
    """The cause is published, so it leaves out where the organiser keeps the entry."""
    cause = str(error).replace(str(path), path.name or str(path))
    return replace(entry, broken=printable(cause))


def _with_way_to_run(entry: Entry, path: Path, member: str, command: tuple[str, ...]) -> Entry:
    if command:
        program = command[0]
        own = "/" in program and not Path(program).is_absolute()
        if own and not entry.holds(program) and not shutil.which(program):
            raise InputError(f"{path} has no {program} to run")
        return replace(entry, command=command)
    folder, main = (path, main_file(path)) if path.is_dir() else (path.parent, path.name)
    if is_for_python(main):
        return replace(entry, strategy=main + (member and f":{member}"))
    if usual := command_for(folder, main):
        return replace(entry, command=usual)
    example = f'{{ path = "{path.name}", command = ["ruby", "bot.rb"] }}'
    raise InputError(f"{unknown_language(path)}; say how to run it, as in {example}")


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
