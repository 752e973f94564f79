"""`tilescope dap` with cuda-gdb on a real GPU: ./dev test-gpu. It needs only pytest, PyTorch, Triton and nvcc."""

import contextlib
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time

import pytest

from tests.conftest import BINARY, ROOT

DATA = ROOT / "tests/data/debugged"

pytestmark = pytest.mark.skipif(os.environ.get("TILESCOPE_TEST_GPU") != "1", reason="This needs a GPU: ./dev test-gpu")


class Adapter:
    """A client with no debugpy in it, which a GPU machine may lack."""

    def __init__(self, process):
        self.printed = ""
        self._process, self._number = process, 0
        self._events, self._responses = queue.Queue(), queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        while header := self._process.stdout.readline():
            self._process.stdout.readline()
            message = json.loads(self._process.stdout.read(int(header.split(b":")[1])))
            if message.get("event") == "output":
                self.printed += message["body"]["output"]
            (self._events if message["type"] == "event" else self._responses).put(message)

    def _take(self, messages):
        try:
            return messages.get(timeout=180)
        except queue.Empty:
            pytest.fail(f"Nothing came after:\n{self.printed}")

    def ask(self, command, **arguments):
        self._number += 1
        body = json.dumps({"seq": self._number, "type": "request", "command": command, "arguments": arguments}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()
        response = self._take(self._responses)
        assert response["success"], (response, self.printed)
        return response["body"]

    def wait(self, name, text=""):
        """For that event, once `text` has been printed."""
        while True:
            event = self._take(self._events)
            if event["event"] == name and text in self.printed:
                return event["body"]
            assert event["event"] not in ("stopped", "terminated"), (event, self.printed)

    def place(self, stop):
        frame = self.ask("stackTrace", threadId=stop["threadId"])["stackFrames"][0]
        return frame["source"]["path"], frame["line"]

    def threads(self):
        return [each["name"] for each in self.ask("threads")["threads"]]


@contextlib.contextmanager
def debugging(home, breakpoints, **launch):
    environment = {
        **os.environ,
        **{f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE")},
    }
    with subprocess.Popen([BINARY, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        try:
            adapter = Adapter(process)
            adapter.ask("initialize", adapterID="tilescope")
            for path, line in breakpoints:
                adapter.ask("setBreakpoints", source={"path": path}, breakpoints=[{"line": line}])
            adapter.ask("configurationDone")
            adapter.ask("launch", pythonPath=sys.executable, **launch)
            yield adapter
            adapter.ask("disconnect")
            assert process.wait(60) == 0
        finally:
            process.kill()


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(DATA, tmp_path / "a project")
    command = json.dumps(["env", f"XDG_CACHE_HOME={tmp_path}/far"])
    (folder / "tilescope.toml").write_text(f"[hosts.far]\ncommand = {command}\npython = {json.dumps(sys.executable)}\n")
    return folder


def place_of(path, text):
    (line,) = (number for number, each in enumerate(path.read_text().split("\n"), 1) if text in each)
    return str(path), line


@pytest.mark.parametrize("on", ["gpu", "far"])
def test_a_pytest_test_stops_in_its_kernel(tmp_path, project, on):
    store = place_of(project / "scaling.py", "tl.store")
    test = "test_scaling.py::TestScale::test_triples"
    with debugging(tmp_path, [store], module="pytest", args=[test], cwd=str(project), on=on) as adapter:
        stop = adapter.wait("stopped")
        assert (stop["reason"], adapter.place(stop)) == ("breakpoint", store)
        assert any(name.startswith("Block (") for name in adapter.threads())
        assert "scale" in adapter.ask("evaluate", expression="info cuda kernels", context="repl")["result"]
        adapter.ask("setBreakpoints", source={"path": store[0]}, breakpoints=[])
        adapter.ask("continue", threadId=stop["threadId"])
        assert adapter.wait("exited")["exitCode"] == 0, adapter.printed
        assert "1 passed" in adapter.printed


@pytest.mark.parametrize("on", ["gpu", "far"])
def test_a_long_kernel_is_paused(tmp_path, project, on):
    source = project / "long.cu"
    loop = range(place_of(source, "__global__")[1], place_of(source, "*turns = count")[1] + 1)
    with debugging(tmp_path, [], program=str(source), on=on) as adapter:
        adapter.wait("output", "the kernel runs")
        time.sleep(1)
        adapter.ask("pause", threadId=1)
        stop = adapter.wait("stopped")
        assert stop["reason"] == "pause", stop
        path, line = adapter.place(stop)
        assert (path, line in loop) == (str(source), True), (path, line)
        assert any(name.startswith("Block (0,0,0)") for name in adapter.threads())
        adapter.ask("continue", threadId=stop["threadId"])
        assert adapter.wait("exited")["exitCode"] == 0, adapter.printed
        assert "the kernel has ended" in adapter.printed
