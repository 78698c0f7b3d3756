"""The log: one SQLite file with every table and round. Its schema is private."""
