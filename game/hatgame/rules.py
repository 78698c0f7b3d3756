"""A game's rules, in the one canonical form that the wire and the log also use.

A new rule is a new field with a default, under which games play as they did before. While it has
that value it is left out of the canonical form and the fingerprint, so old logs, strategy files
and clients are none the wiser. With any other value it is a feature, which a client must know.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self

from hatgame.errors import GameError
from hatgame.schedule import Schedule
from hatgame.text import brief

_NOT_RULES = ("name", "description", "colour_names", "fingerprint")


@dataclass(frozen=True, repr=False)
class Game:
    """The public rules of a hat game. Seats and colours count from 0."""

    name: str
    description: str
    players: int
    colours: int
    colour_names: tuple[str, ...]
    seat_colours: tuple[int, ...]
    """Each seat wears and guesses only colours below its count."""
    sight: str
    """`all`, `ahead`, `next`, `ring`, `path`, `none`, or `listed` in `sight_lists`."""
    sight_lists: tuple[tuple[int, ...], ...]
    order: str
    """`together`, `in-turn`, or `listed` in `order_lists`."""
    order_lists: tuple[tuple[int, ...], ...]
    hearing: str
    """`all`, `previous`, `none`, or `listed` in `hearing_lists`."""
    hearing_lists: tuple[tuple[int, ...], ...]
    may_pass: bool
    askings: int
    weights: tuple[Fraction, ...]
    """Each colour's odds. They add up to 1, and are equal where there is a supply."""
    supply: tuple[int, ...]
    """The hats of each colour in the bag. Empty if unlimited."""
    at_least: tuple[int, ...]
    """The announced minimum for each colour."""
    total: tuple[int, ...]
    """The allowed sums of the hats. Empty if any."""
    neighbours_differ: bool
    deals: tuple[tuple[int, ...], ...]
    """The only deals allowed. Empty if any."""
    min_right: int
    right_counts: tuple[int, ...]
    """The numbers right that win. Empty if `min_right` decides."""
    max_wrong: int
    score: Literal["win", "right"]
    fingerprint: str = ""
    """A hash of the rules. Names and descriptions do not affect it."""

    def __post_init__(self) -> None:
        rules = {name: value for name, value in self._stated().items() if name not in _NOT_RULES}
        text = json.dumps(rules, sort_keys=True, separators=(",", ":"), default=str)
        object.__setattr__(self, "fingerprint", hashlib.sha256(text.encode()).hexdigest()[:32])

    def __hash__(self) -> int:
        return hash(self.fingerprint)  # caches look games up often, and the fields are many

    def __repr__(self) -> str:
        return f"<Game {self.name!r}: {self.players} players, {self.colours} colours>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Game.from_json, (self.to_json(),)  # the cached schedule cannot be pickled

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(
            self.players,
            self.askings,
            sight=self.sight_lists if self.sight == "listed" else self.sight,
            hearing=self.hearing_lists if self.hearing == "listed" else self.hearing,
            order=self.order_lists if self.order == "listed" else self.order,
        )

    @classmethod
    def known_features(cls) -> list[str]:
        """Name the rules that are newer than version 1 of the protocol."""
        newer = (field.name for field in fields(cls) if field.default is not MISSING)
        return [name for name in newer if name not in _NOT_RULES]

    @cached_property
    def features(self) -> frozenset[str]:
        """The newer rules that this game uses."""
        return frozenset(self._stated().keys() & self.known_features())

    @property
    def conditioned(self) -> bool:
        """Whether the rules forbid some of the ways in which the hats could fall."""
        bag_and_limits = self.supply and min(self.seat_colours) < self.colours
        announced = any(self.at_least) or self.total or self.neighbours_differ or self.deals
        return bool(bag_and_limits or announced)

    def sees(self, seat: int) -> tuple[int, ...]:
        """List the seats whose hats this seat sees."""
        return tuple(self.schedule.sees(seat))

    def hears(self, seat: int) -> tuple[int, ...]:
        """List the seats whose calls can reach this seat before its last turn, as they speak."""
        groups = self.schedule.groups
        if self.askings == 1:
            groups = groups[: next(n for n, group in enumerate(groups) if seat in group)]
        earshot = self.schedule.hears(seat)
        return tuple(speaker for group in groups for speaker in group if speaker in earshot)

    def allows(self, seat: int, call: int | None) -> bool:
        """Whether this is a legal call for this seat."""
        return self.may_pass if call is None else 0 <= call < self.seat_colours[seat]

    def legal_calls(self, seat: int, passing: str) -> str:
        """Say what this seat may call, with `passing` as the way to write a pass."""
        colours = f"a colour's number from 0 to {self.seat_colours[seat] - 1}"
        return f"{colours}, or {passing} to pass" if self.may_pass else f"{colours}, and no pass"

    def to_json(self) -> dict[str, Any]:
        """Return the canonical form, as `welcome.game` carries it."""
        plain: dict[str, Any] = json.loads(json.dumps(self._stated(), default=str))
        return plain

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Rebuild a game from its canonical form, which is trusted. Game files are not."""
        if unknown := sorted(data.keys() - {field.name for field in fields(cls)}):
            rules = ", ".join(map(brief, unknown))
            raise GameError(f"this game has rules that this hatgame lacks ({rules}); upgrade it")
        values = {name: _frozen(value) for name, value in data.items()}
        values["weights"] = tuple(map(Fraction, values["weights"]))
        return cls(**values)

    def _stated(self) -> dict[str, Any]:
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
