"""Other releases of the compilers: the oldest TileLang and Triton, and with ./dev test-compilers all of them."""

import importlib.util
import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INSTALLED = ROOT / ".venv/compilers"
OLDEST = ["tilelang-0.1.9", "triton-3.3.1"]
RELEASES = sorted(os.listdir(INSTALLED)) if "TILESCOPE_TEST_COMPILERS" in os.environ else OLDEST
#: A file, one of its buffers with its shape and line, and the release from which nothing is lacking.
KERNELS = {
    "tilelang": ("tests/data/kernels/scaled_gemm.py", "acc", [128, 128], 16, (0, 1, 14)),
    "triton": ("examples/triton_matmul.py", "total", [128, 128], 24, (3, 6)),
    "cutile": ("examples/cutile_matmul.py", "acc", [128, 128], 18, (1, 5)),
    "cute": ("tests/data/kernels/cute_scale.py", "value", [], 11, (4, 7)),
}


def report_of(user, release, *arguments):
    folder = INSTALLED / release
    assert folder.is_dir()
    user.environment["PYTHONPATH"] = f"{folder}:{folder}/nvidia_cutlass_dsl/dsl_packages"
    user.replay()
    return json.loads(user.run(*arguments, "--json", "--target", "sm_80", "--python", user.python).stdout)


@pytest.mark.parametrize("release", RELEASES)
def test_it_gives_shapes_listings_and_resources(user, release):
    dialect, version = release.split("-")
    file, name, shape, line, complete = KERNELS[dialect]
    report = report_of(user, release, "inspect", ROOT / file, "--dry-run")
    (kernel,) = report["kernels"]
    assert kernel["status"] == "compiled", kernel["reason"]
    assert (name, shape, line) in [(each["name"], each["shape"], each["line"]) for each in kernel["buffers"]]
    assert {"ptx", "sass"} < {listing["kind"] for listing in kernel["listings"]}
    assert kernel["launches"][0]["registers"] > 0
    said = [each["message"] for each in report["diagnostics"] if each["code"] != "TS014"]
    if tuple(map(int, version.split("."))) < complete:
        (lack,) = said
        assert f"{version} cannot" in lack
    else:
        assert said == []


def test_a_compiler_built_from_source_is_not_taken_for_the_users_code(user):
    checkout = user.home / "checkout"
    checkout.mkdir()
    (checkout / "triton").symlink_to(Path(importlib.util.find_spec("triton").origin).parent)
    user.environment["PYTHONPATH"] = str(checkout)
    options = "--dry-run", "--up-to", "ptx", "--json", "--target", "sm_80", "--python", user.python
    (kernel,) = json.loads(user.run("inspect", ROOT / KERNELS["triton"][0], *options).stdout)["kernels"]
    assert "ptx" in [listing["kind"] for listing in kernel["listings"]], kernel["reason"]


def test_a_mistake_is_on_its_line_before_tilelang_had_spans(user):
    cases = [ROOT / f"tests/data/cases/gemm_rows_not_multiple_of_16{end}.py" for end in ("", "_fixed")]
    faulty, sound = report_of(user, OLDEST[0], "check", *cases, "--up-to", "source")
    (error,) = [each for each in faulty["diagnostics"] if each["severity"] == "error"]
    assert "T.gemm" in cases[0].read_text().split("\n")[error["line"] - 1]
    assert [each["code"] for each in sound["diagnostics"]] == ["TS012"]


def test_gluon_is_compiled_with_its_layouts(user):
    user.replay()
    file = ROOT / "tests/data/kernels/gluon_copy.py"
    result = user.run("inspect", file, "--target", "sm_90a", "--up-to", "ptx", "--python", user.python)
    assert "f32[512], 4/thread; ld.global 16 B" in result.stdout


def test_a_load_of_triton_is_on_its_own_line(user):
    user.replay()
    file = ROOT / "tests/data/runs/triton_store_without_mask.py"
    (kernel,) = json.loads(user.run("inspect", file, "--json", "--python", user.python).stdout)["kernels"]
    loads = {number for number, text in enumerate(file.read_text().split("\n"), 1) if "tl.load" in text}
    for kind, instruction in (("ptx", "ld.global"), ("sass", "LDG")):
        (listing,) = [each for each in kernel["listings"] if each["kind"] == kind]
        lines = zip(listing["text"].split("\n"), listing["source_lines"])
        assert {line for text, line in lines if instruction in text} == loads
