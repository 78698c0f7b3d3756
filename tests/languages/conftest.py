import pytest

from tests.support.tournaments import Cup


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Keep builds out of the user's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "hatgame" / "builds"


@pytest.fixture
def cup(tmp_path):
    return Cup(tmp_path)
