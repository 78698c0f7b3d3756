from tests.support.wire import KEY


def test_an_unfit_bot_takes_no_seat_and_a_class_plays(hatgame, write):
    write("unfit.py", "def setup(game, seat):\n    return lambda view, memory: 0")
    write(
        "bot.py", "class Sum:\n    def guess(self, v):\n        return (v.seat - sum(v.seen)) % 7"
    )
    _, url = hatgame.serve()
    code = hatgame.json("open", "rainbow", "--url", url, "--key", KEY)["code"]
    sit = ["bot", code, "--url", url, "--seats", 7, "--strategy"]
    assert "called as guess(view)" in hatgame.refusal(*sit, "unfit.py")
    end = hatgame.json(*sit, "bot.py:Sum")
    assert (end["wins"], end["faults"]) == (10, 0)
