"""Contests: whole teams of strangers' code, scored on the same deals. Start at `tournament.py`.

The organiser's side reads a `plan` with its `entries`. The `scheduler` hands out chunks of matches
and commits them to the `folder`, from which come the `scores` and the files of `results`.
A worker plays a chunk in `matches`, asking `seats` over `links`. Neither imports an entry's code.
"""
