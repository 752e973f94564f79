"""Which variants are right, on the simulator and on a driver that is imitated over it."""

import sys

import pytest

from tests.gpu import machines
from tests.sweep.sweeping import DATA, columns, sweep

SIMULATED = "--on", "simulator"


def test_a_variant_with_other_outputs_is_wrong_and_twins_share_their_result(user):
    found = sweep(user, DATA / "rows.py", "--over", "tile=48,64 unused=0,1", *SIMULATED)
    assert columns(found, "result", "same_as", "kept") == [
        ("right", None, True),
        ("right", 0, False),
        ("wrong", None, False),
        ("wrong", 2, False),
    ]
    assert found[2]["reason"].endswith("its result in 16 elements") and found[0]["seconds"] is None


def test_the_grid_follows_a_variable_and_a_stray_access_is_wrong(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "by_variable", "--over", "TILE=32,128,48", *SIMULATED)
    assert columns(found, "status", "result") == [("compiled", "right"), ("compiled", "wrong"), ("refused", None)]
    assert found[1]["reason"].startswith("RN001: Out of bounds")


def test_a_grid_that_cannot_follow_is_no_verdict(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "by_number", "--over", "TILE=32,64", *SIMULATED, status=3)
    assert columns(found, "result", "kept") == [("unknown", True), ("right", True)]


@pytest.mark.parametrize(
    ("script", "kernel", "count"),
    [("scale.py", "tuned", 6), ("tuners.py", "held", 2), ("tuners.py", "plain", 2), ("searched.py", "double", 2)],
)
def test_configurations_are_tried_and_the_scripts_own_check_still_holds(user, script, kernel, count):
    assert columns(sweep(user, DATA / script, "--kernel", kernel, *SIMULATED), "result") == [("right",)] * count


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("== 192 * 8", "== 0", "The script fails by itself"),
        ("    by_variable[", "    raise OSError('no data')\n    by_variable[", "OSError: no data"),
        ("    by_variable[", "    if len(values) == 0: by_variable[", "The script fails before"),
    ],
)
def test_a_script_that_fails_vouches_for_nothing(user, old, new, reason):
    script = user.home / "work/scale.py"
    script.write_text((DATA / "scale.py").read_text().replace(old, new))
    options = "--kernel", "by_variable", "--over", "TILE=32", "--set", "x=MockTensor((192,))"
    (found,) = sweep(user, script, *options, *SIMULATED, status=3)
    assert found["result"] == "unknown" and reason in found["reason"]


def test_a_variant_that_ends_the_process_costs_only_itself(user):
    script = user.home / "work/scale.py"
    grid = "lambda meta: os._exit(7) if meta['TILE'] == 32 and 'launch.py' in START else (192 // meta['TILE'],)"
    text = (DATA / "scale.py").read_text().replace("by_number[(3,)]", f"by_number[{grid}]")
    script.write_text("import os\nSTART = open('/proc/self/cmdline').read()\n" + text)
    found = sweep(user, script, "--kernel", "by_number", "--over", "TILE=16,32,64", *SIMULATED, status=3)
    assert columns(found, "result") == [("right",), ("unknown",), ("right",)]


def test_a_library_is_swept_through_its_test(user):
    (user.home / "work/pyproject.toml").write_text("")
    (user.home / "work/rows.py").write_text((DATA / "rows.py").read_text().partition("if __name__")[0])
    test = "import torch\nfrom rows import row_sums\n\ndef test_sums():\n    x = torch.ones(8, 96, device='cuda')\n"
    (user.home / "work/test_rows.py").write_text(test + "    assert row_sums(8, 96)(x).sum().item() == 768\n")
    found = sweep(user, user.home / "work/rows.py", "--over", "tile=48,64", *SIMULATED)
    assert columns(found, "rows", "result") == [("8", "right"), ("8", "wrong")]


def test_a_cuda_program_says_itself_whether_it_is_right(user):
    found = sweep(user, DATA / "fill.cu", "--over", "THREADS=32,64", *SIMULATED)
    assert columns(found, "result") == [("right",), ("wrong",)]


def test_a_gpu_times_those_that_are_right(user):
    machines.pretend(user)
    launching = user.python
    commands = f'case $1 in -*) exec {sys.executable} "$@";; esac; exec {launching} "$@"'
    user.python = machines.write_program(user.home / "bin/either", commands)
    options = "--kernel", "by_variable", "--over", "TILE=32,64 target=H100,A100", "--on", "gpu"
    found = sweep(user, DATA / "scale.py", *options, status=3)
    assert columns(found, "result", "gpu") == [("right", "NVIDIA H100 80GB HBM3"), ("unknown", None)] * 2
    assert found[0]["seconds"] > found[2]["seconds"] > 0 and "No GPU here runs sm_80" in found[1]["reason"]
