import pytest

from tests.support.tournaments import Cup


@pytest.fixture
def cup(tmp_path):
    return Cup(tmp_path)
