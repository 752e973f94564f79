"""How many kernels of real libraries get generated source, unedited, and what the checks say of them: ./dev coverage

The libraries are other people's code. They are unpacked afresh for each run, from archives in the cache folder.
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
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tilescope" / "corpus"
EXAMPLES_VERSION = "0.1.16"
EXAMPLES_PACKAGES = "einops==0.8.1"


class Library(NamedTuple):
    repository: str
    commit: str
    #: What it needs beyond .venv, or in place of what that has.
    packages: str


LIBRARIES = {
    "TileKernels": Library(
        "deepseek-ai/TileKernels", "36d9e45d38e204ebb87e6f6e833821eee0482fe5", "tilelang==0.1.11 apache-tvm-ffi==0.1.11"
    ),
    "TileOPs": Library(
        "tile-ai/TileOPs",
        "52dbc0865316ad4f722cb54631e0d2d0ba3e86c0",
        "tilelang==0.1.11 apache-tvm-ffi==0.1.11 einops==0.8.1 pyyaml==6.0.3",
    ),
    "Liger-Kernel": Library(
        "linkedin/Liger-Kernel",
        "ead96b618e5c67bddc6a6e9bcb99bfe6b5ab661c",
        "transformers==4.57.6 huggingface-hub==0.36.2 tokenizers==0.22.2 safetensors==0.7.0 regex==2025.11.3 "
        "requests==2.32.5 urllib3==2.5.0 certifi==2025.11.12 idna==3.11 charset-normalizer==3.4.4 pyyaml==6.0.3",
    ),
    "quack": Library(
        "Dao-AILab/quack",
        "c8ec3170057987da0ec99883736f381ea1937cf3",
        "nvidia-cutlass-dsl==4.7.0 nvidia-cutlass-dsl-libs-base==4.7.0 nvidia-cutlass-dsl-libs-core==4.7.0 "
        "nvidia-cutlass-dsl-libs-cu12==4.7.0 einops==0.8.1",
    ),
}


def unpack(archive: Path, wanted: str, into: Path) -> Path:
    with tarfile.open(archive) as packed:
        members = [item for item in packed if item.isfile() and re.match(rf"[^/]+/(?!.*\.\./)({wanted})", item.name)]
        packed.extractall(into, members)
    return into / members[0].name.partition("/")[0]


def fetch_examples(into: Path) -> Path:
    archive = CACHE / f"tilelang-{EXAMPLES_VERSION}.tar.gz"
    if not archive.exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary", "tilelang", f"tilelang=={EXAMPLES_VERSION}"]
        subprocess.run([sys.executable, "-m", "pip", *download, "--dest", str(CACHE)], check=True)
    return unpack(archive, r"examples/(?!ascend/)|pyproject\.toml", into)


def fetch_library(name: str, into: Path) -> Path:
    library = LIBRARIES[name]
    archive = CACHE / f"{name}-{library.commit}.tar.gz"
    if not archive.exists():
        part, _ = urllib.request.urlretrieve(f"https://github.com/{library.repository}/archive/{library.commit}.tar.gz")
        shutil.move(part, archive)
    return unpack(archive, "", into)


def install_packages(name: str, packages: str) -> str:
    """Returns the PYTHONPATH that has them."""
    folder = Path(sys.prefix, "corpus", name, "site-packages")
    note = folder / "installed"
    if not note.exists() or note.read_text() != packages:
        shutil.rmtree(folder, ignore_errors=True)
        install = ["pip", "install", "--quiet", "--compile-bytecode", "--no-deps", "--python", sys.executable]
        subprocess.run([f"{sys.prefix}/bin/uv", *install, "--target", str(folder), *packages.split()], check=True)
        # TileLang looks for it beside itself.
        (folder / "z3").symlink_to(next(Path(sys.prefix).glob("lib/python3*/site-packages/z3")))
        note.write_text(packages)
    return str(folder)


def functions_in(scope: ast.AST) -> Iterator[ast.FunctionDef]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.FunctionDef):
            yield node
        elif not isinstance(node, ast.ClassDef):
            yield from functions_in(node)


def jitted_functions(file: Path) -> list[tuple[int, str]]:
    """Counted with Python's own parser, so that a kernel which Tilescope overlooks counts against it."""
    tree = ast.parse(file.read_bytes())
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {f"{alias.asname or alias.name}.jit" for alias in node.names if alias.name == "tilelang"}
        elif isinstance(node, ast.ImportFrom) and node.module in ("tilelang", "tilelang.jit"):
            names |= {alias.asname or alias.name for alias in node.names if alias.name == "jit"}
    found = []
    scopes = [node for node in ast.walk(tree) if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef))]
    for scope in scopes:
        # One name that is defined in both branches of an `if` is one kernel, whose arguments choose the branch.
        lines: dict[str, int] = {}
        for node in functions_in(scope):
            if {ast.unparse(getattr(item, "func", item)) for item in node.decorator_list} & {*names, "tilelang.jit"}:
                lines.setdefault(node.name, node.lineno)
        found += [(line, name) for name, line in lines.items()]
    return found


def kernels_of(root: Path, reports: list[Any], only_jitted: bool) -> dict[tuple[str, int], Any]:
    found = {(report["file"], kernel["line"]): kernel for report in reports for kernel in report["kernels"]}
    overlooked = {"status": "", "reason": "Tilescope did not find this kernel"}
    jitted = {}
    for file in root.rglob("*.py"):
        for line, name in jitted_functions(file):
            place = (str(file.relative_to(root)), line)
            jitted[place] = found.get(place, {"name": name, **overlooked})
    counted = jitted if only_jitted else {**found, **jitted}
    return {place: kernel for place, kernel in counted.items() if "another maker" not in (kernel["reason"] or "")}


def measure(name: str, root: Path, command: list[str], environment: dict[str, str]) -> None:
    times = []
    for _ in range(2):
        start = time.monotonic()
        output = subprocess.run(command, cwd=root, env=environment, stdout=subprocess.PIPE, check=False).stdout
        times.append(time.monotonic() - start)
    reports = json.loads(output)
    for report in reports:
        for item in report["diagnostics"]:
            if item["severity"] != "note":
                print(f"  {report['file']}:{item['line']} {item['severity']} {item['code']}: {item['message']}")
    kernels = kernels_of(root, reports, only_jitted=name == "examples")
    left = {place: kernel for place, kernel in kernels.items() if kernel["status"] != "compiled"}
    for (file, line), kernel in sorted(left.items()):
        print(f"  {file}:{line} {kernel['name']}: {kernel['reason']}")
    done = len(kernels) - len(left)
    print(f"{name}: {done} of {len(kernels)} ({done / len(kernels):.1%}) in {times[0]:.0f} s; again: {times[1]:.1f} s")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilescope", help="the program to measure")
    parser.add_argument("names", nargs="*", help=f"examples, {', '.join(LIBRARIES)}, or a folder; by default all")
    parser.add_argument("--up-to", default="source", help="the last stage")
    parser.add_argument("--keep", metavar="FOLDER", help="work there, and leave the libraries and their cache")
    arguments = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)
    command = [os.path.abspath(arguments.tilescope), "check", ".", "--json", "--no-listings"]
    command += ["--up-to", arguments.up_to, "--python", sys.executable]
    for name in arguments.names or ["examples", *LIBRARIES]:
        with tempfile.TemporaryDirectory() as temporary:
            scratch = os.path.abspath(arguments.keep or temporary)
            homes = {f"XDG_{kind}_HOME": f"{scratch}/home" for kind in ("DATA", "CACHE", "CONFIG")}
            environment = {**os.environ, **homes}
            if name in LIBRARIES:
                root = fetch_library(name, Path(scratch))
                environment["PYTHONPATH"] = install_packages(name, LIBRARIES[name].packages)
            elif name == "examples":
                root = fetch_examples(Path(scratch))
                environment["PYTHONPATH"] = install_packages(name, EXAMPLES_PACKAGES)
            else:
                root = Path(name).resolve()
            measure(name, root, command, environment)


if __name__ == "__main__":
    main()
