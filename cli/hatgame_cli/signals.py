"""Run a coroutine so that Ctrl-C and SIGTERM both let it clean up."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from hatgame_clients.loops import fastest_loop

T = TypeVar("T")


def run_until_signalled(work: Coroutine[Any, Any, T], *, fast: bool = False) -> T:
    """Cancel `work` on a signal, and then raise KeyboardInterrupt. A second signal is final.

    `fast` asks for uvloop. Not with MQTT, whose library trips it up when a broker goes away.
    """
    signals = (signal.SIGINT, signal.SIGTERM)

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)

        def cancel(*_: object) -> None:
            for number in signals:
                signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(task.cancel)

        for number in signals:
            signal.signal(number, cancel)  # Windows has no loop.add_signal_handler
        return await task

    previous = [signal.getsignal(number) for number in signals]
    try:
        with asyncio.Runner(loop_factory=fastest_loop if fast else None) as runner:
            return runner.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in zip(signals, previous, strict=True):
            signal.signal(number, handler)
