"""Whatever holds live hats. `serve` is public; the rest is not."""

from hatgame_server.server import serve

__all__ = ["serve"]
