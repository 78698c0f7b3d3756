from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument

from hatgame.errors import InputError
from hatgame.shell import quoted
from hatgame.text import printable
from hatgame_cli import options
from hatgame_cli.wiring import STARTERS


class Kind(StrEnum):
    BOT = "bot"
    GAME = "game"
    TOURNAMENT = "tournament"
    CONTEST = "contest"


_STARTERS = {
    Kind.BOT: ("bot.py", "hatgame verify rainbow --strategy {}"),
    Kind.GAME: ("game.toml", "hatgame run {} --strategy random --rounds 1000"),
    Kind.TOURNAMENT: ("tournament.toml", "hatgame tournament {} --out results"),
    Kind.CONTEST: ("contest.toml", "hatgame serve --contest {}"),
}
_BOT_ENDINGS = (".py", ".js", ".cpp", ".rs", ".java")
_LISTED = ", ".join(_BOT_ENDINGS)


def new(
    kind: Annotated[Kind, Argument(case_sensitive=False, help="What to write.")],
    path: Annotated[
        Path | None,
        Argument(
            metavar="[FILE]",
            help="By default, bot.py, game.toml, tournament.toml or contest.toml. "
            f"A bot's ending chooses its language: {_LISTED}.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a commented starter bot, game, tournament or contest file."""
    from hatgame_cli.output import print_json, say

    name, next_step = _STARTERS[kind]
    starter = STARTERS / name
    path = path or Path(name)
    try:
        if path.is_dir():
            path /= name
        elif kind is Kind.BOT and path.suffix[1:2].isalpha():  # so not the .2 of bot-1.2
            starter = starter.with_suffix(_bot_ending(path))
        elif path.suffix.lower() != starter.suffix:
            path = path.with_name(path.name + starter.suffix)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(starter.read_bytes())
    except FileExistsError as error:
        raise InputError(f"{error.filename} already exists; give another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if as_json:
        print_json({"path": str(path)})
    else:
        say(printable(f"Wrote {path}. Try it: {next_step.format(quoted(str(path)))}"))


def _bot_ending(path: Path) -> str:
    from hatgame.languages.sources import language_of

    for ending in _BOT_ENDINGS:
        if language_of(f"bot{ending}") == language_of(path.name):
            return ending
    raise InputError(f"there is no starter for {path.suffix}; end the name with one of {_LISTED}")
