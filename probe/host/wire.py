"""JSON lines on the streams that the user's command passes on. analysis/runtime/hosts/link.cpp is the other end.

Bytes travel packed in `data`, so that all is text, and ends its line: srun holds back what does not.
"""

from __future__ import annotations

import base64
import json
import os
import zlib
from typing import Any

from ..base.protocol import Json, LineReader, write_all


class Wire:
    def __init__(self) -> None:
        self._reader, self._output = LineReader(os.dup(0)), os.dup(1)
        self.input = self._reader.fd
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, kind: str, data: bytes = b"", **fields: Any) -> None:
        if data:  # as qCompress does
            fields["data"] = base64.b64encode(len(data).to_bytes(4, "big") + zlib.compress(data, 1)).decode()
        # The first line break ends whatever a login script is still printing.
        write_all(self._output, b"\n" + json.dumps({"type": kind, **fields}).encode() + b"\n")

    def receive(self) -> list[Json] | None:
        """The messages that one read completes, or None once the link has ended."""
        lines = self._reader.read()
        if lines is None:
            return None
        messages = [json.loads(line) for line in lines]
        for message in messages:
            message["data"] = zlib.decompress(base64.b64decode(message["data"])[4:]) if "data" in message else b""
        return messages
