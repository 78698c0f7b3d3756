"""A whole small contest, as its organiser and its entrants run it."""

import csv
import hashlib
import io
import json
from zipfile import ZipFile

from hatgame_server.hosting.terms import read_terms
from tests.support.contests import BROKEN, FAIR, PERFECT, POOR
from tests.support.wire import KEY

ROSTER = "Student ID;Name;Email\r\n007;Ada;a@example.org\r\n008;=Zoë;\r\n009;Idle;\r\n"


def test_from_the_roster_to_the_grades(hosted, hatgame, write, tmp_path):
    contest = {"sample_games": [{"game": "rainbow", "players": 2, "colours": 2}]}
    contest["final_games"] = [{"name": "three", "players": 3, "colours": 3}]
    hosted.start(entries=[{"name": "Mark", "path": str(write("mark.py", POOR))}], contest=contest)
    hatgame.env["HATGAME_URL"] = hosted.url
    promise = hosted.get("")["secret_hash"]

    assert "--from class.csv" in hatgame.refusal("contest", "invite", "class.csv", "--key", KEY)
    write("class.csv", ROSTER.encode("utf-8-sig"))
    words = ("contest", "invite", "--from", "class.csv", "--out", "links.csv", "--key", KEY)
    ada, zoe, _ = hatgame.json(*words)["entrants"]
    assert (ada["name"], zoe["name"]) == ("Ada", "=Zoë")
    assert f"007,Ada,a@example.org,Ada,{ada['link']}" in (tmp_path / "links.csv").read_text()

    hatgame("contest", "kit", "--token", ada["link"])
    checked = hatgame("check", "kit/bot.py", "--like", "kit/contest.toml")
    assert "conforms (sandboxed)" in checked.stdout

    (tmp_path / "team").mkdir()
    write("team/bot.py", "from plan import guess\n")
    write("team/plan.py", PERFECT)
    best = hatgame.json("submit", "team", "--token", ada["token"], "--wait")
    assert (best["status"], best["score"]) == ("scored", 1)
    assert "won 100 of 100 rounds" in best["notes"]
    failed = hatgame("submit", write("b.py", BROKEN), "--token", ada["link"], "--wait", status=1)
    assert "ValueError: <b>oops</b> (b.py, line 1)" in failed.stdout
    assert hosted.board() == {"Ada": 1, "Mark": 0.5}

    assert hatgame.json("submit", write("f.py", FAIR), "--token", zoe["token"])["score"] is None
    hosted.scored(ada["token"], POOR)
    assert hosted.board() == {"Ada": 0.5, "=Zoë": 0.75, "Mark": 0.5}
    chosen = hatgame("contest", "choose", best["submission"], "--token", ada["token"]).stdout
    [line] = [line for line in chosen.splitlines() if "plays in the final" in line]
    assert "team.zip" in line

    final = hatgame.json("contest", "close", "--wait", "--key", KEY)
    ranks = [(row["entry"], row["rank"], round(27 * row["score"])) for row in final["standings"]]
    assert ranks == [("Ada", 1, 27), ("=Zoë", 2, 19), ("Mark", 3, 15)]
    assert (final["final"], final["standings"][0]["samples"]) == (True, best["samples"])
    assert hashlib.sha256(final["secret"].encode()).hexdigest() == promise
    assert final["secret"] in hatgame("contest", "standings").stdout
    assert "closed at 20" in hatgame.refusal("submit", "f.py", "--token", zoe["token"])

    grades = list(csv.DictReader(io.StringIO(hatgame("contest", "grades", "--key", KEY).stdout)))
    assert [(row["Student ID"], row["Name"], row["status"], row["rank"]) for row in grades] == [
        ("007", "Ada", "final", "1"),
        ("008", "'=Zoë", "final", "2"),
        ("009", "Idle", "nothing scored", ""),
    ]
    assert grades[0]["submission"] == str(best["submission"])
    hatgame("contest", "download", "--key", KEY)
    with ZipFile(tmp_path / "contest.zip") as archive:
        assert archive.read(f"submissions/Ada/{best['submission']}/plan.py").decode() == PERFECT
        assert json.loads(archive.read("results.json"))["secret"] == final["secret"]
        assert b"<h2>Standings" in archive.read("report.html")

    hosted.kill()
    assert hosted.start(contest=contest).get("/standings")["standings"] == final["standings"]


def test_the_starter_is_a_contest(hatgame, tmp_path):
    terms = read_terms(tmp_path / hatgame.json("new", "contest")["path"])
    parts = terms.sample_games, terms.plan.games, terms.final_games
    assert [len(item.names) for [item] in parts] == [3, 10, 50]


def test_the_organisers_orders(hosted, hatgame):
    hosted.start().invite("Ada", "Bo")
    hatgame.env |= {"HATGAME_URL": hosted.url, "HATGAME_KEY": KEY}
    first = hosted.scored("Ada", FAIR)["submission"]

    assert "frozen" in hatgame("contest", "freeze").stdout
    assert hosted.scored("Ada", PERFECT)["score"] == 1
    hosted.scored("Bo", POOR)
    assert hosted.board() == {"Ada": 0.75}
    assert len(hosted.get("/standings")["progress"][0]["scores"]) == 1
    hosted.post("/freeze", undo=True)
    assert hosted.board() == {"Ada": 1, "Bo": 0.5}

    hatgame("contest", "withdraw", "bo")
    assert hosted.board() == {"Ada": 1}
    assert hosted.get("/history", "Bo")["counts"] is None
    assert "withdrawn" in hosted.upload("Bo", FAIR).json()["error"]

    token = hatgame.json("contest", "token", "Ada")["token"]
    assert hosted.send("GET", "/history", "Ada").status_code == 401
    assert len(hosted.get("/history", token)["submissions"]) == 2

    assert hatgame.json("contest", "extend", "2999-01-01 12:00+02:00")["closes"].endswith(
        "T10:00:00Z"
    )
    assert hatgame.json("contest", "rescore", "Ada")["waiting"] == 2
    hosted.settle()
    assert "0 submissions to score" in hatgame("contest", "queue").stdout
    shown = hatgame.json("contest", "show", first, "--source", "hers")
    assert (shown["score"], shown["earlier_scores"]) == (0.75, [0.75])
    assert (hatgame.folder / "hers" / "bot.py").read_text() == FAIR


def test_other_rules_need_a_rescore(hosted, hatgame):
    hosted.start().invite("Ada").scored("Ada", FAIR)
    hosted.post("/extend", closes="2999-01-01T00:00Z")
    hosted.kill()
    games = [{"name": "private-rules", "players": 2, "colours": 4}]
    words = ("serve", "--port", 0, "--contest", hosted.file(games=games), "--out", hosted.folder)
    assert "private-rules has changed. Undo that, add --rescore" in hatgame.refusal(*words)
    assert hosted.start("--rescore", games=games).settle()["closes"] == "2999-01-01T00:00:00Z"
    assert hosted.board() == {"Ada": 7 / 16}


def test_with_no_sandbox_it_does_not_start(hosted, hatgame, tmp_path):
    hatgame.env["PATH"] = str(tmp_path)
    refusal = hatgame.refusal("serve", "--port", 0, "--contest", hosted.file())
    assert "sudo apt-get install bubblewrap" in " ".join(refusal.split())
    assert "--trust" not in refusal
