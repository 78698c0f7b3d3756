"""The lobby: it connects tables to clients, the clock and the log."""
