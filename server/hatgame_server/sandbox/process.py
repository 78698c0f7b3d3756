"""Start a stranger's program, and exchange lines with it.

Threads do its I/O, so that nothing which it does can block the caller.
"""

import errno
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from hatgame.bundle import Bundle
from hatgame.errors import HatgameError
from hatgame.languages import runtimes
from hatgame.languages.building import kill_group
from hatgame.pipes import Feeder, in_daemon
from hatgame.shell import SHIELDED
from hatgame_server.sandbox.bubblewrap import Allowance, Sandbox
from hatgame_server.sandbox.memory import Confined

_OUTPUT_BYTES = 1 << 20  # to stdout and stderr together, between one request and the next
_KEPT_BYTES = 4 << 10  # of each end of its stderr
_EXIT_SECONDS = 2
_GRACE_SECONDS = 0.02
_ITS_OWN_FAULT = (errno.ENOENT, errno.EACCES, errno.ENOEXEC)
_ENV = {
    "PYTHONHASHSEED": "0",  # or the order of a set would differ from seat to seat
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",  # numpy would start a thread, with its buffers, for every core
    "OPENBLAS_NUM_THREADS": "1",
}

Start = Callable[..., subprocess.Popen[bytes]]


class StoppedError(Exception):
    """The program will give no more answers. The message says why, with it as the subject."""


@contextmanager
def launcher(
    files: Bundle, command: Sequence[str], allowance: Allowance, *, sandboxed: bool
) -> Iterator[Start]:
    """Unpack a program's files, and yield a function that starts one copy of it."""
    env = _ENV | ({"HATGAME_BARRED": ",".join(allowance.barred)} if allowance.barred else {})
    with tempfile.TemporaryDirectory(prefix="hatgame-", ignore_cleanup_errors=True) as private:
        (folder := Path(private, "entry")).mkdir()
        folder.chmod(0o755)
        files.unpack(folder)
        if sandboxed:
            yield partial(Sandbox(folder, allowance).start, command, env)
        else:
            # On Windows, `cwd` is not where a program is looked for.
            if sys.platform == "win32" and command[0].startswith("./"):
                command = [str(folder / command[0]), *command[1:]]
            if shutil.which("setpriv"):  # on Linux, even a bot that spins can die with its worker
                command = ["setpriv", "--pdeathsig", "KILL", "--", *command]
            popen: Start = subprocess.Popen
            env = runtimes.environment(None) | dict(os.environ) | env
            yield partial(popen, command, cwd=folder, env=env)


class Process:
    def __init__(self, start: Start) -> None:
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()
        self._head = self._tail = b""
        self._stderr_bytes = 0
        self._allowance = _OUTPUT_BYTES
        self._flooded = False
        self.has_spoken = threading.Event()
        """Set once it has written anything, or ended."""
        pipe = subprocess.PIPE
        try:
            self._process = start(stdin=pipe, stdout=pipe, stderr=pipe, **SHIELDED)
        except OSError as error:
            if error.errno in _ITS_OWN_FAULT:
                raise StoppedError(f"could not be started: {error.strerror}") from None
            raise HatgameError(f"this machine cannot start a seat: {error.strerror}") from None
        self._memory = self._process.memory if isinstance(self._process, Confined) else None
        self._input = Feeder(self._process.stdin)
        self.end_input = self._input.end
        in_daemon(self._read, self._process.stdout, self._outbox.put)
        self._stderr_reader = in_daemon(self._read, self._process.stderr, self._keep)

    def write(self, data: bytes, extra_output: int) -> None:
        """Send a request. Its answer may be `extra_output` bytes longer than is usually allowed."""
        self._allowance = _OUTPUT_BYTES + extra_output
        self._input.unwritten.put(data)

    def read_line(self, deadline: float) -> bytes | None:
        """Return the next line that is not blank, or None once the deadline has passed."""
        spare = time.monotonic() < deadline
        while not self._lines:
            try:
                data = self._outbox.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                if not spare:
                    return None
                # If it was we who were held up, the answer is in the pipe and needs a moment.
                spare, deadline = False, time.monotonic() + _GRACE_SECONDS
                continue
            if not data or self._flooded:
                raise StoppedError(self._how_it_ended())
            self._partial += data
            if b"\n" in data:
                *lines, rest = bytes(self._partial).split(b"\n")
                for line in lines:
                    self._take(line)
                self._partial = bytearray(rest)
        return self._lines.popleft()

    def close(self) -> str:
        """Kill it, and return both ends of what it wrote to stderr."""
        kill_group(self._process)  # it has nothing to save, and what it wrote stays in the pipe
        self.end_input()
        self._process.wait()
        self._stderr_reader.join(_EXIT_SECONDS)
        return self._stderr()

    def _take(self, line: bytes) -> None:
        if line.startswith(runtimes.JAVA_CRASH):
            self._keep(line + b"\n")
        elif b'"reason"' in line:
            self._lines.append(self._with_plain_reason(line))
        elif line.strip():
            self._lines.append(line)

    def _with_plain_reason(self, line: bytes) -> bytes:
        """A program that outlives a lack of memory tells of it in its own language's words."""
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            message = json.loads(line)
            if runtimes.OUT_OF_MEMORY.search(reason := message["reason"]):
                message["reason"] = f"It {runtimes.out_of_memory(self._memory)}: {reason}"
                return json.dumps(message).encode()
        return line

    def _how_it_ended(self) -> str:
        if self._flooded:
            return "wrote too much to stdout or stderr"
        try:
            status = self._process.wait(timeout=_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its stdout"
        self._stderr_reader.join(_EXIT_SECONDS)
        if isinstance(self._process, Confined) and self._process.out_of_memory:
            return f"{runtimes.out_of_memory(self._memory)}, over all its processes together"
        stderr = self._stderr()
        if status and runtimes.OUT_OF_MEMORY.search(stderr):
            return runtimes.out_of_memory(self._memory)
        status = 128 - status if status < 0 else status  # as bubblewrap reports a signal
        ending = f"ended with status {status}"
        if status == 128 + signal.SIGSEGV and self._memory:
            # Code that does not check what malloc returns dies like this, and leaves no word.
            causes = f"a bad index, a full stack, or that it {runtimes.out_of_memory(self._memory)}"
            ending += f", a segmentation fault, which can mean {causes}"
        return ": ".join(filter(None, [ending, runtimes.last_words(stderr)]))

    def _stderr(self) -> str:
        gap = b"\n[...]\n" if self._stderr_bytes > 2 * _KEPT_BYTES else b""
        text = (self._head + gap + self._tail).decode(errors="replace")
        return runtimes.JAVA_NOTICE.sub("", text)

    def _keep(self, data: bytes) -> None:
        room = _KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]
        self._stderr_bytes += len(data)

    def _read(self, pipe: IO[bytes], take: Callable[[bytes], None]) -> None:
        with pipe:
            while not self._flooded and (data := os.read(pipe.fileno(), 1 << 16)):
                self.has_spoken.set()
                self._allowance -= len(data)
                take(data)
                if self._allowance < 0:
                    self._flooded = True
                    self._outbox.put(b"")
        self.has_spoken.set()
        take(b"")
