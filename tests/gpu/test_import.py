"""`profile --import`, of what Nsight Compute 2025.3 counted on an H100 for gemm.py as it is compiled here."""

import lzma
import shutil

import pytest

from tests.gpu import machines
from tests.gpu.machines import DATA, marked


@pytest.fixture
def counts(user):
    user.replay()
    (user.home / "gemm.csv").write_bytes(lzma.decompress((DATA / "recorded/gemm.csv.xz").read_bytes()))
    return user.home / "gemm.csv"


def test_a_report_lands_on_its_lines_and_knows_its_gpu(user, counts):
    attributes = {"compute_capability_major": 9, "compute_capability_minor": 0, "display_name": "NVIDIA H100"}
    raw = "".join(f"  device__attribute_{name}    {value}\n" for name, value in attributes.items())
    machines.write_program(user.home / "bin/ncu", f'[ "$4" = raw ] && echo "{raw}" || cat "{counts}"')
    user.python = machines.write_program(user.home / "bin/python", f'exec "{user.python}" "$@"')  # so ncu is beside it
    (user.home / "gemm.ncu-rep").write_bytes(b"NVR\0")
    result, report = machines.run(user, "profile", "--import", "gemm.ncu-rep", DATA / "gemm.py", "conflict")
    (launch,) = report["launches"]
    lines = {line["line"]: line for line in launch["lines"]}
    assert (report["gpu"], launch["kernel"], launch["reason"], launch["seconds"]) == (
        "NVIDIA H100",
        "gemm",
        "tensor-cores",
        None,
    )
    assert lines[marked(DATA / "gemm.py", "hottest")[0]]["time_share"] > 0.5
    assert lines[marked(DATA / "gemm.py", "conflict")[0]]["bank_conflicts"] == 31 * 4 * 1024
    assert "Nothing was run" in result.stderr


def test_a_report_as_powershell_saves_it_is_read(user, counts):
    counts.write_text(counts.read_text(), "utf-16", newline="\r\n")
    result, _ = machines.run(user, "profile", "--import", counts, "--target", "H100", DATA / "gemm.py", "conflict")
    assert result.returncode == 0 and "mistake=" in result.stderr


def test_one_of_other_code_is_refused(user, counts):
    """It differs in one immediate operand."""
    script = shutil.copy(DATA / "gemm.py", user.home / "work")
    counts.write_text(counts.read_text().replace(", 0x80,", ", 0x40,", 1))
    result, _ = machines.run(user, "profile", "--import", counts, "--target", "H100", script, "conflict")
    assert "The report is of other code: its main_kernel is not gemm for sm_90a" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("none.csv", None, "Cannot read the report"),
        ("empty.csv", b'"ID","Kernel Name"\n', "has no counts for instructions"),
    ],
)
def test_what_is_no_report_is_named(user, name, content, message):
    if content is not None:
        (user.home / name).write_bytes(content)
    assert message in machines.run(user, "profile", "--import", name, DATA / "gemm.py")[0].stderr
