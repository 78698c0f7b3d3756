"""A seat's or a compiler's sandbox: bubblewrap for what it can reach, and limits on what it uses.

It starts from nothing, and is given only what programs need to run, read-only.
"""

import os
import platform
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hatgame.bundle import Bundle, File
from hatgame.errors import InputError
from hatgame.languages import building, runtimes
from hatgame.languages.recipes import OUT
from hatgame.languages.toolchains import Tool
from hatgame.shell import SHIELDED
from hatgame_server.sandbox.memory import Confined
from hatgame_server.sandbox.paths import HEADERS, import_path, module_paths, visible_paths
from hatgame_server.sandbox.seccomp import MACHINES, seccomp_filter

MAX_PROCESSES = 64
SCRATCH_BYTES = 16 << 20
_MAX_OPEN_FILES = 256
_HOME = "/entry"
_SEARCH_PATH = (str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin")
_STRANGERS = range(1 << 30, (1 << 30) + (1 << 28))  # user ids that nobody has
_BARRED = 'raise ImportError(f"{__name__} is barred: this tournament has solver = false")\n'


class NoSandboxError(InputError):
    """Takes the problem, and adds the remedies."""

    def __str__(self) -> str:
        return (
            f"{self.with_no_waiver}. Or waive it with --trust, which runs every entry's code as you"
        )

    @property
    def with_no_waiver(self) -> str:
        return (
            f"there is no sandbox for the entries: {self.args[0]}. It needs Linux and bubblewrap "
            "0.7 or later (sudo apt-get install bubblewrap); on a Mac use Lima, and on Windows "
            "WSL 2, as docs/reference/tournaments.md explains"
        )


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """What a sandbox has, beyond what all have."""

    memory: int
    """MiB, for all its processes together."""
    packages: Sequence[str] = ()
    tools: Sequence[Path] = ()
    barred: Sequence[str] = ()
    """Python modules whose files are hidden."""
    devices: Sequence[str] = ("/dev/null", "/dev/random", "/dev/urandom")
    scratch_bytes: int = SCRATCH_BYTES
    processes: int = MAX_PROCESSES
    file_bytes: int | None = None
    writable: str = ""
    """A folder inside its own."""


class Sandbox:
    """Starts copies of the program in a folder, each in a sandbox of its own.

    The folder's parent must be private, since the sandbox keeps files there.
    """

    def __init__(self, folder: Path, allowance: Allowance) -> None:
        self._folder = folder
        self._allowed = allowance
        visible = visible_paths(allowance.packages, allowance.tools)
        links = _links_among(visible)
        bound = [path for path in visible if path not in links]
        self._mounts = [
            *_showing(bound, links),
            *self._hiding(module_paths(allowance.barred, bound)),
        ]
        self._env = runtimes.environment(allowance.memory) | {"HOME": "/tmp", "LANG": "C.UTF-8"}
        self._env["PATH"] = ":".join(_SEARCH_PATH)
        self._env["PYTHONPATH"] = ":".join(map(str, import_path(allowance.packages)))

    def start(self, command: Sequence[str], env: dict[str, str], **options: Any) -> Confined:
        rules, writing = os.pipe()
        try:
            os.write(writing, seccomp_filter(platform.machine()))
            os.close(writing)
            words = [*self._walls(), "--seccomp", str(rules), *self._limits(), *command]
            # bubblewrap's own environment shows in the sandbox's /proc, so it too gets only `env`.
            options |= {"env": env | self._env, "pass_fds": [rules], **SHIELDED}
            return Confined(words, self._allowed.memory, cwd="/", **options)
        finally:
            os.close(rules)

    def _hiding(self, modules: Sequence[Path]) -> Iterator[str]:
        """Cover each with one that refuses to load. An empty folder would import as a package."""
        package = self._folder.with_name("barred")
        if modules:
            package.mkdir()
            Bundle((File("__init__.py", _BARRED.encode()),)).unpack(package)
        for path in modules:
            yield from ("--ro-bind", str(package / "__init__.py" if path.is_file() else package))
            yield str(path)

    def _walls(self) -> list[str]:
        words = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
        words += [f"--unshare-{kind}" for kind in ("net", "pid", "ipc", "uts", "cgroup-try")]
        words += ["--hostname", "seat", "--cap-drop", "ALL"]
        if os.geteuid() == 0:
            words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]  # for setpriv alone
        else:
            words += ["--unshare-user"]
        words += ["--proc", "/proc", "--dir", "/dev"]
        for device in self._allowed.devices:
            words += ["--dev-bind", device, device]
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            words += ["--symlink", f"/proc/self/fd/{number}", f"/dev/{name}"]
        words += ["--perms", "1777", "--size", str(self._allowed.scratch_bytes), "--tmpfs", "/tmp"]
        words += [*self._mounts, "--ro-bind", str(self._folder), _HOME, "--chdir", _HOME]
        if writable := self._allowed.writable:
            words += ["--bind", str(self._folder / writable), f"{_HOME}/{writable}"]
        return [*words, "--remount-ro", "/"]

    def _limits(self) -> list[str]:
        words = ["choom", "-n", "1000", "--"]  # if memory runs out, the kernel picks a seat first
        if os.geteuid() == 0:  # root is exempt from the limit on processes
            user = secrets.choice(_STRANGERS)
            words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            words += ["--inh-caps=-all", "--"]
        # Not the address space: JavaScript and Java reserve gigabytes that they never touch.
        allowed = self._allowed
        words += ["prlimit", f"--data={allowed.memory << 20}", f"--stack={8 << 20}", "--core=0"]
        if allowed.file_bytes:
            words += [f"--fsize={allowed.file_bytes}"]
        return [*words, f"--nproc={allowed.processes}", f"--nofile={_MAX_OPEN_FILES}", "--"]


def _links_among(visible: Sequence[Path]) -> list[Path]:
    """Find folders, such as /lib, that only lead into others. A link is cheaper than a mount."""
    real = [path for path in visible if not path.is_symlink()]
    links = (path for path in visible if path.is_symlink() and path.is_dir())
    return [link for link in links if any(map(link.resolve().is_relative_to, real))]


def _showing(bound: Sequence[Path], links: Sequence[Path]) -> Iterator[str]:
    for path in bound:
        yield from ("--dir", str(path.parent), "--ro-bind", str(path), str(path))
    for link in links:
        yield from ("--dir", str(link.parent), "--symlink", str(link.resolve()), str(link))


def start_compiler(tool: Tool, command: Sequence[str], folder: Path, **options: Any) -> Confined:
    allowance = Allowance(
        memory=building.MEMORY,
        tools=[*tool.files, *HEADERS],
        devices=["/dev/null"],  # the others would be endless files to include
        scratch_bytes=4 * building.MAX_PRODUCT << 20,
        processes=4 * MAX_PROCESSES,  # a linker may start a thread for each core
        file_bytes=building.MAX_PRODUCT << 20,
        writable=OUT,
    )
    return Sandbox(folder, allowance).start(command, {}, **options)


@cache
def require_sandbox(runner: str) -> None:
    """Prove that the runner starts in a sandbox here, so that no entry is blamed if it cannot."""
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        raise NoSandboxError(f"this is {platform.system()} on {platform.machine()}")
    if not shutil.which("bwrap"):
        raise NoSandboxError("bwrap is not installed")
    with tempfile.TemporaryDirectory(prefix="hatgame-") as folder:
        Path(folder).chmod(0o755)
        sandbox = Sandbox(Path(folder), Allowance(memory=512, packages=[runner.partition(".")[0]]))
        command = [sys.executable, "-c", f"import {runner}"]
        trial = sandbox.start(command, {}, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        complaint = trial.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
    if trial.returncode:
        raise NoSandboxError(f"a trial failed with: {complaint or trial.returncode}")
