"""Contests: whole teams of strangers' code, scored on the same deals. Start at `tournament.py`.

The organiser's side reads a `plan` with its `games` and `entries`, and settles the `events`. The
`scheduler` hands out work and commits it to the `folder`, from which come the `scores`, the files
of `results` and the authors' `notes`. `trials` is a rehearsal.

A worker makes the `builds`, holds the `huddles`, and plays a chunk of one of the `matches`, asking
`seats` and perhaps an `executioner` over `links`. Neither side imports an entry's code.
"""
