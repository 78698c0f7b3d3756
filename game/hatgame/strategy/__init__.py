"""Strategies: what one is, and how it is loaded. Only the standard library is imported."""
