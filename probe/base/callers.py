"""Tells the user's code from Python's, from installed packages and from the probe, by file and on the stack."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
import traceback
import types

#: (file, line) pairs, outermost first.
Frames = list[tuple[str, int]]

#: The audit events that start another program.
SPAWNS = frozenset(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"))

_PYTHON = sysconfig.get_path("stdlib") + os.sep
#: An environment may take in the packages of another, through PYTHONPATH or a .pth file.
_BORROWED = [folder for folder in sys.path if folder.endswith(("/site-packages", "/dist-packages"))]
_PACKAGES = tuple(folder + os.sep for folder in {*site.getsitepackages(), site.getusersitepackages(), *_BORROWED})
#: Beside the probe's package, where that is on disk.
_LAUNCHER = os.path.normpath(os.path.join(globals().get("__file__") or "", "../../../launch.py"))
_COMPILER_MODULES = ("tilelang", "tvm", "tvm_ffi", "triton", "cutlass", "cuda.tile", "torch")
_COMPILERS = {name.partition(".")[0] for name in (*_COMPILER_MODULES, __name__)}


def owns(path: str) -> bool:
    """Whether the file is the user's own."""
    return not path.startswith((_PYTHON, "<", *_PACKAGES)) and path != _LAUNCHER


def is_users_code(path: str) -> bool:
    """As `owns`, less the compilers: one that was built from source lies among the user's own files."""
    files = (getattr(sys.modules.get(name), "__file__", None) or "" for name in _COMPILER_MODULES)
    folders = tuple(file.removesuffix("__init__.py") for file in files if file.endswith("__init__.py"))
    return owns(path) and not path.startswith(folders)


def imported_files() -> list[str]:
    """The user's own modules so far."""
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    files = (
        str(each.get("__file__")) for each in modules if str(each.get("__name__")).partition(".")[0] not in _COMPILERS
    )
    return sorted({os.path.abspath(file) for file in files if file.endswith(".py") and owns(file)})


def _package_of(frame: types.FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _asker() -> types.FrameType | None:
    """The nearest frame outside Python's library and the probe's hooks. None if an import or the probe is asking."""
    frame: types.FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith("<probe>"):
        frame = frame.f_back
    if frame is None or all(
        outer.f_code.co_filename.startswith(("<probe>", "<string>")) for outer, _ in traceback.walk_stack(frame)
    ):
        return None
    while frame:
        file = frame.f_code.co_filename
        if file.startswith("<frozen importlib"):
            return None
        if not file.startswith((_PYTHON, "<frozen")) or file.startswith(_PACKAGES):
            return frame
        frame = frame.f_back
    return None


def is_user() -> bool:
    """Whether the call under way comes from the user's code, directly or through Python's library."""
    frame = _asker()
    return frame is not None and owns(frame.f_code.co_filename) and _package_of(frame) not in _COMPILERS


def is_compiler() -> bool:
    frame = _asker()
    return frame is None or _package_of(frame) in _COMPILERS


def user_frames() -> Frames:
    frames: Frames = []
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if owns(frame.f_code.co_filename) and _package_of(frame) not in _COMPILERS:
            frames.insert(0, (frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    return frames
