"""The build keeps the layers apart, and no folders include each other."""

import graphlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TILESCOPE_BINARY", ROOT / "build/bin/tilescope")).parents[1]


@pytest.mark.parametrize(
    ("layer", "header", "is_found"),
    [
        ("analysis/model", "analysis/base/shape.h", True),
        ("analysis/model", "analysis/dialects/dialects.h", False),
        ("analysis/checks", "analysis/evaluate/value.h", False),
        ("analysis/ide", "analysis/runtime/workspace/workspace.h", False),
        ("debugger", "app/cli/commands.h", False),
    ],
)
def test_only_lower_layers_can_be_included(tmp_path, layer, header, is_found):
    assert (ROOT / header).exists()
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    command = shlex.split(next(each["command"] for each in commands if each["file"].startswith(f"{ROOT}/{layer}/")))
    source = tmp_path / "a.cpp"
    source.write_text(f'#if __has_include("{header}")\nfound\n#endif\n')
    output = subprocess.check_output(["c++", "-E", "-P", *(word for word in command if word.startswith("-I")), source])
    assert (b"found" in output) == is_found


def test_no_folder_is_in_a_cycle():
    needs = {}
    for top in ("analysis", "debugger", "widgets", "app"):
        for file in [*(ROOT / top).rglob("*.h"), *(ROOT / top).rglob("*.cpp")]:
            included = re.findall(r'^#include "(.+)/[^/]+"', file.read_text(), re.MULTILINE)
            needs.setdefault(file.parent, set()).update(ROOT / folder for folder in included)
    for file in (ROOT / "probe").rglob("*.py"):
        for dots, name in re.findall(r"^ *from (\.+)(\w*)", file.read_text(), re.MULTILINE):
            place = file.parents[len(dots) - 1] / name
            needs.setdefault(file.parent, set()).add(place if place.is_dir() else place.parent)
    assert len(needs) > 40
    # A folder's own subfolders are part of it.
    others = {folder: {each for each in used if not each.is_relative_to(folder)} for folder, used in needs.items()}
    graphlib.TopologicalSorter(others).prepare()
