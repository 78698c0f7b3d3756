"""An executioner for `hatgame run`: a child process, which watches the table and deals for it."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hatgame import load_strategy
from hatgame.errors import InputError, did_you_mean
from hatgame.gamefile.values import word
from hatgame.languages.sources import is_for_python, main_file
from hatgame.strategy.loading import names_python
from hatgame.strategy.program import InFolder
from hatgame.text import brief
from hatgame_cli.wiring import RUNNER, module_command
from hatgame_server.contest.executioner import Executioner
from hatgame_server.contest.matches import derive
from hatgame_server.contest.plan import EXECUTIONERS, Limits
from hatgame_server.rooms.plan import Plan
from hatgame_server.sandbox.process import Start, StoppedError


class Ear:
    """A watcher's connection. A result reaches it only once it is on disk, and public."""

    def __init__(self, executioner: Executioner) -> None:
        self._executioner = executioner

    def send(self, kind: str, message: bytes) -> None:
        if kind == "result":
            self._executioner.hear(json.loads(message))

    def close(self) -> None:
        pass


@contextmanager
def executioner_for(plan: Plan, spec: str) -> Iterator[Executioner]:
    popen: Start = subprocess.Popen
    command = _command(spec.strip())
    start = partial(popen, command, cwd=command.folder if isinstance(command, InFolder) else None)
    seed, limits = derive(plan.secret, "executioner"), Limits(seconds=plan.settings.seconds)
    executioner = Executioner(plan.game, plan.dealer, seed, start, limits)
    try:
        try:
            executioner.get_ready()
        except StoppedError as error:
            raise InputError(f"the executioner {spec} {error}") from None
        yield executioner
    finally:
        executioner.close()


def _command(spec: str) -> Sequence[str]:
    if word(spec) in EXECUTIONERS:
        return module_command(RUNNER, word(spec), "executioner")
    if os.path.isdir(spec) and is_for_python(main := main_file(Path(spec))):  # noqa: PTH112
        spec = str(Path(spec, main))
    if names_python(spec):
        return module_command(RUNNER, spec, "executioner")
    program = spec.startswith("exec:") or os.path.lexists(spec)
    if not (program and (command := load_strategy(spec).command)):
        forms = f"{', '.join(EXECUTIONERS)}, a file with deal(game, history), or exec:COMMAND"
        hint = did_you_mean(spec, EXECUTIONERS)
        raise InputError(f"there is no executioner {brief(spec)}{hint}; use {forms}")
    return command
