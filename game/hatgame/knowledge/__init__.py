"""What perfect logicians know, when it is common knowledge that all are logicians.

Everything rests on which deals a seat cannot tell apart. `deals.py` says that of listed deals.
With no top they cannot be listed, so `search.py` finds them, helped by `narrowing.py` and
`bounds.py`.

A file's `dialogue` is played by `dialogue.py` on the stages of `stages.py`. `explanations.py` says
why a deal fell, `tops.py` warns of a top that matters, and `account.py` gathers it all to be shown.

For the `logician` strategy, `worlds.py` lists the deals and `logicians.py` plays them all out.
`reasons.py` puts one seat's reasoning in words, and `deduction.py` works back from the calls.
"""
