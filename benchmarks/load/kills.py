"""SIGKILL at random moments. The test suite does the same, a few times."""

from tests.support.killing import play_through_kills

KILLS = 100


async def measure(folder):
    announced = await play_through_kills(folder, KILLS)
    found = f"0 lost of {announced:,} announced"  # or it would have raised
    return [(f"Rounds over {KILLS} kills", found, "none lost")]
