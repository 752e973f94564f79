"""JSON lines to and from Tilescope, on the streams that this process was started with."""

from __future__ import annotations

import json
import os
import select
import threading
from typing import Any

from ...base.protocol import VERSION, Json


class Channel:
    def __init__(self, terminal: str) -> None:
        """The script gets that terminal for its own streams."""
        self._input, self._output = os.dup(0), os.fdopen(os.dup(1), "wb")
        self._unread = b""
        self._sending = threading.Lock()
        own = os.open(terminal, os.O_RDWR | os.O_NOCTTY) if terminal else os.open(os.devnull, os.O_RDONLY)
        for stream, source in enumerate((own, own, own) if terminal else (own, 2)):
            os.dup2(source, stream)
        os.close(own)

    def send(self, event: str, **fields: Any) -> None:
        with self._sending:
            self._output.write(json.dumps({"version": VERSION, "event": event, **fields}).encode() + b"\n")
            self._output.flush()

    def receive(self, seconds: float) -> Json | None:
        while b"\n" not in self._unread:
            if not select.select([self._input], [], [], seconds)[0]:
                return None
            if not (more := os.read(self._input, 1 << 16)):
                os._exit(1)  # nobody is left to go on for
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        return dict(json.loads(line))
