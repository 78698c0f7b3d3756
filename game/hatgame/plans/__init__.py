"""The solver's strategies, as data: parts that each tell a few seats what to call, and why.

A part's arithmetic works on numbers and on arrays alike, so that a table and the verifier run the
same code, and its words are made from the same fields. Numbers need only the standard library.
Start at `policy.py`.
"""
