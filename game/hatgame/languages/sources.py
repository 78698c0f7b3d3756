"""Which language a file is in, and which file of a folder is the main one."""

import os
import re
from pathlib import Path, PurePosixPath

from hatgame.bundle import LITTER, Bundle, File
from hatgame.errors import InputError

_ENDINGS = {
    "Python": (".py",),
    "JavaScript": (".js", ".mjs", ".cjs"),
    "C++": (".cpp", ".cc", ".cxx"),
    "Rust": (".rs",),
    "Java": (".java",),
}
KINDS = f"{', '.join(_ENDINGS)} or executable"
EXECUTABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""How a script, Linux's programs and a Mac's begin. On some disks every file may be executed."""
_MAIN_FUNCTIONS = {
    "C++": re.compile(rb"\b(int|auto|signed|int32_t)\s++main\s*+\("),
    "Rust": re.compile(rb"\bfn\s++main\s*+\("),
    "Java": re.compile(rb"\bvoid\s++main\s*+\("),
}
_MAIN_SCRIPTS = ("bot.py", "main.py", "bot.js", "strategy.json")
_SCRIPT_ENDINGS = (*_ENDINGS["Python"], *_ENDINGS["JavaScript"])
_MAIN_STEMS = ("bot", "main")
_ASIDE = re.compile(r"\..*|target|build|cmake-build-.*|tests?|benches|examples|node_modules")
"""Folders that hold other tools' products, or other programs."""


def language_of(name: str) -> str | None:
    ending = PurePosixPath(name).suffix.lower()
    return next((language for language, endings in _ENDINGS.items() if ending in endings), None)


def is_compiled(name: str) -> bool:
    return language_of(name) in _MAIN_FUNCTIONS


def has_main(file: File) -> bool:
    return bool(_MAIN_FUNCTIONS[language_of(file.name) or ""].search(file.data))


def read_sources(path: Path) -> Bundle:
    """Read a file, or a folder without what Cargo builds, which soon passes any limit."""
    return Bundle.of(path, litter=LITTER | {"target"})


def compiled_sources(files: Bundle) -> list[File]:
    def counts(path: PurePosixPath) -> bool:
        aside = path.name.startswith(".") or any(map(_ASIDE.fullmatch, path.parent.parts))
        return is_compiled(path.name) and not aside

    return [file for file in files.files if not file.link and counts(PurePosixPath(file.name))]


def is_for_python(main: str) -> bool:
    """Whether Python loads this file. Any other is a program."""
    return main.lower().endswith((".py", ".json"))


def is_program(name: str, start: bytes) -> bool:
    """Whether a file could be a bot by itself, going by its name and its first bytes."""
    return bool(language_of(name) or is_for_python(name) or start.startswith(EXECUTABLE))


def command_for(folder: Path, main: str) -> tuple[str, ...] | None:
    """Say how to start a program in its folder. A source that needs compiling stands for itself."""
    if language_of(main) == "JavaScript":
        return "node", f"./{main}"
    if is_compiled(main) or (os.name == "posix" and os.access(folder / main, os.X_OK)):
        return (f"./{main}",)
    return None


def unknown_language(path: Path) -> str:
    return f"{path} is not {KINDS}"


def main_file(folder: Path) -> str:
    """Name a folder's main file. Tournaments store the answer, so it must stay the same."""
    # The file system is asked, since on some Bot.py is bot.py.
    if named := [name for name in _MAIN_SCRIPTS if os.path.isfile(folder / name)]:  # noqa: PTH113
        return named[0]
    if not (files := read_sources(folder)).files:
        raise InputError(f"{folder} is empty")
    top = [file for file in files.files if "/" not in file.name and file.name[0] != "."]
    scripts = [file for file in top if file.name.endswith(_SCRIPT_ENDINGS)]
    scripts = scripts or [file for file in top if file.name.lower().endswith(_SCRIPT_ENDINGS)]
    sources = compiled_sources(files)
    programs = list(filter(has_main, sources)) or sources
    if len(scripts) == 1 and not (programs and _is_mere_tool(scripts[0])):
        return scripts[0].name
    names = sorted((file.name for file in programs or scripts), key=lambda name: name.count("/"))
    for stem in _MAIN_STEMS:
        if named := [name for name in names if PurePosixPath(name).stem.lower() == stem]:
            return named[0]
    if len(names) == 1:
        return names[0]
    if not names:
        endings = ", ".join(endings[0] for endings in _ENDINGS.values())
        raise InputError(f"{folder} has no script or source file ({endings})")
    found = f"several {'programs' if programs else 'scripts'}, such as {names[0]} and {names[1]}"
    ending = PurePosixPath(names[0]).suffix
    raise InputError(f"{folder} has {found}; name the main one bot{ending} or main{ending}")


def _is_mere_tool(script: File) -> bool:
    """A Python file that cannot be a strategy, such as one that draws a compiled bot's scores."""
    plays = script.link or re.search(rb"guess|setup|def deal", script.data.replace(b"\0", b""))
    return language_of(script.name) == "Python" and not plays
