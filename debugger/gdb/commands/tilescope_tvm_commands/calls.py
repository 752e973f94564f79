"""Calls into the stopped program, made so that it can run on afterwards."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import gdb

from . import state
from .model import Problem

TIMEOUT_SECONDS = 10


def _unwind_setting() -> str:
    try:
        gdb.parameter("unwind-on-signal")
    except RuntimeError:
        return "unwindonsignal"  # Its name until gdb 15.
    return "unwind-on-signal"


def _loses_vector_registers() -> bool:
    """Before version 14, gdb cannot write them on a processor with AMX, and finds out only after a call."""
    try:
        with state.setting("language", "c"):
            gdb.parse_and_eval("$xmm15.v2_int64[0] ^= 1, $xmm15.v2_int64[0] ^= 1")
    except gdb.error as error:
        return "extended state" in str(error)
    return False


@contextmanager
def _watchdog() -> Iterator[threading.Event]:
    """Interrupts a call that waits for a lock which one of the stopped threads holds."""
    fired = threading.Event()
    inferior = gdb.selected_inferior()
    pid = inferior.pid
    # The process number of a remote target means nothing on this machine.
    if getattr(getattr(inferior, "connection", None), "type", None) != "native":
        yield fired
        return

    def interrupt() -> None:
        fired.set()
        os.kill(pid, signal.SIGINT)

    timer = threading.Timer(TIMEOUT_SECONDS, interrupt)
    # gdb hangs if a thread other than its main one takes its SIGCHLD.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        timer.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    try:
        yield fired
    finally:
        timer.cancel()


class Caller:
    """Makes one command's calls. Nothing is touched before the first, and `cleanup` puts everything back."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._prepared = False
        self._functions: dict[str, int] = {}
        self._scratch = 0

    def _prepare(self) -> None:
        if self._prepared:
            return
        if not gdb.parameter("may-call-functions"):
            raise Problem("This needs a call into the program, and may-call-functions is off.")
        if not gdb.selected_inferior().pid or "core dump" in state.run("info target"):
            raise Problem("This needs a call into the program, which this target cannot make.")
        self._cleanup.enter_context(state.same_frame())
        if _loses_vector_registers():
            raise Problem("This needs a call into the program, which on this processor needs gdb 14 or later.")
        with suppress(gdb.error):  # cuda-gdb cannot hold the other threads
            self._cleanup.enter_context(state.setting("scheduler-locking", "on"))
        self._cleanup.enter_context(state.setting(_unwind_setting(), "on"))
        self._cleanup.enter_context(state.setting("unwind-on-terminating-exception", "on"))
        self._cleanup.enter_context(state.breakpoints_disabled())
        self._prepared = True

    def evaluate(self, expression: str) -> gdb.Value:
        """Evaluates an expression that calls a function."""
        self._prepare()
        with _watchdog() as timed_out:
            try:
                # Unlike parse_and_eval, a command lets gdb's report of a signal be captured.
                state.run(f"set $_tilescope_result = ({expression})")
            except gdb.error as error:
                if timed_out.is_set():
                    raise Problem(f"The call was abandoned after {TIMEOUT_SECONDS} s: it may need a lock.") from None
                if "signal" in str(error):
                    raise Problem("The call got a signal and was unwound: the object may be damaged.") from None
                raise Problem(str(error).splitlines()[0]) from None
        return gdb.convenience_variable("_tilescope_result")

    def call(self, function: str, *arguments: int, returns: str = "int") -> int:
        """Calls a function whose parameters are all integers or pointers."""
        self._prepare()
        if function not in self._functions:
            if not self._functions:
                state.load_symbols("libc[.-]")
            address = state.function_address(function)
            if address is None:
                raise Problem(f"The program has no function {function}.")
            self._functions[function] = address
        return self.call_address(self._functions[function], *arguments, returns=returns)

    def call_address(self, function: int, *arguments: int, returns: str = "int") -> int:
        parameters = ", ".join("long" for _ in arguments)
        listed = ", ".join(hex(argument) for argument in arguments)
        with state.setting("language", "c"):
            return int(self.evaluate(f"(({returns} (*)({parameters})) {function:#x})({listed})"))

    def allocate(self, size: int) -> int:
        """Memory in the program that lasts until the command ends."""
        address = self.call("malloc", size, returns="long")
        if not address:
            raise Problem("The program is out of memory.")
        self.afterwards("free", address)
        return address

    def scratch(self) -> int:
        """128 bytes for arguments and results."""
        self._scratch = self._scratch or self.allocate(128)
        return self._scratch

    def afterwards(self, function: str, *arguments: int) -> None:
        def call() -> None:
            # A failure here must not hide the answer, or the failure that came first.
            with suppress(Problem):
                self.call(function, *arguments)

        self._cleanup.callback(call)
