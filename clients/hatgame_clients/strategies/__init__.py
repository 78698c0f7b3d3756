"""The built-in strategies. Each is an ordinary bot, installed under an entry point."""
