"""A huddle's result in a file, so that bots which are started apart play one plan."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from hatgame import Game, Strategy
from hatgame.errors import InputError
from hatgame.huddle import MAX_LINE, as_text

_FORMAT = 1


def share_huddle(strategy: Strategy, game: Game, path: Path) -> str:
    """Read the result from the file. If there is none yet, huddle and write it first."""
    try:
        if not path.exists():
            result = json.loads(strategy.huddle_for(game))
            _write_once(path, {"format": _FORMAT, "game": game.fingerprint, "huddle": result})
        with path.open("rb") as file:
            stored = json.loads(file.read(MAX_LINE))
        version, rules, result = stored["format"], stored["game"], stored["huddle"]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot use {path} for the huddle: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a file that --huddle wrote; name a new one") from None
    if (version, rules) != (_FORMAT, game.fingerprint):
        raise InputError(f"{path} holds a huddle for other rules; name a new file")
    return as_text(result)


def _write_once(path: Path, content: object) -> None:
    """Of bots that start together, the first to finish wins, and the rest read its whole file."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (draft := Path(folder, "draft")).write_text(json.dumps(content))
        with suppress(FileExistsError):
            os.link(draft, path)
