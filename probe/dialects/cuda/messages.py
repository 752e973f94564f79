"""Finds the first error of nvcc, its preprocessor or clang, and leads it back to the user's lines."""

from __future__ import annotations

import os
import re

from ...base.failure import ProbeError
from ...user_code.manifest import Manifest

_ERROR = re.compile(r"^(.+?)(?:\((\d+)\)|:(\d+)(?::\d+)?): (?:fatal |catastrophic )?error\b[^:\n]*: (.+)", re.MULTILINE)
_INCLUDER = re.compile(r"^(?:In file included| +) from (.+?):(\d+)(?::\d+)?[:,]$", re.MULTILINE)
_NVCC_INSTANTIATION = re.compile(r" at line (\d+) of (.+)$", re.MULTILINE)
_CLANG_INSTANTIATION = re.compile(r"^(.+?):(\d+):\d+: note: in instantiation of", re.MULTILINE)
_MISSING = re.compile(r"(.+): No such file or directory|'(.+)' file not found|cannot open source file \"(.+)\"")


def first_error(output: str, path: str, text: str, own_folders: tuple[str, ...]) -> ProbeError | None:
    """Its frames run from the file at `path` inwards, and leave out the headers in `own_folders`, the compiler's."""
    errors = list(_ERROR.finditer(output))
    if not errors:
        return None
    error = errors[0]
    notes = output[error.end() : errors[1].start() if errors[1:] else None]
    callers = [(file, line) for line, file in _NVCC_INSTANTIATION.findall(notes)] + _CLANG_INSTANTIATION.findall(notes)
    includers = _INCLUDER.findall(output[: error.start()])
    named = [*(reversed(callers) if callers else includers), (error[1], error[2] or error[3])]
    places = [(os.path.abspath(os.path.join(os.path.dirname(path), file)), int(line)) for file, line in named]
    frames = [place for place in places if place[0] == path or not place[0].startswith(own_folders)]
    # gcc lists includers from the inside out, and nvcc itself lists none.
    frames.sort(key=lambda place: place[0] != path)
    if not frames or frames[0][0] != path:
        frames[:0] = _inclusion(path, text, places[0][0])

    file, line = places[-1]
    missing = _MISSING.fullmatch(error[4].strip())
    if missing:
        advice = 'name its folder in a comment, as in // <typecheck> flags="-I../include"'
        header = next(filter(None, missing.groups()))
        failure = ProbeError("missing-tool", f"{header} not found: {advice}", output)
        failure.header = header
    else:
        where = "" if file == path else f" (in {os.path.basename(file)}:{line})"
        failure = ProbeError("compiler", error[4].strip() + where, output)
    failure.frames = frames
    return failure


def note_causes(failure: ProbeError, manifest: Manifest, options: list[str], own_folders: tuple[str, ...]) -> None:
    """Notes the files that a failure rests on, and for a missing header the places where it would be found."""
    manifest.add(file for file, _ in failure.frames)
    if failure.header:
        folders = [os.curdir, "/usr/include", "/usr/local/include", *(f"{folder}/include" for folder in own_folders)]
        folders += [os.path.dirname(file) for file, _ in failure.frames]
        folders += [flag[2:] for flag in options if flag.startswith("-I")]
        folders += [folder for flag, folder in zip(options, options[1:]) if flag == "-isystem"]
        for variable in ("CPATH", "CPLUS_INCLUDE_PATH"):
            folders += os.environ.get(variable, "").split(os.pathsep)
        manifest.add_lacking(os.path.join(folder, failure.header) for folder in folders)


def _inclusion(path: str, text: str, header: str) -> list[tuple[str, int]]:
    pattern = re.compile(rf'\s*#\s*include\s*[<"](.*/)?{re.escape(os.path.basename(header))}[>"]')
    return [(path, number) for number, line in enumerate(text.split("\n"), 1) if pattern.match(line)][:1]
