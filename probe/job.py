"""What a dialect gets to work with in a worker."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from .imports import UserModules
from .manifest import Manifest
from .protocol import Json, Reply


class Job:
    def __init__(self, request: Json, reply: Reply, manifest: Manifest) -> None:
        self.request = request
        self.manifest = manifest
        self.modules = UserModules(request.get("path", ""), request.get("texts", {}))
        self._reply = reply

    def send(self, event: str, **fields: Any) -> None:
        self._reply.send(event, **fields)

    def finish(self) -> NoReturn:
        """Ends the request. It may be called from deep inside a compiler, which no exception leaves cleanly."""
        self.manifest.add([*self.modules.loaded, *self.modules.absent])
        described = self.manifest.describe(self.request.get("path", ""))
        self.send("manifest", imports=self.modules.loaded, **described)
        os._exit(0)
