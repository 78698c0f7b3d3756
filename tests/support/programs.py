"""System programs that tests need."""

import os
import shutil

import pytest


def need(program, package=None):
    """Return a program's path. Without it, skip the test; in CI, fail it."""
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    if path := shutil.which(program, path=search):
        return path
    missing = f"{program} is not installed: sudo apt-get install {package or program}"
    if os.environ.get("CI"):
        pytest.fail(missing)
    pytest.skip(missing)
