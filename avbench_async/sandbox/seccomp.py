"""A seccomp filter that refuses the system calls which would get round the limits.

Resource limits count for one process, and the limit on processes does not hold for root. With
no second process and no memory outside its address space, one process's limits are the total.
"""

import errno
import struct

# Each processor's audit number, and its column below.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_REFUSED = {
    "clone": (56, 220),
    "clone3": (435, 435),
    "fork": (57, None),
    "vfork": (58, None),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    # No namespace hides the user's keyrings.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_CALL_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_X32_CALLS = 0x40000000  # a second numbering of the same calls


def compile_filter(machine: str) -> bytes:
    """The filter for one of `ARCHITECTURES`, as the classic BPF that bubblewrap takes."""
    architecture, column = ARCHITECTURES[machine]
    # An instruction is its code, how many to skip if true and if false, and its operand.
    refuse = (_RETURN, 0, 0, _REFUSE)
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_IF_EQUAL, 1, 0, architecture),
        refuse,
        (_LOAD, 0, 0, _CALL_OFFSET),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        refuse,
    ]
    for numbers in _REFUSED.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), refuse]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
