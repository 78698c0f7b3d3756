"""Play a Python strategy as a program: `python -m hatgame_clients.stdio STRATEGY`.

With `executioner` after it, the code that is named deals the hats instead.
"""

import gc
import sys

gc.disable()  # imports leave no garbage, and starting seats is most of a contest's cost
from hatgame_clients.runner import run  # noqa: E402

gc.freeze()
gc.enable()

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["executioner"]):
        sys.exit(__doc__)
    run(*sys.argv[1:])
