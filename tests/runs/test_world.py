"""What a script finds on the simulator, and the dialects that run there."""

import pytest
from running import DATA, ROOT, lines_with, run


def test_pytorch_seems_to_have_a_gpu(user):
    result, report = run(
        user, "--target", "A100", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest", DATA / "world.py"
    )
    assert (result.returncode, report["diagnostics"]) == (0, []), result.stdout + result.stderr
    assert "19 passed" in result.stdout
    assert "The times that they gave mean nothing" in result.stderr
    assert "Autotuners tried two" in result.stderr


def test_gluon_runs_and_a_nan_is_traced_to_its_line(user):
    result, report = run(user, DATA / "each.py", ROOT / "tests/data/kernels/gluon_copy.py", DATA / "makes_nan.py")
    assert result.returncode == 0
    assert [(each["kernel"], each["status"]) for each in report["launches"]] == [("doubled", "ran"), ("softmax", "ran")]
    (note,) = report["diagnostics"]
    assert (note["severity"], note["kind"]) == ("note", "not-finite")
    assert [note["line"]] == lines_with(DATA / "makes_nan.py", "# here")
    assert "reaches out[1, 0]" in note["message"]


def test_cute_dsl_is_incomplete(user):
    result, report = run(user, ROOT / "examples/cute_transpose.py")
    assert result.returncode == 3
    assert [each["message"] for each in report["diagnostics"]] == [
        "The simulator does not run CuTe DSL, so the script was stopped here"
    ]


@pytest.mark.parametrize(
    ("release", "script"),
    [("tilelang-0.1.9", "grid_drops_last_columns"), ("triton-3.3.1", "triton_store_without_mask")],
)
def test_the_oldest_compilers(user, release, script):
    user.environment["PYTHONPATH"] = str(ROOT / ".venv/compilers" / release)
    result, report = run(user, DATA / "each.py", DATA / f"{script}_fixed.py", DATA / f"{script}.py")
    assert [line for line in result.stdout.splitlines() if "failed:" in line] == [f"failed: {DATA / script}.py"], (
        result.stderr
    )
    assert {each["file"].rpartition("/")[2] for each in report["diagnostics"]} == {f"{script}.py"}
