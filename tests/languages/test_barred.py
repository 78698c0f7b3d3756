"""With solver = false, solvers and the built-in strategies are out of an entry's reach."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

from hatgame_server.sandbox.paths import module_paths
from tests.support.languages import built, first_words

MODULES = ["hatgame.solver", "hatgame_clients.strategies", "ortools", "pysat", "pysolvers"]
PROBE = """
import importlib, json, os
def imports(name):
    try:
        return bool(importlib.import_module(name))
    except ImportError:
        return False
read = [path for path in FILES if os.path.exists(path) and os.path.getsize(path) > 200]
print(json.dumps([list(filter(imports, MODULES)), read, os.environ.get("HATGAME_BARRED", "")]))
"""


def test_not_even_a_python_of_the_entrys_own_finds_them(cup):
    members = ["hatgame.solver.search", "hatgame_clients.strategies.hamming", "pysat.solvers"]
    files = [find_spec(name).origin for name in [*members, "ortools", "pysolvers"]]
    files += list(map(str, Path(files[3]).parents[1].glob("ortools.libs/libortools*")))
    files += [name.replace("/lib/", "/lib64/") for name in files[2:]]
    files = [name for name in files if Path(name).exists()]
    entry = built(cup, "exec:python " + cup.add("a.py", f"{MODULES=}\nFILES={files}" + PROBE))
    assert json.loads(first_words(entry)) == [MODULES, files, ""]
    imported, read, barred = json.loads(first_words(entry, solver=False))
    assert (imported, read) == ([], [])
    assert set(MODULES) < set(barred.split(","))


def test_they_are_found_in_other_pythons_and_by_every_path(cup):
    cup.add("lib/python3/dist-packages/pysat/__init__.py", "")
    cup.add("lib/python3.9/site-packages/pycosat.abi3.so", "")
    cup.add("lib/python3.9/site-packages/pysatellite.py", "")
    (cup.folder / "lib64").symlink_to("lib")
    found = module_paths(["pysat", "pycosat"], [cup.folder / "lib", cup.folder / "lib64"])
    assert [str(path.relative_to(cup.folder)) for path in found] == [
        f"{root}/{path}"
        for root in ("lib", "lib64")
        for path in ("python3/dist-packages/pysat", "python3.9/site-packages/pycosat.abi3.so")
    ]


def test_built_ins_and_strategy_files_still_play(cup):
    shutil.copy(Path(__file__).parents[1] / "released/v1/strategies/code.json", cup.folder)
    cup.add("copy.py", "from hatgame_clients.strategies.hamming import *")
    game = {"game": "ebert", "players": 7}
    results = cup.results(["hamming", "code.json", "copy.py"], [game], solver=False)
    assert [row["exact"] for row in results.values()][:2] == ["7/8", "7/8"]
    assert "solver = false" in results["copy"]["causes"][0]
