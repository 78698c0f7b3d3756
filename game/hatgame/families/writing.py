"""From a game's keys to the text of its file."""

from collections.abc import Mapping
from typing import Any


def game_file(keys: Mapping[str, Any]) -> str:
    """Write the keys of a drawn game as TOML, with a line for each seat's list."""
    import tomlkit  # slow to load, and drawing games has no need of it

    document = tomlkit.document()
    for key, value in keys.items():
        if isinstance(value, Mapping):
            document[key] = table = tomlkit.inline_table()
            table.update(value)
        elif isinstance(value, list) and any(isinstance(row, list) for row in value):
            document[key] = rows = tomlkit.array().multiline(True)
            rows.extend(value)
        else:
            document[key] = value
    return tomlkit.dumps(document)
