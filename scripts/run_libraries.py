"""How many test files of real libraries pass their smallest cases on the simulator, unedited: ./dev run-libraries"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from coverage import LIBRARIES, fetch_library, install_packages

#: The test files, and those among them that are not about one operator's kernels in TileLang or Triton.
SUITES = {
    "TileKernels": ("tests/**/test_*.py", "^$"),
    "Liger-Kernel": (
        "test/transformers/test_*.py",
        "auto_model|monkey_patch|trainer|test_transformers|test_utils|flex_attention|cute|cutile",
    ),
}


def run(binary: str, name: str, pattern: str, scratch: Path) -> None:
    root, (wanted, others) = fetch_library(name, scratch), SUITES[name]
    files = [str(file.relative_to(root)) for file in sorted(root.glob(wanted)) if not re.search(others, file.name)]
    files = [file for file in files if re.search(pattern, file)]
    log, report = scratch / f"{name}.log", scratch / f"{name}.json"
    log.write_text("")
    paths = os.pathsep.join([install_packages(name, LIBRARIES[name].packages), str(Path(__file__).parent)])
    command = [binary, "run", "--on", "simulator", "--python", sys.executable, "--report", str(report), "-m", "pytest"]
    options = ["-p", "smallest_cases", "-q", "--tb=short", "-o", "addopts=", "--continue-on-collection-errors"]
    started = time.perf_counter()
    with open(scratch / f"{name}.txt", "wb") as output:
        environment = {**os.environ, "PYTHONPATH": paths, "SMALLEST_CASES_LOG": str(log)}
        subprocess.run(
            [*command, *options, *files], cwd=root, env=environment, stdout=output, stderr=output, check=False
        )

    ends = [json.loads(line) for line in log.read_text().splitlines()]
    result = json.loads(report.read_text())
    outcomes = {file: {end[1] for end in ends if end[0].startswith(file)} - {"skipped"} for file in files}
    passed = [file for file in files if outcomes[file] == {"passed"}]
    print(f"{name}: {len(passed)} of {len(files)} files pass, in {time.perf_counter() - started:.0f} s")
    print(f"  {sum(end[1] == 'passed' for end in ends)} cases pass, with {len(result['launches'])} launches in all")
    for test, outcome, _, reason in ends:
        if outcome == "failed" or not outcomes.get(test.partition("::")[0]):
            print(f"  {outcome} {test}: {' '.join(reason.split())[:240]}")
    for found in result["diagnostics"]:
        print(f"  {found['file']}:{found['line']}: {found['code']} {found['message']}")
        print(*(f"    {each['file']}:{each['line']}: {each['message']}" for each in found["related"]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(SUITES))
    parser.add_argument("--files", default="", help="a pattern that a test file's path must have")
    parser.add_argument("--keep", type=Path, help="a folder to unpack into, which keeps the output and the reports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.libraries or SUITES:
            run(options.binary, name, options.files, (options.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
