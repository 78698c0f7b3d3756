"""Running a stranger's code. Nothing here knows of hats, entries or the rest of the server.

`process` starts a program and talks to it. `bubblewrap` walls it in with the files that `paths`
lists, `memory` adds up what its processes hold, and `seccomp` refuses the system calls that would
reach past those walls.
"""
