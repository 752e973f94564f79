"""What compilers have made for earlier runs, by a digest of all that went in."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_KEPT_SECONDS = 30 * 24 * 3600


def _stamps(paths: list[str]) -> dict[str, list[int]]:
    found = {path: os.stat(path) for path in paths if os.path.exists(path)}
    return {path: [status.st_size, status.st_mtime_ns] for path, status in found.items()}


class Builds:
    def __init__(self, folder: str) -> None:
        #: A compiler with a cache of its own may keep that here too.
        self.folder = Path(folder)
        for entry in self.folder.iterdir():
            with contextlib.suppress(OSError):  # another run is at it
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(entry)

    def file(self, name: str, key: object, make: Callable[[Path], list[str]]) -> Path:
        """`make` writes the file, and returns the other files that it rests on."""
        entry = self.folder / hashlib.sha256(repr((name, key)).encode()).hexdigest()[:32]
        with contextlib.suppress(OSError, ValueError):
            inputs = json.loads((entry / "inputs.json").read_bytes())
            if inputs == _stamps(list(inputs)) and (entry / name).exists():
                os.utime(entry)
                return entry / name
        entry.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry) as scratch:
            Path(scratch, "inputs.json").write_text(json.dumps(_stamps(make(Path(scratch, name)))))
            for made in (name, "inputs.json"):
                os.replace(Path(scratch, made), entry / made)
        return entry / name
