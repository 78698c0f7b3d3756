"""An option that is given twice with different values: neither may silently win."""

import sys
from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

from hatgame.errors import InputError


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The usual parser keeps only an option's last value, so parse once more and keep them all.
        parser, words = self.make_parser(ctx), list(args)
        rest = super().parse_args(ctx, args)
        singles = [p for p in self.params if isinstance(p, TyperOption) and not p.multiple]
        for option in singles:
            repeatable = copy(option)
            repeatable.multiple = True
            repeatable.add_to_parser(parser, ctx)
        given = parser.parse_args(words)[0]
        for option in singles:
            if len(words := given.get(option.name or "", ())) < 2:
                continue
            name, values = option.opts[0], [option.process_value(ctx, each) for each in words]
            if not option.envvar:
                require_same(name, values)
            elif _differ(values):  # scripts layer these settings, and no score depends on them
                warning = f"{name} is given more than once, so the last is used"
                print(f"hatgame: warning: {warning}", file=sys.stderr)
        return rest


def require_same(what: str, values: list[Any]) -> None:
    # The values stay out of the message, since they may be keys or passwords.
    if _differ(values):
        raise InputError(f"{what} is given more than once, with different values; keep one")


def _differ(values: list[Any]) -> bool:
    return len(set(map(str, values))) > 1
