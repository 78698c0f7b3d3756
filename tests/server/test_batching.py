from hatgame import load_game
from hatgame_protocol import MAX_BATCH
from hatgame_server.table.plays import BatchSize


def settled(game, seconds, seconds_per_round):
    size = BatchSize(load_game(game), seconds)
    for _ in range(20):
        assert size.rounds * seconds_per_round <= seconds
        size.learn(size.rounds, size.rounds * seconds_per_round)
    return size.rounds


def test_quick_bots_get_full_batches():
    assert settled("ebert", 30, 1e-5) > MAX_BATCH


def test_slow_bots_never_get_more_than_they_can_answer():
    assert settled("rainbow", 30, 1 / 8) == 8
    assert settled("rainbow", 30, 20) == 1


def test_large_games_get_small_batches():
    assert 10 < settled("line", 30, 0) < 100
    assert settled({"players": 1000}, 30, 0) == 1
