"""What perfect logicians know and say, when it is common knowledge that all are logicians.

`worlds.py` lists the deals, `dialogue.py` plays them all out, `reasons.py` puts one seat's
reasoning in words, and `deduction.py` works back from what was said to the hats.
"""
