"""What a sweep says with no run."""

import csv
import io
import json
import shutil
import signal
import sys
import time

import pytest

from tests.conftest import ROOT
from tests.sweep.sweeping import DATA, columns, sweep

GEMM = ROOT / "examples/gemm.py"


@pytest.fixture(autouse=True)
def replayed(user):
    user.replay()


def test_the_figures_are_those_of_inspect_and_a_repeat_needs_no_python(user):
    options = "--over", "bm=64,256", "--over", "stages=2..6+4", "--set", "bn=256"
    found = sweep(user, GEMM, *options)
    assert columns(found, "bm", "stages", "status", "kept") == [
        ("64", "2", "compiled", True),
        ("64", "6", "refused", False),
        ("256", "2", "compiled", False),
        ("256", "6", "refused", False),
    ]
    assert found[1]["reason"].startswith("TL010: Needs at least 245,760 bytes")
    assert found[2]["launches"][0]["spill_bytes"] > 1000 and found[2]["diagnostics"][0]["code"] == "TL012"
    words = "inspect", GEMM, "--json", "--python", user.python, "--target", "A100", "--no-cache"
    (inspected,) = json.loads(user.run(*words, "--set", "bm=64 bn=256 stages=2").stdout)["kernels"]
    assert (found[0]["launches"], found[0]["arguments"]) == (inspected["launches"], inspected["arguments"])
    assert found[0]["bank_conflict_degree"] == max(each["bank_conflict_degree"] or 0 for each in inspected["accesses"])

    user.python.write_text("#!/bin/sh\nexit 9\n")
    assert sweep(user, GEMM, *options) == found


def test_targets_are_an_axis_also_for_a_call_that_a_dry_run_saw(user):
    script = user.home / "work/rows.py"
    script.write_text((DATA / "rows.py").read_text().replace("(16, 96)(x)", "(*map(int, x.T.T.size()))(x)"))
    found = sweep(user, script, "--over", "target=sm_80,H100 tile=32")
    assert columns(found, "target", "width", "status") == [("sm_80", "96", "compiled"), ("H100", "96", "compiled")]
    assert [each["launches"][0]["shared_limit"] for each in found] == [166912, 232448]


@pytest.mark.parametrize(
    ("script", "kernel", "listed"),
    [
        ("tuners.py", "decorated", ['{"tile": 32}', '{"tile": 64}', '{"tile": 128}']),
        ("tuners.py", "held", ['{"tile": 64, "threads": 32}', '{"tile": 64, "threads": 64}']),
        ("tuners.py", "plain", ['{"tile": 32}', '{"tile": 64}']),
        ("searched.py", "double", ['{"tile": 64}', '{"tile": 32}']),
        (
            "scale.py",
            "tuned",
            [
                f'triton.Config({{"TILE": {tile}}}, num_warps={warps}, num_stages=3, num_ctas=1)'
                for tile in (32, 64, 128)
                for warps in (1, 2)
            ],
        ),
    ],
)
def test_autotune_configurations_come_back_in_their_own_syntax(user, script, kernel, listed):
    words = "--kernel", kernel, "--format", "autotune", "--python", user.python, "--target", "A100"
    result = user.run("sweep", DATA / script, *words)
    assert result.stdout.splitlines() == ["configs = [", *(f"    {each}," for each in listed), "]"], result.stderr


def test_an_axis_overrides_the_configurations(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "tuned", "--autotune", "--over", "num_warps=4 num_stages=1,2")
    assert columns(found, "TILE", "num_stages", "same_as") == [
        (tile, stages, twin)
        for first, tile in enumerate(("32", "64", "128"))
        for stages, twin in (("1", None), ("2", 2 * first))
    ]
    assert [each["launches"][0]["grid"][0] for each in found[::2]] == [6, 3, 2]


@pytest.mark.parametrize(
    ("script", "options", "listed"),
    [
        (
            "hooked.py",
            ["--over", "TILE=256"],
            'triton.Config({"TILE": 256}, num_warps=2, num_stages=1, num_ctas=1, pre_hook=zero)',
        ),
        ("rows.py", ["--over", "unused=bfloat16"], '{"unused": T.bfloat16}'),
        ("rows.py", ["--over", "tile=48", "--set", "unused=3 rows=8"], '{"tile": 48, "unused": 3}'),
    ],
)
def test_the_pruned_list_has_all_that_a_variant_was_compiled_with(user, script, options, listed):
    result = user.run(
        "sweep", DATA / script, *options, "--format", "autotune", "--python", user.python, "--target", "A100"
    )
    assert result.stdout == f"configs = [\n    {listed},\n]\n", result.stderr


def test_the_pruned_list_says_which_hook_it_cannot_write(user):
    script = user.home / "work/hooked.py"
    script.write_text((DATA / "hooked.py").read_text().replace("pre_hook=zero", "pre_hook=lambda given: zero(given)"))
    result = user.run("sweep", script, "--over", "TILE=256", "--format", "autotune", "--python", user.python)
    assert "pre_hook=...),  # its hook has no name, so copy that by hand\n" in result.stdout, result.stderr


def test_a_call_that_overrules_its_tuner_keeps_its_own_values(user):
    script = user.home / "work/tuners.py"
    script.write_text((DATA / "tuners.py").read_text().replace("decorated(128)", "decorated(128, tile=16)"))
    assert columns(sweep(user, script, "--kernel", "decorated", "--over", "size=256"), "size", "tile") == [
        ("256", "16")
    ]


def test_a_grid_that_was_for_other_values_is_unknown(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "by_number", "--over", "TILE=32,64")
    assert [each["launches"][0]["grid"][0] for each in found] == ["?", 3]


@pytest.mark.parametrize(("call", "blocks"), [("1", [6, 3]), ("2", [20, 10])])
def test_a_grid_that_only_python_can_tell_follows_each_variant_of_its_own_call(user, call, blocks):
    script = user.home / "work/partial_sums.py"
    second = "    for x in (values, values.new_ones(640)):\n        partial_sums[grid_for(x)](x, parts, 32)\n"
    text = (DATA / "partial_sums.py").read_text().partition("    partial_sums[")[0]
    script.write_text("def grid_for(x):\n    return lambda meta: [len(x) // meta['TILE']]\n" + text + second)
    found = sweep(user, script, "--over", "TILE=32,64", "--call", call)
    assert [each["launches"][0]["grid"][0] for each in found] == blocks


def test_a_grid_of_cutile_follows_the_variable_that_its_launch_passes(user):
    script = user.home / "work/searched.py"
    launch = (
        "    for size in map(len, [' ' * 64]):\n        ct.launch(stream, (256 // size,), double, (values, size))\n"
    )
    script.write_text((DATA / "searched.py").read_text().partition("    found =")[0] + launch)
    assert [each["launches"][0]["grid"][0] for each in sweep(user, script, "--over", "tile=16,128")] == [16, 2]


def test_cuda_takes_macros(user):
    found = sweep(user, DATA / "fill.cu", "--over", "THREADS=32,96,2048")
    assert [each["status"] for each in found] == ["compiled", "compiled", "refused"]
    assert [each["launches"][0]["shared_bytes"] for each in found[:2]] == [128, 384]


def test_cute_takes_its_launchers_arguments(user):
    found = sweep(user, DATA / "cute_scale.py", "--over", "threads=32,64")
    assert [(each["status"], each["launches"][0]["block"][0]) for each in found] == [("compiled", 32), ("compiled", 64)]


def test_text_stays_text_in_a_spreadsheet(user):
    words = "--python", user.python, "--target", "A100", "--format", "csv"
    result = user.run("sweep", DATA / "rows.py", "--over", "unused=-len('a,\"b'),+1*2", *words)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [(row["unused"], row["status"], row["shared_bytes"]) for row in rows] == [
        ("'-len('a,\"b')", "compiled", "1024"),
        ("'+1*2", "compiled", "1024"),
    ]


def test_with_no_variant_that_works_it_fails(user):
    assert columns(sweep(user, GEMM, "--over", "stages=20,30", status=1), "status") == [("refused",)] * 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--over", "bm=1..101", "--over", "bn=1..100"], "That is 10,100 variants, and a sweep takes at most 10,000"),
        (["--over", "bm=1..999999999999"], "That is 999,999,999,999 variants"),
        (["--over", "block=1,2"], "gemm_relu has no parameter named block. It has: M, N, K, bm"),
        (["--over", "bm"], "is not NAME=VALUE"),
        (["--over", "bm=64,"], "neither a Python value nor a range"),
        (["--over", "bm=[64,128]"], "list its values with no brackets: bm=64,128"),
        (["--over", "bm=9..2"], "does not lead upwards"),
        (["--over", "bm=1", "--over", "bm=2"], "bm is given twice"),
        (["--over", "target=A100,Z9"], "Z9"),
        ([], "No autotune configurations of gemm_relu were found"),
        (["--over", "bm=64", "--on", "gpu"], "This machine has no GPU"),
        (["--over", "bm=64", "--on", "nowhere"], "No host is named 'nowhere'"),
    ],
)
def test_wrong_usage(user, words, message):
    user.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    result = user.run("sweep", GEMM, "--python", user.python, *words)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_an_interrupted_sweep_keeps_what_it_has_and_resumes(user):
    script = shutil.copy(DATA / "fill.cu", user.home / "work")
    options = "--over", "THREADS=1..24", "--target", "sm_80", "--python", sys.executable
    stored = user.home / "cache/tilescope/compiles"
    process = user.start("sweep", script, "--json", *options)
    while process.poll() is None and len(list(stored.glob("*"))) < 4:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    first = json.loads(process.communicate()[0])["variants"]
    assert (process.returncode, first[0]["status"], first[-1]["status"]) == (3, "compiled", "waiting")
    before = {path: path.stat().st_ino for path in stored.glob("*")}
    again = json.loads(user.run("sweep", script, "--json", *options).stdout)["variants"]
    assert {each["status"] for each in again} == {"compiled"}
    assert all(path.stat().st_ino == number for path, number in before.items() if path.exists())
