from hatgame import load_game
from hatgame.families import built_in_families

SEEDED = ("generate", "broken-line", "--seed", 1, "--set", "players=12")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_repeats_and_a_larger_count_adds_games(hatgame, tmp_path):
    paths = hatgame.json(*SEEDED, "--count", 2, "--out", "a/b")["paths"]
    assert paths == ["a/b/broken-line-1.toml", "a/b/broken-line-2.toml"]
    assert [load_game(tmp_path / path).players for path in paths] == [12, 12]
    before = contents(tmp_path / "a/b")
    assert "Wrote 3 games" in hatgame(*SEEDED, "--count", 3, "--out", "a/b").stdout
    assert before.items() < contents(tmp_path / "a/b").items()


def test_games_are_fresh_without_a_seed_and_never_replace_others(hatgame, tmp_path):
    hatgame("generate", "broken-line", "--count", 2)
    (tmp_path / "games/broken-line-1.toml").unlink()
    before = contents(tmp_path / "games")
    message = hatgame.refusal("generate", "broken-line", "--count", 3)
    assert "broken-line-2.toml already exists and is different" in message
    assert contents(tmp_path / "games") == before


def test_what_a_family_prints_stays_out_of_the_json(hatgame, tmp_path):
    code = "def generate(rng, players=2):\n    print('hello')\n    return {'players': players}"
    (tmp_path / "mine.py").write_text(code)
    (path,) = hatgame.json("generate", "mine.py", "--count", 1, "--players", 5)["paths"]
    assert (path, load_game(tmp_path / path).players) == ("games/mine-1.toml", 5)


def test_refusals_name_the_cause_and_write_nothing(hatgame, tmp_path):
    assert "did you mean 'sees'" in hatgame.refusal(*SEEDED, "--set", "see=0.5")
    assert not (tmp_path / "games").exists()
    (tmp_path / "games").write_text("notes")
    assert "cannot write games" in hatgame.refusal(*SEEDED)


def test_it_lists_the_families_and_their_settings(hatgame):
    families = hatgame.json("generate")["families"]
    assert [family["name"] for family in families] == built_in_families()
    defaults = {name: each["default"] for name, each in families[0]["settings"].items()}
    assert defaults == {"players": 24, "colours": 3, "sees": 0.6}
    assert "The odds of seeing each later seat" in hatgame("generate").stdout
