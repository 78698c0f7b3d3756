"""Formulas: a small part of Python's expression syntax, which is never given to `eval`.

`syntax.py` parses the text, and `reading.py` turns that into the typed tree of `tree.py`. Each
node's `Kind` (`kinds.py`) bounds its value, so a formula that is read at all is known to be cheap.
`operations.py` defines each operator and function once. The tree evaluates itself for one deal,
`arrays.py` evaluates it for many, and `english.py` says it in words.
"""
