import pytest

LINE = "players = 6\nsight = 'ahead'\norder = 'in-turn'\nmay_pass = true\nat_least = { red = 1 }\n"


@pytest.mark.parametrize("limit", [(), ("--limit", 0), ("--limit", 32)])
def test_the_conclusion_does_not_depend_on_how_many_deals_are_listed(hatgame, write, limit):
    words = ["deduce", write("line.toml", LINE), "--calls", "pass,pass,pass,pass,pass", *limit]
    assert hatgame(*words).stdout.splitlines()[-1] == "Certainly red: seat 5"
    assert hatgame.json(*words)["certain"] == [None] * 5 + [0]
