"""A small library with a src layout, whose kernels are called only from its tests."""

import json
import shutil
from pathlib import Path

import pytest

LIBRARY = Path(__file__).resolve().parents[1] / "data/library"
ROWS = "src/shelf/kernels/rows.py"


@pytest.fixture
def shelf(user):
    user.replay()
    return Path(shutil.copytree(LIBRARY, user.home / "shelf"))


def reports(user, path, *options):
    result = user.run("check", path, "--json", "--up-to", "source", "--python", user.python, *options)
    found = json.loads(result.stdout)
    return {kernel["name"]: {**kernel, "said": each["diagnostics"]} for each in found for kernel in each["kernels"]}


@pytest.mark.parametrize(
    ("words", "gradient"),
    [
        ("8", 'MockTensor((8, 256), dtype="float32")'),
        ("512 checkpoint", 'MockTensor((512, 256), dtype="float32")'),
        ("512 checkpoint autocast", 'MockTensor((512, 256), dtype="bfloat16")'),
    ],
)
def test_a_backward_pass_reaches_the_first_layer(user, words, gradient):
    user.replay()
    kernel = reports(user, LIBRARY.parent / "kernels/two_layers.py", "--dry-run", "--args", words)["first_backward"]
    assert (kernel["status"], kernel["arguments"]["gradient"]) == ("compiled", gradient)


def test_a_descriptors_default_padding_is_not_taken_for_a_secret(user):
    user.replay()
    script = user.home / "work/copying.py"
    script.write_text("""import torch, triton
from triton.tools.tensor_descriptor import TensorDescriptor

@triton.jit
def double(rows):
    rows.store([0, 0], rows.load([0, 0]) * 2)

double[(1,)](TensorDescriptor.from_tensor(torch.ones(16, 32, device="cuda"), [16, 32]))
""")
    assert reports(user, script, "--target", "H100")["double"]["status"] == "compiled"


def test_arguments_come_from_the_tests(user, shelf):
    (shelf / "tilescope.toml").write_text('env = { SHELF_FACTOR = "7" }\nexclude = ["mapped*"]\n')
    kernels = reports(user, shelf)
    scale = kernels["scale_rows"]
    assert scale["status"] == "compiled"
    assert scale["arguments"]["rows"] == 'MockTensor((4595, 1024), dtype="float32", strides=(2048, 1), offset=1)'
    assert scale["calls"][0]["source"] == "checks/rows_test.py::test_scale[4096-1024-499]"
    assert 1 < len(scale["calls"]) < 12  # of 1,500 cases
    assert "7.0" in scale["listings"][0]["text"]
    assert "%rows: !tt.ptr<f32>, " in scale["listings"][0]["text"]  # with no promise of alignment
    assert kernels["shift_rows"]["arguments"]["WIDTH"] == "256"
    assert kernels["clear_rows"]["arguments"]["WIDTH"] == "64"  # launched only if another kernel has counted some
    assert kernels["clear_quickly"]["arguments"]["HALF"] == "32"  # of a back end that no test names
    assert kernels["backward_rows"]["arguments"]["WIDTH"] == "32"  # the tuner's best, after a gradient of small data
    assert "No test or script of the project leads to it" in kernels["never_called"]["reason"]
    assert "is installed, and the project asks for triton==3.1.0" in kernels["too_new"]["reason"]
    assert [each["severity"] for each in kernels["odd_rows"]["said"]] == ["note"]

    # Neither another checkout nor an edit of device code calls for another run.
    copy = Path(shutil.copytree(shelf, user.home / "copy"))
    (copy / ROWS).write_text((copy / ROWS).read_text().replace("+ 1)", "+ 2)"))
    inodes = [file.stat().st_ino for file in (user.home / "cache").rglob("calls-*")]
    assert reports(user, copy / ROWS)["scale_rows"]["calls"] == scale["calls"]
    assert [file.stat().st_ino for file in (user.home / "cache").rglob("calls-*")] == inodes != []

    test = copy / "checks/rows_test.py"
    test.write_text(test.read_text().replace("512, 256", "512, 128"))
    assert reports(user, copy / ROWS)["shift_rows"]["arguments"]["WIDTH"] == "128"


def test_the_search_can_be_turned_off_and_tests_be_named(user, shelf):
    (shelf / "tilescope.toml").write_text("tests = []\n")
    assert reports(user, shelf / ROWS)["shift_rows"]["status"] == "static"
    kernels = reports(user, shelf / ROWS, "--test", shelf / "checks/*_test.py::test_sh*")
    assert (kernels["shift_rows"]["status"], kernels["scale_rows"]["status"]) == ("compiled", "static")


def test_dialects_can_be_mixed_and_functions_be_passed(user, shelf):
    kernels = reports(user, shelf / "src/shelf/kernels/mapped.py")
    assert kernels["mapped"]["arguments"] == {"size": "64", "function": "shelf.functions.Double.of"}
    assert [kernel["status"] for kernel in kernels.values()] == ["compiled"] * 2


def test_a_broken_conftest_is_named(user, shelf):
    (shelf / "checks/conftest.py").write_text("raise OSError('no data set')\n")
    assert "no data set" in reports(user, shelf / ROWS)["shift_rows"]["reason"]


def test_kernels_are_listed_with_their_callers(user, shelf):
    (shelf / "tilescope.toml").write_text('exclude = ["**/_ascend", "future.py", "counts*", "tuned*", "mapped*"]\n')
    listed = json.loads(user.run("kernels", shelf, "--json").stdout)["kernels"]
    callers = {each["name"]: [caller.partition("::")[2] for caller in each["callers"]] for each in listed}
    assert callers.keys() == {"scale_rows", "shift_rows", "never_called"}
    assert ("test_scale" in callers["scale_rows"], callers["never_called"]) == (True, [])


def test_tests_that_cannot_be_run_are_no_clean_result(user, shelf):
    result = user.run("check", shelf / ROWS, "--python", shelf / "absent")
    assert (result.returncode, "TS007" in result.stdout) == (2, True)


def test_a_case_that_is_to_fail_gives_no_arguments(user, shelf):
    (shelf / "checks/rows_test.py").write_text(
        "import pytest, shelf, torch\n"
        "@pytest.mark.parametrize('n', [64, 128, pytest.param(1000, marks=pytest.mark.xfail)])\n"
        "def test_shift(n):\n    shelf.shift(torch.empty(4, n, device='cuda'))\n"
    )
    assert reports(user, shelf / ROWS)["shift_rows"]["arguments"]["WIDTH"] == "128"
    assert "for --call N: 1." in user.run("check", shelf / ROWS, "--up-to", "source", "--python", user.python).stderr


def test_strict_passes_another_maker_but_no_unchecked_limit(user, shelf):
    options = ["--strict", "--up-to", "source", "--python", user.python]
    assert user.run("check", shelf / "src/shelf/_ascend", *options).returncode == 0
    assert user.run("check", shelf / ROWS, *options).returncode == 0
    (shelf / "tilescope.toml").write_text("[limits]\nregisters = 4\n")
    result = user.run("check", shelf / ROWS, *options)
    assert (result.returncode, "Not checked: the project's limits" in result.stderr) == (1, True)
