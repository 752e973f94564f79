"""What a dialect gets to work with in a worker."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from ..base import callers, failure
from ..base.protocol import Json, Reply, Request
from ..base.sharing import Shared
from ..no_gpu import pytorch
from . import versions
from .guard import Guard
from .imports import UserModules
from .manifest import Manifest

#: In a worker's folder: what it and its children print.
OUTPUT = "output.txt"


class Job:
    def __init__(
        self, request: Request, reply: Reply, manifest: Manifest, scratch: str, shared: Shared | None = None
    ) -> None:
        self.request = request
        self.shared = shared
        self.manifest = manifest
        self.modules = UserModules(request.path if request.test is None else "", request.texts, manifest)
        self.guard = Guard(scratch, os.path.join(scratch, OUTPUT), self._refused)
        self.before_finish: Callable[[], None] = lambda: None
        self._reply = reply
        sys.path[:0] = request.import_roots
        self._sending = threading.RLock()

    def send(self, event: str, **fields: Any) -> None:
        with self._sending:
            self._reply.send(event, **fields)

    def describe(self, error: BaseException) -> Json:
        fields = failure.describe(error)
        return {**fields, "message": fields["message"] + versions.advice(error, self.request.requirements)}

    def _refused(self, message: str, frames: callers.Frames) -> None:
        self.send("refused", message=message, frames=frames)

    def finish(self) -> NoReturn:
        """Ends the request. It may be called from deep inside a compiler, which no exception leaves cleanly."""
        with self._sending:
            self.before_finish()
            self.guard.finish()
            pytorch.note_imports()
            # A compile gets the script's text in its request, and a dry run reads it.
            described = self.manifest.describe(self.request.path if self.request.action == "compile" else "")
            self.send("manifest", imports=self.modules.loaded, **described)
            os._exit(0)
