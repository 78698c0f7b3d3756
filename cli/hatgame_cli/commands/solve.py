def solve() -> None:
    """Find the best strategy."""
