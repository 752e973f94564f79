"""Turns whatever went wrong into the fields of a `failed` event."""

from __future__ import annotations

import os
import re
import traceback

from .callers import owns
from .protocol import Json, TooLongError

_FULL = re.compile("No space left on device|File too large|Disk quota exceeded")
_LONGEST_TEXT = 1 << 20
DENIED = re.compile(r"^.*(?:Permission denied|Operation not permitted).*", re.MULTILINE)


class RefusedError(PermissionError):
    """Tilescope has kept the code from doing something."""


def is_refusal(error: BaseException) -> bool:
    """Also one that the kernel made, which reaches Python from a C extension in any form."""
    return isinstance(error, PermissionError) or DENIED.search(str(error)) is not None


class ProbeError(Exception):
    """A failure that the probe understands. `kind` is one of those in analysis/model/compiled.h."""

    def __init__(self, kind: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.detail = detail
        #: (file, line) pairs, outermost first, where the traceback does not tell the place.
        self.frames: list[tuple[str, int]] = []
        #: The line of the PTX that ptxas objects to.
        self.ptx_line = 0
        #: The one that could not be evaluated.
        self.argument = ""
        #: The header that is missing.
        self.header = ""


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()


def describe(error: BaseException) -> Json:
    fields = _fields_of(error)
    if full := _FULL.search(fields["message"][:_LONGEST_TEXT]):
        fields.update(kind="missing-tool", message=f"A compile needs room for temporary files: {full[0]}", frames=[])
    return {**fields, "message": fields["message"][:_LONGEST_TEXT], "detail": fields["detail"][:_LONGEST_TEXT]}


def _fields_of(error: BaseException) -> Json:
    if isinstance(error, TooLongError):
        error = ProbeError("internal", str(error))
    if isinstance(error, ProbeError):
        place = {"frames": error.frames, "ptx_line": error.ptx_line, "argument": error.argument}
        return {"kind": error.kind, "message": str(error), "detail": error.detail, **place}

    stack = [entry for entry in traceback.extract_tb(error.__traceback__) if not entry.filename.startswith("<")]
    frames = [(entry.filename, entry.lineno or 0) for entry in stack]
    message = summary(error)
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
        message = f"{type(error).__name__}: {error.msg}"
    if isinstance(error, MemoryError):
        message = "The compile ran out of memory; its limit is in the settings"
    detail = "".join([*traceback.format_list(stack), *traceback.format_exception_only(type(error), error)])
    if isinstance(error, RefusedError):
        message = str(error.strerror)
    # The diagnostic stands on a line of the document, which may be only the import.
    own = [frame for frame in frames if owns(frame[0])]
    if own and own[-1][0] != own[0][0]:
        message = f"{os.path.basename(own[-1][0])}:{own[-1][1]}: {message}"
    return {
        "kind": "refused" if is_refusal(error) else "python",
        "message": message,
        "detail": detail,
        "frames": frames,
    }
