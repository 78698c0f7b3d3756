"""Choose the methods that suit a game, and let them take turns until the best meets the bound."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial

from hatgame.dealing import Dealer, deal_secret
from hatgame.solver import annealing, covering, cpsat, flow, smaller
from hatgame.solver.board import Board, following, play, scores_of
from hatgame.solver.constructions import constructions
from hatgame.solver.playbook import Playbook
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
            for waiting in steps:
                seconds = _TURN_SECONDS * 5 if waiting else time.monotonic() - started
                if seconds > _TURN_SECONDS or record.over:
                    used[steps] += seconds / shares[steps]
                    break
            else:
                del used[steps]
            yield


def _methods(record: Record) -> Iterator[tuple[Steps, float]]:
    """Yield each method with its share of the time. Those that come first, start first."""
    goal, players = record.goal, record.game.players
    if len(goal.core) < players:
        yield smaller.on_the_core(record, search), 1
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
        yield smaller.by_doubling(record, search), 1
    elif board:
        yield annealing.anneal(record, board), 1

    if goal.worst:
        if (guarantees := Guarantees(record)).fits:
            yield guarantees.prove(), 4
            if goal.silent:
                yield guarantees.impose_symmetry(), 1
    elif record.bound.value == goal.top:
        yield smaller.for_a_sure_win(record, search), 1
    if goal.merged:
        yield smaller.on_merged_seats(record, search), 0.5
    many_right = goal.more_is_better and not goal.one_is_enough and record.game.score == "win"
    if many_right and goal.silent and goal.independent:
        yield smaller.beside_steady_bets(record, search), 1
    hopeless = codes and players > 9  # it would only take a core from the search for codes
    if board and cpsat.fits(board) and not hopeless and not (goal.worst and goal.divisible):
        yield cpsat.optimise(record, board), 2
        if goal.silent and not goal.worst and not codes:
            yield cpsat.impose_symmetry(record, board), 1
    if (
        goal.divisible
        and players > 5
        and (goal.worst or goal.pass_game)
        and not (codes and goal.even)
    ):
        yield smaller.in_small_teams(record, search), 0.3 if board else 1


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
