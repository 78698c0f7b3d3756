"""Load a strategy by name, from a file, from a module, or as a program."""

import inspect
import linecache
import os
import re
import sys
from dataclasses import replace
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from hatgame.errors import StrategyError, did_you_mean
from hatgame.huddle import Huddle
from hatgame.rules import Game
from hatgame.strategy.base import Strategy, locate
from hatgame.strategy.imports import Importer
from hatgame.strategy.signatures import ARGUMENTS, has_parameter, require_fit, spelled, takes
from hatgame.text import decode, word

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_FILE = re.compile(r"(?P<where>.+\.py)(:(?P<what>\w+))?", re.IGNORECASE)
_MODULE = re.compile(r"(?P<where>\w+(\.\w+)*):(?P<what>\w+)")


def load_strategy(spec: str | os.PathLike[str]) -> Strategy:
    """Load a name, a file, a folder, `bot.py:function`, `module:function` or `exec:COMMAND`.

    A Python file or a module of the current folder is run afresh each time, as is all that it
    imports from beside it, so that seats that load it apart share no variables.
    """
    spec = os.fspath(spec).strip()
    if spec.startswith("exec:"):
        from hatgame.strategy.interview import program_strategy  # which Python seats never need

        return program_strategy(spec.removeprefix("exec:"))
    try:
        return _load_path(spec) if is_folder(spec) else _load(spec, spec)
    except (Exception, SystemExit) as error:
        raise StrategyError(f"cannot load strategy {spec}: {locate(error)}") from error


def is_folder(spec: str) -> bool:
    """A folder does not hide an installed strategy of the same name."""
    exists = os.path.isdir(_expanded(spec)) and bool(spec)  # noqa: PTH112 (Path's may raise)
    return exists and word(spec) not in installed_strategies()


def _expanded(spec: str) -> Path:
    return Path(os.path.expanduser(spec))  # noqa: PTH111 (Path's raises on a file named ~bot.py)


def _load(where: str, spec: str) -> Strategy:
    if where.lower().endswith(".json"):
        from hatgame.strategy.solved import read_file  # most bots start faster without it

        return read_file(_expanded(where), spec)
    if found := run_python(where):
        module, source = found
        strategy = _adopt(spec, source, spec)
        # A lone function has nowhere to keep a huddle of its own.
        return replace(strategy, huddle=_huddle(module)) if inspect.isroutine(source) else strategy
    if word(spec) in installed_strategies():
        return _adopt(word(spec), installed_strategies()[word(spec)].load(), spec)
    if os.path.isfile(_expanded(spec)):  # noqa: PTH113
        return _load_path(spec)
    raise _not_found(spec)


def _load_path(spec: str) -> Strategy:
    from hatgame.languages.sources import is_for_python, main_file  # as above

    path = _expanded(spec)
    main = main_file(path) if path.is_dir() else path.name
    if is_for_python(main):
        return _load(str(path / main), spec)
    from hatgame.strategy.built import source_strategy

    return source_strategy(spec, path, main)


def names_python(spec: str) -> bool:
    return not spec.startswith("exec:") and bool(_FILE.fullmatch(spec) or _MODULE.fullmatch(spec))


def run_python(spec: str) -> tuple[ModuleType, object] | None:
    """Run the file or module that a spec names, if any. Return it, and the part that is named."""
    if match := _FILE.fullmatch(spec):
        module = _run_file(_expanded(match["where"]))
    elif match := _MODULE.fullmatch(spec):
        module = _import_module(match["where"])
    else:
        return None
    return module, _member(module, match["what"]) if match["what"] else module


def fresh_copy(strategy: Strategy) -> Strategy:
    """Load a copy for one seat. All that it shares with the others is the huddle's result."""
    if not strategy.spec or strategy.command:
        return strategy
    return replace(load_strategy(strategy.spec), name=strategy.name, huddle=strategy.huddle)


def as_strategy(source: object) -> Strategy:
    """Take a strategy in any form: loaded, named as for `load_strategy`, or as live Python."""
    if isinstance(source, Strategy):
        return source
    if isinstance(source, str | os.PathLike):
        return load_strategy(source)
    name = getattr(source, "__name__", type(source).__name__)
    strategy = _adopt(name, source)
    if _needs_instance(source):  # one for each seat, as if each had loaded it from a file
        return replace(strategy, setup=lambda game, seat: _adopt(name, source).setup(game, seat))
    return strategy


@cache
def installed_strategies() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points  # slow, and a bot in a file never needs it

    points = entry_points(group="hatgame.strategies")
    return {word(point.name): point for point in sorted(points, key=lambda point: point.name)}


def suited_games(strategy: Strategy) -> list[str]:
    from hatgame.gamefile import built_in_games, load_game  # a seat reads no game file

    return [name for name in built_in_games() if strategy.objection(load_game(name)) is None]


def require_suited(strategy: Strategy, game: Game) -> None:
    """Refuse a game that the strategy does not suit, saying why and what would."""
    objection = strategy.objection(game)
    if objection is None:
        return
    message = f"{strategy.name} does not suit {game.name}: {objection}."
    if games := suited_games(strategy):
        message += f" It suits these built-in games: {', '.join(games)}."
    others = (name for name in installed_strategies() if name != strategy.name)
    if rivals := [name for name in others if _suits(name, game)]:
        message += f" These strategies suit this game: {', '.join(rivals)}."
    raise StrategyError(message)


def _suits(name: str, game: Game) -> bool:
    try:
        return load_strategy(name).objection(game) is None
    except StrategyError:  # someone else's broken plug-in must not hide the real message
        return False


def _not_found(spec: str) -> StrategyError:
    from hatgame.languages.sources import language_of

    installed = installed_strategies()
    hint = did_you_mean(spec, [*installed, *filter(language_of, map(str, Path().glob("*")))])
    if language_of(spec) or "/" in spec:
        return StrategyError(f"there is no such file or folder{hint}")
    return StrategyError(
        f"none is installed under that name{hint}; use {', '.join(installed)}, "
        "a source file or folder, FILE.py:FUNCTION, MODULE:FUNCTION, FILE.json or exec:COMMAND"
    )


def _run_file(path: Path) -> ModuleType:
    try:
        data = path.read_bytes()
    except OSError as error:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*.py")))
        raise StrategyError(f"{error.strerror}{hint}") from None
    try:
        source = decode(data, str(path)) if b"\0" in data else decode_source(data)
    except (SyntaxError, UnicodeDecodeError):
        source = decode(data, str(path))
    # Tracebacks could not read back a file that Python itself would refuse.
    linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
    return Importer(path.resolve().parent).run(compile(source, str(path), "exec"))


def _import_module(name: str) -> ModuleType:
    importer = Importer(folder := Path.cwd())
    if not importer.owns(name) and str(folder) not in sys.path:
        sys.path.append(str(folder))  # an installed module may import its settings from there
    return importer.import_module(name)


def _member(module: ModuleType, name: str) -> object:
    if not hasattr(module, name):
        raise StrategyError(f"it has no {name}{did_you_mean(name, vars(module))}")
    return getattr(module, name)


def _adopt(name: str, source: Any, spec: str = "") -> Strategy:
    """Make a strategy of a function, or of a module, class or object with `guess` or `setup`."""
    if _needs_instance(source):
        source = _instance(source)
    guess: Any = source if inspect.isroutine(source) else getattr(source, "guess", None)
    setup = getattr(source, "setup", None)
    if guess is None and setup is None and callable(source):
        guess = source
    if not callable(setup or guess):
        problem = "it defines neither guess(view) nor setup(game, seat)"
        raise StrategyError(f"{problem}; to play another function or a class, write FILE.py:NAME")
    require_fit(setup or guess, "setup" if setup else "guess")
    extras = {key: getattr(source, key, None) for key in ("suits", "guess_many", "plan", "explain")}
    return Strategy(
        name=name,
        spec=spec,
        description=" ".join((source.__doc__ or "").strip().partition("\n\n")[0].split()),
        setup=setup or (lambda game, seat: guess),
        huddle=_huddle(source),
        **{key: extra for key, extra in extras.items() if callable(extra)},
    )


def _huddle(source: object) -> Huddle | None:
    huddle: Any = getattr(source, "huddle", None)
    if not callable(huddle):
        return None
    if has_parameter(huddle, "seconds"):
        return Huddle(lambda game, seconds: huddle(game, seconds=seconds))
    require_fit(huddle, "huddle")
    return Huddle(lambda game, seconds: huddle(game))


def _needs_instance(source: object) -> bool:
    """Whether this is a class that cannot play as it is, as one of static methods can."""
    if not inspect.isclass(source) or issubclass(source, int):
        return False
    role = "setup" if hasattr(source, "setup") else "guess"
    method: Any = getattr(source, role, None)
    if not inspect.isfunction(inspect.getattr_static(source, role, None)):
        return method is None
    first = next(iter(inspect.signature(method).parameters), None)
    return first == "self" or not takes(method, ARGUMENTS[role])


def _instance(kind: type) -> object:
    if not takes(kind, ()):
        raise StrategyError(
            f"a class is made with no arguments, but this one needs {spelled(kind)}; "
            "write a function setup(game, seat) that makes one and returns its guess"
        )
    return kind()
