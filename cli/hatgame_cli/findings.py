"""Choose the one thing that a review should say first, and the deal that shows it."""

from typing import NamedTuple

from hatgame.review import Review
from hatgame.review.changes import Change
from hatgame.review.seats import Skill
from hatgame.text import counted
from hatgame.words import call_in_words, seats_in_words, view_in_words
from hatgame_cli import figures

_MOST_SUSPECTS = 2
_LEAST_SPOILED = 10  # sampled deals, before a seat is blamed


class Finding(NamedTuple):
    sentence: str
    deal: int | None = None
    """A deal of the review's trial."""


def main_finding(review: Review) -> Finding:
    """Go from what is proved, through what points at one seat, to what is only a summary."""
    clues = _at_bound, _cure, _slip, _spoiler, _twins, _repair, _change, _rival, _waste
    return next(filter(None, (clue(review) for clue in clues)), None) or _main_cause(review)


def change_in_words(change: Change) -> str:
    view = change.view
    call, better = (
        "pass" if said is None else f"say {call_in_words(view.game, said)}"
        for said in (change.call, change.better)
    )
    call = call if change.better is None else call.removeprefix("say ")
    return f"Seat {view.seat} should {better}, not {call}, when it {view_in_words(view)}."


def _at_bound(review: Review) -> Finding | None:
    name, verdict = review.verdict.strategy, review.verdict
    if review.optimal:
        return Finding(f"{name} is optimal: no strategy scores more in this game.")
    if review.may_be_optimal:
        return Finding(f"{name} is optimal, as far as {counted(verdict.deals, 'sample')} can tell.")
    if verdict.score > review.bound.value:
        return Finding(f"{name} scores more than is possible. Do its seats share their views?")
    return None


def _cure(review: Review) -> Finding | None:
    """A lesser repair comes later, since a sound seat can often make up for a broken one."""
    return _repair(review) if _one_seat_from_optimal(review) else None


def _one_seat_from_optimal(review: Review) -> bool:
    gap = review.bound.value - review.verdict.score
    return any(repair.gain == gap for repair in review.changes.repairs)


def _repair(review: Review) -> Finding | None:
    if not (repairs := review.changes.repairs):
        return None
    game, best = review.trial.game, repairs[0]
    seats = {repair.turn.seat for repair in repairs if repair.gain == best.gain}
    if len(seats) > min(_MOST_SUSPECTS, game.players - 1):
        return None
    gain = figures.score(game, best.gain, exact=True)
    gains = f"gains {gain}{', which makes the team optimal' * _one_seat_from_optimal(review)}"
    if seats != {best.turn.seat}:
        either = " or ".join(map(str, sorted(seats)))
        return Finding(
            f"Look at seat {either}: changing the answers of either {gains}.", best.change.deal
        )
    if best.views == 1:
        return Finding(f"{change_in_words(best.change)} That {gains}.", best.change.deal)
    views = f"{best.views:,} of its views"
    return Finding(f"Look at seat {best.turn.seat}: changing {views} {gains}.", best.change.deal)


def _slip(review: Review) -> Finding | None:
    if not review.slip:
        return None
    seat = review.slip.view.seat
    wrong = figures.percent(review.verdict.seats[seat].wrong)
    return Finding(
        f"Look at seat {seat}: it is nearly always right, but wrong in {wrong} of deals, "
        "which suggests a bug.",
        review.slip.deal,
    )


def _spoiler(review: Review) -> Finding | None:
    trial, spoiled = review.trial, review.spoiled
    shares = [trial.mean(deals) for deals in spoiled]
    seat = shares.index(max(shares))
    if spoiled[seat].sum() < (1 if trial.exact else _LEAST_SPOILED):
        return None
    if shares[seat] < 3 * (sum(shares) - shares[seat]):
        return None
    share = figures.share(shares[seat], exact=trial.exact)
    return Finding(
        f"Look at seat {seat}: its wrong guess alone spoils right ones in {share} of deals.",
        int(spoiled[seat].argmax()),
    )


def _twins(review: Review) -> Finding | None:
    if not review.twins:
        return None
    return Finding(
        f"Look at {seats_in_words(review.trial.game, review.twins)}: they are right in just the "
        "same deals, where one right guess would do.",
        _usual_loss(review),
    )


def _change(review: Review) -> Finding | None:
    if not review.changes.best:
        return None
    change = review.changes.best[0]
    gain = figures.score(change.view.game, change.gain, exact=not change.interval)
    about = "about " if change.interval else ""
    return Finding(f"{change_in_words(change)} That gains {about}{gain}.", change.deal)


def _rival(review: Review) -> Finding | None:
    game, rival = review.trial.game, review.rival
    if not (rival and rival.leads and rival.gains_at and game.score == "right"):
        return None
    seats = seats_in_words(game, rival.gains_at)
    return Finding(f"Look at {seats}, where {rival.verdict.strategy} is right more often.")


def _waste(review: Review) -> Finding | None:
    game = review.trial.game
    if game.score != "right" or not review.unused or not any(map(game.hears, range(game.players))):
        return None
    seats, sure = seats_in_words(game, review.unused), review.skills.count(Skill.ALWAYS)
    return Finding(
        f"{sure:,} of {game.players:,} seats {'is' if sure == 1 else 'are'} always right. "
        f"The calls of {seats} are no better than chance, and help nobody.",
        _usual_loss(review),
    )


def _main_cause(review: Review) -> Finding:
    if not review.losses:
        return Finding(f"{review.verdict.strategy} loses too rarely for a sample to show why.")
    cause = review.losses[0]
    return Finding(f"No one seat is to blame. The main cause of loss: {cause.name}.", cause.deal)


def _usual_loss(review: Review) -> int | None:
    return review.losses[0].deal if review.losses else None
