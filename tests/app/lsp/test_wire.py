"""Bytes that no client library would send."""

import io
import json
import subprocess

import pytest
from lsp_editor import BINARY, GEMM, PATIENCE, environment

DOCUMENT = {"textDocument": {"uri": "file:///nowhere/gemm.py"}}


def frame(body):
    body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(method, params=None, id=1):
    return frame({"id": id, "method": method, "params": params})


def notification(method, params=None):
    return frame({"method": method, "params": params})


START = request("initialize", {"capabilities": {}}, "start") + notification(
    "textDocument/didOpen", {"textDocument": {**DOCUMENT["textDocument"], "version": 1, "text": GEMM}}
)
END = request("shutdown", id="end") + notification("exit")


@pytest.fixture
def exchange(tmp_path):
    def run(data):
        # From a file, so that it all arrives at once.
        (tmp_path / "input").write_bytes(data)
        with (tmp_path / "input").open("rb") as source:
            result = subprocess.run(
                [BINARY, "lsp", "--stdio"],
                stdin=source,
                capture_output=True,
                env=environment(tmp_path),
                timeout=PATIENCE,
            )
        output, answers = io.BytesIO(result.stdout), []
        while header := output.readline():
            output.readline()
            answers.append(json.loads(output.read(int(header.removeprefix(b"Content-Length:")))))
        return result.returncode, {answer.get("method") or answer["id"]: answer for answer in answers}

    return run


@pytest.mark.parametrize(
    ("message", "id", "code"),
    [
        (frame(b"{not json"), None, -32700),
        (frame(b'{"id": 1, "method": "\xff"}'), None, -32700),
        (frame(b"[" * 5000), None, -32700),
        (b"Content-Type: text\r\n\r\n", None, -32700),
        (b"Content-Length: 99999999999\r\n\r\n", None, -32700),
        (frame(b"[]"), None, -32600),
        (frame({"id": 1}), 1, -32600),
        (frame({"id": [], "method": "shutdown"}), None, -32600),
        (request("initialize"), 1, -32600),
        (request("textDocument/rename"), 1, -32601),
        (request("textDocument/hover", 7), 1, -32602),
        (request("textDocument/hover", {**DOCUMENT, "position": {"line": -1, "character": "x"}}), 1, -32602),
        (request("workspace/executeCommand", {"command": "tilescope.dryRun", "arguments": 3}), 1, -32602),
        (request("tilescope/listing", {**DOCUMENT, "kernel": "other"}), 1, -32803),
        (request("textDocument/codeLens", DOCUMENT) + notification("$/cancelRequest", {"id": 1}), 1, -32800),
    ],
)
def test_a_bad_message_gets_an_error_and_the_next_an_answer(exchange, message, id, code):
    status, answers = exchange(START + message + request("textDocument/documentSymbol", DOCUMENT, 2) + END)
    assert answers[id]["error"]["code"] == code
    assert answers[2]["result"][0]["name"] == "gemm_relu"
    assert status == 0


def test_a_bad_change_leaves_the_text_whole(exchange):
    changes = [{"text": ""}, {"range": {"start": {}}, "text": "x"}]
    change = notification("textDocument/didChange", {**DOCUMENT, "contentChanges": changes})
    far = {"line": 2**53, "character": 2**53}
    hover = request("textDocument/hover", {**DOCUMENT, "position": far}, 2)
    _, answers = exchange(START + change + request("textDocument/documentSymbol", DOCUMENT) + hover + END)
    assert answers[1]["result"][0]["name"] == "gemm_relu"
    assert answers[2]["result"] is None


def test_each_request_is_answered_for_the_text_that_it_followed(exchange):
    data = START
    for number, name in enumerate(["first", "second", "third"]):
        changes = [{"text": GEMM.replace("gemm_relu", name)}]
        data += notification("textDocument/didChange", {**DOCUMENT, "contentChanges": changes})
        data += request("textDocument/documentSymbol", DOCUMENT, number)
    _, answers = exchange(data + END)
    assert [answers[number]["result"][0]["name"] for number in range(3)] == ["first", "second", "third"]


def test_the_life_cycle(exchange):
    early, late = request("textDocument/hover", id=1), request("textDocument/hover", id=2)
    status, answers = exchange(early + START + request("shutdown", id=3) + late + notification("exit"))
    assert (status, answers[1]["error"]["code"], answers[2]["error"]["code"]) == (0, -32002, -32600)
    assert exchange(START + notification("exit"))[0] == 1
    assert exchange(START + b"Content-Length: 50\r\n\r\n{")[0] == 1


@pytest.mark.parametrize("can", [True, False])
def test_a_client_that_can_watch_files_is_asked_to(exchange, can):
    capabilities = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": can}}}
    _, said = exchange(request("initialize", {"capabilities": capabilities}) + notification("initialized") + END)
    assert ("workspace/didChangeWatchedFiles" in str(said.get("client/registerCapability"))) == can
