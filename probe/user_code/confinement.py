"""Has Linux keep this process and its children from changing files and from using the network.

Landlock guards what files hold and where they lie. It does not see their modes, owners and times, nor most kinds of
socket, so a seccomp filter refuses those calls. This guards against accidents, not against hostile code.
"""

from __future__ import annotations

import ctypes
import errno
import os
import platform
import socket
import struct
from collections.abc import Iterable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 1 << 1, 0x1FF << 4, 1 << 13, 1 << 14
_SCOPE_SIGNAL = 1 << 1
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38

#: fchmodat2, setxattrat, removexattrat and io_uring_setup have the same numbers everywhere.
_REFUSED_EVERYWHERE = (452, 463, 466, 425)
#: For each machine: its audit code, `socket`, `utimensat`, and the calls that change a file by its path.
_CALLS = {
    "x86_64": (0xC000003E, 41, 280, (76, 90, 92, 94, 132, 188, 189, 197, 198, 235, 260, 261, 268)),
    "aarch64": (0xC00000B7, 198, 88, (5, 6, 14, 15, 45, 53, 54)),
}

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    result = int(getattr(_libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """Of the kernel's Landlock; 0 if it cannot confine us."""
    try:
        return _call("syscall", _CREATE_RULESET, None, 0, 1) if platform.machine() in _CALLS else 0
    except OSError:
        return 0


def confine(writable: Iterable[str]) -> None:
    """For good. `writable` are the files and folders that may still change."""
    abi = version()
    changes = _WRITE_FILE | _REMOVE_AND_MAKE | (_REFER if abi >= 2 else 0) | (_TRUNCATE if abi >= 3 else 0)
    handled = struct.pack("QQQ", changes, 0, _SCOPE_SIGNAL if abi >= 6 else 0)
    rules = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path in filter(os.path.exists, writable):
        place = os.open(path, os.O_PATH)
        allowed = changes if os.path.isdir(path) else changes & (_WRITE_FILE | _TRUNCATE)
        _call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", allowed, place), 0)
        os.close(place)
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, rules, 0)
    os.close(rules)

    steps = _filter()
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    _call("prctl", _PR_SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(program)), 0, 0)


def _filter() -> list[tuple[int, int, int, int]]:
    """Classic BPF: an operation, the steps to skip if it holds and if not, and a constant."""
    machine, make_socket, set_times, refused = _CALLS[platform.machine()]
    load, equals = 0x20, 0x15
    allow, refuse = (0x06, 0, 0, 0x7FFF0000), (0x06, 0, 0, 0x00050000 | errno.EACCES)
    steps = [(load, 0, 0, 4), (equals, 1, 0, machine), refuse, (load, 0, 0, 0)]
    for number in (*refused, *_REFUSED_EVERYWHERE):
        steps += [(equals, 0, 1, number), refuse]
    # Each is allowed for one value of one argument: a local socket, and no path beside the descriptor.
    for number, argument, value in ((make_socket, 0, int(socket.AF_UNIX)), (set_times, 1, 0)):
        steps += [(equals, 0, 4, number), (load, 0, 0, 16 + 8 * argument), (equals, 0, 1, value), allow, refuse]
    return [*steps, allow]
