"""From an entry's files to a running program. All of this happens on a worker."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hatgame.bundle import Bundle
from hatgame.errors import InputError
from hatgame.languages.building import Build, BuildError, is_product, start_plainly, static_bytes
from hatgame.languages.recipes import OUT
from hatgame.languages.sources import is_compiled
from hatgame.languages.toolchains import ToolchainError, find_tool
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.bubblewrap import Allowance, require_sandbox, start_compiler
from hatgame_server.sandbox.process import Start, launcher

_SOLVERS = (
    *("hatgame.solver", "hatgame_clients.strategies", "ortools"),
    *("pysat", "pysolvers", "pycard", "pyformula"),  # PySAT, and its compiled modules
    *("pycosat", "pycryptosat", "pylgl", "satispy", "z3", "cvc5", "pysmt", "bitwuzla", "clingo"),
)


def build(entry: Entry, limits: Limits, runner: str) -> Entry:
    """Return the entry as it is to be launched, on this worker or any other.

    If its sources are at fault it comes back broken. If this machine is, raise InputError.
    """
    if sandboxed := limits.trust(entry) == "sandboxed":
        require_sandbox(runner)
    try:
        if main := _source(entry):
            with _naming(entry):
                entry = _compile(entry, main, limits, sandboxed)
        elif main := _lone_java_source(entry):
            with suppress(ToolchainError):  # java can compile it with no javac, if slowly
                entry = _compile(entry, main, limits, sandboxed)
    except BuildError as error:
        return replace(entry, broken=f"It does not compile: {error}", build_log=error.log)
    _command(entry, runner)
    return entry


def launch(entry: Entry, limits: Limits, runner: str) -> AbstractContextManager[Start]:
    """Unpack a built entry, and yield a function that starts one copy of it."""
    if sandboxed := limits.trust(entry) == "sandboxed":
        require_sandbox(runner)
    command, tools = _command(entry, runner)
    allowance = Allowance(
        memory=limits.memory,
        packages=[runner.partition(".")[0], entry.package],
        tools=tools,
        barred=() if limits.solver or entry.built_in else _SOLVERS,
    )
    return launcher(entry.files, command, allowance, sandboxed=sandboxed)


def _source(entry: Entry) -> str | None:
    """Name the main file of an entry that has yet to be compiled."""
    for file in entry.files.files:
        if entry.command == (f"./{file.name}",) and is_compiled(file.name):
            return None if file.executable and file.data.startswith(b"#!/") else file.name
    return None


def _lone_java_source(entry: Entry) -> str | None:
    """`java Bot.java` would compile that file again in every seat, for a second or two each."""
    match [file.name for file in entry.files.files if file.name.endswith(".java")]:
        case [name] if entry.command in (("java", name), ("java", f"./{name}")):
            return name
    return None


def _compile(entry: Entry, main: str, limits: Limits, sandboxed: bool) -> Entry:
    job = Build(entry.files, main)
    product = job.run(start_compiler if sandboxed else start_plainly)
    if sandboxed and (static := static_bytes(product) >> 20) >= limits.memory:
        limit = f"the limit is {limits.memory:,} MiB"
        broken = (
            f"It would run out of memory: its global variables take {static:,} MiB, and {limit}"
        )
        return replace(entry, broken=broken, build_log=product.log)
    files = [file for file in entry.files.files if not is_product(file)]
    files += [file._replace(name=f"{OUT}/{file.name}") for file in product.files.files]
    command = job.recipe.run(".")
    return replace(entry, command=command, files=Bundle(tuple(files)), build_log=product.log)


def _command(entry: Entry, runner: str) -> tuple[list[str], tuple[Path, ...]]:
    """Say how to run an entry here, and which of this machine's files that needs."""
    if not entry.command:
        misread = re.match(r"\s|exec:", entry.strategy)  # as a name with no space, or a command
        words = filter(None, ["./" * bool(misread) + entry.strategy, entry.role])
        return [sys.executable, "-P", "-m", runner, *words], ()  # -P: random.py is no module
    program, *arguments = entry.command
    if entry.holds(program):
        return [f"./{program.removeprefix('./')}", *arguments], ()
    if program in ("python", "python3"):
        return [sys.executable, *arguments], ()
    with _naming(entry):
        tool = find_tool(program)
    return [str(tool.program), *arguments], tool.files


@contextmanager
def _naming(entry: Entry) -> Iterator[None]:
    try:
        yield
    except ToolchainError as error:
        raise InputError(f"the entry {entry.name} {error}") from None
