"""One seat's sandbox: bubblewrap for what it can reach, and resource limits for what it can use.

It starts from nothing, and is given only what programs need to run, read-only.
"""

import os
import platform
import secrets
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatgame.errors import InputError
from hatgame_server.sandbox.seccomp import MACHINES, seccomp_filter

MAX_PROCESSES = 64
SCRATCH_BYTES = 16 << 20
_MAX_OPEN_FILES = 256
_HOME = "/entry"
_PARTS = ("bin", "lib", "lib64", "libexec", "share")
_SYSTEM = (
    *(f"{root}/{part}" for root in ("", "/usr", "/usr/local") for part in _PARTS),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/ssl/openssl.cnf"),
)
_SEARCH_PATH = (str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin")
_OWN_PACKAGES = ("hatgame", "hatgame_protocol")
_STRANGERS = range(1 << 30, (1 << 30) + (1 << 28))  # user ids that nobody has


class NoSandboxError(InputError):
    """Takes the problem, and adds the remedies."""

    def __str__(self) -> str:
        return (
            f"there is no sandbox for the entries: {self.args[0]}. It needs Linux and bubblewrap "
            "0.7 or later (sudo apt-get install bubblewrap); on a Mac use Lima, and on Windows "
            "WSL 2, as docs/tournaments.md explains. Or waive it with --trust, which runs every "
            "entry's code as you"
        )


def visible_paths(packages: Iterable[str] = ()) -> list[Path]:
    """List all that a seat can read, apart from its own entry."""
    prefixes = {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    python = [Path(prefix, part) for prefix in prefixes for part in (*_PARTS, "pyvenv.cfg")]
    java = Path("/etc").glob("java*")
    paths = {*map(Path, _SYSTEM), *python, *java, *_user_site(), *_package_paths(packages)}
    found = sorted(path for path in paths if path.exists())
    return [path for path in found if not set(path.parents) & set(found)]


def _user_site() -> list[Path]:
    return [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []


def _package_paths(packages: Iterable[str]) -> list[Path]:
    """Find packages, which an editable install keeps anywhere. None of them is imported."""
    specs = filter(None, map(find_spec, filter(None, [*_OWN_PACKAGES, *packages])))
    places = (spec.submodule_search_locations or [spec.origin or ""] for spec in specs)
    return [Path(place) for each in places for place in each if place]


class Sandbox:
    """Starts an entry's seats, each in a sandbox of its own."""

    def __init__(self, folder: Path, packages: Sequence[str], memory: int) -> None:
        self._folder = folder
        self._memory = memory
        self._visible = visible_paths(packages)
        roots = [*(path.parent for path in _package_paths(packages)), *_user_site()]
        self._import_path = [str(root) for root in dict.fromkeys(roots)]

    def start(
        self, command: Sequence[str], env: dict[str, str], **options: Any
    ) -> subprocess.Popen[bytes]:
        env = env | {"PATH": ":".join(_SEARCH_PATH), "PYTHONPATH": ":".join(self._import_path)}
        env |= {"HOME": "/tmp", "LANG": "C.UTF-8"}
        visible, program = list(self._visible), Path(command[0])
        for path in (program, program.resolve()) if program.is_absolute() else ():
            if not any(map(path.is_relative_to, visible)):
                visible.append(path)  # such as a node in someone's home: that one file
        rules, writing = os.pipe()
        try:
            os.write(writing, seccomp_filter(platform.machine()))
            os.close(writing)
            words = [*self._walls(visible), "--seccomp", str(rules), *self._limits(), *command]
            # bubblewrap's own environment shows in the sandbox's /proc, so it too gets only `env`.
            return subprocess.Popen(words, env=env, pass_fds=[rules], cwd="/", **options)
        finally:
            os.close(rules)

    def _walls(self, visible: Iterable[Path]) -> list[str]:
        words = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
        words += [f"--unshare-{kind}" for kind in ("net", "pid", "ipc", "uts", "cgroup-try")]
        words += ["--hostname", "seat", "--cap-drop", "ALL"]
        if os.geteuid() == 0:
            words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]  # for setpriv alone
        else:
            words += ["--unshare-user"]
        words += ["--proc", "/proc", "--dir", "/dev"]
        for device in "/dev/null", "/dev/random", "/dev/urandom":
            words += ["--dev-bind", device, device]
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            words += ["--symlink", f"/proc/self/fd/{number}", f"/dev/{name}"]
        words += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"]
        for path in visible:
            words += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
        words += ["--ro-bind", str(self._folder), _HOME, "--chdir", _HOME]
        return [*words, "--remount-ro", "/"]

    def _limits(self) -> list[str]:
        words = ["choom", "-n", "1000", "--"]  # if memory runs out, the kernel picks a seat first
        if os.geteuid() == 0:  # root is exempt from the limit on processes
            user = secrets.choice(_STRANGERS)
            words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            words += ["--inh-caps=-all", "--"]
        # Not the address space: JavaScript and Java reserve gigabytes that they never touch.
        words += ["prlimit", f"--data={self._memory << 20}", f"--stack={8 << 20}", "--core=0"]
        return [*words, f"--nproc={MAX_PROCESSES}", f"--nofile={_MAX_OPEN_FILES}", "--"]


@cache
def require_sandbox(runner: str) -> None:
    """Prove that the runner starts in a sandbox here, so that no entry is blamed if it cannot."""
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        raise NoSandboxError(f"this is {platform.system()} on {platform.machine()}")
    if not shutil.which("bwrap"):
        raise NoSandboxError("bwrap is not installed")
    with tempfile.TemporaryDirectory(prefix="hatgame-") as folder:
        Path(folder).chmod(0o755)
        sandbox = Sandbox(Path(folder), [runner.partition(".")[0]], memory=512)
        command = [sys.executable, "-c", f"import {runner}"]
        trial = sandbox.start(command, {}, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        complaint = trial.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
    if trial.returncode:
        raise NoSandboxError(f"a trial failed with: {complaint or trial.returncode}")
