"""Whatever sits in a seat. `bot.run_bots` and `text` are public; the rest is not.

Nothing is imported here, so that a bot on stdio starts with the standard library alone.
"""
