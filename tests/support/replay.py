"""Stands in for an interpreter, and answers the probe's requests from recordings where it can.

A recording is made by the real probe, the first time that a request is seen. It is used again only while the probe's
sources, the compilers, the environment and every file that the request read are as they were. Anything but the probe
is run as it is. The recordings are kept in TILESCOPE_RECORDINGS; without that variable there are none.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from probe.base.stamps import stamp

HERE = "<the folder>"
VARIABLES = re.compile(r"TILELANG|TL_|TVM|TRITON|CUDA|NVCC|ROCM|HIP|PYTHON|MY_")
#: These may be the machine's doing.
ACCIDENTS = ("crash", "timeout", "missing-compiler", "missing-tool", "internal")


def content_of(path):
    """What a stamp stands for, since a test writes the same files anew on each run."""
    if os.path.isdir(path):
        return sorted(os.listdir(path)) if path.endswith("/.") else "folder"
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if os.path.isfile(path) else "absent"


class Recording:
    def __init__(self, sources, request):
        self.folder = next(iter(request["import_roots"]), os.path.dirname(request.get("path", "")) or "/nowhere")
        self.writable = request["writable"]
        known = {name: value for name, value in request.items() if name not in ("id", "writable", "is_background")}
        script = content_of(request["path"]) if request["action"] == "dry-run" else ""
        environment = sorted(item for item in os.environ.items() if VARIABLES.match(item[0]))
        key = self.moved(json.dumps([known, script, environment], sort_keys=True))
        #: It has a file for each state of what the request reads.
        self.takes = Path(os.environ["TILESCOPE_RECORDINGS"], hashlib.sha256(sources + key.encode()).hexdigest())
        self.events = []

    def moved(self, text):
        return text.replace(json.dumps(self.folder)[1:-1], HERE)

    def load(self):
        """The events, if they still hold."""
        return next(filter(None, map(self.load_take, self.takes.glob("*.json"))), None)

    def load_take(self, file):
        saved = json.loads(file.read_text().replace(HERE, json.dumps(self.folder)[1:-1]))
        manifest = saved["events"][-2]
        if saved["variables"] != digest_of_variables(manifest):
            return None
        for path, known in manifest["files"].items():
            if path in saved["contents"]:
                manifest["files"][path] = stamp(path)
            if (content_of(path) != saved["contents"][path]) if path in saved["contents"] else (stamp(path) != known):
                return None
        file.touch()
        return saved["events"]

    def save(self):
        manifest = self.events[-2] if len(self.events) > 1 else {}
        if not manifest.get("complete") or any(map(is_accident, self.events)):
            return
        # The folders above a test's own, and those that it may write in, have another name on each run.
        manifest["files"] = {
            path: was
            for path, was in manifest["files"].items()
            if not self.folder.startswith(path + "/") and path not in self.writable
        }
        own = [path for path in manifest["files"] if path.startswith(self.folder) or path in manifest["own_files"]]
        state = {"contents": {path: content_of(path) for path in own}, "variables": digest_of_variables(manifest)}
        self.takes.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.takes, delete=False) as partial:
            partial.write(self.moved(json.dumps({"events": self.events, **state})))
        name = hashlib.sha256(self.moved(json.dumps(state)).encode()).hexdigest()
        os.replace(partial.name, self.takes / f"{name}.json")


def digest_of_variables(manifest):
    return hashlib.sha256(json.dumps([os.environ.get(name) for name in manifest["own_variables"]]).encode()).hexdigest()


def is_accident(event):
    return event["event"] == "refused" or event.get("kind") in ACCIDENTS


class Replayer:
    def __init__(self):
        self.sources = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
        self.server = None
        self.pending = {}
        self.printing = threading.Lock()

    def run(self):
        for line in sys.stdin.buffer:
            request = json.loads(line)
            recording = Recording(self.sources, request) if request["action"] in ("compile", "dry-run", "api") else None
            if events := recording and recording.load():
                for event in events:
                    self.emit({**event, "id": request["id"], **({"pid": 0} if "pid" in event else {})})
            elif self.server or request["action"] != "cancel":
                self.pending[request["id"]] = recording
                self.forward(line)
        if self.server:
            self.server.stdin.close()
            self.server.wait()

    def emit(self, event):
        with self.printing:
            print(json.dumps(event), flush=True)

    def forward(self, line):
        if not self.server:
            self.server = subprocess.Popen([sys.executable, *sys.argv[1:]], stdin=-1, stdout=-1)
            self.server.stdin.write(b"%d\n%b" % (len(self.sources), self.sources))
            threading.excepthook = lambda failed: os._exit(print(failed, file=sys.stderr, flush=True) or 1)
            threading.Thread(target=self.relay, daemon=True).start()
        self.server.stdin.write(line)
        self.server.stdin.flush()

    def relay(self):
        for line in filter(bytes.strip, self.server.stdout):
            event = json.loads(line)
            if recording := self.pending.get(event["id"]):
                recording.events.append(event)
                if event["event"] == "done":
                    self.pending.pop(event["id"]).save()
            self.emit(event)
        os._exit(self.server.wait())


if "TILESCOPE_RECORDINGS" in os.environ and sys.argv[1] == "-c" and "_tilescope_probe" in sys.argv[2]:
    Replayer().run()
else:
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
