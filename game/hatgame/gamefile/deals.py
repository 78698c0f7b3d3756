"""Deals that someone has chosen. Unlike the rest of a game file, reading them needs numpy."""

from collections.abc import Callable, Sequence

from hatgame.briefing import facts_of_the_deal
from hatgame.calls import frozen
from hatgame.dealing.legal import as_columns, conditions, legal
from hatgame.errors import GameError
from hatgame.gamefile import values
from hatgame.layout import Layout, layout_of
from hatgame.rules import Game
from hatgame.text import brief, fold
from hatgame.views import Small


def read_deals(game: Game, deals: Sequence[object]) -> Small:
    """Read deals, each its hats and then its unknowns, and refuse an illegal one."""
    layout = layout_of(game)
    readers = [values.hat_reader(game.colour_names, game.numbers)] * layout.hats
    readers += (_unknown_reader(layout, name) for name in layout.unknowns)
    per = " and then one per ".join(
        ["seat"] * bool(layout.hats)
        + [f"unknown ({', '.join(layout.unknowns)})"] * bool(game.unknowns)
    )
    try:
        written = (values.items(deal, frozen, layout.facts, per) for deal in deals)
        rows = [[read(item) for read, item in zip(readers, deal, strict=True)] for deal in written]
    except GameError as error:
        raise GameError(f"hats: {error}") from None
    chosen = as_columns(game, rows)
    for key, kept in [*conditions(game, chosen), ("where", legal(game, chosen, strict=False))]:
        if not kept.all():
            deal = list(layout.values_in(rows[kept.argmin()]))
            facts = " ".join(facts_of_the_deal(game))
            problem = f"hats: {brief(deal)} breaks this game's {key} rule"
            raise GameError(f"{problem}. {facts}" if facts else problem)
    return chosen


def spell(value: object) -> str:
    """Write a value as a chosen deal may, with no comma, since commas part a deal's values."""
    return ":".join(map(spell, value)) if isinstance(value, tuple) else str(value)


def _unknown_reader(layout: Layout, name: str) -> Callable[[object], int]:
    listed = layout.rows[layout.unknowns[name]].values
    places = {fold(spell(value)): place for place, value in enumerate(listed)}
    places |= {spell(value): place for place, value in enumerate(listed)}

    def read(value: object) -> int:
        text = spell(value)
        if (place := places.get(text, places.get(fold(text)))) is None:
            some = ", ".join(map(spell, listed[:10])) + ", ..." * (len(listed) > 10)
            raise values.invalid(value, f"a value of {name}: {some}")
        return place

    return read
