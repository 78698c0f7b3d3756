"""A tournament file, read into a plan."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hatgame import huddle
from hatgame.compiled import compiled
from hatgame.dealing.space import deal_space
from hatgame.errors import GameError, InputError, did_you_mean
from hatgame.gamefile import MAX_BYTES, values
from hatgame.gamefile.keys import read_key
from hatgame.gamefile.syntax import parse_file
from hatgame.rules import Game
from hatgame.text import brief, fold, printable
from hatgame_protocol import MAX_BATCH, MAX_ROUNDS, MAX_SECONDS, MIN_SECONDS
from hatgame_server.contest.entries import Entry, OnSkip, known_keys, read_entries
from hatgame_server.contest.games import Item, Stated, Unseen, read_games

if TYPE_CHECKING:  # workers start faster without the messages
    from hatgame_protocol.notices import Trust

EXECUTIONERS = ("fair", "learner")

_KEYS = (
    *("name", "games", "entries", "executioners", "rounds", "duel_rounds", "mode", "objective"),
    *("scoring", "cross_play", "seed", "solver"),
    *("seconds", "huddle_seconds", "game_seconds", "batch", "startup", "memory", "wait", "contest"),
)
# Every deal is played in one worker's memory. These count the calls: 7^7 deals have 5.8 million.
_MOST_EXACT_CALLS = {"auto": 6_000_000, "exact": 50_000_000, "sampled": 0}
_MOST_CALLS_PER_ROUND = 10_000
_USUAL_DUEL = 1000
_VALUES_PER_MESSAGE = 100_000  # keeps a batch within the protocol's 512 KiB
_CALLS_PER_CHUNK = 1_000_000
_ROUNDS_PER_CHUNK = 100_000  # enough that starting the seats is a small part of the work


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What every seat is allowed, and so how its rounds are shared out."""

    seconds: float = 2
    """For each message."""
    startup: float = 15
    """For every ten seats to get ready."""
    batch: int = MAX_BATCH
    memory: int = 512
    """MiB for all of a seat's processes together."""
    sandbox: bool = True
    huddle_seconds: float = huddle.SECONDS
    solver: bool = True
    """Whether entries may import solvers and the built-in strategies."""
    game_seconds: float | None = None
    """For a whole team to play a chunk, once it is ready."""

    def trust(self, entry: Entry) -> "Trust":
        if entry.remote:
            return "remote"
        return "sandboxed" if self.sandbox and not entry.built_in else "trusted"

    def startup_for(self, game: Game) -> float:
        return self.startup * max(1, game.players / 10)

    def batch_for(self, game: Game) -> int:
        told = max(each.root.kind.size for each in compiled(game).told) if game.told else 0
        values = game.players * (1 + game.askings) + 5 + 10 * told
        return max(1, min(self.batch, _VALUES_PER_MESSAGE // values))

    def chunk_for(self, game: Game) -> int:
        """Say how many rounds make one task. Like a batch, it never depends on the workers."""
        rounds = min(_ROUNDS_PER_CHUNK, _CALLS_PER_CHUNK // (game.players * game.askings))
        return max(rounds, self.batch_for(game))


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: str
    games: tuple[Item, ...]
    entries: tuple[Entry, ...]
    executioners: tuple[Entry, ...] = ()
    rounds: int = 10_000
    duel_rounds: int | None = None
    mode: str = "auto"
    objective: str = "average"
    scoring: str = "share"
    cross_play: int = 0
    """How many of the best local entries play in mixed teams."""
    seed: str | None = None
    wait: float = 600
    """How long a remote entry may take to turn up."""
    limits: Limits = Limits()
    secret: bytes | None = None
    """The deal secret, if this is one part of a hosted contest."""
    skipped: tuple[str, ...] = ()
    """Notes for the organiser, on what the file's patterns found that is no entry."""

    @property
    def programs(self) -> dict[str, Entry]:
        """The entries and the executioners, under words that tell them apart."""
        both = (*self.entries, *self.executioners)
        return {f"the {each.role or 'entry'} {each.name}": each for each in both}

    def with_programs(self, programs: Iterable[Entry]) -> Self:
        both = tuple(programs)
        return replace(
            self, entries=both[: len(self.entries)], executioners=both[len(self.entries) :]
        )

    def rounds_of_duel(self, game: Game) -> int:
        """Each of its rounds waits for the last, so a duel is slow, and is all one chunk."""
        wanted = self.duel_rounds or min(self.rounds, _USUAL_DUEL)
        batch = self.limits.batch_for(game)
        return min(wanted, self.limits.chunk_for(game) // batch * batch)

    def require_possible(self, game: Game) -> None:
        game.require_playable()
        if game.players * game.askings > _MOST_CALLS_PER_ROUND:
            most = f"{_MOST_CALLS_PER_ROUND:,}"
            raise InputError(f"{game.name}: players times askings may be at most {most}")
        if (self.mode == "exact" or self.objective == "worst") and not self.may_be_exact(game):
            raise InputError(
                f"{game.name} is too big to score exactly: with mode = {self.mode!r}, deals times "
                f"players times askings may be at most {_MOST_EXACT_CALLS[self.mode]:,}"
            )

    def may_be_exact(self, game: Game) -> bool:
        most = _MOST_EXACT_CALLS[self.mode]
        return bool(most) and deal_space(game).size * game.players * game.askings <= most

    def fingerprints(self) -> dict[str, Any]:
        """Describe all that results depend on, each part under the words that name it.

        A folder stores this, so no key may be respelled. A setting may be added if its default
        plays as before, since a folder that lacks a setting is taken to have its default.
        """
        return {
            "rounds": self.rounds,
            "mode": self.mode,
            "objective": self.objective,
            "cross_play": self.cross_play,
            "seed": self.seed,
            "seconds": self.limits.seconds,
            "startup": self.limits.startup,
            "batch": self.limits.batch,
            "memory": self.limits.memory,
            "sandbox": self.limits.sandbox,
            "huddle_seconds": self.limits.huddle_seconds,
            "solver": self.limits.solver,
            "game_seconds": self.limits.game_seconds,
            "duel_rounds": self.duel_rounds,
            "scoring": self.scoring,
            **dict(item.fingerprint for item in self.games),
            **{
                f"counts_for of {item.names[0]}": str(item.counts_for)
                for item in self.games
                if item.counts_for != 1
            },
            **{words: program.fingerprint for words, program in self.programs.items()},
        }

    def changes_since(self, stored: Mapping[str, Any]) -> Iterator[str]:
        """Say how this differs from the plan that had those fingerprints."""
        defaults = Plan(name="", games=(), entries=()).fingerprints()
        before, now = {**defaults, **stored}, self.fingerprints()
        for what in before | now:
            if what not in before or what not in now:
                yield f"{what} is {'new' if what in now else 'gone'}"
            elif before[what] != now[what]:
                yield f"{'--trust' if what == 'sandbox' else what} has changed"


def read_plan(path: Path, entries: tuple[Entry, ...] = ()) -> Plan:
    """`entries` take the place of the file's own."""
    with reading_plan(path, entries) as (plan, _):
        if not plan.entries:
            raise _missing("entries", '"sum-mod-k", "bots/*.py"')
        return plan


@contextmanager
def reading_plan(path: Path, entries: tuple[Entry, ...] = ()) -> Iterator[tuple[Plan, object]]:
    """Yield the plan and the file's `contest` table. Any error in the block names the file."""
    try:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            hint = "`hatgame new tournament` or `hatgame new contest` writes a starter"
            raise InputError(f"cannot read it: {error.strerror}; {hint}") from None
        if len(data) > MAX_BYTES:
            raise InputError(f"a tournament file may hold at most {MAX_BYTES:,} bytes")
        keys = known_keys(parse_file(data, str(path)), _KEYS)
        plan = _build(keys, path, entries)
        _require_possible(plan)
        if not entries:
            require_apart(plan, path)
        yield plan, keys.get("contest")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _build(keys: dict[str, Any], path: Path, entries: tuple[Entry, ...]) -> Plan:
    def read(key: str, reader: Any, default: Any) -> Any:
        return read_key(keys, key, default, reader)

    if not keys.get("games"):
        raise _missing("games", '"rainbow"')
    games = read_games(as_list(keys["games"]), path.parent)
    skipped: list[str] = []
    listed = keys.get("entries") or []
    entries = entries or read_entries(as_list(listed), path.parent, skipped.append)
    rivals = partial(_read_executioners, home=path.parent, on_skip=skipped.append)
    executioners = read("executioners", rivals, ())
    title = partial(values.text, longest=200)
    return Plan(
        name=read("name", title, "") or printable(path.stem),
        games=games,
        entries=entries,
        executioners=executioners,
        skipped=tuple(skipped),
        duel_rounds=read("duel_rounds", partial(_count, most=_ROUNDS_PER_CHUNK), None),
        scoring=read("scoring", partial(values.choice, words=("share", "gain")), Plan.scoring),
        rounds=read("rounds", partial(_count, most=MAX_ROUNDS), Plan.rounds),
        mode=read("mode", partial(values.choice, words=_MOST_EXACT_CALLS), Plan.mode),
        objective=read("objective", partial(values.choice, words=("average", "worst")), "average"),
        cross_play=read("cross_play", partial(_cross_play, entries=len(entries)), 0),
        seed=read("seed", title, None),
        wait=read("wait", _seconds, Plan.wait),
        limits=Limits(
            seconds=read("seconds", _seconds, Limits.seconds),
            huddle_seconds=read("huddle_seconds", _seconds, Limits.huddle_seconds),
            game_seconds=read("game_seconds", _seconds, None),
            solver=read("solver", values.flag, Limits.solver),
            startup=read("startup", _seconds, Limits.startup),
            batch=read("batch", partial(_count, most=MAX_BATCH), Limits.batch),
            memory=read("memory", partial(values.whole, low=64, high=1 << 20), Limits.memory),
        ),
    )


def _missing(key: str, example: str) -> InputError:
    return InputError(f"it has no {key}; add a line such as {key} = [{example}]")


def as_list(listed: object) -> list[object]:
    return values.items(listed, lambda item: item)


def _read_executioners(listed: object, home: Path, on_skip: OnSkip) -> tuple[Entry, ...]:
    items = as_list(listed)
    names = dict.fromkeys(filter(EXECUTIONERS.__contains__, map(values.word, items)))
    built_in = [Entry(name, name, built_in=True) for name in names]
    advice = f"use {', '.join(EXECUTIONERS)}, or files and programs with other names"
    rest = [item for item in items if values.word(item) not in names]
    for item in rest:
        if isinstance(item, str) and item.isalpha() and not (home / item[:200]).exists():
            raise GameError(
                f"there is no {brief(item)}{did_you_mean(item, EXECUTIONERS)}; {advice}"
            )
    others = read_entries(rest, home, on_skip)
    for entry in others:
        if entry.remote or entry.built_in or fold(entry.name) in names:
            raise GameError(f"{entry.name} cannot be one; {advice}")
    return tuple(replace(entry, role="executioner") for entry in (*built_in, *others))


def _count(value: object, most: int) -> int:
    grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}([, _]\d{3})+", value.strip())
    return values.whole(re.sub(r"\D", "", str(value)) if grouped else value, 1, most)


def _seconds(value: object) -> float:
    try:
        if MIN_SECONDS <= (seconds := float(values.weight(value))) <= MAX_SECONDS:
            return seconds
    except InputError:
        pass
    raise values.invalid(value, f"a number of seconds from {MIN_SECONDS} to {MAX_SECONDS}")


def _cross_play(value: object, entries: int) -> int:
    if isinstance(value, Mapping):
        top = partial(values.whole, low=2, high=1000)
        return read_key(known_keys(value, ["top"]), "top", entries, top)
    try:
        return entries if values.flag(value) else 0
    except InputError:
        raise values.invalid(value, "true, false, or { top = 8 }") from None


def _require_possible(plan: Plan) -> None:
    remote = [entry.name for entry in plan.entries if entry.remote]
    if plan.objective == "worst" and (remote or plan.mode == "sampled"):
        culprit = f"the remote entry {remote[0]}" if remote else 'mode = "sampled"'
        raise InputError(f"a worst case is known only where scores are exact; remove {culprit}")
    for item in plan.games:
        if isinstance(item, Stated):
            plan.require_possible(item.game)


def private_paths(plan: Plan) -> dict[str, Path]:
    """List the organiser's files that only their own program may read, if any may."""
    families = (item.family for item in plan.games if isinstance(item, Unseen))
    paths = {f"the family {family.name}": family.path for family in families}
    paths |= {words: program.path for words, program in plan.programs.items()}
    return {words: path for words, path in paths.items() if path}


def require_apart(plan: Plan, path: Path) -> None:
    """An entry sees its whole folder, so that must hold nothing of anyone else's."""
    others = private_paths(plan) | {"the tournament file": path}
    for entry in plan.programs.values():
        for what, other in others.items():
            if entry.can_read(other):
                raise InputError(f"{entry.path} holds {what}, which {entry.name} must not see")
