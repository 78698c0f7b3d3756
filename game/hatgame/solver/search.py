"""Choose the methods that suit a game, and let them take turns until the best meets the bound."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count
from random import Random

from hatgame.dealing import Dealer, deal_secret
from hatgame.schedule import Seats
from hatgame.solver import annealing, covering, cpsat, flow
from hatgame.solver.board import Board, following, play, scores_of
from hatgame.solver.constructions import constructions
from hatgame.solver.counting import from_core, from_merged
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.playbook import Code, Lookup, Playbook
from hatgame.solver.prospects import prospects
from hatgame.solver.record import MOST_RULES, Found, Record, Steps
from hatgame.solver.sat import Guarantees

_TURN_SECONDS = 0.02
_SAMPLED_WORK = 10**8


def run(record: Record, watch: Callable[[], None] = lambda: None) -> None:
    """Search until the record says that it is over, and call `watch` several times a second.

    The work has its own thread, so that Ctrl-C lands here and never in the middle of a method.
    """

    def work() -> None:
        with closing(search(record)) as steps:
            for _ in steps:
                pass

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(work)
        try:
            while not wait([job], 0.1).done:
                watch()
        finally:
            record.stop.set()
    job.result()


def search(record: Record) -> Steps:
    _construct(record)
    yield
    if record.over:
        return
    with ExitStack() as stack:
        shares = {stack.enter_context(closing(steps)): share for steps, share in _methods(record)}
        used = dict.fromkeys(shares, 0.0)
        while used and not record.over:
            steps, started = min(used, key=used.__getitem__), time.monotonic()
            for _ in steps:
                if (seconds := time.monotonic() - started) > _TURN_SECONDS or record.over:
                    used[steps] += seconds / shares[steps]
                    break
            else:
                del used[steps]
            yield


def _methods(record: Record) -> Iterator[tuple[Steps, float]]:
    """Yield each method with its share of the time. Those that come first, start first."""
    goal, players = record.goal, record.game.players
    if len(goal.core) < players:
        yield _on_the_core(record), 1
        return
    record.count_views()
    board = record.board
    if board and board.rules > MOST_RULES:
        board = None
    if board:
        yield _likeliest(record, board), 1
        if flow.fits(board):
            yield flow.share_out(record, board), 1
            return
    codes = covering.is_covering(goal)
    if codes and players <= covering.MOST_PLAYERS:
        yield covering.search_codes(record), 1
    elif codes and goal.even:
        yield _by_doubling(record), 1
    elif board:
        yield annealing.anneal(record, board), 1

    if goal.worst:
        if (guarantees := Guarantees(record)).fits:
            yield guarantees.prove(), 4
            if goal.silent:
                yield guarantees.impose_symmetry(), 1
    elif record.bound.value == goal.top:
        yield _for_a_sure_win(record), 1
    if goal.merged:
        yield _on_merged_seats(record, goal.merged), 0.5
    hopeless = codes and players > 9  # it would only take a core from the search for codes
    if board and cpsat.fits(board) and not hopeless and not (goal.worst and goal.divisible):
        yield cpsat.optimise(record, board), 0.1  # it only needs looking in on
        if goal.silent and not goal.worst and not codes:
            yield cpsat.impose_symmetry(record, board), 1
    if (
        goal.divisible
        and players > 5
        and (goal.worst or goal.pass_game)
        and not (codes and goal.even)
    ):
        yield _in_small_teams(record), 0.3 if board else 1


def _construct(record: Record) -> None:
    """Try every construction, whatever the time limit, so that there is always a strategy."""
    goal, game, unsure = record.goal, record.game, []
    for method, parts in constructions(goal):
        playbook, (guarantee, mean) = Playbook(parts), prospects(goal, parts)
        sure = Fraction(guarantee)
        value = sure if goal.worst or mean is None else mean
        estimated = mean is None and sure < record.bound.value
        record.offer(Found(value, mean or sure, method, partial(Playbook, parts), 0, estimated))
        if record.settled and value:
            return
        if mean is None:
            unsure.append((method, playbook, sure))
    if not unsure:
        return
    if record.board:
        for method, playbook, _ in unsure:
            record.offer_playbook(playbook, method)
        return
    samples = max(16, min(20_000, _SAMPLED_WORK // (game.players * game.askings) ** 2))
    hats = Dealer(game, deal_secret("constructions")).deal(range(samples)).hats
    for method, playbook, sure in unsure:
        rounds = play(game, hats, following(playbook))
        estimate = Fraction(int(scores_of(game, rounds).sum()), samples)
        record.offer(Found(sure, estimate, method, partial(Playbook, playbook.parts), 0, True))
        if record.over:
            return


def _likeliest(record: Record, board: Board) -> Steps:
    record.offer_rounds(board.likeliest(patient=False), "guessing the likeliest colour")
    yield
    if record.game.may_pass:
        record.offer_rounds(board.likeliest(patient=True), "guessing when sure")


def _for_a_sure_win(record: Record) -> Steps:
    """Methods for guarantees reach further than those for averages, and a sure win is both."""
    inner = record.nested(replace(record.goal, objective="worst"))
    with closing(search(inner)) as steps:
        for _ in steps:
            if inner.bound.value < inner.goal.top:
                break
            yield
    if inner.best.value == inner.goal.top:
        record.offer(inner.best)
    elif inner.bound.value < inner.goal.top and (board := record.board):
        least_lost = Fraction(board.odds[0], board.total)
        record.prove(Bound(inner.goal.top - least_lost, inner.bound.reason))


def _on_the_core(record: Record) -> Steps:
    seats = record.goal.core
    inner = record.nested(record.goal.among(seats))
    yield from search(inner)
    _adopt(record, inner.best, seats)
    record.prove(from_core(record.goal, inner.bound))


def _on_merged_seats(record: Record, merged: Goal) -> Steps:
    inner = record.nested(merged)
    yield from search(inner)
    record.prove(from_merged(merged, inner.bound))


def _in_small_teams(record: Record) -> Steps:
    """Give a few seats that are close together a short search of their own, and then others."""
    goal, rng, tried = record.goal, Random(0), set()
    sees = record.game.schedule.sees
    for attempt in count():
        yield
        team = [rng.randrange(record.game.players)]
        for _ in range(rng.randrange(2, min(9, record.game.players - 1))):
            near = [seat for member in team for seat in sees(member) if seat not in team]
            team += rng.sample(near, min(2, len(near)))[:1]
        seats = tuple(sorted(team))
        seats = tuple(seats[place] for place in goal.among(seats).core)
        if len(seats) < 2 or (smaller := goal.among(seats)) in tried:
            continue
        tried.add(smaller)
        inner = record.nested(smaller)
        if inner.bound.value <= record.best.value:
            continue
        with closing(search(inner)) as steps:
            seconds = 1 + attempt / 20
            while seconds > 0 and not inner.over:
                started = time.monotonic()
                if next(steps, True):
                    break
                seconds -= time.monotonic() - started
                _adopt(record, inner.best, seats)
                yield
        _adopt(record, inner.best, seats)


def _adopt(record: Record, found: Found, seats: Seats) -> None:
    """Seat a smaller team's strategy at these seats, if it is better."""

    def playbook() -> Playbook:
        return Playbook(
            replace(part, seat=seats[part.seat], sees=tuple(seats[s] for s in part.sees))
            if isinstance(part, Lookup)
            else replace(part, seats=tuple(seats[s] for s in part.seats))
            for part in found.playbook().parts
        )

    if found.value > record.best.value:
        record.offer(found._replace(playbook=playbook))


def _by_doubling(record: Record) -> Steps:
    inner = record.nested(record.goal.among(tuple(range((record.game.players - 1) // 2))))
    adopted = None
    with closing(search(inner)) as steps:
        for _ in steps:
            if inner.best is not adopted:
                adopted = inner.best
                code, *_ = adopted.playbook().parts
                if isinstance(code, Code):
                    value, parts = (1 + adopted.value) / 2, [covering.doubled(code)]
                    method = "doubling a smaller team's covering code"
                    record.offer(Found(value, value, method, partial(Playbook, parts)))
            yield
