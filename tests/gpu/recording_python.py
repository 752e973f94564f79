"""Stands for the interpreter of a run on a GPU. It records what the launcher says, and repeats that elsewhere."""

import hashlib
import json
import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
#: The line tables name the compilers' own files, wherever those were installed.
INSTALLED = re.compile(r"/[\w./+-]*?/(?=(tilelang|triton|nvidia_cutlass_dsl|cuda/tile|z3|tvm_ffi|targets)/)")

recording, words = Path(os.environ["RECORDING"]), sys.argv[1:]
events = Path(json.loads(Path(words[1]).read_text())["events"])
scripts = [Path(word) for word in words[2:] if word.startswith(str(ROOT))]
digest = hashlib.sha256(b"".join(script.read_bytes() for script in scripts)).hexdigest()

if os.environ.get("TILESCOPE_TEST_GPU") == "1":
    run = subprocess.run([sys.executable, *words], stdout=subprocess.PIPE, text=True, check=False)
    said = events.read_text().replace(str(ROOT), "$ROOT").replace(os.environ["TMPDIR"], "/tmp")
    said = said.replace(os.getcwd(), "/home")
    said = INSTALLED.sub("/site-packages/", said)
    printed = "".join(line for line in run.stdout.splitlines(keepends=True) if line.startswith("seconds"))
    recorded = {"version": 1, "scripts": digest, "status": run.returncode, "printed": printed, "events": said}
    recording.write_bytes(lzma.compress(json.dumps(recorded).encode()))
else:
    recorded = json.loads(lzma.decompress(recording.read_bytes()))
    assert recorded["scripts"] == digest, "The script has changed: ./dev test-gpu records it again"
    events.write_text(recorded["events"].replace("$ROOT", json.dumps(str(ROOT))[1:-1]))
print(recorded["printed"], end="")
sys.exit(recorded["status"])
