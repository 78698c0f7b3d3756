"""Tell a strategy's author what went wrong: once for each kind of fault."""

import sys
import threading

from hatgame import HatgameError, StrategyError, View
from hatgame.strategy.base import authors_traceback
from hatgame.text import printable
from hatgame.view import describe

_MOST_KINDS = 10


class Faults:
    """Shared by all the seats of a process, and safe to call from their threads."""

    def __init__(self) -> None:
        self._shown: set[object] = set()
        self._lock = threading.Lock()
        self.latest = ""
        """The cause of the last fault, in one line."""

    def report(self, kind: object, text: str) -> None:
        self.latest = text
        if self._is_new(kind):
            _show(text)

    def failed(self, name: str, view: View, error: StrategyError) -> None:
        import traceback  # a seat that never fails starts faster without it

        self.latest, cause = str(error), error.__cause__
        lines = tuple(line for _, line in traceback.walk_tb((cause or error).__traceback__))
        if self._is_new((name, type(cause), lines)):
            trace = "" if isinstance(cause, HatgameError | None) else authors_traceback(cause)
            _show(f"Seat {view.seat} forfeits: {error}\nIts view had {describe(view)}.\n{trace}")

    def _is_new(self, kind: object) -> bool:
        with self._lock:
            if kind in self._shown or len(self._shown) == _MOST_KINDS:
                return False
            self._shown.add(kind)
            return True


def _show(text: str) -> None:
    fresh_line = "\r\x1b[K" if sys.stderr.isatty() else ""  # over any progress bar
    sys.stderr.write(fresh_line + printable(text.rstrip(), keep="\n\t") + "\n")
    sys.stderr.flush()
