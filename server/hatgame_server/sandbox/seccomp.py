"""A seccomp filter for what namespaces leave open: ways for seats to talk, or to dodge a limit.

A refused call fails as if the kernel lacked it, which most runtimes take in their stride.
"""

import errno
import struct
from functools import cache
from typing import NamedTuple

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}


class _Rule(NamedTuple):
    x86_64: int
    aarch64: int | None
    argument: int = 0
    mask: int = 0
    refused: tuple[int, ...] = (0,)
    """Refuse where the masked argument is one of these. By default, always."""


_ALL = 0xFFFFFFFF
_NEW_USER = 0x10000000
_RULES = {
    # Every seat can read the same system files, and locks and watches on those reach across.
    "flock": _Rule(73, 32),
    "fcntl, to lock, lease or watch": _Rule(72, 25, 1, _ALL, (5, 6, 7, 36, 37, 38, 1024, 1026)),
    "inotify_init": _Rule(253, None),
    "inotify_init1": _Rule(294, 26),
    "fanotify_init": _Rule(300, 262),
    # Keyrings, the kernel's log and virtual machines' sockets belong to no namespace.
    "add_key": _Rule(248, 217),
    "request_key": _Rule(249, 218),
    "keyctl": _Rule(250, 219),
    "syslog": _Rule(103, 116),
    "socket, AF_VSOCK": _Rule(41, 198, 0, _ALL, (40,)),
    # Memory that the limit would not count.
    "mmap, shared and anonymous": _Rule(9, 222, 3, 0x21, (0x21,)),
    "mmap, as a stack": _Rule(9, 222, 3, 0x100, (0x100,)),
    "memfd_create": _Rule(319, 279),
    "memfd_secret": _Rule(447, 447),
    "shmget": _Rule(29, 194),
    "msgget": _Rule(68, 186),
    # A user namespace of its own would let a seat mount things.
    "unshare": _Rule(272, 97),
    "clone, into a user namespace": _Rule(56, 220, 0, _NEW_USER, (_NEW_USER,)),
    # Their arguments are out of a filter's sight.
    "clone3": _Rule(435, 435),
    "io_uring_setup": _Rule(425, 425),
    "bpf": _Rule(321, 280),
    "perf_event_open": _Rule(298, 241),
}

# Classic BPF, over the kernel's struct seccomp_data. Jumps count the instructions to skip.
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _MACHINE, _ARGUMENTS = 0, 4, 16
_X32 = 0x40000000


def _step(code: int, value: int, if_so: int = 0, if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_so, if_not, value)


@cache
def seccomp_filter(machine: str) -> bytes:
    refuse, allow = _step(_RETURN, 0x50000 | errno.ENOSYS), _step(_RETURN, 0x7FFF0000)
    # Another architecture's calls have other numbers, so they would slip past the rules.
    steps = [_step(_LOAD, _MACHINE), _step(_IF_EQUAL, MACHINES[machine], if_so=1), refuse]
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32, if_not=1), refuse]
    for rule in _RULES.values():
        if (number := getattr(rule, machine)) is None:
            continue
        checks = [_step(_LOAD, _ARGUMENTS + 8 * rule.argument), _step(_AND, rule.mask)]
        for value in rule.refused:
            checks += [_step(_IF_EQUAL, value, if_not=1), refuse]
        steps += [_step(_LOAD, _NUMBER), _step(_IF_EQUAL, number, if_not=len(checks)), *checks]
    return b"".join([*steps, allow])
