"""The terminal: results on stdout, all else on stderr. No string is ever read as markup."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def say(text: str, style: str = "") -> None:
    """Print a line whole, so that a command or a path in it can be copied."""
    out.print(text, style=style, soft_wrap=True)


def grid(*headings: str) -> Table:
    """Make a table. A heading that starts with ">" marks a column of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        numbers = heading.startswith(">")
        table.add_column(
            heading.lstrip(">"), justify="right" if numbers else "left", overflow="fold"
        )
    return table


def share(part: int, whole: int) -> str:
    if not whole:
        return "0 of 0"
    # Rounding must not turn "nearly all" into all, or "hardly any" into none.
    percent = min(max(100 * part / whole, 0.1), 99.9) if 0 < part < whole else 100 * part / whole
    return f"{part:,} of {whole:,} ({percent:.3g}%)"


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal, and yield a function to tell how much is done, out of how much."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns, TimeRemainingColumn(), console=err, transient=True, disable=not err.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)

        def show(done: int, total: int) -> None:
            (bar.update if done else bar.reset)(task, completed=done, total=total)

        yield show


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep what a strategy prints out of the results, even from C code or a child process."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
