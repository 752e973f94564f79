"""How time and memory grow with a file: docs/performance.md. Usage: scaling.py TILESCOPE [SHAPE...]"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SIZES = (50_000, 500_000, 5_000_000)
KERNELS = (250, 1000, 4000, 8000)
COMPILED = "compiled CUDA kernels"
CPU_SECONDS = 60
GEMM = (EXAMPLES / "gemm.py").read_text()


def repeated(size, piece):
    parts, total = [], 0
    for index in itertools.count():
        parts.append(piece(index))
        total += len(parts[-1])
        if total >= size:
            return "".join(parts)


def copies(example, definition=r"^def (\w+)"):
    """An example over and over under new names, each with its calling code."""
    text = (EXAMPLES / example).read_text()
    names = re.compile(rf"\b({'|'.join(re.findall(definition, text, re.MULTILINE))})(?=[(\[<,])")
    return lambda size: repeated(size, lambda index: names.sub(rf"\1_{index}", text) + "\n\n")


def long_kernel(size):
    statements = ["f{0} = T.alloc_fragment((4,), T.float32)", "s{0} = T.alloc_shared((4,), T.float32)"]
    line = "".join(f"{' ' * 12}{statement}\n" for statement in [*statements, "T.clear(f{0})", "T.copy(f{0}, s{0})"])
    return re.sub(r"(?= {12}T\.clear)", repeated(size, line.format), GEMM, count=1)


SHAPES = {
    "TileLang kernels": (".py", copies("flash_attention.py")),
    "Triton kernels": (".py", copies("triton_matmul.py")),
    "CUDA kernels": (".cu", copies("reduce.cu", r"void (\w+)\(")),
    "one kernel": (".py", long_kernel),
    "helpers": (
        ".py",
        lambda size: GEMM + repeated(size, "def f{0}(x):\n    return x + {0}\n\nc{0} = f{0}(1)\n".format),
    ),
    "one table": (".py", lambda size: "TABLE = [" + repeated(size, "({0}, 1), ".format) + "]\n" + GEMM),
    "syntax errors": (".py", lambda size: GEMM + repeated(size, "x{0} = T.copy(a[{0},\n".format)),
}


def requests(path):
    """What an editor sends as it opens a file and a key is pressed."""
    document = {"uri": path.as_uri()}
    start, end = {"line": 0, "character": 0}, {"line": 1 << 30, "character": 0}
    features = [
        (f"textDocument/{feature}", {"textDocument": document, "range": {"start": start, "end": end}})
        for feature in ("inlayHint", "documentSymbol", "codeLens", "semanticTokens/full")
    ]
    change = {"range": {"start": start, "end": start}, "text": "\n"}
    messages = [
        ("initialize", {"capabilities": {}}),
        ("textDocument/didOpen", {"textDocument": {**document, "version": 1, "text": path.read_text()}}),
        *features,
        ("textDocument/didChange", {"textDocument": {**document, "version": 2}, "contentChanges": [change]}),
        *features,
        ("shutdown", None),
    ]
    for index, (method, params) in enumerate(messages):
        number = {} if "/did" in method else {"id": index}
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}).encode()
        yield b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def measure(arguments, given):
    """Through GNU time: a child of this script would be charged with the script's own peak."""
    figures = given.with_name("figures")
    limit = ["prlimit", f"--cpu={CPU_SECONDS}"]
    with given.open("rb") as stdin:
        command = ["time", "-f", "%U %S %M", "-o", figures, *limit, sys.argv[1], *arguments]
        status = subprocess.call(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    user, system, kibibytes = map(float, figures.read_text().split()[-3:])
    return f"{user + system:.2f} s, {kibibytes * 1024 / 1e6:.0f} MB" + (" (ended)" if status > 1 else "")


def check_compiled(folder: Path) -> None:
    """The second `check` reads the cache, so it has all of our work and none of nvcc's."""
    path = folder / "kernels.cu"
    for count in KERNELS:
        path.write_text(
            "".join(map("__global__ void k{0}(int* x) {{ x[threadIdx.x] += {0}; }}\n".format, range(count)))
        )
        arguments = ["check", path, "--target", "sm_80", "--python", sys.executable]
        print(f"check, {count} {COMPILED}: {measure(arguments, path)}; again {measure(arguments, path)}", flush=True)


def main(folder):
    os.environ.update({f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "CACHE")})
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    for name in sys.argv[2:] or [*SHAPES, COMPILED]:
        if name == COMPILED:
            check_compiled(folder)
            continue
        suffix, make = SHAPES[name]
        for size in SIZES:
            path, stream = folder / f"file{suffix}", folder / "requests"
            path.write_text(make(size))
            stream.write_bytes(b"".join(requests(path)))
            commands = {
                "inspect": ["inspect", "--static", "--json", path],
                "lsp": ["lsp"],
                "window": [path, "--static", "--screenshot", folder / "window.png"],
            }
            figures = "; ".join(f"{what} {measure(arguments, stream)}" for what, arguments in commands.items())
            print(f"{name}, {size / 1e6:g} MB: {figures}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
