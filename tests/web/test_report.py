"""A tournament's report, which is a file."""

CUP = """
games = ["ebert", { game = "rainbow", players = 3 }, { game = "line", players = 6 }]
entries = ["constant", "sum-mod-k"]
rounds = 20
"""
CUT_OFF = """[...document.querySelectorAll("body *")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth)
  .map((each) => each.outerHTML.slice(0, 80))"""


def test_it_fits_a_phone(hatgame, write, tmp_path, site):
    hatgame("tournament", write("cup.toml", CUP), "--out", tmp_path / "out")
    me = site.visitor()
    me.page.set_content((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert me.page.evaluate(CUT_OFF) == []
    me.audit("report")
