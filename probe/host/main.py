"""Serves one link, for as long as it lasts: `python -c BOOTSTRAP --host CLIENT PATIENCE`."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import platform
import select
import signal
import sys
import tempfile
import time
from collections.abc import Iterator

from ..base import programs
from ..base.protocol import Json
from ..user_code import confinement
from . import capacity, descendants
from .children import Child
from .mirror import Mirror, private_folder, remove
from .watch import Watch, variable_stamps
from .wire import Wire

#: The only ones whose values leave this machine.
_TOLD = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "PYTHONPATH")
#: All that `RemoteHost::findProgram` can answer for.
_PROGRAMS = ("nvidia-smi", "rocminfo", "cuda-gdb", "gdb", "ncu", "compute-sanitizer")
_FAREWELLS = (signal.SIGTERM, signal.SIGHUP, signal.SIGALRM)


class Agent:
    def __init__(self, wire: Wire, client: str, patience: int) -> None:
        self._wire, self._patience = wire, patience
        folder = private_folder(client)
        self._mirror = Mirror(folder)
        python = hashlib.sha256(os.fsencode(sys.executable)).hexdigest()[:16]
        self._watch = Watch(os.path.join(folder, f"watched-{python}.json"))
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="tilescope-"))
        self._temporary = {self._scratch}
        self._children: dict[int, Child] = {}
        self._woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> None:
        cores, memory = capacity.describe()
        self._wire.send(
            "hello",
            root=self._mirror.root,
            scratch=self._scratch,
            python=sys.executable,
            system=" ".join([platform.machine(), *platform.libc_ver()]).strip(),
            cores=cores,
            memory=memory,
            confines=confinement.version() > 0,
            has_driver=any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg"))),
            programs={name: programs.find(name) or "" for name in _PROGRAMS},
            variables={name: os.environ[name] for name in _TOLD if name in os.environ},
            variable_stamps=variable_stamps(),
        )
        signal.alarm(2 * self._patience)
        next_beat = 0.0
        while True:
            if time.monotonic() >= next_beat:
                next_beat = time.monotonic() + self._patience / 6
                self._wire.send("alive")
            waits = [child.tick() for child in self._children.values()]
            if not self._step(min(filter(None, [*waits, self._patience / 6]))):
                return

    def _step(self, seconds: float) -> bool:
        children = list(self._children.values())
        poll = select.poll()
        for fd in (self._wire.input, self._woken, *(fd for child in children for fd in child.outputs)):
            poll.register(fd, select.POLLIN)
        for child in children:
            if child.unwritten and child.input is not None:
                poll.register(child.input, select.POLLOUT)
        ready = dict(poll.poll(seconds * 1000))
        # What a program has printed on its terminal comes before its debugger's word of a stop, or of its end.
        for child in self._terminals():
            child.drain()
        for child in children:
            for fd in ready.keys() & child.outputs.keys():
                child.read(fd)
            if child.input in ready:
                child.write()
        if self._woken in ready:
            os.read(self._woken, 4096)
            self._reap()
        if self._wire.input in ready:
            messages = self._wire.receive()
            if messages is None:
                return False
            for message in messages:
                signal.alarm(2 * self._patience)
                self._handle(message)
            signal.alarm(2 * self._patience)
        for number, child in list(self._children.items()):
            if child.deadline is not None and not child.is_running:
                self._children.pop(number).close()
        return True

    def _terminals(self) -> Iterator[Child]:
        return (child for child in self._children.values() if child.process is None)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                for child in self._children.values():
                    if child.process and child.is_running and child.process.pid == ended[0]:
                        for terminal in self._terminals():
                            terminal.drain()
                        child.conclude(ended[1])

    def _handle(self, message: Json) -> None:
        kind = message["type"]
        if kind == "offer":
            wanted = {name: self._mirror.compare(name, files) for name, files in json.loads(message["data"]).items()}
            self._wire.send("wanted", json.dumps(wanted).encode())
        elif kind == "put":
            self._mirror.put(message)
        elif kind == "drop":
            self._mirror.drop(message["set"], message["paths"])
        elif kind == "finish":
            self._temporary.update(self._mirror.root + folder for folder in message["temporary"])
            problem = self._mirror.finish(message["folders"], message["aliases"])
            self._wire.send("finished", json.dumps(self._watch.changes()).encode(), problem=problem)
        elif kind == "watch":
            self._watch.add(json.loads(message["data"]))
        elif kind == "start":
            self._start(message)
        elif kind == "kill":
            with contextlib.suppress(OSError):
                os.kill(message["pid"], message["number"])
        elif child := self._children.get(message.get("id", 0)):
            if kind == "write":
                child.write(message["data"], message.get("closes", False))
            elif kind == "signal":
                child.signal(message["number"], message["is_for_group"])
            elif kind == "deafen":
                child.deafen(message["stream"])
            elif kind == "release":
                child.release(message["grace"])

    def _start(self, order: Json) -> None:
        child = self._children[order["id"]] = Child(self._wire, order, self._mirror.root)
        self._temporary.update(filter(None, [order["scratch"]]))
        try:
            child.start()
        except (OSError, ValueError) as error:
            self._wire.send("ended", id=order["id"], error=getattr(error, "strerror", None) or str(error))

    def tidy(self) -> None:
        self._mirror.tidy()
        for folder in self._temporary:
            remove(folder)


def main() -> None:
    descendants.split_off()
    wire = Wire()
    for number in _FAREWELLS:
        signal.signal(number, lambda *_: sys.exit())
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        agent = Agent(wire, sys.argv[2], int(sys.argv[3]))
    except OSError as error:
        wire.send("unfit", problem=str(error))
        return
    try:
        with contextlib.suppress(ConnectionError, SystemExit):
            agent.serve()
    finally:
        for number in _FAREWELLS:
            signal.signal(number, signal.SIG_IGN)
        descendants.end_all()
        agent.tidy()
