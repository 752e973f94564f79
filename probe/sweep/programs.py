"""The variants of a CUDA file. Each is a whole program, which says by its exit status whether it is right."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from typing import NoReturn

from ..base.protocol import Json
from ..gpu.events import Events


def run(settings: Json) -> NoReturn:
    events, sweep = Events(settings["events"]), settings["sweep"]
    gpu = settings["gpu"] and {**settings["gpu"], "task": "benchmark", "kernel": sweep["kernel"]}
    events.send("read", files=[])
    for variant in sweep["variants"]:
        events.send("trial", number=variant["number"])
        with tempfile.NamedTemporaryFile("w", dir=settings["reports"]) as file:
            json.dump({**settings, "sweep": {}, "gpu": gpu, "flags": variant["values"].get("flags", "")}, file)
            file.flush()
            status = subprocess.run([sys.executable, sys.argv[0], file.name, *sys.argv[2:]], check=False).returncode
        events.send("tried", status=status)
    events.send("swept")
    sys.exit(0)
