"""`hatgame contest ...`: what anyone, and an entrant, may ask of a hosted contest."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hatgame.errors import InputError
from hatgame.text import printable
from hatgame_cli import options

Token = Annotated[
    str | None, Option(envvar="HATGAME_TOKEN", metavar="T", help="Your token, or your whole link.")
]
Key = Annotated[
    str | None,
    Option(envvar="HATGAME_KEY", metavar="K", help="The server's key, for the organiser."),
]


def standings(
    url: options.Url = options.DEFAULT_URL, token: Token = None, as_json: options.Json = False
) -> None:
    """Show the board."""
    from hatgame_cli import hosted

    hosted.show(hosted.Contest(url, token).get("/standings"), hosted.show_standings, as_json)


def kit(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="A new folder.")] = Path("kit"),
    url: options.Url = options.DEFAULT_URL,
    token: Token = None,
) -> None:
    """Download starter bots, sample games, and the limits to test with."""
    from hatgame_cli import hosted
    from hatgame_cli.output import say

    hosted.unpack(hosted.Contest(url, token).send("GET", "/kit.zip").content, folder)
    say(printable(f"Wrote {folder}. Start with {folder / 'README.txt'}."))


def history(
    name: Annotated[str, Argument(metavar="[NAME]", help="Whose, for the organiser.")] = "",
    url: options.Url = options.DEFAULT_URL,
    token: Token = None,
    key: Key = None,
    as_json: options.Json = False,
) -> None:
    """List your submissions, and say which plays in the final."""
    from hatgame_cli import hosted

    if not (key if name else token):
        raise InputError("give your --token; or, as the organiser, a NAME and the --key")
    found = hosted.Contest(url, key if name else token).get("/history", name=name)
    hosted.show(found, hosted.show_history, as_json)


def show(
    submission: Annotated[int, Argument(min=1, metavar="N", help="A submission's number.")],
    source: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save its files, in a new folder.")
    ] = None,
    url: options.Url = options.DEFAULT_URL,
    token: Token = None,
    key: Key = None,
    as_json: options.Json = False,
) -> None:
    """Show a submission's score, its marks by game, and its notes."""
    from hatgame_cli import hosted

    contest, route = hosted.Contest(url, token or key), f"/submissions/{submission}"
    if source:
        hosted.unpack(contest.send("GET", f"{route}/source.zip").content, source)
    hosted.show(contest.get(route), hosted.show_submission, as_json)


def choose(
    submission: Annotated[str, Argument(metavar="N", help="A submission's number, or `latest`.")],
    token: options.Token,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Pick your submission for the final, in place of the latest that was scored."""
    from hatgame.gamefile.values import whole
    from hatgame_cli import hosted

    number = whole(submission, 1, 10**12, {"latest": 0}) or None
    found = hosted.Contest(url, token).post("/choose", submission=number)
    hosted.show(found, hosted.show_history, as_json)
