"""The executioner: tables as state machines that do no I/O and read no clock."""
