from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hatgame.errors import InputError
from hatgame_cli import options


def submit(
    path: Annotated[Path, Argument(metavar="PATH", help="Your bot: a file, a folder or a zip.")],
    token: options.Token,
    url: options.Url = options.DEFAULT_URL,
    wait: Annotated[
        bool, Option("--wait", help="Stay until it is scored, and exit with 1 if it fails.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Send a bot to a hosted contest.

    For example: `hatgame submit bot.py --token YOUR-LINK --wait`
    """
    from hatgame_cli import hosted
    from hatgame_cli.output import print_json, say

    contest, (name, data) = hosted.Contest(url, token), _packed(path.expanduser())
    sent, shown = contest.upload("/submissions", data, file=name), ""
    for sent in contest.watch(f"/submissions/{sent['submission']}") if wait else ():  # noqa: B020
        if sent["status"] != "queued":
            break
        if shown != (shown := hosted.state(sent)):
            hosted.note(f"Submission {sent['submission']} is {shown}.")
    if as_json:
        print_json(sent)
    else:
        hosted.show_submission(sent)
        if not wait:
            say(f"To see how it did: hatgame contest show {sent['submission']}", "dim")
    if sent["status"] == "failed":
        raise Exit(1)


def _packed(path: Path) -> tuple[str, bytes]:
    from hatgame.languages.sources import read_sources
    from hatgame.text import printable
    from hatgame.zips import LIMIT, MAX_ZIPPED, zipped

    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    real = path.resolve()
    files = read_sources(real).files
    name, data = (
        (f"{real.name}.zip", zipped(files)) if real.is_dir() else (path.name, files[0].data)
    )
    if len(data) > MAX_ZIPPED:
        raise InputError(f"{path} is too big: {LIMIT}")
    return printable(name), data
