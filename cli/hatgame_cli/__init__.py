"""The `hatgame` command. It wires the other packages together, and none of it is public API."""
