"""The commands that `nvcc -ptx` would run, as `--dryrun` prints them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from dataclasses import dataclass


@dataclass(frozen=True)
class Steps:
    #: What nvcc adds to the environment.
    variables: dict[str, str]
    #: Both end with the input, `-o` and the output.
    preprocess: list[str]
    cicc: list[str]
    #: ptxas checks the PTX of some targets.
    checks: list[list[str]]


def read(printed: str) -> Steps | None:
    """None unless the preprocessor runs once and then cicc, which reads nothing else, and no word needs a shell."""
    variables, lines = {}, []
    for line in printed.splitlines():
        if assignment := re.fullmatch(r"#\$ (\w+)=(.*)", line):
            variables[assignment[1]] = assignment[2]
        elif line.startswith("#$ "):
            lines.append(line[3:].replace('"$CICC_PATH/', f'"{variables.get("CICC_PATH")}/', 1))
    if any(re.search(r"[$`\\]", line) or re.search(r"[*?~<>|;&(){\[#]", re.sub('"[^"]*"', "", line)) for line in lines):
        return None
    try:
        preprocess, (program, *words), *checks = map(shlex.split, lines)
    except ValueError:
        return None
    cicc = shutil.which(program, path=variables.get("PATH")) or ""
    is_usual = "-E" in preprocess and os.path.basename(cicc) == "cicc" and all(each[0] == "ptxas" for each in checks)
    if not is_usual or words[-3:-1] != [preprocess[-1], "-o"] or preprocess[-2] != "-o" or "-show-src" in words:
        return None
    return Steps(variables, preprocess, [cicc, *words], checks)
