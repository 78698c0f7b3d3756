"""What a command costs from start to end, beside what it costs in another version's source."""

import ctypes
import os
import platform
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PACKAGES = ("game", "protocol", "clients", "server", "cli")
PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
TASK_CLOCK = struct.pack("IIQQQQQ", 1, 128, 1, 0, 0, 0, 2)  # a software event, which is inherited


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """Of all its processes. It is NaN if the kernel will not count that for this user."""
    peak: float
    """MiB in the largest process."""
    status: int
    output: str


def cost(words, folder, source=None):
    """A killed sandbox's time is in nobody's rusage, so the kernel's task clock counts it."""
    paths = {"PYTHONPATH": ":".join(str(source / each) for each in PACKAGES)} if source else {}
    event = ctypes.create_string_buffer(TASK_CLOCK, 128)
    counter = ctypes.CDLL(None).syscall(PERF_EVENT_OPEN[platform.machine()], event, 0, -1, -1, 0)
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "hatgame_cli", *map(str, words)],
        cwd=folder,
        env=os.environ | paths,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds, cpu = time.perf_counter() - started, float("nan")
    if counter >= 0:
        cpu = int.from_bytes(os.read(counter, 8), sys.byteorder) / 1e9
        os.close(counter)
    return Cost(seconds, cpu, usage.ru_maxrss / 1024, process.returncode, output)


def compare(title, measure, target):
    """`measure` takes a source, and gives a cost and a result. The other source is argv's."""
    ours, result = measure(None)
    print(f"{title}: {ours.seconds:.2f} s, and {ours.cpu:.2f} s of CPU.", flush=True)
    for source in sys.argv[1:]:
        theirs, expected = measure(Path(source).resolve())
        assert result == expected
        ratios = f"{ours.seconds / theirs.seconds:.3f} and {ours.cpu / theirs.cpu:.3f} times"
        before = f"{theirs.seconds:.2f} s and {theirs.cpu:.2f} s"
        print(f"  {ratios} the {before} of {source}; target {target}.", flush=True)
