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
    #: For a shell. It writes `cicc`'s input.
    preprocess: str
    #: It ends with the input, `-o` and the output.
    cicc: list[str]
    #: For a shell. ptxas checks the PTX of some targets.
    checks: list[str]

    @property
    def input(self) -> str:
        return self.cicc[-3]


def read(printed: str) -> Steps | None:
    """None unless it is one run of the preprocessor and one of cicc, which needs no more than that one's output."""
    variables, commands = {}, []
    for line in printed.splitlines():
        if assignment := re.fullmatch(r"#\$ (\w+)=(.*)", line):
            variables[assignment[1]] = assignment[2]
        elif line.startswith("#$ "):
            commands.append(line[3:])
    if len(commands) < 2 or " -E " not in commands[0] or not all(each.startswith("ptxas ") for each in commands[2:]):
        return None
    try:
        program, *words = shlex.split(commands[1])
    except ValueError:
        return None
    cicc = shutil.which(program.replace("$CICC_PATH", variables.get("CICC_PATH", "")), path=variables.get("PATH"))
    if not cicc or os.path.basename(cicc) != "cicc" or len(words) < 3 or words[-2] != "-o" or words[-3] not in commands[0]:
        return None
    if "-show-src" in words or any(re.search(r"[$`]", word) for word in words):
        return None
    return Steps(variables, commands[0], [cicc, *words], commands[2:])
