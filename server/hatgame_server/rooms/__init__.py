"""Rooms: what a code stands for, from its first guest to its final score."""
