"""The search for a rule that a person can remember. Start at `simplifying.py`."""
