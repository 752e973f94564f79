"""Runs the user's script, unedited, for debugging, simulating or measuring: `python launcher.py SETTINGS SCRIPT ...`.

debugger/launch/launch.cpp writes the settings. When it is debugged, each compile leaves a source file in the debug
folder and a report, which this process then stops for by a signal that does nothing when no debugger is there.
"""

from __future__ import annotations

import ast
import functools
import importlib.util
import json
import os
import runpy
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from typing import NoReturn

from .. import dialects
from ..base.import_hooks import after_import
from ..base.protocol import VERSION, Json
from ..gpu.session import Session, start_session
from ..simulation.sampling import NoResultError
from ..simulation.simulator import Simulator
from ..sweep import programs
from ..sweep.sweeper import Sweeper
from . import cuda_program

_PROBE = f"{os.sep}{__name__.partition('.')[0]}{os.sep}"


class Debugger:
    """What a dialect needs of the debugger that has started this process."""

    def __init__(self, settings: Json) -> None:
        #: `-G`, which keeps variables, as opposed to line information alone.
        self.is_full = bool(settings["full"])
        #: There is only a plain prompt, so the binary's line table must name Python lines itself.
        self.is_plain = bool(settings["plain"])
        #: For generated sources.
        self.folder = str(settings["folder"])
        self._settings = settings
        self._lock = threading.Lock()
        self._count = 0

    def report(self, facts: Json, symbols: Sequence[str] = ()) -> None:
        """Of a compile. Returns once the debugger has set its breakpoints there."""
        with self._lock:
            self._count += 1
            name = os.path.join(self._settings["reports"], f"{os.getpid()}-{self._count}.json")
            with open(name + ".part", "w", encoding="utf-8") as file:
                json.dump({"version": VERSION, **facts}, file)
            os.replace(name + ".part", name)
            if self.is_plain:
                with open(self._settings["launch_commands"], "w", encoding="utf-8") as file:
                    file.writelines(f"tbreak {symbol}\n" for symbol in symbols)
            signal.pthread_kill(threading.get_ident(), signal.SIGWINCH)


def _instrument(dialect: dialects.Dialect, debugger: Debugger) -> None:
    try:
        dialect.instrument(debugger)
    except Exception as error:
        print(f"tilescope: {dialect.MODULE} kernels cannot be debugged by line: {error!r}", file=sys.stderr)


def _simulate(name: str, dialect: dialects.Dialect, simulator: Simulator) -> None:
    try:
        importlib.import_module(f"{dialect.__name__}.simulation").install(simulator)
    except Exception:
        traceback.print_exc()
        simulator.refuse(f"this release of {name}")


def _follow(name: str, dialect: dialects.Dialect, session: Session) -> None:
    try:
        importlib.import_module(f"{dialect.__name__}.gpu").install(session)
    except Exception as error:
        session.complain(f"the launches of this release of {name}", error)


def _join_python_debugger(reports: str) -> None:
    """debugger/session_python.cpp is the other side of these files."""
    stack = os.open(os.path.join(reports, "stack"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    with open(os.path.join(reports, "stack-descriptor"), "w", encoding="ascii") as file:
        file.write(str(stack))
    with open(os.path.join(reports, "debugpy-port"), encoding="ascii") as file:
        port = int(file.read())
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    debugpy = importlib.import_module("debugpy")
    debugpy.configure(subProcess=False)
    debugpy.connect(("127.0.0.1", port))
    debugpy.wait_for_client()


def _holds_only_tests(script: str) -> bool:
    """Whether Python would define its tests and call none."""
    try:
        with open(script, "rb") as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError):
        return False
    definitions = (node for node in tree.body if isinstance(node, (ast.FunctionDef, ast.ClassDef)))
    tests = {node.name for node in definitions if node.name.startswith(("test", "Test"))}
    rest = (node for node in tree.body if not isinstance(node, (ast.FunctionDef, ast.ClassDef)))
    names = {getattr(node, "id", None) or getattr(node, "value", None) for part in rest for node in ast.walk(part)}
    return bool(tests) and not names & {"__main__", *tests}


def _run_module(name: str, arguments: list[str]) -> NoReturn:
    # Workers of pytest-xdist would be out of the debugger's sight, and of the simulator's.
    alone = ["-n", "0"] if name == "pytest" and importlib.util.find_spec("xdist") else []
    sys.argv = [name, *arguments, *alone]
    try:
        runpy.run_module(name, run_name="__main__", alter_sys=True)
    except ImportError as error:
        if any(
            frame.f_globals["__name__"] not in (__name__, "runpy")
            for frame, _ in traceback.walk_tb(error.__traceback__)
        ):
            raise
        sys.exit(f"tilescope: {sys.executable}: {error}")
    sys.exit(0)


def _test(script: str, arguments: list[str]) -> NoReturn:
    if importlib.util.find_spec("pytest") is None:
        sys.exit(f"tilescope: {script} holds only tests, which need pytest: {sys.executable} -m pip install pytest")
    _run_module("pytest", [script, "--capture=no", *arguments])


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        settings = json.load(file)
    if settings["sweep"] and sys.argv[2].endswith(".cu"):
        programs.run(settings)
    session = start_session(settings)
    if sys.argv[2].endswith(".cu"):
        cuda_program.run(sys.argv[2], sys.argv[3:], settings, session)
    debugger = Debugger(settings)
    for name in dialects.NAMES if settings["debugged"] else ():
        dialect = dialects.load(name)
        os.environ.update(dialect.debug_environment(debugger.is_full))
        if dialect.MODULE:
            # The script may set up its environment before it imports a compiler, so we must not import that first.
            after_import(dialect.MODULE, functools.partial(_instrument, dialect, debugger))

    if settings["simulation"]:
        simulator = Simulator(settings["simulation"])
        simulator.install()
        for name, dialect in ((name, dialects.load(name)) for name in dialects.NAMES):
            if dialect.MODULE:
                after_import(dialect.MODULE, functools.partial(_simulate, name, dialect, simulator))

    for name, dialect in ((name, dialects.load(name)) for name in dialects.NAMES):
        if session and dialect.MODULE:
            os.environ.update(getattr(dialect, "GPU_ENVIRONMENT", {}))
            after_import(dialect.MODULE, functools.partial(_follow, name, dialect, session))

    if settings["hybrid"]:
        _join_python_debugger(settings["reports"])
    sys.path += settings["import_roots"]
    if settings["sweep"]:
        _run_sweep(dialects.load(settings["sweep"]["dialect"]), Sweeper(settings, session))
    else:
        _run_script()


def _run_sweep(dialect: dialects.Dialect, sweeper: Sweeper) -> None:
    after_import(dialect.MODULE, lambda: importlib.import_module(f"{dialect.__name__}.sweeping").install(sweeper))
    if sys.argv[2:4] == ["-m", "pytest"] and importlib.util.find_spec("pytest"):
        sys.argv[4:5] = importlib.import_module("..sweep.one_case", __package__).arguments_for(sys.argv[4])
    try:
        _run_script()
    except SystemExit as end:
        if end.code:
            raise
    sweeper.conclude()


def _run_script() -> None:
    if sys.argv[2] == "-m":
        sys.path[0] = os.getcwd()
        _run_module(sys.argv[3], sys.argv[4:])
    sys.argv = sys.argv[2:]
    script = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    if _holds_only_tests(script):
        _test(script, sys.argv[1:])
    try:
        runpy.run_path(script, run_name="__main__")
    except NoResultError as skipped:
        print(f"tilescope: {skipped}", file=sys.stderr)
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        shown = traceback.TracebackException(type(error), error, frames)
        if not isinstance(error, (AttributeError, KeyError, NameError)):  # those may be our own mistakes
            shown.stack[:] = [frame for frame in shown.stack if _PROBE not in frame.filename]
        sys.stderr.writelines(shown.format())
        sys.exit(1)
