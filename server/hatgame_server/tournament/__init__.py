"""Tournaments: whole teams of strangers' code, scored on the same deals.

The organiser's side reads a `plan`, keeps a `folder` and its `ledger`, hands out chunks in `run`,
and works out the `standings`. A worker's side plays a chunk in `playing`, with a `team` of seats,
each a `process` in a `sandbox`. No entry's code is imported by either.
"""
