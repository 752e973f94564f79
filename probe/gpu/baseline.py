"""The script once more, in another process and with earlier texts. It waits at a launch, and times that when asked."""

from __future__ import annotations

import atexit
import contextlib
import importlib.machinery
import io
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import tokenize
from operator import attrgetter
from typing import Any

from ..base.import_hooks import after_import
from ..base.protocol import Json
from ..user_code.imports import remember_text
from . import outputs, tools
from .driver import GpuError
from .replay import Replay

_SEED = 0


def seed() -> None:
    """Both runs are to draw the same inputs. A seed of the script's own comes later, and wins."""
    random.seed(_SEED)
    for module, function in (("torch", "manual_seed"), ("numpy.random", "seed"), ("cupy", "random.seed")):
        after_import(module, lambda name=module, path=function: attrgetter(path)(sys.modules[name])(_SEED))  # type: ignore[misc]


def use_texts(given: dict[str, str]) -> None:
    """Python takes them for those files, and keeps no compiled form of them."""
    texts = {os.path.realpath(path): text.replace("\r\n", "\n") for path, text in given.items()}
    loader, open_code = importlib.machinery.SourceFileLoader, io.open_code
    get_code = loader.get_code

    def text_of(path: str) -> str | None:
        if (text := texts.get(os.path.realpath(path))) is not None:
            remember_text(path, text)
        return text

    def code_of(self: Any, name: str) -> Any:
        text = text_of(self.path)
        return get_code(self, name) if text is None else compile(text, self.path, "exec", dont_inherit=True)

    def opened(path: str) -> Any:
        if (text := text_of(path)) is None:
            return open_code(path)
        return io.BytesIO(text.encode(tokenize.detect_encoding(io.BytesIO(text.encode()).readline)[0]))

    setattr(loader, "get_code", code_of)  # noqa: B010
    io.open_code = opened
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "") + " --assert=plain"  # or it reads files itself


class _Link:
    def __init__(self, end: socket.socket) -> None:
        self._file = end.makefile("rw", encoding="utf-8")

    def say(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # the next `hear` tells
            print(json.dumps(message), file=self._file, flush=True)

    def hear(self) -> Any:
        """None once the other has ended."""
        with contextlib.suppress(OSError):
            return json.loads(self._file.readline() or "null")
        return None


class Server:
    """In the baseline's process."""

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._link = _Link(socket.socket(fileno=descriptor))

    def serve(self, name: str, replay: Replay, tensors: dict[str, Json]) -> None:
        self._link.say(name)
        while (order := self._link.hear()) != "go on":
            if order is None:
                os._exit(0)
            try:
                if order == "round":
                    self._link.say(replay.round(replay.launch.go))
                else:
                    saved = outputs.save(tensors, order["folder"])
                    replay.warm_up(replay.launch.go)
                    self._link.say(saved)
            except (GpuError, OSError) as error:
                self._link.say(str(error))


class Baseline:
    """In the present text's process. The baseline goes first, so the files that both write end up as the present's."""

    def __init__(self, settings: Json) -> None:
        self._settings, self._folder = settings, tempfile.mkdtemp(dir=settings["reports"])
        self._start_up = (sys.executable, list(sys.argv), os.getcwd(), dict(os.environ))
        #: The kernels whose launches it has gone past.
        self._met: set[str] = set()
        self._start()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        python, words, folder, variables = self._start_up
        with open(f"{self._folder}/output", "wb") as output, theirs:
            changed = tools.changed_settings(self._settings, role="baseline", link=theirs.fileno())
            command = [python, words[0], changed, *words[2:]]
            streams: Json = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            streams.update(cwd=folder, env=variables)
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()], **streams)
        atexit.register(self._process.kill)
        self._link = _Link(ours)
        self._at: str | None = self._link.hear()

    def _ask(self, order: Any) -> Any:
        self._link.say(order)
        answer = self._link.hear()
        if answer is None or isinstance(answer, str):
            raise GpuError(f"the baseline has failed: {answer or self._last_words()}")
        return answer

    def _last_words(self) -> str:
        with open(f"{self._folder}/output", encoding="utf-8", errors="replace") as output:
            return output.read().strip().rpartition("\n")[2]

    def meet(self, name: str) -> dict[str, Json]:
        """Takes it to that kernel's launch, and returns its tensors there."""
        if name in self._met:  # it was passed on the way to another
            self._process.kill()
            self._met.clear()
            self._start()
        while self._at is not None and self._at != name:
            self._met.add(self._at)
            self._link.say("go on")
            self._at = self._link.hear()
        if self._at is None:
            failed = f"has failed: {self._last_words()}"
            raise GpuError(f"the baseline {failed if self._process.wait() else 'makes no such launch'}")
        return dict(self._ask({"folder": self._folder}))

    def round(self) -> list[float]:
        return list(self._ask("round"))
