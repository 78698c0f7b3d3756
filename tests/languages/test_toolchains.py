"""Toolchains in a home folder are found, and bring nothing else of it into a sandbox."""

import os
import shutil
from pathlib import Path

import pytest

from hatgame.languages.toolchains import find_tool
from tests.support.languages import built, first_words
from tests.support.programs import need

SECRETS = (".cargo/credentials.toml", ".local/share/keys", ".local/lib/keys", "bin/deploy", "notes")
RUSTC = ".rustup/toolchains/stable/bin/rustc"
PYTHON = ".pyenv/versions/3.9.1/bin/python3.9"
NODE = ".nvm/versions/node/v22.1.0/bin/node"
JDK = ".sdkman/candidates/java/21"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Each of its programs lists the files of this home that it can see."""
    home, tools = tmp_path / "home", tmp_path / "tools"
    lister = f"echo $(cd {home} && find . -type f | cut -c3- | sort)"
    programs = dict.fromkeys([RUSTC, PYTHON, NODE, "bin/ruby", ".local/bin/python3.8"], lister)
    programs |= dict.fromkeys([f"{JDK}/bin/java", f"{JDK}/bin/javac", "work/bin/lua"], lister)
    programs[".nvm/versions/node/v8.9.0/bin/node"] = lister
    programs[".cargo/bin/rustup"] = f'[ "$*" = "which rustc" ] && echo {home / RUSTC}'
    programs[".pyenv/bin/pyenv"] = f'[ "$*" = "which python3.9" ] && echo {home / PYTHON}'
    programs |= {".pyenv/shims/python3.9": "exit 1", ".pyenv/shims/ruby": "exit 1"}
    data = [
        ".rustup/toolchains/stable/lib/rustlib/std",
        ".pyenv/versions/3.9.1/lib/python3.9/os.py",
        ".local/lib/python3.8/os.py",
        f"{JDK}/lib/jvm.cfg",
        *("work/lib/thesis", *SECRETS),
    ]
    for name, script in (programs | dict.fromkeys(data, "")).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f"#!/bin/sh\n{script}")
        (home / name).chmod(0o755)
    (home / ".cargo/bin/rustc").symlink_to("rustup")
    (home / JDK).with_name("current").symlink_to("21")
    (home / "bin/python3.7").symlink_to(f"../{PYTHON}")
    tools.mkdir()
    (tools / "bwrap").symlink_to(need("bwrap", "bubblewrap"))
    for name in "CARGO_HOME", "JAVA_HOME", "NVM_DIR", "PYENV_ROOT", "SDKMAN_DIR":
        monkeypatch.delenv(name, raising=False)
    folders = [tools, *(home / each for each in (".pyenv/shims", "bin", ".local/bin", "work/bin"))]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.mark.parametrize(
    ("program", "seen"),
    [
        ("rustc", [RUSTC, ".rustup/toolchains/stable/lib/rustlib/std"]),
        ("python3.9", [PYTHON, ".pyenv/versions/3.9.1/lib/python3.9/os.py"]),
        ("python3.7", [PYTHON, ".pyenv/versions/3.9.1/lib/python3.9/os.py"]),
        ("node", [NODE]),
        ("java", [f"{JDK}/bin/java", f"{JDK}/bin/javac", f"{JDK}/lib/jvm.cfg"]),
        ("ruby", ["bin/ruby"]),
        ("lua", ["work/bin/lua"]),
        ("python3.8", [".local/bin/python3.8", ".local/lib/python3.8/os.py"]),
    ],
)
def test_a_seat_sees_only_its_toolchain(cup, home, program, seen):
    assert first_words(built(cup, {"name": "a", "command": [program]})).split() == seen


def test_java_comes_from_the_jdk_that_compiles(home, monkeypatch):
    shutil.copytree(home / JDK, home / "jdk")
    shutil.copy(home / "bin/ruby", home / "bin/java")
    monkeypatch.setenv("JAVA_HOME", str(home / "jdk"))
    assert find_tool("java").program == Path(home, "jdk/bin/java").resolve()
