"""The private folder in which each file of the user's machine lies under its own full path."""

from __future__ import annotations

import contextlib
import filecmp
import hashlib
import json
import os
import re
import shutil
import stat
import tempfile
from typing import Any

from ..base.protocol import Json
from ..base.stamps import stamp

_FORMAT = 1
#: What is compiled must be the user's text, whatever a script has done to its copy.
_SOURCES = (".py", ".pyi", ".cu", ".cuh", ".hip", ".h", ".hpp", ".cpp", ".cc", ".c", ".inl", ".inc")
_SET_ASIDE = ".from-host"


def private_folder(client: str) -> str:
    """Its path needs no escaping in any language, so it can be recognised in whatever a program prints."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    own = f"tilescope-{os.geteuid()}"
    problems = []
    for above, name in ((cache, "tilescope-host"), (tempfile.gettempdir(), own), ("/tmp", own)):
        folder = os.path.join(os.path.realpath(above), name)
        if not re.fullmatch(r"[\w./-]+", folder, re.ASCII):
            continue
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            status = os.lstat(folder)
            if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
                raise PermissionError(0, "It is not this user's own folder")
            os.chmod(folder, 0o700)
            os.makedirs(os.path.join(folder, client, "files"), exist_ok=True)
            return os.path.join(folder, client)
        except OSError as error:
            problems.append(f"{folder}: {error.strerror}")
    raise OSError("; ".join(problems))


def load_record(path: str) -> Any:
    """Empty if it is absent, damaged or in another format, which only costs the work that it would have saved."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError), open(path, "rb") as file:
        stored = json.load(file)
        return dict(stored["entries"]) if stored["version"] == _FORMAT else {}
    return {}


def store_record(path: str, entries: Json) -> None:
    part = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(part, "w", encoding="utf-8") as file:
            json.dump({"version": _FORMAT, "entries": entries}, file)
        os.replace(part, path)
    except OSError:
        remove(part)


def remove(path: str) -> None:
    """Follows no link."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(path)


class Mirror:
    """Files come in sets, each with a record of what was sent: by path, the stamp at home and that of the copy."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.root = os.path.join(folder, "files")
        self._records: dict[str, dict[str, list[str]]] = {}
        self._part = os.path.join(folder, f"part-{os.urandom(8).hex()}")
        self._problem = ""

    def compare(self, name: str, offered: dict[str, str]) -> list[str]:
        """Removes what is no longer in the set, and returns what must be sent."""
        record = self._record(name)
        self.drop(name, [path for path in record if path not in offered])

        def is_wanted(path: str, known: str) -> bool:
            at_home, here = record.get(path, ("", ""))
            may_differ = not path.endswith(_SOURCES) and os.path.isfile(self.root + path)
            return at_home != known or (here != stamp(self.root + path) and not may_differ)

        return [path for path, known in offered.items() if is_wanted(path, known)]

    def _set_aside(self, name: str, path: str) -> None:
        """Before a copy is replaced or removed, if it holds what a script has written."""
        copy = self.root + path
        if name and os.path.isfile(copy) and not os.path.islink(copy):
            sent = self._record(name).get(path)
            if sent and sent[1] != stamp(copy):
                os.replace(copy, copy + _SET_ASIDE)

    def drop(self, name: str, paths: list[str]) -> None:
        for path in paths:
            folder = os.path.dirname(self.root + path)
            is_reached = os.path.realpath(folder) == folder
            with contextlib.suppress(OSError):
                self._set_aside(name if is_reached else "", path)
            self._record(name).pop(path, None)
            if not is_reached:
                continue
            with contextlib.suppress(OSError):
                os.unlink(self.root + path)
                # An empty folder would still be a package. One that is this high may be a process's working folder.
                while len(folder) > len(self.root + name):
                    remove(os.path.join(folder, "__pycache__"))
                    os.rmdir(folder)
                    folder = os.path.dirname(folder)

    def put(self, message: Json) -> None:
        """A piece of a file, or a link. The file takes its place once it is whole."""
        if self._problem:
            return
        path = message["path"]
        try:
            if "link" in message:
                self._link(path, message["link"])
            else:
                with open(self._part, "ab" if message["offset"] else "wb") as file:
                    file.write(message["data"])
                if not message["is_last"]:
                    return
                os.chmod(self._part, 0o700 if message["is_executable"] else 0o600)
                self._install(message["set"], path)
            if message["set"]:
                self._record(message["set"])[path] = [message["stamp"], stamp(self.root + path)]
        except OSError as error:
            self._problem = f"{path}: {error.strerror}"
            self.tidy()

    def finish(self, folders: list[str], aliases: dict[str, str]) -> str:
        """Returns what has gone wrong since the last call."""
        try:
            for alias, folder in aliases.items():
                if os.path.realpath(self.root + alias) != self.root + folder:
                    self._link(alias, self.root + folder)
            for folder in folders:
                if not os.path.isdir(self.root + folder):
                    self._make_folder(folder)
        except OSError as error:
            self._problem = self._problem or f"{error.filename}: {error.strerror}"
        for name, record in self._records.items():
            store_record(self._record_file(name), record)
        problem, self._problem, self._records = self._problem, "", {}
        return problem

    def tidy(self) -> None:
        remove(self._part)

    def _record_file(self, name: str) -> str:
        return os.path.join(self._folder, f"sent-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.json")

    def _record(self, name: str) -> dict[str, list[str]]:
        if name not in self._records:
            self._records[name] = load_record(self._record_file(name))
        return self._records[name]

    def _make_folder(self, path: str) -> None:
        """With no link on the way, since one may lead to the user's own copy."""
        os.makedirs(self.root, 0o700, exist_ok=True)
        folder = self.root
        for name in filter(None, os.path.normpath(path).split("/")):
            folder = os.path.join(folder, name)
            if os.path.islink(folder) or os.path.isfile(folder):
                os.unlink(folder)
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder, 0o700)

    def _link(self, path: str, target: str) -> None:
        self._make_folder(os.path.dirname(path))
        remove(self.root + path)
        os.symlink(target, self.root + path)

    def _install(self, name: str, path: str) -> None:
        self._make_folder(os.path.dirname(path))
        copy = self.root + path
        if os.path.islink(copy) or not os.path.isfile(copy):
            remove(copy)
        elif os.stat(copy).st_mode == os.stat(self._part).st_mode:
            filecmp.clear_cache()
            if filecmp.cmp(copy, self._part, shallow=False):
                return self.tidy()  # what rests on it stays current
        self._set_aside(name, path)
        os.replace(self._part, copy)
        # Python would take the bytecode of a text that is as long, and of the same second.
        folder, file = os.path.split(copy)
        with contextlib.suppress(OSError):
            for compiled in os.scandir(os.path.join(folder, "__pycache__")):
                if compiled.name.startswith(file.removesuffix("py")):
                    os.unlink(compiled.path)
