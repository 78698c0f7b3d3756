"""All that hatgame knows of programming languages. Only the standard library is imported.

`sources` finds a program's main file, and `recipes` says how to compile it. `building` does so,
with a compiler that `toolchains` finds. `runtimes` keeps Java and Node within a limit of memory.
"""

QUOTE = "\n  | "
"""In an error's message, this starts each line of what a compiler said."""
