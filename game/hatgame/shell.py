"""What differs between a Windows terminal and others: quoting, and whom Ctrl-C reaches."""

import re
import shlex
import subprocess
import sys
from typing import Any

SHIELDED: dict[str, Any]
"""Options for starting a child that the terminal's Ctrl-C does not reach. Its parent ends it."""
if sys.platform == "win32":
    SHIELDED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    SHIELDED = {"start_new_session": True}


def quoted(*words: str) -> str:
    """Spell words for a command that the user is to type."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """cmd.exe knows only double quotes, and PowerShell takes a bare comma for a list."""
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # it quotes only what has a space
