"""Run tasks on several cores, or on a cluster.

It uses loky because the standard library's pool runs the caller's script again in each worker,
which breaks any script that calls `verify` outside `if __name__ == "__main__"`.
"""

import os
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from hatgame.errors import HatgameError

Task = TypeVar("Task")
Result = TypeVar("Result")

# On Windows, only being idle tells a worker that its parent was killed.
_IDLE_SECONDS = 10 if os.name == "nt" else None


class Workers(NamedTuple):
    """Processes that take tasks, wherever they are."""

    submit: Callable[..., Future[Any]]
    size: int
    """How many tasks they can run at once."""

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield the results in order, with only a few tasks under way at a time."""
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self.submit(work, task))
            if len(pending) > 2 * self.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def cores(wanted: int | None) -> int:
    from loky import cpu_count

    return wanted or int(cpu_count())


@contextmanager
def local_workers(size: int, advice: str = "") -> Iterator[Workers]:
    """`advice` is a sentence that says what to do if one dies."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    scratch = tempfile.mkdtemp(prefix="hatgame-")  # a killed worker cannot clear up after itself
    pool = ProcessPoolExecutor(
        size, timeout=_IDLE_SECONDS, initializer=_follow_parent, initargs=[os.getpid(), scratch]
    )
    finished = False
    try:
        yield Workers(pool.submit, size)
        finished = True
    except BrokenProcessPool:
        problem = "a worker process died: it was killed, crashed or ran out of memory"
        raise lost_work(problem, advice) from None
    finally:
        pool.shutdown(kill_workers=not finished)
        shutil.rmtree(scratch, ignore_errors=True)


def lost_work(problem: str, advice: str) -> HatgameError:
    return HatgameError(f"{problem}. {advice}" if advice else problem)


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Iterator[Result]:
    with local_workers(workers) as pool:
        yield from pool.map(work, tasks)


def _follow_parent(parent: int, scratch: str) -> None:
    """Leave Ctrl-C to the parent, on Windows too, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
    warnings.simplefilter("ignore", UnicodeWarning)  # the parent has read the same files

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    if _IDLE_SECONDS is None:
        threading.Thread(target=watch, daemon=True).start()
