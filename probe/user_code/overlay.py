"""The files as they would be had the refused changes been made, so that code which looks again sees what it expects."""

from __future__ import annotations

import functools
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

_listdir, _lstat = os.listdir, os.lstat


def really_exists(path: str) -> bool:
    try:
        return bool(_lstat(path))
    except OSError:
        return False


class Overlay:
    """Paths are absolute, with no links in their folders."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        #: What stands in for each path. For one that was removed, it does not exist.
        self._stand_ins: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def install(self) -> None:
        for name in ("stat", "lstat", "access"):
            setattr(os, name, self._asking(getattr(os, name), self.find))
        for name in ("listdir", "scandir"):
            setattr(os, name, self._asking(getattr(os, name), self._mirror))

    def find(self, path: str) -> str | None:
        above = path
        while above != os.sep and above not in self._stand_ins:
            above = os.path.dirname(above)
        return self._stand_ins[above] + path[len(above) :] if above in self._stand_ins else None

    def copy_of(self, path: str, keeps_content: bool) -> str:
        """The file to write in its place."""
        copy = self.find(path)
        if copy is None or not os.path.isdir(os.path.dirname(copy)):
            source, copy = copy or path, self._fresh(path)
            if keeps_content and os.path.isfile(source):
                shutil.copyfile(source, copy)
            self._stand_ins[path] = copy
        return copy

    def remove(self, path: str) -> None:
        self._stand_ins = {each: copy for each, copy in self._stand_ins.items() if not each.startswith(path + os.sep)}
        self._stand_ins[path] = self._fresh(path)

    def make_folder(self, path: str) -> None:
        os.makedirs(self.copy_of(path, False), exist_ok=True)

    def move(self, source: str, destination: str) -> None:
        found = self.find(source) or source
        if really_exists(found):
            copy = self._fresh(destination)
            (shutil.copytree if os.path.isdir(found) else shutil.copyfile)(found, copy)
            self.remove(source)
            self._stand_ins[destination] = copy

    def _fresh(self, path: str) -> str:
        return os.path.join(tempfile.mkdtemp(dir=self._scratch), os.path.basename(path))

    def _mirror(self, folder: str) -> str | None:
        """A folder of links to what `folder` would hold; None if that is what it holds."""
        changed = {os.path.basename(path) for path in self._stand_ins if os.path.dirname(path) == folder}
        found = self.find(folder)
        if not changed or not really_exists(found or folder):
            return found
        mirror = tempfile.mkdtemp(dir=self._scratch)
        for name in changed.union(_listdir(found or folder)):
            entry = self.find(os.path.join(folder, name)) or os.path.join(folder, name)
            if really_exists(entry):
                os.symlink(entry, os.path.join(mirror, name))
        return mirror

    def _asking(self, ask: Callable[..., Any], find: Callable[[str], str | None]) -> Callable[..., Any]:
        @functools.wraps(ask)
        def asked(path: Any = os.curdir, *args: Any, **kwargs: Any) -> Any:
            if self and isinstance(path, (str, os.PathLike)) and kwargs.get("dir_fd") is None:
                path = find(os.path.abspath(os.fsdecode(path))) or path
            return ask(path, *args, **kwargs)

        for support in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            support.update([asked] if ask in support else [])
        return asked
