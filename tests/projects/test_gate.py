"""`check` as a gate: its formats, its exit statuses, the project file and fixes."""

import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GEMM = (ROOT / "tests/data/kernels/scaled_gemm.py").read_text()
TWICE = GEMM.replace('"float16"', '"float32"').replace(
    "T.gemm(a_tile, b_tile, acc)", "\n                ".join(["T.gemm(a_tile, b_tile, acc)"] * 2)
)


@pytest.fixture
def project(user):
    user.kernel.unlink()
    user.replay()
    (user.kernel.parent / "tilescope.toml").write_text("")
    return user.kernel.parent


def test_strict_fails_for_a_warning_or_a_kernel_not_compiled(user, project):
    (project / "k.py").write_text(GEMM)
    result = user.run("check", project, "--static")
    assert result.returncode == 0
    assert "Not compiled, so checked only as far as the text goes: 1 (--static: 1)" in result.stderr
    assert user.run("check", project, "--static", "--strict").returncode == 1
    options = ["--strict", "--up-to", "tir", "--python", user.python]
    assert user.run("check", project, *options).returncode == 0
    (project / "k.py").write_text(TWICE)
    result = user.run("check", project, *options)
    assert (result.returncode, result.stdout.count("TL006"), result.stdout.count("[line 22:")) == (1, 1, 1)


def test_names_stay_text_in_each_format(user, project):
    (project / "a,b: 100%\n::error.py").write_text(TWICE)
    (line,) = user.run("check", project, "--static", "--format", "github").stdout.splitlines()
    assert line.startswith("::warning file=work/a%2Cb%3A 100%25%0A%3A%3Aerror.py,line=21,col=17,title=TL006::")
    (run,) = json.loads(user.run("check", project, "--static", "--format", "sarif").stdout)["runs"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], result["level"], place["region"]["startLine"]) == ("TL006", "warning", 21)
    assert place["artifactLocation"]["uri"].endswith("/a%2Cb%3A%20100%25%0A%3A%3Aerror.py")


def test_limits_hold_on_each_target(user, project):
    (project / "k.py").write_text(GEMM)
    (project / "tilescope.toml").write_text('targets = ["sm_80", "sm_90a"]\n[limits]\nshared_bytes = 1000\n')
    options = ["--up-to", "source", "--python", user.python]
    result = user.run("check", project, *options)
    assert result.returncode == 1
    assert [line.count("TS021") for line in result.stdout.splitlines()] == [1, 1]
    reports = json.loads(user.run("check", project, "--json", "--no-listings", *options).stdout)
    assert [(each["kernels"][0]["target"], each["kernels"][0]["listings"]) for each in reports] == [
        ("sm_80", []),
        ("sm_90a", []),
    ]
    assert user.run("check", project, "--target", "sm_80", *options).stdout.count("TS021") == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('\ntraget = ["H100"]', "tilescope.toml:2: There is no setting traget; the nearest is targets"),
        ("[limits]\nregister = 3", "tilescope.toml:2: There is no setting register; the nearest is registers"),
        ('targets = "H100"', "tilescope.toml:1: targets must be a list"),
        ('targets = ["H1000"]', "tilescope.toml:1: Unknown target 'H1000'"),
        ("\n\nignore = [", "tilescope.toml:3: "),
        ('tests = ["none"]', "tests: there is no none"),
    ],
)
def test_a_bad_project_file_checks_nothing(user, project, text, said):
    (project / "k.py").write_text(TWICE)
    (project / "tilescope.toml").write_text(text)
    result = user.run("check", project, "--static")
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr


def test_pyproject_with_a_byte_order_mark_is_obeyed(user, project):
    (project / "tilescope.toml").unlink()
    (project / "k.py").write_text(TWICE)
    (project / "pyproject.toml").write_bytes(b'\xef\xbb\xbf[tool.tilescope]\r\nignore = ["TL006"]\r\n')
    assert user.run("check", project, "--static").stdout == ""


def test_fix_applies_cures_and_nothing_else(user, project):
    (project / "k.py").write_bytes(("# <typecheck> tile_kk=64, tile_j=1, Q=2\n" + TWICE).replace("\n", "\r\n").encode())
    shutil.copy(ROOT / "tests/data/library/src/shelf/kernels/spare.py", project)
    result = user.run("check", project, "--static", "--fix")
    fixed = "# <typecheck> tile_k=64, tile_j=1, Q=2\n" + TWICE  # the others could be meant for any parameter
    assert (project / "k.py").read_bytes() == fixed.replace("\n", "\r\n").encode()
    assert "typecheck" not in (project / "spare.py").read_text()
    assert (result.stdout.count("TS002"), "TL006" in result.stdout) == (2, True)


def test_fix_changes_no_dtype(user, project):
    faulty = (ROOT / "tests/data/cases/gemm_operand_dtypes_differ.py").read_text()
    (project / "k.py").write_text(faulty)
    assert "TL004" in user.run("check", project, "--static", "--fix").stdout
    assert (project / "k.py").read_text() == faulty


def test_a_target_is_said_to_be_the_projects(user, project):
    (project / "k.py").write_text(GEMM)
    (project / "tilescope.toml").write_text('targets = ["sm_80"]')
    assert "sm_80 (from the project's settings)" in user.run("inspect", project / "k.py", "--static").stdout
    assert "sm_86 (set by you)" in user.run("inspect", project / "k.py", "--static", "--target", "sm_86").stdout
