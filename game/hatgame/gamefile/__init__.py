"""Game files: finding one, overriding its keys, and reading it into a `Game`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hatgame.compiled import compiled
from hatgame.errors import GameError, did_you_mean
from hatgame.gamefile import values
from hatgame.gamefile.building import build_game, read_players, require_consistent
from hatgame.gamefile.hats import read_colours
from hatgame.gamefile.keys import RIVALS, standard_keys
from hatgame.gamefile.syntax import parse_file
from hatgame.rules import Game
from hatgame.text import brief, printable

MAX_BYTES = 1 << 20
_BUILT_IN = Path(__file__).parent.parent / "games"
_FAMILIES = _BUILT_IN.with_name("families") / "built_in"

Source = str | os.PathLike[str] | Mapping[str, Any]


def load_game(source: Source, /, **overrides: object) -> Game:
    """Load a built-in game by name, a game file by path, or a mapping of game-file keys.

    Keyword arguments override keys, and None restores a key's default.
    """
    return load_game_and_keys(source, overrides)[0]


def load_game_and_keys(
    source: Source, overrides: Mapping[str, object]
) -> tuple[Game, dict[str, Any]]:
    """Load a game, and also return the keys that describe it to a server."""
    with _blaming(source, {}):
        keys = standard_keys(source) if isinstance(source, Mapping) else _read_file(_find(source))
    with _blaming(source, overrides):
        keys = _override(keys, standard_keys(overrides))
        return _tried(build_game(keys)), keys


def _tried(game: Game) -> Game:
    """Check what only dealing can show. That needs numpy, which a plain game loads without."""
    formulas = compiled(game) if game.features or game.dialogue or game.answer else None
    if game.conditioned:
        from hatgame.dealing.choose import sampler_for

        sampler_for(game)  # only finding a way to deal proves that there is a legal deal
    if formulas:
        from hatgame.gamefile.trial import try_formulas, with_choices

        try_formulas(game := with_choices(game))
    require_consistent(game)
    return game


def built_in_games() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def built_in_keys(name: str) -> dict[str, Any]:
    """Read a game by a name that may come from a stranger, and so is never taken for a path."""
    names = built_in_games()
    if values.word(name) not in names:
        hint = did_you_mean(name, names)
        raise GameError(
            f"there is no game {brief(name)}{hint}; the built-ins are {', '.join(names)}"
        )
    return _read_file(_find(name))


def _find(source: str | os.PathLike[str]) -> Path:
    names = built_in_games()
    if values.word(source) in names:
        return _BUILT_IN / f"{values.word(source)}.toml"
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on an unknown user)
    if not os.path.exists(path):  # noqa: PTH110 (Path's raises on an overlong name)
        if values.word(source) in (values.word(file.stem) for file in _FAMILIES.glob("*.py")):
            advice = f"write some with `hatgame generate {source}`, and name one of those files"
            raise GameError(f"it is a family of games; {advice}")
        nearby = [file.name for kind in ("toml", "json") for file in Path().glob(f"*.{kind}")]
        hint = did_you_mean(str(source), [*names, *nearby])
        raise GameError(
            f"no such file or built-in game{hint}; the built-ins are {', '.join(names)}"
        )
    return path


def _read_file(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GameError(f"cannot read it: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise GameError(f"a game file may hold at most {MAX_BYTES:,} bytes")
    keys = standard_keys(parse_file(data, str(path)))
    return keys | {"name": keys.get("name") or printable(path.stem)[: values.MAX_NAME]}


def _override(keys: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    merged = dict(keys)
    for pair in RIVALS:
        if any(overrides.get(key) is not None for key in pair):
            merged.update(dict.fromkeys(pair))
    merged.update(overrides)
    if overrides.get("colours") is not None:
        players = read_players(merged)
        merged["colours"] = read_colours(merged, players, first=read_colours(keys, players))
    return {key: value for key, value in merged.items() if value is not None}


@contextmanager
def _blaming(source: Source, overrides: Mapping[str, object]) -> Iterator[None]:
    """Say in any error which game it is about."""
    try:
        yield
    except GameError as error:
        label = "game" if isinstance(source, Mapping) else os.fspath(source)
        changed = f" (with {', '.join(overrides)} changed)" if overrides else ""
        raise GameError(f"{label}{changed}: {error}") from None
