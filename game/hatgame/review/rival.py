"""Set a team beside a rival on the same deals."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hatgame.columns import as_keys, distinct
from hatgame.layout import layout_of
from hatgame.review.trial import Trial
from hatgame.verifier.verdict import Verdict

_MOST_DEALS = 20


class Rival(NamedTuple):
    verdict: Verdict
    ours: Trial
    theirs: Trial
    """The same deals as `ours`, with the same coins."""
    ahead: Fraction
    """The share of deals in which the rival scores more."""
    behind: Fraction
    leads: bool
    """Whether its score is really the higher."""
    deals: list[int]
    """Where it scores more: the widest gaps first, and then the likeliest deals."""
    seats: dict[int, Fraction]
    """How much more often it is right, at each seat where it really is, or really is not."""

    @property
    def gains_at(self) -> list[int]:
        return [seat for seat, more in self.seats.items() if more > 0]


def set_against(ours: Trial, verdict: Verdict, theirs: Trial) -> Rival:
    if why := ours.why_sampled or theirs.why_sampled:
        ours, theirs = ours.sampled(why), theirs.sampled(why)
        shared = min(ours.played.rounds, theirs.played.rounds)
        ours, theirs = ours.first(shared), theirs.first(shared)
    gaps = theirs.scores - ours.scores

    deals = np.flatnonzero(gaps > 0)
    deals = deals[np.argsort(-ours.odds[deals], kind="stable")]
    deals = deals[np.argsort(-gaps[deals], kind="stable")]
    layout = layout_of(ours.game)
    firsts, _ = distinct(as_keys(ours.played.deal[: layout.facts, deals], max(layout.sizes)))

    right = [each.played.marks.view(np.int8) for each in (theirs, ours)]
    seats = {
        seat: ours.mean(more)
        for seat, more in enumerate(right[0] - right[1])
        if ours.really_above_zero(more) or ours.really_above_zero(-more)
    }
    return Rival(
        verdict,
        ours,
        theirs,
        ahead=ours.mean(gaps > 0),
        behind=ours.mean(gaps < 0),
        leads=ours.really_above_zero(gaps),
        deals=deals[np.sort(firsts)[:_MOST_DEALS]].tolist(),
        seats=seats,
    )
