"""Which variants are right, on the simulator and on a driver that is imitated over it."""

import json
import shutil
import signal
import time

import pytest

from tests.gpu import machines
from tests.sweep.sweeping import DATA, columns, sweep

SIMULATED = "--on", "simulator"


def copy_of(user, name):
    """TileLang's tuner leaves a log in the script's folder."""
    return shutil.copy(DATA / name, user.home / "work")


def test_a_variant_with_other_outputs_is_wrong_and_twins_share_their_result(user):
    found = sweep(user, DATA / "rows.py", "--over", "tile=48,64 unused=0,1", *SIMULATED)
    assert columns(found, "result", "same_as", "kept") == [
        ("right", None, True),
        ("right", 0, False),
        ("wrong", None, False),
        ("wrong", 2, False),
    ]
    assert found[2]["reason"].endswith("its result in 16 elements") and found[0]["seconds"] is None


@pytest.mark.parametrize("sizes", ["192,176", "176,192"])
def test_variants_with_the_same_code_but_other_run_time_values_are_each_run(user, sizes):
    found = sweep(user, DATA / "scale.py", "--kernel", "tuned", "--over", f"size={sizes}", *SIMULATED)
    assert sorted(columns(found, "size", "result", "same_as")) == [("176", "wrong", None), ("192", "right", None)]


def test_an_eager_kernels_scalar_is_given_at_the_launch(user):
    found = sweep(user, DATA / "eager.py", "--over", "step=64,32", *SIMULATED)
    assert columns(found, "result", "same_as") == [("right", None), ("wrong", None)]


def test_an_argument_that_was_worked_out_for_another_tile_is_no_verdict(user):
    script = user.home / "work/eager.py"
    script.write_text((DATA / "eager.py").read_text().replace("(x, 4, 64, tile)", "(x, 256 // tile, tile, tile)"))
    found = sweep(user, script, "--over", "tile=64,32", *SIMULATED, status=3)
    assert columns(found, "result", "kept") == [("right", True), ("unknown", False)]
    assert found[1]["reason"].startswith("The script works out blocks, step from")


def test_the_grid_follows_a_variable_and_a_stray_access_is_wrong(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "by_variable", "--over", "TILE=32,128,48", *SIMULATED)
    assert columns(found, "status", "result") == [("compiled", "right"), ("compiled", "wrong"), ("refused", None)]
    assert found[1]["reason"].startswith("RN001: Out of bounds")


def test_a_grid_that_cannot_follow_is_no_verdict(user):
    found = sweep(user, DATA / "scale.py", "--kernel", "by_number", "--over", "TILE=32,64", *SIMULATED, status=3)
    assert columns(found, "result", "kept") == [("unknown", False), ("right", True)]


def test_a_tensor_that_was_sized_for_another_tile_is_no_verdict(user):
    script = user.home / "work/partial_sums.py"
    sized = "    tile = 64\n    blocks = 192 // tile\n    parts = torch.zeros(blocks, device='cuda')\n"
    text = (DATA / "partial_sums.py").read_text().replace("parts, 32)", "parts, tile)")
    script.write_text(text.replace("    partial_sums[", sized + "    partial_sums["))
    found = sweep(user, script, "--over", "TILE=32,64", *SIMULATED, status=3)
    assert columns(found, "result", "kept") == [("unknown", False), ("right", True)]
    assert found[0]["reason"].startswith("The script works out sums from the values that it had. With that: RN001")


@pytest.mark.parametrize(
    ("script", "kernel", "count"),
    [("scale.py", "tuned", 6), ("tuners.py", "held", 2), ("tuners.py", "plain", 2), ("searched.py", "double", 2)],
)
def test_configurations_are_tried_and_the_scripts_own_check_still_holds(user, script, kernel, count):
    assert columns(sweep(user, copy_of(user, script), "--kernel", kernel, *SIMULATED), "result") == [("right",)] * count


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


@pytest.mark.parametrize("kernel", ["checked", "unchecked"])
def test_a_kernel_that_only_its_tuner_launches_gets_the_tuners_inputs(user, kernel):
    found = sweep(user, copy_of(user, "only_tuned.py"), "--kernel", kernel, *SIMULATED)
    assert columns(found, "tile", "result") == [("32", "right"), ("64", "wrong")]


def test_the_reference_is_the_tuners_own_whatever_the_order_of_the_values(user):
    found = sweep(user, copy_of(user, "only_tuned.py"), "--kernel", "checked", "--over", "tile=128,48", *SIMULATED)
    assert columns(found, "result") == [("wrong",), ("right",)]


def test_a_tuners_check_vouches_for_the_reference(user):
    script = user.home / "work/only_tuned.py"
    script.write_text((DATA / "only_tuned.py").read_text().replace("lambda x: x + 1", "lambda x: x + 2"))
    found = sweep(user, script, "--kernel", "checked", *SIMULATED, status=3)
    assert columns(found, "result") == [("unknown",)] * 2 and "The script fails by itself" in found[1]["reason"]


def test_an_error_of_the_scripts_own_launch_is_not_the_variants(user):
    script = user.home / "work/scale.py"
    text = (DATA / "scale.py").read_text().partition("    by_number[")[0]
    script.write_text(text.replace('device="cuda"), 64', 'device="cuda"), 128').replace("* 2)", "* TILE)"))
    found = sweep(user, script, "--kernel", "by_variable", "--over", "TILE=128,32", *SIMULATED, status=3)
    assert columns(found, "result") == [("wrong",), ("unknown",)]
    assert found[1]["reason"].startswith("The script's own launch, which this is compared with, has an error. RN001")


def test_the_simulator_counts_the_bank_conflicts_that_no_compile_tells(user):
    found = sweep(user, DATA / "strided.cu", "--over", "STRIDE=1,2,32,33", *SIMULATED)
    assert columns(found, "bank_conflict_degree") == [(1,), (2,), (32,), (1,)]


@pytest.mark.parametrize(("edited", "tried"), [(None, [32, 64]), ("data.txt", [8, 16, 32, 64])])
def test_interrupted_runs_go_on_unless_an_input_has_changed(user, edited, tried):
    script, log = user.home / "work/pausing.py", user.home / "work/tried.txt"
    script.write_text((DATA / "pausing.py").read_text())
    for name in ("data.txt", "pause"):
        script.with_name(name).write_text("1")
    options = "--over", "TILE=8,16,32,64", "--set", "x=MockTensor((128,))", *SIMULATED
    process = user.start("sweep", script, "--json", "--python", user.python, "--target", "A100", *options)
    while process.poll() is None and not script.with_name("paused").exists():
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert len(json.loads(process.communicate()[0])["variants"]) == 4 and process.returncode == 3
    assert list((user.home / "tmp").glob("tilescope-*")) == []

    script.with_name("pause").unlink()
    if edited:
        script.with_name(edited).write_text("2")
    for expected in (tried, [8, 16, 32, 64]):  # one that has ended leaves nothing to go on from
        log.unlink()
        assert columns(sweep(user, script, *options), "result") == [("right",)] * 4
        assert sorted({int(word) for word in log.read_text().split()} - {128}) == expected


@pytest.mark.parametrize(
    ("call", "results"), [("1", [("96", "right"), ("96", "wrong")]), ("2", [("128", "wrong"), ("128", "right")])]
)
def test_variants_are_tried_at_the_call_that_they_were_compiled_for(user, call, results):
    script = user.home / "work/rows.py"
    script.write_text((DATA / "rows.py").read_text() + '    row_sums(16, 128)(torch.ones(16, 128, device="cuda"))\n')
    assert (
        columns(sweep(user, script, "--over", "tile=48,64", "--call", call, *SIMULATED), "width", "result") == results
    )


def test_a_call_that_the_script_does_not_make_is_not_checked(user):
    options = "--kernel", "by_variable", "--over", "TILE=32", "--set", "x=MockTensor((256,))"
    (found,) = sweep(user, DATA / "scale.py", *options, *SIMULATED, status=3)
    assert found["result"] == "unknown" and found["reason"].endswith("other arguments, such as x=float32[192]")


def test_partial_sums_are_not_called_wrong(user):
    found = sweep(user, DATA / "partial_sums.py", "--over", "TILE=32,64,128", *SIMULATED, status=3)
    assert columns(found, "result", "kept") == [("right", True), ("unknown", True), ("wrong", False)]
    assert "have the same sum" in found[1]["reason"]


@pytest.mark.parametrize(("kernel", "result"), [("split_k", "unknown"), ("softmax", "wrong"), ("flip", "wrong")])
def test_a_split_k_workspace_is_told_from_mistakes_that_keep_their_sums(user, kernel, result):
    options = "--kernel", kernel, "--over", "TILE=32,16", *SIMULATED
    found = sweep(user, DATA / "same_sums.py", *options, status=3 if result == "unknown" else 0)
    assert columns(found, "result", "kept") == [("right", True), (result, result == "unknown")]
    assert ("have the same sum" in found[1]["reason"]) == (result == "unknown")


def test_a_library_is_swept_through_its_test(user):
    (user.home / "work/pyproject.toml").write_text("")
    (user.home / "work/rows.py").write_text((DATA / "rows.py").read_text().partition("if __name__")[0])
    (user.home / "work/conftest.py").write_text(
        "def pytest_collection_modifyitems(items):\n    assert len(items) == 2\n"
    )
    (user.home / "work/test_rows.py").write_text("""import pytest, torch
from rows import row_sums

@pytest.mark.parametrize("width", [96, 64], ids="w [{}]".format)
def test_sums(width):
    assert row_sums(8, width)(torch.ones(8, width, device="cuda")).sum().item() == 768
""")
    found = sweep(user, user.home / "work/rows.py", "--over", "tile=48,64", *SIMULATED)
    assert columns(found, "rows", "result") == [("8", "right"), ("8", "wrong")]


def test_the_script_of_a_stored_dry_run_is_the_one_that_is_run(user):
    (user.home / "work/scale.py").write_text((DATA / "scale.py").read_text().partition("if __name__")[0])
    driver = user.home / "work/driver.py"
    driver.write_text(
        "from scale import *\ntile = 32\nby_variable[(64 // tile,)](torch.ones(64, device='cuda'), tile)\n"
    )
    words = user.home / "work/scale.py", "--kernel", "by_variable"
    assert user.run("inspect", *words, "--test", driver, "--python", user.python, "--target", "A100").returncode == 0
    assert columns(sweep(user, *words, "--over", "TILE=16", *SIMULATED), "result") == [("right",)]


def test_a_cuda_program_says_itself_whether_it_is_right(user):
    found = sweep(user, DATA / "fill.cu", "--over", "THREADS=32,64", *SIMULATED)
    assert columns(found, "result") == [("right",), ("wrong",)]


def test_a_gpu_times_those_that_are_right(user):
    machines.pretend(user)
    machines.compile_for_real(user)
    options = "--kernel", "by_variable", "--over", "TILE=32,64 target=H100,A100", "--on", "gpu"
    found = sweep(user, DATA / "scale.py", *options, status=3)
    assert columns(found, "result", "gpu") == [("right", "NVIDIA H100 80GB HBM3"), ("unknown", None)] * 2
    assert found[0]["seconds"] > found[2]["seconds"] > 0 and "No GPU here runs sm_80" in found[1]["reason"]
