"""What `deduce` found, for a terminal."""

import textwrap
from itertools import groupby

from rich.text import Text

from hatgame import Game
from hatgame.gamefile.deals import spell
from hatgame.knowledge.account import FEW, Account, CallStep, Example, Step
from hatgame.knowledge.deals import values_in_words
from hatgame.knowledge.explanations import answers_in_words
from hatgame.text import counted, printable
from hatgame.words import hat_in_words
from hatgame_cli import drawing
from hatgame_cli.output import grid, out, say

_MOST_ANSWERS = 20


def show(game: Game, account: Account) -> None:
    if game.title:
        say(printable(game.title), "bold")
    if game.story:
        out.print(printable(game.story, keep="\n").strip(), end="\n\n")
    which = "following" if account.focused else "the rules allow"
    say(printable(f"{game.name}: {which} {counted(account.start, 'deal')}"), "bold")
    if calls := [step for step in account.steps if isinstance(step, CallStep)]:
        _show_calls(game, calls)
    for number, step in enumerate(account.steps, 1):
        if isinstance(step, Step):
            _show_statement(number, step)
    out.print()
    if account.remaining:
        _show_deals(game, account)
    else:
        never = ": logicians would never say this" * bool(calls)
        say(f"No deal fits{never}.", "bold red")
    if account.answers and (game.answer or not calls):
        _show_answers(game, account)
    for note in account.notes:
        say(printable(note, keep="\n"))
    if account.warning:
        say(printable(f"Warning: {account.warning}"), "yellow")


def _show_calls(game: Game, steps: list[CallStep]) -> None:
    table = grid(">Asking", ">Seat", "Call", ">Deals left", "")
    # Like calls in a row that rule nothing out share a line.
    for _, run in groupby(steps, lambda step: (step.asking, step.call, step.remaining)):
        first, *rest = run
        seats = ",".join(str(step.seat) for step in (first, *rest))
        few = "  ".join(map(_spelled, first.deals or ())) if game.players <= FEW else ""
        call = printable(first.call)
        table.add_row(str(first.asking), seats, call, f"{first.remaining:,}", few)
    out.print(table)


def _show_statement(number: int, step: Step) -> None:
    out.print()
    _wrapped(f"{number}. ", step.words, "bold")
    if step.manner == "say":
        _wrapped(
            "   ", "That rules nothing out for you, but the players can tell more deals apart."
        )
    elif not step.ruled_out:
        _wrapped("   ", "That rules nothing out.")
    else:
        some = " For example:" if len(step.examples) < step.ruled_out else ""
        left = f"{step.remaining:,}" if step.remaining else "none"
        _wrapped(
            "   ", f"That rules out {counted(step.ruled_out, 'deal')}, and leaves {left}.{some}"
        )
    _show_examples(step.examples)
    if step.kept:
        _wrapped("   ", "It is true of what is left:")
    _show_examples(step.kept)


def _show_examples(examples: list[Example]) -> None:
    for example in examples:
        _wrapped("   - ", example.why)


def _wrapped(start: str, text: str, style: str = "") -> None:
    text, width, indent = printable(text), max(out.width, 30), " " * len(start)
    say(textwrap.fill(text, width, initial_indent=start, subsequent_indent=indent), style)


def _show_deals(game: Game, account: Account) -> None:
    remaining, deals = account.remaining, account.deals
    fit = f"{counted(remaining, 'deal')} {'fits' if remaining == 1 else 'fit'}"
    say(f"{fit}{', from seat 0' * bool(game.colours)}:", "bold")
    for deal in deals:
        if game.unknowns or game.numbers:
            say(printable(values_in_words(game, deal)))
        elif game.players <= FEW:
            out.print(Text(" ").join(drawing.hat(game, hat) for hat in deal))
        else:
            say(_spelled(deal))
    if len(deals) < remaining:
        say(f"and {remaining - len(deals):,} more; raise --limit to list them.")
    if remaining == len(deals) == 1:  # a lone deal speaks for itself
        return
    for hat in sorted({hat for hat in account.certain if hat is not None}):
        seats = [str(seat) for seat, worn in enumerate(account.certain) if worn == hat]
        who = f"seat{'s' * (len(seats) > 1)} {', '.join(seats)}"
        say(printable(f"Certainly {hat_in_words(game, hat)}: {who}"))


def _show_answers(game: Game, account: Account) -> None:
    answers = account.answers or []
    if answers[FEW:] and not game.answer:  # they are the deals, which have just been listed
        return
    count = f"{len(answers):,} answers are possible" if answers[1:] else "Answer"
    asked = f" ({game.answer})" if game.answer else ""
    words = answers_in_words(game, answers, _MOST_ANSWERS)
    say(printable(f"{count}{asked}: {words}"), "bold green")


def _spelled(deal: tuple[object, ...]) -> str:
    return printable(",".join(map(spell, deal)))
