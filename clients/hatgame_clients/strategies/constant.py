"""A baseline: always guess colour 0."""

from hatgame import View


def guess(view: View) -> int:
    return 0
