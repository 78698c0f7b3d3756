"""One game in play. Only its runner reads a clock or reaches the log."""
