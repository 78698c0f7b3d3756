"""The server under load, all on loopback: `python benchmarks/load [PART ...]`."""

import asyncio
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[2]))

import kills
import scale
import speed
import stalls
import stress

PARTS = {
    "speed": speed.measure,
    "idle": scale.idle,
    "busy": scale.busy,
    "memory": scale.memory,
    "start-up": scale.start_up,
    "stalls": stalls.measure,
    "stress": stress.measure,
    "kills": kills.measure,
}

hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 20_000) if hard > 0 else 10_240, hard))
with TemporaryDirectory() as folder:
    for part in sys.argv[1:] or PARTS:
        for label, found, target in asyncio.run(PARTS[part](Path(folder))):
            print(f"{label:<60} {found:<44} target: {target}", flush=True)
