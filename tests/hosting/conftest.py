from contextlib import closing

import pytest

from hatgame_server.hosting.store import Store
from tests.support.contests import Hosted


@pytest.fixture
def hosted(hatgame):
    with (contest := Hosted(hatgame)).http:
        yield contest


@pytest.fixture
def store(tmp_path):
    """A contest's file, with no server and no judge."""
    with closing(Store(tmp_path)) as store:
        store["submissions_per_hour"] = 100
        yield store
