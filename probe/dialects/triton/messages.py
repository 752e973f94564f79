"""Says in one sentence what Triton objects to."""

from __future__ import annotations

import re
import traceback

from ...base.failure import ProbeError, summary
from ...user_code.stages import Chain

_DIAGNOSTIC = re.compile(r"^(?:(.+?):(\d+):\d+: )?(error|note): (.*)", re.MULTILINE)


def front_end(error: BaseException, frames: Chain) -> ProbeError:
    """Triton wraps an error once for each function that it leaves. The innermost has the reason."""
    detail = "\n\n".join(str(link) for link in _links(error) if hasattr(link, "error_message"))
    cause = _links(error)[-1]
    reason = str(getattr(cause, "error_message", cause) or "").strip()
    if type(cause).__name__ == "CompileTimeAssertionFailure":
        reason = f"static_assert failed: {reason}".removesuffix(": ")
    elif not reason and isinstance(cause, AssertionError):
        reason = f"Triton's check failed: {traceback.extract_tb(cause.__traceback__)[-1].line}"
    elif not reason or isinstance(cause, LookupError):
        reason = summary(cause).removesuffix(":")
    kind = "static-assert" if type(cause).__name__ == "CompileTimeAssertionFailure" else "compiler"
    failure = ProbeError(kind, reason.split("\n")[0], detail or summary(error))
    failure.frames = list(frames)
    return failure


def _links(error: BaseException) -> list[BaseException]:
    inner = error.__cause__ or error.__context__
    return [error, *_links(inner)] if inner is not None and hasattr(error, "error_message") else [error]


def back_end(error: BaseException, output: str) -> ProbeError:
    """A pass that fails raises only that it has failed. MLIR prints the reason and the place into `output`."""
    fatal = re.search(r"^LLVM ERROR: (.+)", output, re.MULTILINE)
    found = list(_DIAGNOSTIC.finditer(output))
    first = next((index for index, match in enumerate(found) if match[3] == "error"), None)
    if first is None:
        return ProbeError("compiler", summary(error).split("\n")[0], "".join(traceback.format_tb(error.__traceback__)))
    chain = [found[first]]
    for match in found[first + 1 :]:
        if not match[4].startswith("called from"):
            break
        chain.insert(0, match)
    detail = "\n".join(match[0][:500] for match in found[first : first + 20])
    failure = ProbeError("compiler", fatal[1] if fatal else found[first][4], f"{detail}\n{summary(error)}")
    failure.frames = [(match[1], int(match[2])) for match in chain if match[1]]
    return failure


def assembler(error: BaseException) -> ProbeError:
    log = str(error)
    if re.search(r"is not defined for option 'gpu-name'", log):
        return ProbeError("target", "Triton's ptxas does not know this GPU: choose another, such as sm_90a", log)
    reason = re.search(r"^ptxas.*?\b(?:error|fatal) *: *(.+)", log, re.MULTILINE)
    failure = ProbeError("device-compiler", "ptxas: " + (reason[1] if reason else log.split("\n")[0]), log)
    place = re.search(r"\.ptx, line (\d+); (?:error|fatal)", log)
    failure.ptx_line = int(place[1]) if place else 0
    return failure
