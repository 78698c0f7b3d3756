"""A review as JSON."""

from fractions import Fraction
from typing import Any

from hatgame.layout import layout_of
from hatgame.review import Review
from hatgame.review.changes import Change
from hatgame.review.losses import LONE, SPOILED, culprits
from hatgame.review.rival import Rival
from hatgame.review.trial import Trial
from hatgame.verifier.verdict import Verdict, spell
from hatgame.view import View, known_to
from hatgame.words import view_in_words


def to_json(review: Review) -> dict[str, Any]:
    verdict, trial, rival, slip = review.verdict, review.trial, review.rival, review.slip
    alone_wrong = culprits(trial, SPOILED, LONE)
    seats = [
        {
            **verdict.seats[seat]._asdict(),
            "skill": skill.name.lower(),
            "alone_wrong": float(trial.mean(alone_wrong[seat])),
            "used_by": review.users.of.get(seat),
        }
        for seat, skill in enumerate(review.skills)
    ]
    return {
        "game": trial.game.name,
        **_score_json(verdict),
        "bound": float(review.bound.value),
        "reason": review.bound.reason,
        "optimal": review.optimal,
        "studied": _basis_json(trial),
        "losses": {cause.name: float(cause.cost) for cause in review.losses},
        "seats": seats,
        "probes": review.users.probes,
        "slip": slip and {"seat": slip.view.seat, "view": _view_json(slip.view)},
        "changes": list(map(_change_json, review.changes.best)),
        "tried_all": review.changes.complete,
        "failure": review.failure,
        "against": rival and _rival_json(rival),
        "deals": _deals_json(rival) if rival else [],
    }


def _score_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "strategy": verdict.strategy,
        "score": float(verdict.score),
        "exact": spell(Fraction(verdict.score)) if verdict.exact else None,
        "interval": verdict.interval,
        "why_sampled": verdict.why_sampled,
    }


def _basis_json(trial: Trial) -> dict[str, Any]:
    return {"deals": trial.played.rounds, "exact": trial.exact}


def _view_json(view: View) -> dict[str, Any]:
    return known_to(view) | {"words": view_in_words(view)}


def _deals_json(rival: Rival) -> list[tuple[Any, ...]]:
    deals = rival.ours.played.deal[:, rival.deals].T.tolist()
    return list(map(layout_of(rival.ours.game).values_in, deals))


def _change_json(change: Change) -> dict[str, Any]:
    return {
        "seat": change.view.seat,
        "view": _view_json(change.view),
        "call": change.call,
        "better": change.better,
        "gain": float(change.gain),
        "exact": None if change.interval else spell(change.gain),
        "interval": change.interval,
    }


def _rival_json(rival: Rival) -> dict[str, Any]:
    return _score_json(rival.verdict) | {
        "studied": _basis_json(rival.ours),
        "ahead": float(rival.ahead),
        "behind": float(rival.behind),
        "seats": [{"seat": seat, "gain": float(gain)} for seat, gain in rival.seats.items()],
    }
