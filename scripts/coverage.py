"""How many of the kernels in TileLang's own examples get generated source, unedited, and what the checks
say of them: ./dev coverage

The examples are someone else's code. They are unpacked afresh for each run, from an archive in the cache folder.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

VERSION = "0.1.16"


def fetch_examples(into: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tilescope" / "corpus"
    archive = cache / f"tilelang-{VERSION}.tar.gz"
    if not archive.exists():
        print(f"Fetching the TileLang {VERSION} sdist into {cache}", file=sys.stderr)
        download = ["download", "--quiet", "--no-deps", "--no-binary", "tilelang", f"tilelang=={VERSION}"]
        subprocess.run([sys.executable, "-m", "pip", *download, "--dest", str(cache)], check=True)
    wanted = re.compile(rf"tilelang-{re.escape(VERSION)}/examples/(?!ascend/)(?!.*\.\./)")
    with tarfile.open(archive) as sdist:
        sdist.extractall(into, [member for member in sdist if member.isfile() and wanted.match(member.name)])
    return into / f"tilelang-{VERSION}" / "examples"


def jitted_functions(file: Path) -> list[tuple[int, str]]:
    """Counted with Python's own parser, so that a kernel which Tilescope overlooks counts against it."""
    tree = ast.parse(file.read_bytes())
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {f"{alias.asname or alias.name}.jit" for alias in node.names if alias.name == "tilelang"}
        elif isinstance(node, ast.ImportFrom) and node.module in ("tilelang", "tilelang.jit"):
            names |= {alias.asname or alias.name for alias in node.names if alias.name == "jit"}
    return [
        (node.lineno, node.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(getattr(item, "func", item)) in {*names, "tilelang.jit"} for item in node.decorator_list)
    ]


def measure(tilescope: str, examples: Path, options: list[str], home: Path) -> None:
    command = [tilescope, "check", ".", "--json", "--up-to", "source", "--python", sys.executable, *options]
    environment = {**os.environ, "XDG_DATA_HOME": str(home), "XDG_CACHE_HOME": str(home), "XDG_CONFIG_HOME": str(home)}
    start = time.monotonic()
    output = subprocess.run(command, cwd=examples, env=environment, stdout=subprocess.PIPE, check=False).stdout
    reports = json.loads(output)
    found: dict[tuple[str, int], Any] = {
        (report["file"], kernel["line"]): kernel for report in reports for kernel in report["kernels"]
    }
    for report in reports:
        for item in report["diagnostics"]:
            if item["code"].startswith("TL"):
                print(f"  {report['file']}:{item['line']} {item['severity']} {item['code']}: {item['message']}")

    total = compiled = 0
    for file in sorted(examples.rglob("*.py")):
        name = str(file.relative_to(examples))
        for line, function in jitted_functions(file):
            kernel = found.get((name, line), {"status": "", "reason": "Tilescope did not find this kernel"})
            total += 1
            if kernel["status"] == "compiled":
                compiled += 1
            else:
                print(f"  {name}:{line} {function}: {kernel['reason']}")
    label = "With --dry-run" if "--dry-run" in options else "Plain check"
    print(f"{label}: {compiled} of {total} ({compiled / total:.1%}) in {time.monotonic() - start:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilescope", help="the program to measure")
    parser.add_argument("--examples", type=Path, help="another folder of kernels to measure on")
    parser.add_argument("--only", choices=["plain", "dry-run"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.examples:
            examples = Path(shutil.copytree(arguments.examples, Path(scratch, arguments.examples.resolve().name)))
        else:
            examples = fetch_examples(Path(scratch))
        for mode, options in (("plain", []), ("dry-run", ["--dry-run"])):
            if arguments.only in (None, mode):
                limit = ["--time-limit", "120"]
                measure(os.path.abspath(arguments.tilescope), examples, options + limit, Path(scratch, "home"))


if __name__ == "__main__":
    main()
