"""The modules that a bot imports from beside it belong to that one copy of that bot."""

import gc
import importlib
import pickle
import subprocess
import sys
import threading
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from hatgame import StrategyError, load_game, load_strategy
from hatgame.strategy.imports import imported_from

GAME = load_game("rainbow", players=3)
COUNTER = """
from __future__ import annotations
from dataclasses import dataclass

calls = []

@dataclass
class Box:
    size: int = 0

    def count(self):
        return count()

def count():
    calls.append(1)
    return "{bot}", len(calls)
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in "helper", "kit", "kit.inner":
        sys.modules.pop(name, None)


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).replace("{bot}", folder.name))
    return folder / "bot.py"


def guess_of(spec):
    guess = load_strategy(spec).unchecked(GAME, 0)
    return lambda: guess(None)


def bot(top, answer):
    return f"{top}\ndef guess(view):\n    {answer}\n"


FLAT = {"helper.py": COUNTER}
PACKAGE = {"kit/__init__.py": "", "kit/inner.py": COUNTER}
LIB = "import os, sys\nlib = os.path.join(os.path.dirname(__file__), 'lib')\n"
WAYS = {
    "import": (FLAT, "import helper", "return helper.count()"),
    "from": (FLAT, "from helper import *", "return count()"),
    "late": (FLAT, "", "import helper; return helper.count()"),
    "__import__": (FLAT, "", "return __import__('helper').count()"),
    "import_module": (FLAT, "import importlib", "return importlib.import_module('helper').count()"),
    "sys.modules": (FLAT, "import helper, sys", "return sys.modules['helper'].count()"),
    "reload": (FLAT, "import helper, importlib; importlib.reload(helper)", "return helper.count()"),
    "a helper's helper": (
        FLAT | {"middle.py": "def count():\n    import helper\n    return helper.count()"},
        "import middle",
        "return middle.count()",
    ),
    "submodule": (PACKAGE, "import kit.inner", "return kit.inner.count()"),
    "submodule as": (PACKAGE, "import kit.inner as it", "return it.count()"),
    "from a package": (PACKAGE, "from kit import inner", "return inner.count()"),
    "__all__": (
        PACKAGE | {"kit/__init__.py": "__all__ = ['inner']"},
        "from kit import *",
        "return inner.count()",
    ),
    "no __init__": ({"kit/inner.py": COUNTER}, "from kit import inner", "return inner.count()"),
    "relative": (
        PACKAGE | {"kit/deep/__init__.py": "from ..inner import count"},
        "from kit.deep import count",
        "return count()",
    ),
    "relative import_module": (
        PACKAGE
        | {"kit/__init__.py": "import importlib; it = importlib.import_module('.inner', __name__)"},
        "import kit",
        "return kit.it.count()",
    ),
    "circular": (
        PACKAGE | {"kit/a.py": "from . import b", "kit/b.py": "from . import a, inner"},
        "import kit.a",
        "return kit.a.b.a.b.inner.count()",
    ),
    "sys.path.insert": (
        {"lib/helper.py": COUNTER},
        LIB + "sys.path.insert(0, lib)\nimport helper",
        "return helper.count()",
    ),
    "sys.path.append, late": (
        {"lib/helper.py": COUNTER},
        LIB,
        "sys.path.append(lib); import helper; return helper.count()",
    ),
    "ahead of the standard library, by request": (
        {"lib/tabnanny.py": COUNTER},
        LIB + "sys.path.insert(0, lib)\nimport tabnanny",
        "return tabnanny.count()",
    ),
    "pickle": (
        FLAT,
        "import helper, pickle",
        "return pickle.loads(pickle.dumps(helper.Box())).count()",
    ),
    "a pickle from a training script": (
        FLAT,
        "import pickle",
        r"return pickle.loads(b'chelper\nBox\n)R.').count()",
    ),
    "a library that imports by name": (
        PACKAGE,
        "import pkgutil",
        "return pkgutil.resolve_name('kit.inner:count')()",
    ),
    "on another thread": (
        FLAT,
        "from concurrent.futures import ThreadPoolExecutor\nfrom importlib import import_module",
        "with ThreadPoolExecutor() as p: return p.submit(import_module, 'helper').result().count()",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_copy_of_each_bot_has_its_own_helpers(tmp_path, way):
    files, top, answer = WAYS[way]
    a, b = (lay_out(tmp_path / name, files | {"bot.py": bot(top, answer)}) for name in "ab")
    path = list(sys.path)
    copies = [guess_of(a), guess_of(b), guess_of(a)]
    assert [guess() for guess in copies] == [("a", 1), ("b", 1), ("a", 1)]
    assert [guess() for guess in copies] == [("a", 2), ("b", 2), ("a", 2)]
    assert sys.path == path


def test_bots_that_import_at_the_same_moment_on_threads(tmp_path):
    files = {
        "bot.py": bot("", "import helper; return helper.NAME"),
        "helper.py": "import threading\nthreading.current_thread().meet()\nNAME = '{bot}'",
    }
    copies = [guess_of(lay_out(tmp_path / name, files)) for name in "ab"]
    barrier = threading.Barrier(2, timeout=60)

    def think(guess):
        threading.current_thread().meet = barrier.wait
        return guess()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(think, copies)) == ["a", "b"]


def test_a_module_of_the_current_folder_is_loaded_afresh(tmp_path, monkeypatch):
    copies = []
    for name in "aba":
        files = PACKAGE | {"kit/play.py": bot("from . import inner", "return inner.count()")}
        monkeypatch.chdir(lay_out(tmp_path / name, files).parent)
        copies.append(guess_of("kit.play:guess"))
    assert [guess() for guess in copies] == [("a", 1), ("b", 1), ("a", 1)]


@pytest.mark.parametrize("way", ["import", "a pickle from a training script"])
def test_a_bot_cannot_import_what_only_another_has(tmp_path, way):
    files, top, answer = WAYS[way]
    other = guess_of(lay_out(tmp_path / "a", files | {"bot.py": bot(top, answer)}))
    assert other() == ("a", 1)
    with pytest.raises(StrategyError, match=r"No module named 'helper' \(.*bot.py, line 1"):
        guess_of(lay_out(tmp_path / "b", {"bot.py": bot("import helper", "return 0")}))


@pytest.mark.parametrize("program_first", [True, False])
def test_the_calling_program_keeps_its_own_module_of_that_name(tmp_path, program_first):
    sys.path.insert(0, str(lay_out(tmp_path / "program", FLAT).parent))
    if program_first:
        importlib.import_module("helper")
    files, top, answer = WAYS["pickle"]
    assert guess_of(lay_out(tmp_path / "a", files | {"bot.py": bot(top, answer)}))() == ("a", 1)
    assert importlib.import_module("helper").count() == ("program", 1)


def test_what_one_copy_pickles_another_process_reads_into_its_own_classes(tmp_path):
    source = """
        import helper, pathlib, pickle
        cache = pathlib.Path("cache")
        if not cache.exists():
            cache.write_bytes(pickle.dumps(helper.Box(7)))
        assert pickle.loads(cache.read_bytes()) == helper.Box(7)
        guess = lambda view: 0
    """
    path = lay_out(tmp_path / "a", FLAT | {"bot.py": source})
    assert [guess_of(path)(), guess_of(path)()] == [0, 0]
    script = "import hatgame; hatgame.load_strategy('a/bot.py')"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_standard_library_and_installed_packages_are_shared_and_not_hidden(tmp_path):
    names = "random, colorsys, numpy, hatgame"
    files = {f"{name}.py": "raise SystemExit" for name in names.split(", ")}
    files |= {"pickle/notes.txt": "", "bot.py": bot(f"import {names}, pickle", f"return {names}")}
    found = guess_of(lay_out(tmp_path / "a", files))()
    assert found == tuple(map(importlib.import_module, names.split(", ")))
    assert sys.modules["pickle"] is pickle


def test_a_folder_that_pip_filled_is_shared(tmp_path):
    files = {"lib/helper.py": "", "lib/helper-1.dist-info/METADATA": ""}
    source = bot(LIB + "sys.path.append(lib)\nimport helper", "return helper")
    path = lay_out(tmp_path / "a", files | {"bot.py": source})
    assert guess_of(path)() is guess_of(path)()


def test_a_helper_in_a_zip_and_a_packages_data(tmp_path):
    with zipfile.ZipFile("lib.zip", "w") as archive:
        archive.writestr("helper.py", "NAME = 'zipped'")
    top = "import sys; sys.path.append('lib.zip')\nimport helper, importlib.resources as r"
    answer = "return helper.NAME, r.files('kit').joinpath('data').read_text()"
    files = PACKAGE | {"kit/data": "{bot}", "bot.py": bot(top, answer)}
    copies = [guess_of(lay_out(tmp_path / name, files)) for name in "ab"]
    assert [guess() for guess in copies] == [("zipped", "a"), ("zipped", "b")]


def test_an_error_in_a_helper_names_its_line(tmp_path):
    path = lay_out(tmp_path / "a", {"bot.py": "import helper", "helper.py": "\n1 / 0"})
    with pytest.raises(StrategyError, match=r"ZeroDivisionError.*helper.py, line 2"):
        load_strategy(path)


def test_a_copy_that_is_done_with_is_freed(tmp_path):
    path = lay_out(tmp_path / "a", FLAT | {"bot.py": bot("import helper", "return helper")})
    helper = weakref.ref(guess_of(path)())
    gc.collect()
    assert helper() is None


def test_the_files_that_a_bot_imported_are_known(tmp_path):
    path = lay_out(tmp_path / "a", FLAT | PACKAGE | {"bot.py": bot("import kit.inner", "pass")})
    load_strategy(path)
    assert imported_from(path.parent) == {path.parent / name for name in PACKAGE}
