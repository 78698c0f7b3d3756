"""`hatgame contest ...`: what the organiser of a hosted contest may do."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hatgame.errors import InputError
from hatgame.text import counted, decode, listing, printable
from hatgame_cli import options

Key = Annotated[str, Option(envvar="HATGAME_KEY", metavar="K", help="The server's key.")]
Name = Annotated[str, Argument(metavar="NAME", help="An entrant.")]
Names = Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Entrants.")]
Undo = Annotated[bool, Option("--undo", help="Reverse it.")]


def invite(
    key: Key,
    names: Names = None,
    roster: Annotated[
        Path | None, Option("--from", metavar="ROSTER.csv", help="A class list, with headings.")
    ] = None,
    column: Annotated[
        str, Option(metavar="HEADING", help="The roster's column of names, if it is not Name.")
    ] = "",
    out: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also write the links beside the roster.")
    ] = None,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Make entrants, each with a link and a token. They are shown only this once."""
    from hatgame_cli import hosted

    if bool(names) == bool(roster):
        raise InputError("give either some names, or a class list with --from ROSTER.csv")
    if sheets := [name for name in names or () if name.lower().endswith((".csv", ".xlsx", ".txt"))]:
        raise InputError(f"to invite those who are listed in a file, write --from {sheets[0]}")
    contest = hosted.Contest(url, key)
    text = _read_roster(roster.expanduser()) if roster else None
    # The file is opened first, since tokens that cannot be written down are lost.
    with hosted.new_file(out) if out else nullcontext() as file:
        if text is None:
            invited = contest.post("/entrants", names=names)
        else:
            invited = contest.upload("/roster", text.encode(), column=column)
        sheet = invited.pop("csv")
        if file:
            file.write(sheet.encode("utf-8-sig"))
    hosted.show(invited, lambda found: _show_links(found["entrants"]), as_json)
    if already := invited["already"]:
        who = listing(already) if len(already) < 5 else counted(len(already), "name")
        hosted.note(
            f"Already in, with the same tokens: {who}. To replace one: hatgame contest token"
        )


def _read_roster(path: Path) -> str:
    from hatgame_server.hosting.roster import MAX_BYTES, require_text

    try:
        with path.open("rb") as file:
            return decode(require_text(file.read(MAX_BYTES + 1)), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text; save it as CSV") from None


def _show_links(entrants: list[dict[str, str]]) -> None:
    from hatgame_cli.output import say

    width = max((len(each["name"]) for each in entrants), default=0)
    for each in entrants:
        say(printable(f"{each['name']:{width}}  {each['link']}"))
    if entrants:
        say("Each link is one person's secret. Its last part is the token.", "dim")


def token(
    name: Name, key: Key, url: options.Url = options.DEFAULT_URL, as_json: options.Json = False
) -> None:
    """Give an entrant a new token. The old one stops working."""
    from hatgame_cli import hosted

    entrant = hosted.Contest(url, key).post("/token", name=name)
    hosted.show(entrant, lambda found: _show_links([found]), as_json)


def queue(key: Key, url: options.Url = options.DEFAULT_URL, as_json: options.Json = False) -> None:
    """Show what is waiting to be scored, in order."""
    from hatgame_cli import hosted
    from hatgame_cli.output import grid, out, say

    def show(found: dict[str, Any]) -> None:
        table = grid(">Submission", "Entry", "Sent", "Stage")
        for job in found["queue"]:
            cells = printable(job["entry"]), hosted.local_time(job["at"])
            table.add_row(str(job["submission"]), *cells, job["stage"] + " (again)" * job["again"])
        if found["queue"]:
            out.print(table)
        say(hosted.queue_in_words(found))
        hosted.show_calendar(found)
        _mention(found["last_fault"])

    hosted.show(hosted.Contest(url, key).get("/queue"), show, as_json)


def _mention(fault: dict[str, str] | None) -> None:
    from hatgame_cli import hosted

    if fault:
        hosted.note(f"The judge last stopped at {hosted.local_time(fault['at'])}: {fault['cause']}")


def extend(
    closes: Annotated[
        str,
        Argument(metavar="TIME", help="Such as `2027-03-02T18:00`, in your zone unless it says."),
    ],
    key: Key,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Move the deadline. This can be done until the final is over."""
    from hatgame.times import iso, read_time
    from hatgame_cli import hosted

    calendar = hosted.Contest(url, key).post("/extend", closes=iso(read_time(closes)))
    hosted.show(calendar, hosted.show_calendar, as_json)


def freeze(
    key: Key,
    undo: Undo = False,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Keep what is sent from now on off the board, until the final."""
    from hatgame_cli import hosted

    hosted.show(hosted.Contest(url, key).post("/freeze", undo=undo), hosted.show_calendar, as_json)


def withdraw(
    name: Name,
    key: Key,
    undo: Undo = False,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Take an entry off the board and out of the final. Its submissions are kept."""
    from hatgame_cli import hosted
    from hatgame_cli.output import say

    done = hosted.Contest(url, key).post("/withdraw", name=name, undo=undo)
    words = f"{done['name']} is {'back in' if undo else 'withdrawn'}."
    if done["phase"] == "final":
        words += (
            " The board and the grades are ranked again. The report still tells how it was played."
        )
    hosted.show(done, lambda _: say(printable(words)), as_json)


def rescore(
    key: Key,
    names: Names = None,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """Score these entrants' submissions again, or everyone's. New ones still go first."""
    from hatgame_cli import hosted
    from hatgame_cli.output import say

    done = hosted.Contest(url, key).post("/rescore", names=names or [])
    hosted.show(done, lambda _: say(f"{counted(done['waiting'], 'submission')} to score."), as_json)


def close(
    key: Key,
    wait: Annotated[bool, Option("--wait", help="Stay until the final is over.")] = False,
    url: options.Url = options.DEFAULT_URL,
    as_json: options.Json = False,
) -> None:
    """End submissions now. The final is played once the queue is empty."""
    from hatgame_cli import hosted
    from hatgame_cli.output import err

    contest = hosted.Contest(url, key)
    fault = contest.get("/queue")["last_fault"]
    contest.post("/close")
    with err.status("") as status:
        for news in contest.watch("/queue") if wait else ():
            if news["phase"] != "closed":
                break
            status.update(hosted.queue_in_words(news))
            if fault != (fault := news["last_fault"]):
                _mention(fault)
    hosted.show(contest.get("/standings"), hosted.show_standings, as_json)


def grades(
    key: Key,
    out: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write a file for Excel, and not stdout.")
    ] = None,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print each entrant's rank and score as CSV, after the roster's own columns."""
    from hatgame_cli import hosted

    sheet = hosted.Contest(url, key).send("GET", "/grades.csv").content
    if out:
        with hosted.new_file(out) as file:
            file.write(sheet)
        hosted.note(f"Wrote {out}.")
    else:
        sys.stdout.buffer.write(sheet.decode("utf-8-sig").encode())


def download(
    key: Key,
    file: Annotated[Path, Argument(metavar="[FILE.zip]", help="A new file.")] = Path("contest.zip"),
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Save the grades and every submission and, after the final, the report and the secret."""
    from hatgame_cli import hosted
    from hatgame_cli.output import say

    with hosted.new_file(file) as opened:
        opened.write(hosted.Contest(url, key).send("GET", "/all.zip").content)
    say(printable(f"Wrote {file}."))
