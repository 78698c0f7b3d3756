"""Small games that between them use every rule that changes what a player is shown."""

import tomllib

from tests.support.puzzles import puzzle


def keys_of(name, **changes):
    return tomllib.loads(puzzle(name).read_text()) | changes


STORY = {"title": "A birthday", "story": "Two friends want the date.\n\nEach is told <b>half</b>."}
CHERYL = keys_of("cheryl", question="d", source="An olympiad", **STORY)
PAIRS = keys_of("two-guesses-of-4")
NO_REPEATS = keys_of("no-repeats-3")
NUMBERED = {"players": 3, "numbers": [-1, 7, 40000]}
NOISY = {"players": 3, "sight": "ahead", "order": "in-turn", "noise": 1}
DATES = {
    "players": 2,
    "unknowns": {"day": [["May", 15], ["June", 17], ["July", 16]]},
    "told": "day[me]",
    "question": "day",
}
THOUSANDS = {
    "players": 2,
    "unknowns": {"x": "1..2000"},
    "told": ["x % 100", "x * 1000000000000001 > 5, x * 1000000000000001"],
    "question": "x",
    "may_pass": True,
}
YES_OR_NO = {"players": 2, "question": "hats[0] == hats[1]", "told": "hats[1 - me], me"}
# Too large for loading to try every call, so it fails only at a table, when all guess 999.
FRAGILE = {
    "players": 2,
    "choices": "0..999",
    "right_when": "1 // (1998 - calls[0] - calls[1]) == hats[me]",
}
