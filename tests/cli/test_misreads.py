import json

import pytest


@pytest.mark.parametrize("command", ["verify", "run"])
def test_each_file_that_is_not_unicode_gets_one_plain_line(hatgame, write, command):
    write("game.toml", 'players = 3\nname = "шляпы"'.encode("cp1251"))
    write("bot.py", "def guess(view):\n    return 0\n# шляпы".encode("cp1251"))
    done = hatgame(command, "game.toml", "-s", "bot.py", "--json")
    assert "game" in json.loads(done.stdout)
    assert done.stderr.splitlines() == [
        f"hatgame: warning: {name} is not Unicode, so it was read as Windows-1252, which may "
        "garble its letters; save it as UTF-8"
        for name in ("game.toml", "bot.py")
    ]


@pytest.mark.parametrize("flag", ["--set=total=1,000", "--set=total=[1,000]", "--hats=1,000"])
def test_a_thousand_is_not_a_one_and_a_zero(hatgame, flag):
    assert "write 1000" in hatgame.refusal("run", "rainbow", "--players", 2, "-s", "random", flag)
