"""Drives `tilescope dap` with debugpy's client: `dap_client.py TILESCOPE SCENARIO SCRIPT PROGRAM`."""

import base64
import queue
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from debugpy.common import messaging

tilescope, scenario, script, program = sys.argv[1:]
events = queue.Queue()


class Handlers:
    def event(self, event):
        events.put(event)


def wait_for(name):
    while (event := events.get(timeout=120)).event != name:
        pass
    return event.body


def children(parent):
    listed = channel.request("variables", {"variablesReference": parent["variablesReference"]})["variables"]
    return {variable["name"]: variable for variable in listed}


def top_frame(thread):
    return channel.request("stackTrace", {"threadId": thread})["stackFrames"][0]


def refusal(command, arguments):
    answer = channel.send_request(command, arguments).wait_for_response(raise_if_failed=False)
    assert isinstance(answer, Exception), answer
    return str(answer)


def kernel():
    assert "program" in refusal("launch", {"args": []})
    assert "no request" in refusal("goto", {"threadId": 1})
    assert "simulator" in refusal("stepBack", {"threadId": 1})
    launch = channel.send_request(
        "launch", {"program": script, "args": ["run"], "pythonPath": program, "cudaGdbPath": "gdb"}
    )
    channel.request(
        "setBreakpoints", {"source": {"path": script}, "breakpoints": [{"line": 11, "condition": "k == 2"}]}
    )
    channel.request("configurationDone")
    launch.wait_for_response()

    stop = wait_for("stopped")
    thread = stop["threadId"]
    assert stop["reason"] == "breakpoint"
    assert thread in [listed["id"] for listed in channel.request("threads")["threads"]]
    frame = top_frame(thread)
    assert (frame["source"]["path"], frame["line"]) == (script, 11), frame
    assert channel.request("evaluate", {"expression": "k", "frameId": frame["id"]})["result"] == "2"

    scopes = {scope["name"]: scope for scope in channel.request("scopes", {"frameId": frame["id"]})["scopes"]}
    assert children(scopes["Locals"])["k"]["value"] == "2"
    rows = children(children(scopes["Tiles"])["acc"])
    assert [rows[row]["value"].lower() for row in ("[0]", "[1]")] == ["2, 10", "6, nan"], rows
    assert children(rows["[0]"])["[0, 1]"]["value"] == "10"

    code = channel.request(
        "disassemble", {"memoryReference": frame["instructionPointerReference"], "instructionCount": 4}
    )
    assert len(code["instructions"]) == 4
    assert int(code["instructions"][0]["address"], 16) == int(frame["instructionPointerReference"], 16)
    memory = channel.request("readMemory", {"memoryReference": "&k", "count": 4})
    assert base64.b64decode(memory["data"]) == struct.pack("i", 2)

    channel.request("next", {"threadId": thread})
    assert wait_for("stopped")["reason"] == "step"
    assert top_frame(thread)["line"] == 12
    channel.request("continue", {"threadId": thread})
    assert wait_for("exited")["exitCode"] == 9


def hybrid():
    line = Path(script).read_text().splitlines().index('source = lower("sm_80")') + 1
    launch = channel.send_request(
        "launch", {"program": script, "pythonPath": program, "cudaGdbPath": "gdb", "hybrid": True}
    )
    placed = channel.request("setBreakpoints", {"source": {"path": script}, "breakpoints": [{"line": line}]})
    channel.request("configurationDone")
    launch.wait_for_response()
    assert len(placed["breakpoints"]) == 1

    thread = wait_for("stopped")["threadId"]
    frame = top_frame(thread)
    assert (frame["source"]["path"], frame["line"]) == (script, line), frame
    assert channel.request("evaluate", {"expression": "len(fill.params)", "frameId": frame["id"]})["result"] == "1"
    channel.request("setFunctionBreakpoints", {"breakpoints": [{"name": "tvm::arith::Analyzer::Simplify"}]})
    channel.request("continue", {"threadId": thread})

    thread = wait_for("stopped")["threadId"]
    frames = channel.request("stackTrace", {"threadId": thread})["stackFrames"]
    assert (frames[-1]["name"], frames[-1]["line"]) == ("<module> (Python)", line), frames
    variables = children(channel.request("scopes", {"frameId": frames[0]["id"]})["scopes"][0])
    assert children(children(variables["$rdx"])["a"])["b"]["value"] == "64"
    assert channel.request("evaluate", {"expression": "tvd $rdx", "context": "repl"})["result"] == "j * 64 + i"
    channel.request("setFunctionBreakpoints", {"breakpoints": []})
    channel.request("continue", {"threadId": thread})
    assert wait_for("exited")["exitCode"] == 0


def attach():
    assert "processId" in refusal("attach", {})
    allowed = "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, -1); print(flush=True); input()"  # PR_SET_PTRACER
    with subprocess.Popen([program, "-c", allowed], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        attached = channel.send_request("attach", {"processId": str(process.pid), "cudaGdbPath": "gdb"})
        channel.request("configurationDone")
        attached.wait_for_response()
        channel.request("pause", {"threadId": 1})
        stop = wait_for("stopped")
        assert stop["reason"] == "pause"
        frames = channel.request("stackTrace", {"threadId": stop["threadId"]})["stackFrames"]
        assert any("PyEval" in frame["name"] for frame in frames), frames
        channel.request("continue", {"threadId": stop["threadId"]})
        process.communicate(b"\n")
    assert wait_for("exited")["exitCode"] == 0


RECURSION = r"""
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
void leave(int number) { _exit(7); }
int descend(int depth) { return depth == 0 ? pause() : descend(depth - 1) + 1; }
int main(int count, char** words) {
    signal(SIGTERM, leave);
    printf("\033[1;3");
    fflush(stdout);
    usleep(100000);
    printf("1m%s\033[0m\n", words[1]);
    return descend(200);
}
"""


def output_until(name):
    printed = ""
    while (event := events.get(timeout=120)).event != name:
        printed += event.body["output"] if event.event == "output" and event.body["category"] == "stdout" else ""
    return printed, event.body


def native():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-g", "-x", "c", "-", "-o", f"{folder}/deep"], input=RECURSION.encode(), check=True)
        settings = {"program": f"{folder}/deep", "args": ["first"], "cudaGdbPath": "gdb"}
        launch = channel.send_request("launch", settings)
        channel.request("setFunctionBreakpoints", {"breakpoints": [{"name": "descend", "condition": "depth == 50"}]})
        channel.request("configurationDone")
        launch.wait_for_response()
        printed, stop = output_until("stopped")
        assert printed == "first\n", printed
        frames = channel.request("stackTrace", {"threadId": stop["threadId"]})["stackFrames"]
        assert [frame["name"] for frame in frames] == ["descend"] * 151 + ["main"]
        assert channel.request("evaluate", {"expression": "depth", "frameId": frames[120]["id"]})["result"] == "170"

        channel.request("restart", {"arguments": {**settings, "args": ["second"]}})
        assert output_until("stopped")[0] == "second\n"
        channel.request("terminate")
        assert wait_for("exited")["exitCode"] == 7


def undebugged():
    with tempfile.TemporaryDirectory() as folder:
        tests = Path(folder, "test_traced.py")
        tests.write_text(
            "def test_it():\n    print(open('/proc/self/status').read())\n    assert 'test_it' == 'meant to fail'\n"
        )
        launch = channel.send_request("launch", {"program": str(tests), "pythonPath": program, "noDebug": True})
        channel.request("setBreakpoints", {"source": {"path": str(tests)}, "breakpoints": [{"line": 2}]})
        channel.request("configurationDone")
        launch.wait_for_response()
        printed, ending = output_until("exited")
        assert "TracerPid:\t0\n" in printed and "1 failed" in printed, printed
        assert ending["exitCode"] == 1


adapter = subprocess.Popen([tilescope, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
channel = messaging.JsonMessageChannel(messaging.JsonIOStream.from_process(adapter), Handlers())
channel.start()

assert channel.request("initialize", {"adapterID": "tilescope"})["supportsDisassembleRequest"]
wait_for("initialized")
globals()[scenario]()
wait_for("terminated")
channel.request("disconnect")
assert adapter.wait(60) == 0
