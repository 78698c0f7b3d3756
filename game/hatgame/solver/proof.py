"""Write the proof that no strategy reaches a guarantee, in files that others can check."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from hatgame.errors import HatgameError, InputError
from hatgame.rules import Game
from hatgame.solver.formula import Formulas
from hatgame.solver.goal import Goal
from hatgame.solver.model import Family, Model
from hatgame.solver.sat import satisfy
from hatgame.solver.search import run
from hatgame.solver.state import SearchState, Steps
from hatgame.solver.symmetry import Symmetry
from hatgame.text import listing, printable
from hatgame.words import call_in_words, hat_in_words, rules_in_words

_FORMULA, _PROOF, _README = "formula.cnf", "proof.drat", "README.md"
_MARK = "Written by hatgame solve --proof, which may replace it."
_EXAMPLES = 6


def proof_folder(path: str | os.PathLike[str]) -> Path:
    """Refuse a folder in which a proof could not be written, or would replace other files."""
    if not os.fspath(path):
        raise InputError("cannot write a proof: the folder's name is empty")
    folder = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)
    try:
        if not (home := _nearest(folder)).is_dir():
            raise InputError(f"cannot write a proof in {path}: {home} is not a folder")
        if not os.access(home, os.W_OK | os.X_OK):
            raise InputError(f"cannot write a proof in {path}: you may not write in {home}")
        for name in (_FORMULA, _PROOF, _README):
            if _exists(folder / name) and not _is_ours(folder / name):
                raise InputError(f"cannot write a proof in {path}: it would replace your {name}")
    except OSError as error:
        raise InputError(f"cannot write a proof in {path}: {error.strerror}") from None
    return folder


def _exists(path: Path) -> bool:
    """From Python 3.14, `Path.exists` would hide why a path cannot be used."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return bool(path.lstat())
    return False


def _nearest(folder: Path) -> Path:
    return next(filter(_exists, [folder, *folder.parents]))


def _is_ours(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    if file.name == _PROOF:  # the format has no place for a mark
        return _is_ours(file.with_name(_FORMULA))
    with file.open("rb") as start:
        return _MARK.encode() in start.read(200)


def write_proof(game: Game, target: int, folder: Path, deadline: float) -> None:
    """Show that no strategy scores `target` on every deal, or else raise and change nothing.

    The work has its own thread, since python-sat would catch Ctrl-C in the main one.
    """
    game.require_playable()
    goal = Goal(game, "worst")
    if not 0 < target <= goal.top:
        raise InputError(f"no proof was written: the score must be 1 to {goal.top}, not {target}")
    state = SearchState(goal, deadline)
    run(state, _write(state, target, folder))


def _write(state: SearchState, target: int, folder: Path) -> Steps:
    try:
        with TemporaryDirectory(prefix=".hatgame-", dir=_nearest(folder)) as draft:
            with closing(_draft(state, target, Path(draft))) as steps:
                for _ in steps:
                    if state.out_of_time:
                        raise HatgameError("no proof was written: the time ran out")
                    yield
            proof_folder(folder).mkdir(parents=True, exist_ok=True)
            for name in (_FORMULA, _PROOF, _README):
                Path(draft, name).replace(folder / name)
    except OSError as error:
        raise HatgameError(f"cannot write a proof in {folder}: {error.strerror}") from None


def _draft(state: SearchState, target: int, folder: Path) -> Steps:
    aim = "wins" if state.game.score == "win" else f"gets at least {target} right"
    if not (formulas := Formulas(state)).fits:
        raise HatgameError("no proof was written: the game is too large for a SAT solver")
    model = yield from formulas.exhaustive(target)
    with (folder / _PROOF).open("w+b") as drat:
        if (yield from satisfy(model, lambda spent: False, proving=True, drat=drat)) is not False:
            raise HatgameError(f"no proof was written: some strategy {aim} on every deal")
        drat.seek(0)
        if b"0\n" not in drat:  # the empty clause; CaDiCaL does not report a failure to write
            raise HatgameError("no proof was written: it was cut short, perhaps by a full disk")
    with (folder / _FORMULA).open("w", encoding="utf-8", newline="\n") as file:
        for line in dimacs(model):
            print(line, file=file)
            yield
    (folder / _README).write_text(_readme(model, aim, formulas.order), "utf-8")


def dimacs(model: Model) -> Iterator[str]:
    """Give the lines of a formula whose choices have been spelt out."""
    # The header comes first, so that no checker can take a colour's name for it.
    yield f"p cnf {model.variables} {len(model.clauses)}"
    yield f"c {_MARK}"
    yield from (f"c {printable(line)}" for line in _legend(model))
    for family, clauses in model.families.items():
        if clauses:
            yield f"c {_FAMILIES[family][0]}"
            yield from (" ".join(map(str, [*clause, 0])) for clause in clauses)


def _legend(model: Model) -> Iterator[str]:
    for variable, seat, case, call in model.meanings():
        act = "makes no guess" if call is None else f"says {call_in_words(model.game, call)}"
        yield f"{variable}: seat {seat} {act} {case}"


_FAMILIES = {
    Family.CONSTANT: ("Constant", "Variable 1 is true. Other clauses use 1 and -1 as constants."),
    Family.CHOICE: (
        "One call",
        "A seat makes exactly one call in each case: at least one, and no two. A list of over 8 "
        "is split up by helpers that mean 'one of these'. Where several guesses are right in a "
        "deal, a helper is likewise true just if one of them is made.",
    ),
    Family.FINAL: ("Final guesses", "A guess made by one asking still stands at the next."),
    Family.LEGAL: ("No repeats", "A seat does not make a guess that it has heard."),
    Family.HISTORY: (
        "Rules for what is heard",
        "Helpers choose one call for each view and each list of calls that might be heard. If "
        "that list is heard in a deal with that view, the seat makes that call.",
    ),
    Family.LOOK_ALIKE: (
        "Deals that look alike",
        "In two deals that give a seat the same view it makes the same call, unless a helper says "
        "that an earlier call tells them apart. The helper is false if that call sounds the same.",
    ),
    Family.FORK: (
        "Judging",
        "Every way for the seats to call was judged by the rules, on every deal. A helper means "
        "'the remaining seats' calls score the point', and implies the helper, or the verdict, "
        "that the next seat's call leads to.",
    ),
    Family.COUNT: (
        "Counting",
        "For each deal, a helper is true just if at least j of the first i seats count: as right, "
        "as not right, or as not wrong, whichever the score needs.",
    ),
    Family.SCORE: (
        "Score",
        "Each deal scores enough. 'At least k of n' is either a counting helper, or a clause for "
        "each n - k + 1 of them. Limits on right and wrong guesses are put the same way, with a "
        "helper that implies 'right or passed'. If no number right can win, the clause is false.",
    ),
    Family.CLAIM: (
        "Taking off a hat",
        "A claim has a variable for each way that certain hats can fall. At first there is one "
        "for each seat: that it is right. To take off a hat, the claims that involve it are "
        "replaced by a new one, of helpers, which implies that one of them holds whatever that "
        "hat is. Hats are taken off in the order {order}.",
    ),
    Family.LAST_CLAIMS: (
        "Someone is right",
        "However the remaining hats fall, one of the remaining claims holds. A claim is a "
        "variable for each way that certain hats can fall, and a seat's own is that it is right.",
    ),
    Family.SYMMETRY: (
        "Symmetry",
        "No listed image of the strategy comes before it: see below. Each place compared has "
        "three clauses, and a helper that is true if the two agree up to there.",
    ),
}

_PAGE = """\
<!-- {mark} -->

# No strategy {aim} on every deal

## The game

These are the rules of {name}, whose fingerprint is `{fingerprint}`.

{rules}

## The claim

A strategy fixes each seat's call as a function of what that seat sees, is told and has heard.
Every strategy fails on at least one deal that the rules allow: none {aim} on all of them.
Chance does not help, since a random strategy that never failed would give a fixed one.

Any strategy that never failed would give a way to satisfy `formula.cnf`. `proof.drat` derives a
contradiction from that formula, in steps that a small program can check.

## Check it

In this folder, either of these checks the proof, and prints `s VERIFIED`. The first is the usual
checker, which you build from its source. The second is slower, but needs only Python.

```sh
drat-trim formula.cnf proof.drat
```

```sh
pip install dratify
python -c "import dratify as d; print(d.check_proof(d.parse_dimacs_file('formula.cnf'), \
open('proof.drat').read(), check_rat=False).report())"
```

Or ignore the proof, and have another solver find the formula `UNSATISFIABLE`. That may take far
longer.

```sh
minisat formula.cnf
```

## The variables

There are {variables:,} variables.
{meaning}

The comments in `formula.cnf` list all of these. They begin:

{examples}

Variable 1 is a constant, and the rest are helpers.

## The clauses

There are {clauses:,} clauses, in this order. A comment in the file marks the start of each family.

| Family | Clauses | What they say |
|---|---|---|
{families}

## The symmetries

{symmetries}

## What you still have to trust

A checker shows only that the formula is unsatisfiable. It does not show that the formula says what
this page says: that the variables cover every strategy, and that the clauses ask no more than the
rules do. Nor does it check the argument from symmetry. For those, compare the file with this page,
or read `hatgame/solver/formula.py` and the models that it uses. You need not trust the SAT solver,
or any of hatgame's counting arguments or reductions to smaller games.
"""

_SILENT = """\
No seat hears a call, so a strategy is a table with one call for each seat and view. A variable
says that a seat makes a certain call in a certain view."""
_HEARING = """\
A variable says that a seat makes a certain call in a certain deal. Deals share their variables if
they agree in the seat's view and in all that could affect what it hears. One of them is named."""
_LUMPED = """ Guesses that are wrong in every deal with that view have no variables of their own.
One variable stands for them all, and for a pass if there is one."""
_NO_PASSES = """ A guess is never worse than a pass in this game, so passes are left out."""

_SYMMETRIES = """\
Each relabelling below keeps who sees and hears whom, and takes legal deals to legal deals. Guesses
are relabelled with the hats. So it turns a strategy that never fails into another, its image.

Write a strategy as a word: the values of the variables that say that a seat guesses its own hat
right, for seats {seats} in that order, and in a fixed order within a seat. If any strategy never
fails, take the one whose word comes first in dictionary order, with true before false. No image of
it comes earlier. The clauses ask only this, of these {count:,} images, and compare only the first
places at which the two words can differ. So that strategy satisfies them.

{each}"""


def _readme(model: Model, aim: str, order: list[int] | None) -> str:
    game, goal = model.game, model.goal
    meaning = _SILENT if goal.silent else _HEARING
    if goal.silent:
        meaning += _LUMPED * bool(model.listed and goal.simple)
        meaning += _NO_PASSES * (game.may_pass and goal.more_is_better)
    families = (
        f"| {title} | {len(clauses):,} | {says.format(order=_numbers(order or []))} |"
        for family, (title, says) in _FAMILIES.items()
        if (clauses := model.families[family])
    )
    symmetries = _SYMMETRIES.format(
        seats=_numbers(model.seat_order),
        count=len(model.broken),
        each=_bullets([_symmetry_in_words(game, each) for each in model.broken]),
    )
    return _PAGE.format(
        mark=_MARK,
        aim=aim,
        name=_as_text(game.name),
        fingerprint=game.fingerprint,
        rules=_bullets(rules_in_words(game, complete=True)),
        variables=model.variables,
        meaning=meaning,
        examples=_bullets(list(islice(_legend(model), _EXAMPLES))),
        clauses=len(model.clauses),
        families="\n".join(families),
        symmetries=symmetries if model.broken else "None were used.",
    )


def _symmetry_in_words(game: Game, symmetry: Symmetry) -> str:
    grid = symmetry.reshape(-1, game.colours)
    names = [hat_in_words(game, hat) for hat in game.numbers or range(game.colours)]

    def recolouring(seat: int) -> str:
        to = (grid[seat] % game.colours).tolist()
        turns = [f"{names[old]} becomes {names[new]}" for old, new in enumerate(to) if old != new]
        return listing(turns)

    parts = []
    for words, group in groupby(range(game.players), recolouring):
        if words:
            seats = list(group)
            parts.append(f"on seat{'s' * bool(seats[1:])} {_numbers(seats)}, {words}")
    places = enumerate((grid[:, 0] // game.colours).tolist())
    if moves := [f"{seat} to {place}" for seat, place in places if seat != place]:
        parts.append(f"move seat {listing(moves)}")
    sentence = "; ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _numbers(numbers: list[int]) -> str:
    return listing([*map(str, numbers)])


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {_as_text(item)}" for item in items)


def _as_text(text: str) -> str:
    """Escape all that Markdown could take, within a line, for markup, HTML or a bare link."""
    return re.sub(r"[\\`*_\[\]<>&|~$@]|:(?=\S)|\.(?=\w)", r"\\\g<0>", printable(text))
