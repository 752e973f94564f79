"""The launcher's work on a GPU, with a driver that is imitated over the simulator."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.gpu import machines
from tests.gpu.machines import DATA


@pytest.fixture
def script(user):
    machines.pretend(user)
    return shutil.copy(DATA / "in_place.py", user.home / "work")


def edit(path, old, new):
    with open(path, "r+") as file:
        text = file.read()
        assert old in text
        file.seek(0)
        file.truncate(file.write(text.replace(old, new)))


def test_a_benchmark_puts_its_inputs_back_and_counts_as_the_simulator_does(user, script):
    _, report = machines.run(user, "benchmark", "--kernel", "step", "--launch", "2", script)
    (launch,) = report["launches"]
    assert (report["script_exit_code"], launch["kernel"]) == (0, "step")
    user.python = sys.executable
    simulated = machines.run(user, "profile", "--on", "simulator", script)[1]["launches"][1]
    # Every sector of the gradients, and the weights both ways.
    assert launch["timing"]["bytes_per_second"] * launch["seconds"] == pytest.approx(4096 + 2 * 2048)
    assert simulated["distinct_bytes"] == 4096 + 2 * 2048
    flops = sum(line["flops"] for line in simulated["lines"])
    assert launch["timing"]["flops_per_second"] * launch["seconds"] == pytest.approx(flops) != 0


def test_a_run_lists_each_compile_and_gives_its_arguments_to_the_editor(user, script):
    result, report = machines.run(user, "run", script)
    assert [each["kernel"] for each in report["launches"]] == ["step", "step", "clear"]
    assert "Launches on NVIDIA H100 80GB HBM3: 3. Their accesses were not checked." in result.stderr
    step = json.loads(user.run("inspect", "--static", "--json", script).stdout)["kernels"][0]
    calls = [call["arguments"] for call in step["calls"] if call["origin"] == "dry-run"]
    assert [(each["count"], each["num_warps"], each["grid"]) for each in calls] == [
        ("256", "1", "(4,)"),
        ("512", "2", "(4,)"),
    ]


def test_with_no_counters_a_profile_has_stamps(user, script):
    result, report = machines.run(user, "profile", script)
    assert (report["exit_code"], [each["kernel"] for each in report["launches"]]) == (0, ["step", "clear"])
    assert "The GPU's counters cannot be read, so clock stamps were taken: ncu was not found." in result.stderr
    for launch in report["launches"]:
        assert launch["stamps"]["overhead"] > 0
        assert sum(line["time_share"] for line in launch["lines"]) == pytest.approx(1)


def test_a_revision_is_the_baseline(user, script):
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=user.home / "work", check=True)
    edit(script, "constexpr(1)", "constexpr(3)")
    edit(script, "TILE), 0.0)", "TILE), 1.0)")
    result, report = machines.run(user, "benchmark", "--baseline", "HEAD", script)
    found = [(each["baseline"]["verdict"], each["baseline"]["outputs"]) for each in report["launches"]]
    assert found == [("slower", "agree"), (found[1][0], "differ")]
    assert "error RN012: The outputs differ from the baseline's: gradients in 1,024 elements" in result.stderr


def test_other_inputs_are_no_verdict_on_the_outputs(user, script):
    old = shutil.copy(script, user.home / "old.py")
    edit(old, '"cuda") + 1', '"cuda") + 2')
    result, report = machines.run(user, "benchmark", "--kernel", "step", "--baseline", old, script)
    (launch,) = report["launches"]
    assert (launch["baseline"]["verdict"], launch["baseline"]["outputs"]) == ("no-difference", "unknown")
    assert (report["exit_code"], report["diagnostics"]) == (3, [])
    assert "other values of gradients" in result.stdout


def test_a_launch_that_is_not_there_is_named(user, script):
    result, _ = machines.run(user, "benchmark", "--kernel", "step", "--launch", "3", script)
    assert "There is no launch 3 of step. The script's launches are: step (2), clear (1)." in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("benchmark --on simulator", "need a GPU"),
        ("benchmark --baseline nowhere", "'nowhere' is neither a file nor a git revision here"),
        ("run --sanitize all --target sm_80", "are for the simulator"),
        ("benchmark --baseline  --kernel step", "It is empty"),
        ("run --sanitize leaks", "leaks not in"),
        ("run --sanitize all", "compute-sanitizer was not found"),
        ("profile --launch 0", "--launch"),
    ],
)
def test_wrong_usage(user, script, words, message):
    assert message in machines.run(user, *words.split(" "), script)[0].stderr


def test_without_a_gpu_nothing_is_timed(user):
    user.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert "That needs a GPU, and there is none" in machines.run(user, "benchmark", DATA / "in_place.py")[0].stderr


SCORES = """
import torch, triton, triton.language as tl

@triton.jit
def first(y):
    tl.store(y, 1.0)

@triton.jit
def masked(x, y):
    at = tl.arange(0, 128)
    tl.store(y + at, tl.where(at < 28, tl.load(x + at) * 1, -1e30))

@triton.jit
def beyond(y):
    at = tl.arange(0, 128)
    tl.store(y + at, at * 1.0)

x = torch.rand(128, device="cuda") + 1
first[(1,)](torch.zeros_like(x))
masked[(1,)](x, torch.zeros_like(x))
beyond[(1,)](torch.zeros_like(x)[:1])
"""


def test_no_mask_view_or_renamed_kernel_hides_a_difference(user, script):
    folder = user.home / "内核's"
    folder.mkdir()
    (folder / "old.py").write_text(SCORES)
    (folder / "new.py").write_text(SCORES.replace("first", "renamed").replace("* 1", "* -1"))
    result, report = machines.run(user, "benchmark", "--baseline", folder / "old.py", folder / "new.py")
    assert [each["baseline"] and each["baseline"]["outputs"] for each in report["launches"]] == [
        None,
        "differ",
        "differ",
    ]
    assert "y in 28 elements" in result.stderr and "the storage of y in 127 elements" in result.stderr
    assert all(each["timing"]["bytes_per_second"] for each in report["launches"])
