"""Compile a program, within limits. The sources may be a stranger's."""

import errno
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from hatgame.bundle import Bundle, File
from hatgame.errors import InputError
from hatgame.languages import runtimes
from hatgame.languages.recipes import BINARY, LANGUAGES, OUT
from hatgame.languages.sources import is_compiled, language_of
from hatgame.languages.toolchains import Tool, ToolchainError, find_tool
from hatgame.shell import SHIELDED
from hatgame.text import decode, printable

SECONDS = 30
MEMORY = 1024
"""In MiB, as are the next three."""
MAX_SOURCE = 8
MAX_PRODUCT = 32
MAX_OUTPUT = 1

_BAD_NAMES = (errno.E2BIG, errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ELOOP)
_LOG_LINES, _LOG_WIDTH = 60, 300
_ERROR = re.compile(
    r"(\S.*: )?(fatal )?[Ee]rror(\[\w+\])?: |\S.*: (undefined reference|multiple definition)"
)
_RUST_PLACE = re.compile(r" *--> (\S+)")
_TOO_BIG = re.compile(r"File size limit|File too large|SIGXFSZ|No space left")
_TOO_FAR = re.compile(r"relocation (truncated|\S+ out of range)")

StartCompiler = Callable[..., subprocess.Popen[bytes]]
"""Takes a Tool, the command, the folder of sources, and Popen's options for the streams."""


class BuildError(InputError):
    """The sources are at fault. Takes the cause, on one line, and what the compiler said."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def log(self) -> str:
        return str(self.args[1])


class Product(NamedTuple):
    files: Bundle
    """What goes in the folder OUT."""
    log: str


def start_plainly(
    tool: Tool, command: Sequence[str], folder: Path, **options: Any
) -> subprocess.Popen[bytes]:
    """Start a compiler with no sandbox, though on Linux with limits for each of its processes."""
    if prlimit := shutil.which("prlimit"):
        limits = [f"--data={MEMORY << 20}", f"--fsize={MAX_PRODUCT << 20}", "--core=0"]
        command = [prlimit, *limits, f"--cpu={2 * SECONDS}", "--", *command]  # even as an orphan
    env = os.environ | runtimes.environment(MEMORY)
    env |= {"TMPDIR": str(folder.parent), "LC_ALL": "C.UTF-8", "LANGUAGE": ""}
    return subprocess.Popen(command, cwd=folder, env=env, **options)


class Build:
    """One program's sources, and how this machine would compile them."""

    def __init__(self, files: Bundle, main: str) -> None:
        self._language = LANGUAGES[language_of(main) or ""]
        self.tool = find_tool(self._language.compiler)
        if sum(len(file.data) for file in files.files if is_compiled(file.name)) > MAX_SOURCE << 20:
            raise BuildError(f"its sources are over the limit of {MAX_SOURCE} MiB", "")
        self.sources = Bundle(tuple(_as_utf8(f) for f in files.files if not is_product(f)))
        file = next(file for file in self.sources.files if file.name == main)
        self.recipe = self._language.recipe(self.tool.program, file, self.sources)

    def run(self, start: StartCompiler = start_plainly) -> Product:
        """Raise BuildError if the sources are at fault, and ToolchainError if the machine is."""
        try:
            return self._compile(start)
        except BuildError:
            trial = self._language.trial
            try:
                Build(Bundle((trial,)), trial.name)._compile(start)
            except BuildError as error:
                problem = f"is too old or does not work here: {error}"
                raise ToolchainError.of(self._language.compiler, problem) from None
            raise

    def _compile(self, start: StartCompiler) -> Product:
        with (
            tempfile.TemporaryDirectory(prefix="hatgame-", ignore_cleanup_errors=True) as private,
            tempfile.TemporaryFile() as output,
        ):
            folder = Path(private, "entry")
            command = [str(self.tool.program), *self.recipe.arguments]
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            try:
                self._unpack(folder)
                process = start(self.tool, command, folder, **SHIELDED, **streams)
            except OSError as error:
                if error.errno not in _BAD_NAMES:
                    raise
                raise BuildError(f"its files' names will not do: {error.strerror}", "") from None
            passed = _wait(process, output)
            output.seek(0)
            lines = self._as_its_author_knows_it(output.read(MAX_OUTPUT << 20), folder).splitlines()
            if passed or process.returncode:
                raise _failure(passed, process, [line[:_LOG_WIDTH] for line in lines])
            with suppress(InputError):
                files = Bundle.of(folder / OUT)
                if sum(len(file.data) for file in files.files) <= MAX_PRODUCT << 20:
                    return Product(files, _trimmed(lines))
            raise BuildError(_too_big(), _trimmed(lines))

    def _unpack(self, folder: Path) -> None:
        moved = self.recipe.moved
        files = (file._replace(name=moved.get(file.name, file.name)) for file in self.sources.files)
        (folder / OUT).mkdir(parents=True)
        (folder / OUT).chmod(0o777)  # a sandbox may run as another user
        folder.chmod(0o755)
        Bundle(tuple(files)).unpack(folder)

    def _as_its_author_knows_it(self, output: bytes, folder: Path) -> str:
        text = runtimes.JAVA_NOTICE.sub("", output.decode(errors="replace"))
        text = re.sub(r"(\.java)\.d/[^/\n]{1,200}?\.java", r"\1", text, flags=re.IGNORECASE)
        return text.replace(f"{folder}{os.sep}", "").replace(f"{Path.home()}{os.sep}", "~/")


def is_product(file: File) -> bool:
    return file.name.partition("/")[0] == OUT


def static_bytes(product: Product) -> int:
    """Say how much memory a Linux program's global variables take, before it can even start."""
    elf = next((file.data for file in product.files.files if f"{OUT}/{file.name}" == BINARY), b"")
    if not elf.startswith(b"\x7fELF\x02\x01"):
        return 0
    start, step, count = struct.unpack_from("<32xQ14xHH", elf)
    segments = (struct.unpack_from("<II32xQ", elf, start + n * step) for n in range(count))
    return sum(size for kind, flags, size in segments if kind == 1 and flags & 2)  # load, write


def _as_utf8(file: File) -> File:
    """Compilers refuse some of the ways in which editors save a file."""
    if is_compiled(file.name) and not file.link:
        with suppress(UnicodeError):
            return file._replace(data=decode(file.data, file.name).encode())
    return file


def _wait(process: subprocess.Popen[bytes], output: IO[bytes]) -> str:
    """Wait for the compiler. If it passes a limit, kill it and say which."""
    deadline = time.monotonic() + SECONDS
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
            if os.fstat(output.fileno()).st_size > MAX_OUTPUT << 20:
                return f"the compiler's messages are over the limit of {MAX_OUTPUT} MiB"
            if process.returncode is not None:
                return ""
            if time.monotonic() > deadline:
                return f"the compiler took over {SECONDS} seconds, which is the limit"
    finally:
        if process.returncode is None:
            kill_group(process)
            process.wait()


def kill_group(process: subprocess.Popen[bytes]) -> None:
    """Kill a process that was started `SHIELDED`, and all that it has started."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _failure(passed: str, process: subprocess.Popen[bytes], lines: list[str]) -> BuildError:
    errors = [number for number, line in enumerate(lines) if _ERROR.match(line)]
    # Indented lines quote the source, which may say anything.
    own_words = "\n".join(line for line in lines if not line[:1].isspace() or "= note" in line)
    if getattr(process, "out_of_memory", False) or runtimes.OUT_OF_MEMORY.search(own_words):
        cause = f"the compiler {runtimes.out_of_memory(MEMORY)}"
    elif _TOO_BIG.search(own_words) or process.returncode in (-25, 128 + 25):  # SIGXFSZ
        cause = _too_big()
    elif _TOO_FAR.search("\n".join(lines)):
        cause = "it would run out of memory, since its global variables take over 2 GiB"
    elif errors:
        cause, after = lines[errors[0]], "".join(lines[errors[0] + 1 : errors[0] + 2])
        cause = f"{place[1]}: {cause}" if (place := _RUST_PLACE.match(after)) else cause
    else:
        ended = f"the compiler ended with status {process.returncode}"
        cause = passed or ": ".join([ended, *filter(None, lines)][:2])
    if errors and errors[0] > _LOG_LINES // 2:  # warnings must not crowd the error out
        lines = ["[...]", *lines[errors[0] - 5 :]]
    return BuildError(printable(cause), _trimmed(lines))


def _too_big() -> str:
    return f"what the compiler makes of it is over the limit of {MAX_PRODUCT} MiB"


def _trimmed(lines: list[str]) -> str:
    kept = [printable(line[:_LOG_WIDTH].expandtabs()) for line in lines[:_LOG_LINES]]
    return "\n".join([*kept, "[...]"] if len(lines) > _LOG_LINES else kept).strip()
