"""Macros and helpers that a kernel takes from other files."""

import json
import shutil
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[1] / "data"


@pytest.fixture
def folder(user):
    user.replay()
    return Path(shutil.copytree(DATA / "macros", user.home / "macros"))


def run(user, *arguments):
    return user.run(*arguments, "--target", "sm_80", "--up-to", "source", "--python", user.python).stdout


def test_a_macro_has_its_hints_and_its_share_of_the_code(user, folder):
    report = json.loads(run(user, "inspect", folder / "norm.py", "--json"))
    (other,) = report["other_files"]
    assert other["file"] == str(folder / "pieces.py")
    hints = {hint["line"]: hint["label"] for hint in other["hints"]}
    assert (hints[6], hints[8]) == ("f32[4, 1024] fragment 16 KiB, 32/thread", "4x1024 in parallel, 32/thread")
    (cuda,) = [listing for listing in report["kernels"][0]["listings"] if listing["kind"] == "cuda"]
    lines = list(zip(cuda["text"].split("\n"), cuda["source_lines"], other["source_lines"]["cuda"]))
    # Vectorising rebuilds the statement of the second loop, which must not fall to the loop's own line.
    assert {(call, own) for text, call, own in lines if "rsqrtf" in text} == {(16, 12)}
    assert {(call, own) for text, call, own in lines if "AllReduce" in text} == {(16, 10)}
    assert {(call, own) for text, call, own in lines if "(Y + " in text} == {(17, None)}
    assert "pieces.py, as rms_norm uses it" in run(user, "inspect", folder / "norm.py")


def test_a_mistake_is_reported_and_suppressed_in_the_macros_file(user, folder):
    macros = folder / "pieces.py"
    macros.write_text(macros.read_text().replace("W[j]", "W[j + 1]"))
    (line,) = run(user, "check", folder).splitlines()
    assert line.startswith("macros/pieces.py:12:9: warning TL007: ")
    assert line.endswith("[macros/norm.py:16: called from here]")
    macros.write_text(macros.read_text().replace("W[j + 1]", "W[j + 1]  # tilescope: ignore[TL007]"))
    assert run(user, "check", folder) == ""


def test_dynamic_sizes_take_the_values_of_the_largest_launch(user, folder):
    (kernel,) = json.loads(run(user, "inspect", folder / "norm.py", "--json"))["kernels"]
    assert (kernel["dynamic_sizes"], kernel["launches"][0]["grid"]) == ({}, ["(M + 3) // 4", 1, 1])
    report = json.loads(run(user, "inspect", folder / "norm.py", "--json", "--dry-run"))
    (launched,) = report["kernels"]
    assert (launched["dynamic_sizes"], launched["launches"][0]["grid"]) == ({"M": 4001}, [1001, 1, 1])
    assert "f16[M=4001, 1024] global 7.81 MiB" in [hint["label"] for hint in report["hints"]]
    assert launched["listings"] == kernel["listings"]


def test_a_triton_helper_has_the_shapes_of_its_caller(user, folder):
    imports = "import triton\nimport triton.language as tl\n"
    (folder / "helpers.py").write_text(imports + "@triton.jit\ndef twice(x):\n    y = x + x\n    return y\n")
    (folder / "k.py").write_text(
        imports + 'from helpers import twice\n# <typecheck> p=MockTensor((64,), dtype="float16")\n'
        "@triton.jit\ndef k(p):\n    at = p + tl.arange(0, 64)\n    tl.store(at, twice(tl.load(at)))\n"
    )
    output = user.run("inspect", folder / "k.py", "--json", "--target", "sm_80", "--python", user.python).stdout
    (other,) = json.loads(output)["other_files"]
    assert [(hint["line"], hint["label"][:7]) for hint in other["hints"]] == [(5, "f16[64]")]
    assert 5 in other["source_lines"]["sass"]


def test_naming_the_macros_checks_their_kernels(user, folder):
    (folder / "tilescope.toml").write_text("")
    pieces = folder / "pieces.py"
    pieces.write_text(pieces.read_text().replace("W[j]", "W[j + 1]"))
    assert "pieces.py:12:9: warning TL007" in run(user, "check", pieces)


def test_failures_are_not_repeated(user, folder):
    (folder / "k.py").write_text((DATA / "cases/layout_not_found_awkward_shape.py").read_text())
    (folder / "timed.py").write_text(
        "import time, triton\n@triton.jit\ndef k(x):\n    pass\ntime.time()\nk[(1,)](1 / open('absent').tell())\n"
    )
    user.python.write_text(user.python.read_text().replace("exec ", f"echo >> '{folder}/../started'; exec "))
    outputs, starts = [], []
    for shell_level in ("1", "2"):
        user.environment["SHLVL"] = shell_level
        outputs.append(run(user, "check", folder / "k.py", folder / "timed.py"))
        starts.append((folder.parent / "started").read_text())
    assert ("TL021" in outputs[0], "absent" in outputs[0]) == (True, True)
    assert (outputs[1], starts[1]) == (outputs[0], starts[0])


def test_naming_the_macros_checks_a_kernel_behind_a_plain_function(user, folder):
    (folder / "tilescope.toml").write_text("")
    imports = "import triton\nimport triton.language as tl\n"
    (folder / "low.py").write_text(imports + "@triton.jit\ndef twice(x):\n    return x + x\n")
    (folder / "middle.py").write_text("from low import twice\ndef chosen():\n    return twice\n")
    kernel = "from middle import chosen\nf = chosen()\n@triton.jit\ndef k(p):\n    tl.store(p, f(1))\n"
    (folder / "k.py").write_text(imports + kernel)
    reports = json.loads(user.run("check", folder / "low.py", "--static", "--json").stdout)
    assert [Path(report["file"]).name for report in reports] == ["low.py", "k.py"]


def test_a_missing_header_is_not_sought_again_until_it_is_there(user, folder):
    (folder / "k.cu").write_text('#include "size.h"\n__global__ void k(int* p) { *p = N; }\n')
    python = folder.parent / "counting"
    python.write_text(f"#!/bin/sh\necho >> '{folder}/../started'\nexec '{sys.executable}' \"$@\"\n")
    python.chmod(0o755)
    user.python = python
    assert ["size.h not found" in run(user, "check", folder / "k.cu") for _ in range(2)] == [True, True]
    assert (folder.parent / "started").read_text() == "\n"
    (folder / "size.h").write_text("#define N 1\n")
    assert run(user, "check", folder / "k.cu") == ""
