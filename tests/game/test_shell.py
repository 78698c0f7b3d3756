import shlex

import pytest

from hatgame.shell import quoted

ON_WINDOWS = {
    r"C:\bots\mine.py": r"C:\bots\mine.py",
    r"C:\My Bots\mine.py": r'"C:\My Bots\mine.py"',
    "C:\\My Bots\\": r'"C:\My Bots\\"',
    "where=x<y": '"where=x<y"',
    "0,2,1": '"0,2,1"',
    "it's": '"it\'s"',
    'told="a"': r'"told=\"a\""',
    "": '""',
}


@pytest.mark.parametrize(("word", "typed"), ON_WINDOWS.items())
def test_a_word_is_quoted_as_windows_reads_it(monkeypatch, word, typed):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        spelled = quoted("run", word)
    assert spelled == f"run {typed}"


def test_words_are_quoted_as_other_shells_read_them():
    assert shlex.split(quoted(*ON_WINDOWS)) == list(ON_WINDOWS)
