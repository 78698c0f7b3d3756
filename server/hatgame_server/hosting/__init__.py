"""A hosted contest: two processes that share nothing but one SQLite file, the `store`.

The server's `service` offers the `routes`. They keep the `entrants`, who come from a `roster`, and
their `submissions`, and show the `board` and the `downloads`.

The `judge` is its child. It does the `setup` that the file's `terms` ask for, works through the
`queue`, `scoring` each submission as a tournament with one entry, and then holds the `final`.

100,000 entrants who each submit once a day would keep about 60 cores busy, and would need changes.
The store would move to a database server, with sources in object storage. Many judges would take
submissions on leases, where one now locks the file. The board would be cached and sent in pages.
The final would score entries apart, since it now compares every pair in one process's memory. And
sign-in would come from the institution, with limits on wrong guesses shared among servers.
"""
