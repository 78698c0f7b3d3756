"""How each compiled language is built, and how its product is run."""

import re
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hatgame.bundle import Bundle, File
from hatgame.languages.runtimes import JAVA_OPTIONS
from hatgame.languages.sources import compiled_sources, has_main, language_of

OUT = ".hatgame"
"""The folder of products, beside the sources."""
BINARY = f"{OUT}/bot.exe"
"""Windows needs the ending, and nothing else minds it."""

_INCLUDED = re.compile(rb'#\s*+include\s*+"([^"\n]{1,1000}+)"')
_EDITION = re.compile(rb"""^edition *= *["'](\d{4})["']""", re.MULTILINE)
_JAVA_PROSE = re.compile(
    rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])*+\'?',
    re.DOTALL,
)
_JAVA_PACKAGE = re.compile(rb"\bpackage\s++([\w.$\x80-\xff]{1,200}+)\s*+;")
_JAVA_TYPE = re.compile(
    rb"\b(?P<public>public\s++(?:(?:final|abstract|sealed|strictfp)\s++){0,3})?"
    rb"(?:class|interface|enum|record)\s++(?P<name>[\w$\x80-\xff]{1,200}+)"
)


class Recipe(NamedTuple):
    arguments: list[str]
    """For the compiler, which runs in the folder of sources."""
    run: Callable[[str], tuple[str, ...]]
    """Makes the command, given the way to the folder that holds OUT."""
    moved: dict[str, str]
    """The sources that must be compiled under another name."""


class Language(NamedTuple):
    compiler: str
    recipe: Callable[[Path, File, Bundle], Recipe]
    """Takes the compiler, the main file, and all the files."""
    trial: File
    """A program that any sound toolchain builds."""


def _peers(main: File, files: Bundle) -> list[File]:
    same = (f for f in compiled_sources(files) if language_of(f.name) == language_of(main.name))
    return [file for file in same if file.name != main.name]


def _as_argument(name: str) -> str:
    return f"./{name}" if name.startswith(("-", "@")) else name


def _run_binary(folder: str) -> tuple[str, ...]:
    return (f"{folder}/{BINARY}",)


def _cpp(compiler: Path, main: File, files: Bundle) -> Recipe:
    peers = _peers(main, files)
    paths = (path for file in (main, *peers) for path in _INCLUDED.findall(file.data))
    included = {path.rpartition(b"/")[2].decode(errors="replace") for path in paths}
    parts = [f for f in peers if not has_main(f) and PurePosixPath(f.name).name not in included]
    options = ["-std=gnu++20", "-O2", "-pthread", "-fmax-errors=10", "-I.", "-Iinclude"]
    sources = [_as_argument(file.name) for file in (main, *parts)]
    arguments = [*options, *_standing_alone(compiler), "-o", BINARY, "-x", "c++", *sources]
    return Recipe(arguments, _run_binary, {})


@cache
def _standing_alone(compiler: Path) -> list[str]:
    """Copy the C++ library in where that can be done, since a seat does not see the compiler's."""
    said = subprocess.run([compiler, "-print-file-name=libstdc++.a"], capture_output=True).stdout
    return ["-static-libstdc++", "-static-libgcc", "-s"] if said.startswith(b"/") else []


def _rust(compiler: Path, main: File, files: Bundle) -> Recipe:
    manifest = next((file.data for file in files.files if file.name == "Cargo.toml"), b"")
    edition = found[1].decode() if (found := _EDITION.search(manifest)) else "2021"
    options = ["-Copt-level=3", "-Ccodegen-units=1", "-Cstrip=symbols", f"--edition={edition}"]
    return Recipe(
        [*options, "--crate-name=bot", "-o", BINARY, _as_argument(main.name)], _run_binary, {}
    )


def _java(compiler: Path, main: File, files: Bundle) -> Recipe:
    """Any name will do for a file, though javac wants it named after its public class."""
    sources = [main, *_peers(main, files)]
    outlines = {file.name: _outline(file) for file in sources}
    moved = {
        name: f"{name}.d/{outline.public}.java"
        for name, outline in outlines.items()
        if PurePosixPath(name).name != f"{outline.public}.java"
    }
    options = ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-Xmaxerrs", "10"]
    paths = [_as_argument(moved.get(name, name)) for name in outlines]

    def run(folder: str) -> tuple[str, ...]:
        return "java", *JAVA_OPTIONS, "-cp", f"{folder}/{OUT}", outlines[main.name].main

    return Recipe([*options, "-cp", OUT, "-d", OUT, *paths], run, moved)


class _Outline(NamedTuple):
    public: str
    """What the file should be named after."""
    main: str
    """The full name of the class that holds `main`."""


def _outline(file: File) -> _Outline:
    code = _JAVA_PROSE.sub(b" ", file.data)
    outermost, depth, place = [], 0, 0
    for found in _JAVA_TYPE.finditer(code):
        depth += code.count(b"{", place, found.start()) - code.count(b"}", place, found.start())
        place = found.start()
        if depth == 0:
            outermost.append(found)
    public = main = b""
    for found, after in zip(outermost, [*outermost[1:], None], strict=False):
        body = code[found.start() : after.start() if after else None]
        public = public or (found["name"] if found["public"] else b"")
        main = main or (found["name"] if has_main(file._replace(data=body)) else b"")
    # Newer Javas allow `main` outside any class, and name the class after the file.
    stem = re.sub(rb"\W|^\d", b"_", PurePosixPath(file.name).stem.encode(errors="replace"))
    package = named[1] + b"." if (named := _JAVA_PACKAGE.search(code)) else b""
    names = public or stem, package + (main or public or stem)
    return _Outline(*(name.decode(errors="replace") for name in names))


LANGUAGES = {
    "C++": Language("g++", _cpp, File("trial.cpp", b"#include <cstdio>\nint main() {}")),
    "Rust": Language("rustc", _rust, File("trial.rs", b"fn main() {}")),
    "Java": Language("javac", _java, File("Trial.java", b"record Trial() {}")),
}
