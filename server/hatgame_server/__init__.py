"""Whatever holds live hats. `hatgame_server.server.serve` is public; the rest is not.

Nothing is imported here, so that reading a log does not load a web server.
"""
