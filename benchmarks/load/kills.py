"""SIGKILL at random moments. The test suite does the same, a few times."""

from tests.support.killing import play_through_kills

KILLS = 1000


async def measure(folder):
    rounds, scores = await play_through_kills(folder, KILLS)
    found = f"0 lost of {rounds:,} rounds and {scores} scores"  # or it would have raised
    return [(f"Announced results over {KILLS:,} kills", found, "none lost")]
