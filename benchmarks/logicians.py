"""Many logicians: `python benchmarks/logicians.py [SOURCE]`, beside another version's source."""

import json
import tempfile

from costs import compare, cost


def play(players, source):
    words = ["run", "badges", "--players", players, "--strategy", "logician", "--json"]
    words += ["--hats", ",".join(["red", "blue"] * (players // 2)), "--rounds", 1, "--seconds", 600]
    with tempfile.TemporaryDirectory() as folder:
        spent = cost([*words, "--db", "log.db"], folder, source)
    told = json.loads(spent.output)
    return spent, (told["wins"], told["right"], told["faults"])


def round_alone(source):
    """Take off what the command costs with two players, which is its start-up."""
    (large, result), (small, _) = play(100, source), play(2, source)
    return large._replace(seconds=large.seconds - small.seconds, cpu=large.cpu - small.cpu), result


def refuse(source):
    spent = cost(["verify", "badges", "--players", 1000, "--strategy", "logician"], ".", source)
    assert "too many deals and askings" in spent.output
    return spent, spent.status


if __name__ == "__main__":
    compare("Refusing logician for 1,000 players, start-up included", refuse, "1 s")
    compare("A round of badges with 100 logicians, start-up apart", round_alone, 0.05)
