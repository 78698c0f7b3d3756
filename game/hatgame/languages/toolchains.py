"""Find a compiler or an interpreter where people keep them, and the files that are its own."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hatgame.errors import InputError

_ASKING_SECONDS = 30
_PARTS = ("bin", "lib", "lib64", "libexec", "share")

_JAVA = ("$JAVA_HOME/bin", "$SDKMAN_DIR/candidates/java/current/bin", "~/.jdks/*/bin")
_HOMES = {
    "rustc": ("$CARGO_HOME/bin",),
    "node": ("$NVM_DIR/versions/node/*/bin",),
    "java": _JAVA,
    "javac": _JAVA,
}
"""Only a login shell has these on its PATH, so a service or a cluster's worker may not."""
_SHIMS = ("$PYENV_ROOT/shims", "~/.asdf/shims", "~/.local/share/mise/shims")
_DEFAULTS = {
    "$CARGO_HOME": "~/.cargo",
    "$NVM_DIR": "~/.nvm",
    "$PYENV_ROOT": "~/.pyenv",
    "$SDKMAN_DIR": "~/.sdkman",
}
_LIBRARIES = {
    r"rustc": ("lib/rustlib", "lib/librustc_driver*", "lib/libLLVM*", "lib/libstd-*"),
    r"node": ("include/node",),
    r"javac?": ("lib/jvm.cfg", "conf"),
    r"(python|pypy)[\d.]*": ("lib*/py*/os.py", "lib*/py*[0-9]", "lib*/libpy*"),
    r"(.*-)?[gc]\+\+(-\d+)?": ("lib/gcc", "libexec/gcc", "include/c++", "*-linux-gnu"),
    r"clang.*": ("lib/clang", "include/c++"),
    r"ruby": ("lib/ruby", "lib/libruby*"),
}
"""What each program keeps beside its `bin`. The first shows that it is installed there."""
_INSTALL = {
    "g++": "sudo apt-get install g++",
    "rustc": "sudo apt-get install rustc, or use rustup",
    "javac": "sudo apt-get install default-jdk-headless",
    "java": "sudo apt-get install default-jdk-headless",
    "node": "sudo apt-get install nodejs, or use nvm",
}


class ToolchainError(InputError):
    """This machine is at fault, and not the program."""

    @classmethod
    def of(cls, program: str, problem: str) -> "ToolchainError":
        remedy = f" ({_INSTALL[program]})" if program in _INSTALL else ""
        return cls(f"needs {program}, which {problem}{remedy}")


class Tool(NamedTuple):
    program: Path
    """Never a shim, which would need the rest of its owner's home."""
    files: tuple[Path, ...]
    """All that it needs to read, apart from the system's files."""


def find_tool(name: str) -> Tool:
    found = _installed(name)
    if name == "g++":
        found = (each for other in (name, "clang++") for each in _installed(other))
    elif name in ("java", "javac"):  # of one JDK, or the compiler's classes might be too new
        jdk = next((each.resolve() for each in _installed("javac")), None)
        if beside := jdk and shutil.which(name, path=jdk.parent):
            found = iter([Path(beside)])
    if (program := next(found, None)) is None:
        raise ToolchainError.of(name, "is not installed")
    real = program.resolve()
    own = own_files(real.parent.parent, real.name) if real.parent.name == "bin" else []
    # A toolchain looks for its libraries beside itself, and in a sandbox a link is a plain file.
    in_venv = (program.parent.parent / "pyvenv.cfg").exists()
    while own and not in_venv and program.parent.resolve() != real.parent:
        target = program.parent / program.readlink()
        program = target.parent.resolve() / target.name
    return Tool(program, (program, real, *own))


def own_files(prefix: Path, program: str) -> list[Path]:
    """List what belongs to a program in `prefix/bin`. If that is not known, list nothing."""
    kinds = (each for name, each in _LIBRARIES.items() if re.fullmatch(name, program))
    libraries = next(kinds, ())
    if not (libraries and any(prefix.glob(libraries[0]))) and not (prefix / "pyvenv.cfg").exists():
        return []
    home, real = Path.home().resolve(), prefix.resolve()
    shared = home.is_relative_to(real) or real == (home / ".local").resolve()
    patterns = (*libraries, "pyvenv.cfg", *([f"bin/{program}*"] if shared else _PARTS))
    return [path for pattern in patterns for path in prefix.glob(pattern)]


def _installed(name: str) -> Iterator[Path]:
    for folder in _folders(name):
        if found := shutil.which(name, path=folder):
            program = Path(os.path.abspath(found))  # noqa: PTH100 (a link's name can matter)
            manager = _manager(program)
            if real := _ask(manager, program.name) if manager else program:
                yield real


def _folders(name: str) -> Iterator[str]:
    yield from os.get_exec_path()
    for pattern in (*_HOMES.get(name, ()), *_SHIMS):
        start, _, rest = pattern.partition("/")
        root = os.environ.get(start[1:]) or _DEFAULTS.get(start) if start != "~" else start
        if root:
            yield from map(str, sorted(Path(root).expanduser().glob(rest), key=_age))


def _age(folder: Path) -> list[int]:
    """Put the newest version first."""
    return [-int(number) for number in re.findall(r"\d+", folder.parent.name)]


def _manager(program: Path) -> str | None:
    """Find the version manager that this program is a mere shim of, if it is one."""
    if program.parent.name == "shims":  # pyenv and its many cousins
        root = program.parent.parent
        name = "pyenv" if (root / "libexec" / "pyenv").exists() else root.name.lstrip(".")
        folders = [root / "bin", root / "libexec", Path.home() / ".local" / "bin"]
        return shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    rustup = shutil.which("rustup", path=program.parent)
    return rustup if rustup and program.samefile(rustup) else None


def _ask(manager: str, name: str) -> Path | None:
    try:
        # From the root, where no entrant's file can choose the toolchain.
        command, quiet = [manager, "which", name], subprocess.DEVNULL
        said = subprocess.check_output(
            command, cwd="/", stdin=quiet, stderr=quiet, timeout=_ASKING_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None  # it has a shim, but no version is chosen
    return program if (program := Path(os.fsdecode(said.strip()))).is_file() else None
