"""The module in the build folder, with the real compilers."""

import dataclasses
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import tilescope

ROOT = Path(__file__).resolve().parents[3]
GEMM = ROOT / "tests/data/kernels/scaled_gemm.py"


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("CONFIG", "DATA", "CACHE"):
            patch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind)))
        patch.setenv("CUDA_VISIBLE_DEVICES", "-1")
        yield


def assert_holds(ours, theirs):
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_holds(ours[key], value)
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_holds(*pair)
    else:
        assert ours == theirs or (ours, theirs) == ((), None)


def test_a_test_can_assert_no_spills_and_a_tma_copy():
    report = tilescope.inspect(GEMM, target="H100", arguments={"M": 512})
    kernel = report.kernel("scaled_gemm")
    assert (kernel.status, report.errors) == ("compiled", ())
    assert (kernel.launches[0].grid, kernel.launches[0].spill_bytes) == ((8, 4, 1), 0)
    assert "tma_load" in kernel.listing("cuda").from_line(19)
    assert "tma_load" not in kernel.listing("cuda").from_line(21)


@pytest.mark.parametrize("file", [GEMM, ROOT / "tests/data/cases/gemm_rows_not_multiple_of_16.py"])
def test_objects_hold_all_that_the_command_prints(file):
    report = tilescope.inspect(file, target="sm_80")
    command = [ROOT / "build/bin/tilescope", "inspect", file, "--json", "--target", "sm_80", "--python", sys.executable]
    assert_holds(dataclasses.asdict(report), json.loads(subprocess.run(command, capture_output=True).stdout))
    assert bool(report.errors) == (file != GEMM)


def test_layouts_are_indexed_by_element():
    fragment = tilescope.layout(GEMM, "acc", target="sm_80")
    assert (fragment.shape, fragment[3, 3].owners) == ((128, 128), (tilescope.Owner(thread=13, slot=1),))
    assert tilescope.layout(GEMM, "a_tile", target="sm_80")[0, 2].bank == 1
    with pytest.raises(IndexError, match=r"shape is \[128, 128\]"):
        fragment[128, 0]


def test_static_runs_nothing(tmp_path):
    file = tmp_path / "-内核.py"
    file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n" + GEMM.read_text())
    kernel = tilescope.inspect(file, static=True).kernels[0]
    assert (kernel.status, kernel.buffer("acc").shape) == ("static", (128, 128))
    assert not (tmp_path / "ran").exists()
    with pytest.raises(KeyError, match="There are: none"):
        kernel.listing("ptx")


def test_mistakes_are_named():
    with pytest.raises(tilescope.Error, match=r"none\.py"):
        tilescope.inspect("/no/none.py")
    with pytest.raises(tilescope.Error, match="no parameter is named Q"):
        tilescope.inspect(GEMM, arguments={"Q": 1})
    with pytest.raises(tilescope.Error, match="the nearest is"):
        tilescope.layout(GEMM, "accc", target="sm_80")


def test_other_threads_run_during_a_compile(tmp_path):
    # The compile cannot end until this thread has written into the pipe that it has opened.
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    file = tmp_path / "waits.py"
    file.write_text(GEMM.read_text().replace("M=1024", f"M=int(open({str(pipe)!r}).read())"))
    threading.Thread(target=pipe.write_text, args=["256"], daemon=True).start()
    report = tilescope.inspect(file, target="sm_80", up_to="cuda", cache=False)
    assert report.kernels[0].launches[0].grid == (8, 2, 1)


def test_a_fork_is_refused_and_both_processes_exit():
    script = f"""
import os, tilescope
tilescope.inspect({str(GEMM)!r}, static=True)
if os.fork():
    os.wait()
else:
    tilescope.inspect({str(GEMM)!r}, static=True)
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "build/python")}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, timeout=240)
    assert result.returncode == 0
    assert b"use the spawn method" in result.stderr


def test_a_project_is_listed_and_checked(tmp_path):
    (tmp_path / "tilescope.toml").write_text("")
    (tmp_path / "gemm.py").write_text(GEMM.read_text())
    assert [(each.name, each.line) for each in tilescope.kernels(tmp_path)] == [("scaled_gemm", 6)]
    result = tilescope.check(tmp_path, static=True)
    assert (result.passed, result.reports[0].kernels[0].status) == (True, "static")
    assert tilescope.check(tmp_path, static=True, strict=True).exit_code == 1
    (tmp_path / "tilescope.toml").write_text("traget = []")
    with pytest.raises(tilescope.Error, match="the nearest is targets"):
        tilescope.check(tmp_path, static=True)


def test_a_profile_gives_its_counts():
    ran = tilescope.profile(ROOT / "tests/data/profile/long.cu", target="A100", sample=5)
    launch = ran.launches[0]
    assert (launch.sample, launch.bound.gpu) == (tilescope.Sample(5, 100), "NVIDIA A100")
    assert sum(each.flops for each in launch.lines) == 100 * 32 * 3


def test_a_run_gives_its_findings():
    ran = tilescope.run(ROOT / "tests/data/runs/choices.cu", "outside", target="A100")
    assert (ran.passed, ran.script_exit_code, ran.launches[0].status) == (False, 0, "faulted")
    assert [(each.line, each.kind) for each in ran.diagnostics] == [(15, "out-of-bounds")]
    assert (ran.version, ran.mismatches) == (1, ())
    with pytest.raises(tilescope.Error, match="no script"):
        tilescope.run("missing.py")


def test_a_host_compiles_and_runs_with_its_own_python(tmp_path, capfd):
    command = json.dumps(["env", f"XDG_CACHE_HOME={tmp_path}/far", "WHERE=there"])
    kernel, script = tmp_path / "project/k.cu", tmp_path / "project/script.py"
    kernel.parent.mkdir()
    kernel.write_text("__global__ void k(int* x) { *x = 1; }\n")
    script.write_text("import os, sys; print(os.environ['WHERE'], sys.executable)")
    hosts = f"[hosts.far]\ncommand = {command}\npython = '{sys.executable}'\n[hosts.bare]\ncommand = {command}\n"
    (kernel.parent / "tilescope.toml").write_text(hosts + "python = '/usr/bin/python3'\n")
    assert tilescope.inspect(kernel, on="far").kernels[0].status == "compiled"
    assert list((tmp_path / "far").rglob("k.cu"))
    tilescope.run(script, on="bare")
    assert capfd.readouterr().out == "there /usr/bin/python3\n"
    with pytest.raises(tilescope.Error, match="No host is named 'fra'"):
        tilescope.check(kernel, on="fra")


def test_a_missing_compiler_is_named():
    with pytest.raises(tilescope.Error, match="TileLang not found"):
        tilescope.inspect(ROOT / "examples/gemm.py", python="/usr/bin/python3")


def test_a_sweep_gives_its_variants():
    found = tilescope.sweep(ROOT / "tests/data/sweep/fill.cu", over={"THREADS": [32, 2048]}, target="A100")
    assert [(each.arguments["THREADS"], each.status) for each in found.variants] == [
        ("32", "compiled"),
        ("2048", "refused"),
    ]
    assert [each.launches[0].shared_bytes for each in found.pruned] == [128]
    assert found.variants[1].diagnostics[0].code == "TS019"
