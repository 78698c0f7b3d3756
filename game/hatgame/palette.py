"""Names for colours that a game gives only as a count."""

from collections.abc import Sequence
from itertools import chain, count, islice

from hatgame.text import fold

_FEW = ("red", "blue", "green", "yellow", "orange", "violet")
_RAINBOW = ("red", "orange", "yellow", "green", "blue", "indigo", "violet")
_MORE = (
    *("white", "black", "pink", "brown", "grey", "teal", "gold", "lime", "navy", "olive"),
    *("cyan", "maroon", "cream"),
)


def colour_names(colours: int, first: Sequence[str] = ()) -> tuple[str, ...]:
    """Name `colours` colours, starting with the names in `first`."""
    taken = {fold(name) for name in first}
    palette = chain(_FEW if colours < len(_RAINBOW) else _RAINBOW, _MORE)
    names = [*first, *(name for name in palette if name not in taken)]
    numbered = (name for n in count(len(names)) if (name := f"colour {n}") not in taken)
    return tuple(islice(chain(names, numbered), colours))
