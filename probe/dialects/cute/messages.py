"""Finds the reason and the place in the DSL's errors, which wrap one another and are drawn for a terminal."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

import cutlass

from ...base import failure
from ...base.failure import ProbeError
from ...user_code.stages import Chain
from . import internals

_ChainOf = Callable[[list[tuple[str, int]]], Chain]


def explain(error: BaseException, chain_of: _ChainOf) -> ProbeError:
    causes = [error]
    while (cause := getattr(causes[-1], "cause", None) or causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    described = [failure.describe(cause) for cause in causes]
    own = [cause for cause in causes if isinstance(cause, internals.Error)]

    complaint = next(filter(None, map(internals.backend_complaint, causes)), "")
    if complaint:
        kind, message = "device-compiler", complaint.rpartition("extra log:")[2]
    elif not own or isinstance(causes[-1], NameError):
        kind, message = "python", described[-1 if own else 0]["message"]
    else:
        kind, message = "compiler", _text(own[-1] if isinstance(own[-1], cutlass.DSLUserCodeError) else causes[-1])

    # What is found before or after tracing has a place, but no traceback that leads there.
    frames = [frame for each in described for frame in each["frames"]]
    frames += [(cause.filename, cause.line) for cause in own[-1:] if cause.filename and cause.line]
    explained = ProbeError(kind, _headline(message), _plain("\n".join(each["detail"] for each in described)))
    explained.frames = list(chain_of(frames) or _named_place("\n".join(map(_text, causes)), chain_of))
    return explained


def _named_place(text: str, chain_of: _ChainOf) -> Chain:
    places = [(file, int(line)) for file, line in re.findall(r'"([^"\n]+)":(\d+):\d+', text)]
    # For NVVM's errors MLIR names the kernel, and NVVM the line, in a file of which it gives only the name.
    for name, line in re.findall(r"([^\s/]+\.py)\((\d+)\)", text)[:1]:
        places = [(file, int(line)) for file, _ in places if os.path.basename(file).endswith(name)] + places
    return next(filter(None, (chain_of([place]) for place in places)), ())


def _text(error: BaseException) -> str:
    return internals.error_text(error) if isinstance(error, internals.Error) else str(error)


def _plain(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def _headline(text: str) -> str:
    """MLIR, NVVM and ptxas put the reason after `error:` and a location."""
    text = _plain(text).strip()
    reason = re.search(r'\b[Ee]rror *: +(?:(?:unknown|.*":\d+:\d+\)*): +)?(.+)', text)
    return reason[1] if reason else text.partition("\n")[0]
