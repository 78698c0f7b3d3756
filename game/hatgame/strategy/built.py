"""A program's source as a strategy. What is compiled is kept in the user's cache, by content."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hatgame.bundle import Bundle
from hatgame.errors import InputError, StrategyError
from hatgame.languages import QUOTE
from hatgame.languages.building import Build, BuildError
from hatgame.languages.recipes import OUT
from hatgame.languages.sources import command_for, is_compiled, read_sources, unknown_language
from hatgame.languages.toolchains import ToolchainError, find_tool
from hatgame.strategy.base import Strategy
from hatgame.strategy.interview import ProgramStrategy
from hatgame.strategy.program import InFolder
from hatgame.text import printable

_KEPT_SECONDS = 30 * 24 * 3600


def source_strategy(spec: str, path: Path, main: str) -> Strategy:
    """`path` is the program's folder, or else the file `main` itself."""
    folder = (path if path.is_dir() else path.parent).absolute()
    if not (command := command_for(folder, main)):
        raise StrategyError(f'{unknown_language(path)}; to run it, say "exec:PROGRAM {spec}"')
    try:
        words = _built(path, main) if is_compiled(main) else command
        program, *arguments = (str(folder / each) if each[:2] == "./" else each for each in words)
        found = program if Path(program).is_absolute() else find_tool(program).program
    except ToolchainError as error:
        raise StrategyError(f"it {error}") from None
    except BuildError as error:
        said = "".join(QUOTE + line for line in error.log.splitlines())
        if path.is_file() and ("No such file" in said or "file not found" in said):
            said += f"{QUOTE}A file is built alone. To build the files beside it, name its folder."
        raise StrategyError(f"it does not compile: {error}{said}") from None
    return ProgramStrategy.of(spec, InFolder([str(found), *arguments], folder))


def _built(path: Path, main: str) -> tuple[str, ...]:
    from platformdirs import user_cache_path

    sources = read_sources(path.resolve())
    if path.is_file():  # it may be a link to a file of another name
        sources = Bundle(tuple(file._replace(name=main) for file in sources.files))
    build = Build(sources, main)
    compiler = build.tool.program.resolve()
    key = [build.sources.digest, build.recipe.arguments, str(compiler), compiler.stat().st_mtime]
    cache = user_cache_path("hatgame", appauthor=False) / "builds"
    home = cache / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
    try:
        home.mkdir(parents=True, exist_ok=True)
        with _alone_in(home):
            os.utime(home)
            if not (home / OUT).exists():
                _compile(build, home)
                _forget_old_builds(cache)
    except OSError as error:
        raise InputError(f"cannot keep its build in {cache}: {error.strerror}") from None
    return build.recipe.run(str(home.absolute()))


def _compile(build: Build, home: Path) -> None:
    product = build.run()
    if product.log:
        print(printable(product.log, keep="\n"), file=sys.stderr)
    # Renamed once it is whole, so that a command that is killed leaves no half of a build.
    product.files.unpack(fresh := Path(tempfile.mkdtemp(dir=home)))
    with suppress(FileExistsError):  # on Windows, another command may have got there first
        fresh.rename(home / OUT)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("a") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _forget_old_builds(cache: Path) -> None:
    for home in cache.iterdir():
        with suppress(OSError):
            if home.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(home)
