import pytest

from hatgame.errors import InputError
from hatgame_server.contest.plan import read_plan

BOT = "guess = lambda view: 0"


def test_every_form_of_entry(cup):
    for name in "bots/b.py", "bots/a.py", "teams/ada/bot.py", "teams/bob/bot.rb", "pack/mod.py":
        cup.add(name, BOT)
    cup.add("teams/ada/__pycache__/litter.pyc", "")
    cup.add("best.json", "{}")
    cup.add("run/web.js", "")
    cup.add("games/tiny.toml", "players = 2")
    text = """
        games = ["ebert", { game = "ebert", players = 7 }, "games/tiny.toml"]
        entries = [
            "Sum Mod K", "bots/*.py", 'teams\\ada\\', "best.json", "bots/a.py:guess",
            "pack.mod:guess", "exec:node run/web.js", { name = "cy", remote = true },
            { name = "Bob", path = "teams/bob", command = ["ruby", "bot.rb"] },
        ]
        Rounds = "20,000"
        cross-play = { top = 3 }
    """
    plan = read_plan(cup.folder / cup.add("cup.toml", text))
    assert [item.game.name for item in plan.games] == ["ebert", "ebert (players=7)", "tiny"]
    assert (plan.rounds, plan.cross_play, plan.name) == (20_000, 3, "cup")
    assert {
        entry.name: (entry.strategy or entry.command, [file.name for file in entry.files.files])
        for entry in plan.entries
    } == {
        "sum-mod-k": ("sum-mod-k", []),
        "a": ("a.py", ["a.py"]),
        "b": ("b.py", ["b.py"]),
        "ada": ("bot.py", ["bot.py"]),
        "best": ("best.json", ["best.json"]),
        "a:guess": ("a.py:guess", ["a.py"]),
        "pack.mod:guess": ("pack.mod:guess", ["pack/mod.py"]),
        "web": (("node", "./web.js"), ["web.js"]),
        "cy": ((), []),
        "Bob": (("ruby", "bot.rb"), ["bot.rb"]),
    }


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"entries": []}, "it has no entries"),
        ({"entries": ["bot.py", "other/Bot.py"]}, "two entries are named Bot"),
        ({"entries": ["bots/*.py"]}, "nothing matches bots/*.py"),
        ({"entries": ["bto.py"]}, "did you mean 'bot.py'"),
        ({"entries": [7]}, "7 is not an entry"),
        ({"entries": ["a\0b"]}, "is neither"),
        ({"entries": [{"name": "x"}]}, "needs a path, a command, or remote"),
        ({"entries": [{"path": "bot.py", "comand": "x"}]}, "did you mean 'command'"),
        ({"entries": ["."]}, "holds the tournament file"),
        ({"entries": ["other", {"name": "x", "path": "other/Bot.py"}]}, "holds the entry x"),
        ({"entries": ["bot.py", "*.py"]}, "two entries are named bot"),
        ({"entries": [{"path": "gone", "command": "sh x"}]}, "there is no file or folder"),
        ({"entries": [{"path": "bot.py", "name": "x" * 61}]}, "up to 60 characters"),
        ({"games": ["ebert", "ebert"]}, "two games are named ebert"),
        ({"games": ["rainbo"]}, "did you mean 'rainbow'"),
        ({"games": ["line"], "mode": "exact"}, "line is too big to score exactly"),
        ({"objective": "worst", "mode": "sampled"}, "only where scores are exact"),
        ({"round": 5}, "did you mean 'rounds'"),
        ({"rounds": 0}, "rounds: 0 is not valid"),
        ({"seconds": "soon"}, "a number of seconds"),
        ({"cross_play": 8}, "{ top = 8 }"),
    ],
)
def test_bad_files_name_the_cause(cup, keys, complaint):
    for name in "bot.py", "other/Bot.py":
        cup.add(name, BOT)
    with pytest.raises(InputError) as error:
        read_plan(cup.file(**{"entries": ["bot.py"], **keys}))
    assert complaint in str(error.value)


def test_a_long_dotted_key_is_refused_before_it_is_parsed(cup):
    with pytest.raises(InputError, match=r"at most 8 dotted parts.*line 2"):
        read_plan(cup.folder / cup.add("cup.toml", "[contest]\n" + "a." * 20_000 + "a = 1"))


def test_results_may_not_go_where_an_entry_can_read(cup):
    cup.add("team/bot.py", BOT)
    cup.out = cup.folder / "team" / "out"
    with pytest.raises(InputError, match="which team can read"):
        cup.hold(["team"])


def test_other_files_are_not_overwritten(cup):
    cup.add("out/report.html", "mine")
    with pytest.raises(InputError, match="would be overwritten"):
        cup.hold(["constant"])
