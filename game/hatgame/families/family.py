"""Finding a family, and drawing checked games from it."""

import hashlib
import hmac
import json
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hatgame.errors import GameError, InputError, did_you_mean
from hatgame.families import process
from hatgame.families.built_in import built_in_families, built_in_module
from hatgame.families.settings import read_settings, rng_for
from hatgame.gamefile import load_game_and_keys, values
from hatgame.gamefile.keys import standard_keys
from hatgame.text import brief

MAX_FILE_BYTES = 1 << 20
MAX_COUNT = 1000


@dataclass(frozen=True)
class Family:
    """A family with its settings. Get one from `read_family`."""

    name: str
    path: Path | None
    """None for a built-in."""
    settings: Mapping[str, object]
    fingerprint: str
    """Covers the settings, and the built-in's name or the file's bytes, but not what it imports."""

    def draw(self, secret: bytes, count: int) -> list[dict[str, Any]]:
        """Make the keys of games 1 to `count`. No game gives away the secret, or another's seed."""
        with _blaming(self.path or self.name):
            if not 1 <= count <= MAX_COUNT:
                raise InputError(f"count must be from 1 to {MAX_COUNT:,}, not {brief(count)}")
            # With the name in the seed, two families in one tournament share no randomness.
            names = [f"{self.name}-{number}" for number in range(1, count + 1)]
            seeds = [hmac.digest(secret, f"family/{name}".encode(), "sha256") for name in names]
            with closing(self._generate(seeds)) as games:
                return [_checked(keys, name) for keys, name in zip(games, names, strict=True)]

    def _generate(self, seeds: list[bytes]) -> Generator[dict[str, Any], None, None]:
        if self.path:
            return process.generate(self.path, self.settings, seeds)
        generate = built_in_module(self.name).generate
        return (generate(rng_for(seed, self.settings), **self.settings) for seed in seeds)


def read_family(source: str, settings: Mapping[str, object], home: Path) -> Family:
    """Find a built-in by name, or a Python file from `home`. None of the file's code is run."""
    with _blaming(source):
        if (name := values.word(source)) in built_in_families():
            settings = read_settings(built_in_module(name).generate, settings)
            return Family(name, None, settings, _fingerprint(name.encode(), settings))
        path = home / os.path.expanduser(source)  # noqa: PTH111 (Path's raises on an unknown user)
        fingerprint = _fingerprint(_read_file(path), settings)
        name = values.text(path.stem, values.MAX_NAME - len(f"-{MAX_COUNT}"))
        return Family(name, path.absolute(), dict(settings), fingerprint)


def _read_file(path: Path) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on an overlong name)
        names, nearby = built_in_families(), []
        if os.path.isdir(path.parent):  # noqa: PTH112
            nearby = [file.name for file in path.parent.glob("*.py")]
        hint = did_you_mean(path.name, [*names, *nearby])
        raise InputError(
            f"no such file or built-in family{hint}; the built-ins are {', '.join(names)}"
        )
    if path.suffix.lower() != ".py":
        raise InputError("a family's file is Python, and its name ends in .py")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"a family's file may hold at most {MAX_FILE_BYTES:,} bytes")
    return data


def _fingerprint(identity: bytes, settings: Mapping[str, object]) -> str:
    # 0.5 is a Decimal from a file and a float from Python, and both have the same text.
    text = json.dumps(dict(settings), default=str, sort_keys=True)
    canonical = json.dumps(json.loads(text, parse_float=str))
    return hashlib.sha256(hashlib.sha256(identity).digest() + canonical.encode()).hexdigest()[:32]


def _checked(keys: dict[str, Any], name: str) -> dict[str, Any]:
    try:
        keys = standard_keys(keys) | {"name": name}
        return {"name": name} | load_game_and_keys(keys, {})[1]
    except GameError as error:
        cause = str(error).removeprefix("game: ")
        raise InputError(f"{name} is not a legal game: {cause}") from None


@contextmanager
def _blaming(source: str | Path) -> Iterator[None]:
    """Say in any error which family it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"family {source}: {error}") from None
