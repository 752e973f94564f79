"""How long `tilescope kernels` takes to index a made-up library, by its number of files: ./dev benchmark"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GEMM = (Path(__file__).resolve().parents[2] / "examples/gemm.py").read_text().partition("if __name__")[0]
FILLER = "".join(f"\n\ndef helper_{n}(x, y):\n    z = util.scale(x) + y * {n}\n    return z\n" for n in range(30))


def write_library(root, files):
    """Of each four files one has a kernel, one a class that calls it, one a test, and one other code."""
    texts = {"pyproject.toml": "", "src/lib/__init__.py": "", "src/lib/util.py": "def scale(x):\n    return x\n"}
    for n in range(files // 4):
        package = f"src/lib/part{n // 25}"
        exports = texts.get(f"{package}/__init__.py", "")
        texts[f"{package}/__init__.py"] = exports + f"from .op{n} import Op{n}\n"
        texts[f"{package}/kernel{n}.py"] = GEMM
        operator = f"class Op{n}:\n    def run(self, size):\n        return gemm_relu(size, size, size)\n"
        texts[f"{package}/op{n}.py"] = f"from .. import util\nfrom .kernel{n} import gemm_relu\n{operator}{FILLER}"
        texts[f"{package}/other{n}.py"] = f"from lib import util\n{FILLER}"
        test = f"from lib.part{n // 25} import Op{n}\ndef test_it():\n    Op{n}().run(64)\n"
        texts[f"tests/part{n // 25}/test_op{n}.py"] = f"from lib import util\n{test}{FILLER}"
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


for files in (2_000, 20_000):
    with tempfile.TemporaryDirectory() as folder:
        write_library(Path(folder), files)
        start = time.monotonic()
        output = subprocess.run([sys.argv[1], "kernels", folder, "--json"], stdout=subprocess.PIPE, check=True).stdout
        seconds = time.monotonic() - start
        served = sum(bool(kernel["callers"]) for kernel in json.loads(output)["kernels"])
        print(f"Index of {files} files: {seconds:.2f} s; {served} of {files // 4} kernels have their test", flush=True)
