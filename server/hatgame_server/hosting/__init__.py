"""A hosted contest: two processes that share nothing but one SQLite file, the `store`.

The server's `service` offers the `routes`. They keep the `entrants`, who come from a `roster`, and
their `submissions`, and show the `board` and the `downloads`.

The `judge` is its child. It does the `setup` that the file's `terms` ask for, works through the
`queue`, `scoring` each submission as a tournament with one entry, and then holds the `final`.
"""
