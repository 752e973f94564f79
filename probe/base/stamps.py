"""What tells that a file has changed."""

from __future__ import annotations

import os
import stat

#: After a folder's path, it asks for a stamp that changes with the folder's entries.
ENTRIES = "/."
_stat, _lstat = os.stat, os.lstat  # a worker replaces them


def stamp(path: str) -> str:
    """Must agree with `stampOf` in analysis/runtime/hosts/stamps.cpp."""
    link = ""
    try:
        status = _lstat(path)
        if stat.S_ISLNK(status.st_mode):
            link = f"{status.st_ino}:{status.st_ctime_ns}>"
            status = _stat(path)
    except (OSError, ValueError):
        return link + "absent"
    if stat.S_ISDIR(status.st_mode) and not path.endswith(ENTRIES):
        return link + "folder"
    return f"{link}{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
