"""Whatever sits in a seat. `hatgame_clients.bot.run_bots` is public; the rest is not.

Nothing is imported here, so that a bot on stdio starts with the standard library alone.
"""
