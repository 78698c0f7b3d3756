"""A note for the author of each entry and executioner: the scores, the faults and the stderr."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import fill, indent

from hatgame.shell import quoted
from hatgame.text import counted, printable
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.folder import Folder
from hatgame_server.contest.matches import EXECUTIONER
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.results import Row
from hatgame_server.contest.scores import WHY_UNPROVED, Result
from hatgame_server.contest.seats import FaultReport

_LONGEST_FILE_NAME = 240  # bytes, which leaves room for its ending and its draft's
# The second part finds the first letter of a name that Windows keeps for a device.
_UNSAFE = re.compile(r"[^\w -]|^(?=(con|prn|aux|nul|(com|lpt)[\d¹²³])$).", re.IGNORECASE)
_UNPLAYED = {
    "broken": "not played, and scored 0",
    "huddle_failed": "not played, and scored 0",
    "unsuited": "declined, and scored as random",
    "unproved": "no guarantee, and scored 0",
}


def write_notes(folder: Folder, plan: Plan, summary: Row, results: Iterable[Result]) -> None:
    notes: dict[str, list[str]] = defaultdict(list)
    for row in summary["standings"]:
        place = _place(summary, "standings", row, "entry")
        notes[note_file("entries", row["entry"])] += [place + fill(summary["formula"], 100) + "\n"]
    for row in summary["executioners"]:
        place = _place(summary, "executioners", row, "executioner")
        notes[note_file("executioners", row["executioner"])] += [place]
    for program in plan.programs.values():
        if program.build_log:
            kind = "executioners" if program.role else "entries"
            notes[note_file(kind, program.name)].append(compiler_said(program))
    games = {game["game"]: game for game in summary["games"]}
    marks = {row["table"]: row["mark"] for row in (*summary["results"], *summary["duels"])}
    for result in results:
        match, reports = result.match, result.state.reports
        if match.executioner and not result.tally.deals:
            continue  # the entry's own match has said why
        game = games[match.game.name]
        outcome = _outcome(result, game)
        if match.executioner:
            outcome.insert(0, f"A duel, in which {match.executioner.name} chose the hats.")
        for entry in match.entries:
            report = reports[entry.name]
            if len(match.entries) == 1 or report.causes or report.stderr:
                cost = counted(result.faults, "forfeit") if result.tally.deals else ""
                heading = [f"== {match.label}: {cost or _UNPLAYED[result.method.kind]}", *outcome]
                heading += _mark(result, game, marks.get(match.id))
                notes[note_file("entries", entry.name)].append(section(heading, report))
        if match.executioner:
            report = reports[EXECUTIONER]
            heading = [f"== {match.label}: {counted(report.replaced, 'deal')} replaced", *outcome]
            notes[note_file("executioners", match.executioner.name)].append(
                section(heading, report)
            )
    for name, parts in notes.items():
        folder.write(name, "\n".join(parts))


def compiler_said(program: Entry) -> str:
    said = indent(printable(program.build_log, keep="\n\t"), "    ")
    return said and f"The compiler said:\n{said}\n"


def _place(summary: Row, table: str, row: Row, key: str) -> str:
    rank = f"rank {row['rank']} of {len(summary[table])}"
    return f"{row[key]} in {summary['name']}: {rank}, with {_percent(row['score'])} overall.\n"


def _outcome(result: Result, game: Row) -> list[str]:
    def figure(value: float) -> str:
        return _percent(value) if game["score"] == "win" else f"{value:.4g}"

    if result.method.kind == "unsuited":
        return [f"It said: {result.method.why}"]
    if result.method.kind == "unproved":
        return [f"It has no exact score, because {result.method.why}. {WHY_UNPROVED}"]
    if not result.tally.deals:
        return []
    what = "Rounds won" if game["score"] == "win" else "Right guesses in a round"
    how = f"exact, over all {counted(result.tally.deals, 'deal')}"
    if result.interval:
        low, high = map(figure, result.interval)
        how = f"95% interval {low} to {high}, from {counted(result.tally.deals, 'round')}"
    random, bound = (figure(game[key]["score"]) for key in ("baseline", "bound"))
    return [
        f"{what}: {figure(float(result.score))} ({how}).",
        f"On fair deals, guessing at random scores {random}, and no team can beat {bound}.",
    ]


def _mark(result: Result, game: Row, mark: float | None) -> Iterator[str]:
    if mark is not None:
        weight = f" This game counts for {game['counts_for']:g}." * (game["counts_for"] != 1)
        yield f"Mark: {_percent(mark)}.{weight}"
    if game["family"] and result.tally.deals and not result.match.executioner:
        file = quoted(drawn_file(game["game"]))
        yield f"To see where it loses: hatgame review {file} --strategy YOUR_BOT"


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def section(heading: list[str], report: FaultReport) -> str:
    return "".join(f"{line}\n" for line in (*heading, *_faults(report)))


def _faults(report: FaultReport) -> Iterator[str]:
    yield from (f"Cause: {cause}" for cause in report.causes)
    yield from (f"It wrote to stderr:\n{_folded(text)}" for text in report.stderr)


def _folded(text: str) -> str:
    """A bot that prints in every round would bury its one traceback."""
    lines = []
    for line, same in groupby(text.split("\n")):
        times = len(list(same))
        lines += [line] * times if times < 3 else [line, f"[the same line, {times:,} times in all]"]
    return indent("\n".join(lines), "    ")


def note_file(kind: str, author: str) -> str:
    return f"{kind}/{file_name(author)}.txt"


def drawn_file(game: str) -> str:
    return f"drawn/{file_name(game)}.toml"


def file_name(name: str) -> str:
    """Spell a name in a way that any system allows, and that no other name shares."""
    name = _UNSAFE.sub(lambda char: f"%{ord(char[0]):02X}", name)
    if len(name.encode()) > _LONGEST_FILE_NAME:
        name = f"{name[:40]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return name
