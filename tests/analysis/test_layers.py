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
        ("debugger/engine", "debugger/gdb/mi.h", False),
        ("debugger/debugpy", "debugger/gdb/mi.h", False),
        ("debugger/session", "app/cli/commands.h", False),
    ],
)
def test_only_lower_layers_can_be_included(tmp_path, layer, header, is_found):
    assert (ROOT / header).exists()
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    target = f"/tilescope_{Path(layer).name}.dir/"
    command = shlex.split(next(each["command"] for each in commands if target in each["command"].split(" -o ")[1]))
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


@pytest.mark.parametrize(
    ("pattern", "places"),
    [
        (r"QProcess[ *>;]|\bkill\(|\bfork\(", {"analysis/runtime/hosts/host"}),
        (r"waitFor(Finished|Started|ReadyRead)", {"analysis/runtime/hosts/host", "analysis/runtime/jobs/task"}),
        (
            r"waitUntil(Analysed|Settled)",
            {"analysis/runtime/workspace/workspace", "app/cli/inputs", "app/desktop/main"},
        ),
        (r"\bmi::", {"debugger/gdb"}),
        (r'name\(\) [=!]= "(tilelang|triton|cutile|cute|cuda|hip)"', {"analysis/dialects"}),
    ],
    ids=["processes", "waits", "blocking entries", "gdb's interface", "names of dialects"],
)
def test_each_is_kept_to_its_place(pattern, places):
    files = [file for top in ("analysis", "debugger", "widgets", "app") for file in (ROOT / top).rglob("*.[ch]*")]
    code = {str(file.relative_to(ROOT)): file.read_text() for file in files if file.suffix in (".cpp", ".h")}
    assert len(code) > 300
    users = [name for name, text in code.items() if re.search(pattern, re.sub("#include.*", "", text))]
    assert [name for name in users if not name.startswith(tuple(place + end for place in places for end in "./"))] == []
