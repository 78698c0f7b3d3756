"""The solver: the best strategy for any rules, and a proof or a bound. Start at `solving.py`.

Nothing is imported here. A bot that plays a strategy file needs `policy` without numpy, and the
server needs `bounds` without any way to load a strategy.
"""
