"""The language server's figures in docs/performance.md. Usage: language_server.py TILESCOPE, or ./dev benchmark"""

import ast
import gc
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RUNS = 11
EDITS = 200
KEY_INTERVAL = 0.06


def long_file():
    """Our examples over and over under new names, each with its calling code, to 2,000 lines."""
    parts = []
    while sum(part.count("\n") for part in parts) < 2000:
        text = (EXAMPLES / ("flash_attention.py", "gemm.py", "softmax.py")[len(parts) % 3]).read_text()
        for name in re.findall(r"^def (\w+)", text, re.MULTILINE):
            text = re.sub(rf"\b{name}(?=\()", f"{name}_{len(parts)}", text)
        parts.append(text + "\n\n")
    return "".join(parts)


class Server:
    def __init__(self, folder, text, options):
        self.text, self.version, self.count = text, 1, 0
        self.document = {"uri": (folder / "long.py").as_uri()}
        self.process = subprocess.Popen([sys.argv[1], "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("initialize", {"capabilities": {}, "initializationOptions": options})
        self.send("initialized", {})
        self.send("textDocument/didOpen", {"textDocument": {**self.document, "version": 1, "text": text}})

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.count += 1
        self.send(method, params, id=self.count)
        while True:
            size = int(self.process.stdout.readline().split()[1])
            message = json.loads(self.process.stdout.read(size + 2))
            if message.get("id") == self.count and "method" not in message:
                return message["result"]

    def hints(self):
        whole = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}
        return self.ask("textDocument/inlayHint", {"textDocument": self.document, "range": whole})

    def settle(self):
        while "compiling" in json.dumps(self.ask("textDocument/codeLens", {"textDocument": self.document})):
            time.sleep(0.5)

    def type(self, line, begin, end, text):
        """The seconds from the key to the hints of the whole file, and those hints."""
        time.sleep(KEY_INTERVAL)
        self.version += 1
        span = {"start": {"line": line, "character": begin}, "end": {"line": line, "character": end}}
        identifier = {**self.document, "version": self.version}
        start = time.perf_counter()
        self.send(
            "textDocument/didChange", {"textDocument": identifier, "contentChanges": [{"range": span, "text": text}]}
        )
        hints = self.hints()
        return time.perf_counter() - start, hints

    def megabytes(self, field):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status).group(1)) * 1024 / 1e6

    def end(self):
        self.process.stdin.close()
        self.process.wait()


def milliseconds(work):
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if isinstance(result, Server):
            result.end()
    return statistics.median(times) * 1000


def typing(server, what):
    """In a kernel half way down: its tile size changed back and forth, and a statement typed key by key."""
    lines = server.text.split("\n")
    line = next(at for at in range(1000, len(lines)) if "bk=64" in lines[at])
    column = lines[line].index("bk=64") + 3
    results = [server.type(line, column, column + 2, str(16 + 16 * (edit % 5))) for edit in range(EDITS // 2)]
    line = next(at for at in range(line, len(lines)) if "T.clear" in lines[at]) - 1
    statement = " " * 12 + "extra = T.alloc_fragment((bm, bn), T.float32)"
    while len(results) < EDITS:
        results += [server.type(line, at, at, key) for at, key in enumerate(statement)]
        results.append(server.type(line, 0, len(statement), ""))
    times = sorted(seconds * 1000 for seconds, _ in results)
    parse = milliseconds(lambda: ast.parse(server.text))
    median, slow = statistics.median(times), times[len(times) * 95 // 100]
    print(f"Edit to hints, {what}: {median:.1f} ms, 95th percentile {slow:.1f} ms; ", end="")
    print(f"ast.parse {parse:.1f} ms; ratio {median / parse:.2f}")
    print(f"Resident, {what}: {server.megabytes('VmRSS'):.1f} MB; peak {server.megabytes('VmHWM'):.1f} MB")
    return [hints for _, hints in results]


def main(folder):
    os.environ.update({f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "CACHE")})
    gc.disable()  # or ast.parse would be charged for scanning what this script has gathered
    text = long_file()
    importing = milliseconds(lambda: subprocess.check_call([sys.executable, "-c", "import pygls.lsp.server"]))

    def start(source):
        server = Server(folder, source, {})
        assert server.hints()
        return server

    for name, source in (("the GEMM example", (EXAMPLES / "gemm.py").read_text()), ("the long file", text)):
        first = milliseconds(lambda source=source: start(source))
        print(f"Start to first hints, {name}: {first:.0f} ms; pygls {importing:.0f} ms; ratio {first / importing:.3f}")
    server = start(text)
    print(
        f"The long file: {text.count(chr(10))} lines, {text.count('tilelang.jit')} kernels, {len(server.hints())} hints"
    )
    typing(server, "static")
    server.end()
    if "--static" in sys.argv:
        return

    server = Server(folder, text, {"trusted": True, "pythonPath": sys.executable, "target": "sm_90a"})
    server.settle()
    before = json.dumps(server.hints()).count("/thread")
    fewest = min(json.dumps(hints).count("/thread") for hints in typing(server, "compiling"))
    print(f"Layout hints while typing: at least {fewest} of {before}")
    server.end()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
