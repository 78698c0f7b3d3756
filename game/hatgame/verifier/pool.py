"""Run tasks on several cores.

It uses loky because the standard library's pool runs the caller's script again in each worker,
which breaks any script that calls `verify` outside `if __name__ == "__main__"`.
"""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from hatgame.errors import HatgameError

Task = TypeVar("Task")
Result = TypeVar("Result")

_IDLE_SECONDS = 10  # so that workers do not outlive a parent that was killed


def cores(wanted: int | None) -> int:
    from loky import cpu_count

    return wanted or int(cpu_count())


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Iterator[Result]:
    """Yield the results in order, with only a few tasks under way at a time."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_parent)
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise HatgameError("a worker process died: it crashed, or ran out of memory") from None
    finally:
        pool.shutdown(kill_workers=bool(pending))


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
