"""The program that `process.py` starts. It is the only place where a user's family runs."""

import faulthandler
import inspect
import json
import os
import pickle
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from hatgame.errors import InputError
from hatgame.families.process import MEMORY, SECONDS
from hatgame.families.settings import read_settings, rng_for
from hatgame.strategy.base import locate
from hatgame.strategy.imports import imported_from
from hatgame.strategy.loading import run_python
from hatgame.strategy.signatures import spelled
from hatgame.text import brief

_WANTED = "generate(rng, **settings)"


def main() -> None:
    file, settings, seeds = pickle.load(sys.stdin.buffer)
    _limit_memory()
    with os.fdopen(os.dup(1), "w", buffering=1) as replies:
        os.dup2(2, 1)  # what the family prints is for its author
        try:
            for line in _games(Path(file), settings, seeds):
                print(line, file=replies)
        except (Exception, SystemExit) as error:
            print(json.dumps(_complaint(error, file)), file=replies)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses, and the limit may be lower already
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def _games(path: Path, settings: Mapping[str, object], seeds: Sequence[bytes]) -> Iterator[str]:
    # The parent keeps the time. This ends an endless loop if the parent has itself been killed.
    faulthandler.dump_traceback_later(2 * SECONDS * len(seeds), exit=True)
    random.seed(0)
    generate = _generate_in(path)
    for seed in seeds:
        random.seed(b"module" + seed)  # so that one who forgets `rng` still gets games that repeat
        arguments = read_settings(generate, settings)  # afresh, since it may change a list
        keys = generate(rng_for(seed, arguments), **arguments)
        if not isinstance(keys, Mapping):
            hint = " (is a return missing?)" if keys is None else ""
            raise InputError(f"it must return a dict of game-file keys, not {brief(keys)}{hint}")
        try:
            yield json.dumps(dict(keys), default=_plain)
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"a game file could not hold what it returned: {error}") from None


def _generate_in(path: Path) -> Callable[..., object]:
    module, _ = run_python(str(path)) or (None, None)
    generate: Callable[..., object] | None = getattr(module, "generate", None)
    if not callable(generate):
        raise InputError(f"it must define a function {_WANTED}")
    if inspect.iscoroutinefunction(generate) or inspect.isgeneratorfunction(generate):
        raise InputError(f"{_WANTED} must be a plain def that returns one game")
    try:
        inspect.signature(generate).bind_partial("rng")
    except TypeError:
        problem = f"it is called as {_WANTED}, but is defined as {spelled(generate)}"
        raise InputError(problem) from None
    return generate


def _plain(value: Any) -> object:
    if isinstance(value, Fraction | Decimal):
        return str(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # as numpy's arrays and numbers have
        return value.tolist()
    raise TypeError(f"it has a {type(value).__name__}; use lists, dicts, numbers and text")


def _complaint(error: BaseException, file: str) -> str:
    """Name the cause, and the last of the author's own lines, even if a library raised it."""
    own = {file, *map(str, imported_from(Path.cwd()))}
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in own]
    if isinstance(error, MemoryError):
        what = f"it ran out of memory, of which it may use {MEMORY >> 30} GiB"
    else:
        what = locate(error.with_traceback(None))[:2000]
    if not frames or isinstance(error, SyntaxError):
        return what
    return f"{what} ({os.path.relpath(frames[-1].filename)}, line {frames[-1].lineno})"


if __name__ == "__main__":
    main()
