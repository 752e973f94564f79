"""Runs clang-tidy on all C++ of a build: python scripts/tidy.py BUILD_FOLDER

Most of clang-tidy's time goes to parsing Qt's headers, so the sources of one folder are checked as one
unit; their private names must therefore differ. A unit that passed is not checked again until it,
a header that it includes or the configuration changes.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("analysis", "debugger", "widgets", "app", "tests")
# From version 22 it passes over system headers, where nearly all of its time went.
TIDY = str(ROOT / ".venv/tools/clang-tools/bin/clang-tidy")


def flags_of(command: str) -> list[str]:
    """The definitions and include paths of a compile command, without GCC's precompiled header."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std"))]
    return flags + [f"-isystem{folder}" for option, folder in zip(words, words[1:]) if option == "-isystem"]


def sources_of(compiled: Path) -> list[Path]:
    """Those of ours. In a unity build, the file that is compiled only lists them."""
    names = re.findall(r'^#include "(.+)"', compiled.read_text(), re.MULTILINE) if "Unity" in compiled.parts else []
    files = [Path(name).resolve() for name in names or [str(compiled)]]
    return [file for file in files if any(ROOT / folder in file.parents for folder in FOLDERS)]


def with_headers(sources: list[Path]) -> list[Path]:
    files = list(sources)
    for file in files:
        included = [ROOT / name for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)]
        files += [header for header in included if header.exists() and header not in files]
    return files


def check(build: Path, name: str, sources: list[Path], flags: list[str]) -> bool:
    digest = hashlib.sha256(" ".join(flags).encode())
    for file in [ROOT / ".clang-tidy", *with_headers(sources)]:
        digest.update(file.read_bytes())
    unit, stamp = build / "tidy" / f"{name}.cpp", build / "tidy" / f"{name}.passed"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return True

    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    ours = f"^{re.escape(str(ROOT))}/({'|'.join(FOLDERS)})/"
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"--header-filter={ours}"]
    # GCC 12's stable_sort uses what it has deprecated.
    command = [TIDY, *options, str(unit), "--", "-fPIC", "-Wno-deprecated-declarations", f"-I{ROOT}", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.write_text(digest.hexdigest())
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    sources: dict[str, list[Path]] = defaultdict(list)
    flags: dict[str, list[str]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in sources_of(Path(entry["file"])):
            parts = file.parent.relative_to(ROOT).parts
            # Most of these folders hold a single test.
            name = "-".join(parts[:2] if parts[:2] == ("tests", "analysis") else parts)
            sources[name].append(file)
            flags[name] += [flag for flag in flags_of(entry["command"]) if flag not in flags[name]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: check(build, name, sorted(sources[name]), flags[name]), sources))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} folders are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
