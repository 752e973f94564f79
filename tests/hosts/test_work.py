"""The real compilers, the simulator and the debuggers through a host."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.dap.debug_client import Client
from tests.conftest import BINARY, ROOT
from tests.hosts.conftest import ODD, Far, until, write_program
from tests.runs.running import DATA, lines_with

DEBUGGED = ROOT / "tests/data/debugged"


def inspect(far, path, *options):
    result = far.user.run("inspect", "--json", path, *options)
    assert result.returncode == 0, result.stderr + result.stdout[-2000:]
    return json.loads(result.stdout)


def test_a_kernel_is_compiled_with_the_calls_of_its_tests_and_simulated(reached):
    far = reached
    far.suit_compilers()
    shutil.copytree(DEBUGGED, far.project, dirs_exist_ok=True)
    result = far.user.run("inspect", "--on", "far", "--emit", "ttir", far.project / "scaling.py")
    assert result.returncode == 0, result.stderr
    assert "tensor<128xf32>" in result.stdout
    assert "tilescope-host" not in result.stdout + result.stderr

    script = far.write("bad store.py", (DATA / "triton_store_without_mask.py").read_text())
    report = far.user.home / "report.json"
    result = far.user.run("run", "--on", "far", "--report", report, script)
    assert result.returncode == 1, result.stderr
    assert f'File "{script}", line' in result.stderr
    found = json.loads(report.read_text())
    (problem,) = (each for each in found["diagnostics"] if each.get("kind") == "out-of-bounds")
    place = (f"{far.project.name}/bad store.py", *lines_with(script, "<- here"))
    assert (found["on"], (problem["file"], problem["line"])) == ("simulator", place)
    assert not (far.project / "__pycache__").exists()
    until(far.is_left_clean)


def test_the_report_is_the_local_one_but_for_the_hosts_gpu(far):
    far.give_gpu()
    far.suit_compilers()
    kernel = far.write("reduce.cu", (ROOT / "examples/reduce.cu").read_text())
    here = inspect(far, kernel, "--python", sys.executable, "--target", "A100")
    there = inspect(far, kernel, "--on", "far")
    assert {(each["target"], each.pop("target_origin")) for each in there["kernels"]} == {("sm_80", "gpu")}
    assert {each.pop("target_origin") for each in here["kernels"]} == {"user"}
    assert there["kernels"] == here["kernels"]
    assert all(each["status"] == "compiled" for each in there["kernels"])


def test_one_command_uses_several_hosts_at_once(far):
    """Each project has its own host by that name, with another GPU."""
    near = Far(far.user.home / "near", far.user, "second")
    far.suit_compilers()
    far.give_gpu()
    near.give_gpu("9.0, NVIDIA H100 80GB HBM3, GPU-2, 1980")
    files = [each.write("k.cu", "__global__ void k(int* x) { *x = 1; }\n") for each in (far, near)]
    result = far.user.run("check", "--json", "--on", "far", *files)
    found = [(kernel["target"], kernel["status"]) for file in json.loads(result.stdout) for kernel in file["kernels"]]
    assert found == [("sm_80", "compiled"), ("sm_90a", "compiled")]
    assert far.copied() == near.copied() == {"k.cu", "tilescope.toml"}
    assert not (far.copy().parent / "second").exists()


def test_work_on_the_hosts_gpu_lands_on_local_lines(far):
    """Its driver is imitated over the simulator."""
    python = write_program(
        far.home / "bin/pretending",
        f'case $1 in -*) ;; *) set -- {ROOT}/tests/gpu/pretending_python.py "$@";; esac; exec {sys.executable} "$@"',
    )
    (far.home / "sitecustomize.py").write_text(f"import sys; sys.executable = '{python}'")
    library = Path(BINARY).parents[1] / "debugger/libtilescope_simulator.so"
    far.variables.update(PYTHONPATH=far.home, PRETENDING_PYTHON=python, TILESCOPE_SIMULATOR=library)
    far.suit_compilers()
    far.give_gpu("9.0, NVIDIA H100 80GB HBM3, GPU-1, 1980")
    script = far.write("in_place.py", (ROOT / "tests/data/gpu/in_place.py").read_text())
    report = far.user.home / "report.json"
    result = far.user.run("profile", "--on", "far", "--report", report, "--kernel", "step", script)
    assert result.returncode == 0, result.stderr
    found = json.loads(report.read_text())
    (launch,) = found["launches"]
    assert (found["on"], {line["file"] for line in launch["lines"]}) == ("gpu", {f"{far.project.name}/in_place.py"})
    assert sum(line["time_share"] for line in launch["lines"]) == pytest.approx(1)


def test_a_stored_result_is_of_that_host_and_of_what_it_has_now(far):
    """The host's own header stands for its compiler: both are files there that the compile has read."""
    far.suit_compilers()
    kernel = far.write(
        "k.cu", '#include <width.h>\n#include "own.h"\n__global__ void k(int* x) { *x = WIDTH + OWN; }\n'
    )
    far.write("own.h", "#define OWN 1\n")
    for name, width in (("one", 1000), ("two", 2000)):
        (far.home / name).mkdir()
        (far.home / name / "width.h").write_text(f"#define WIDTH {width}\n")

    def compile_with(folder):
        """What is stored, and whether the host's compiler was started for it."""
        choice = far.home / "choice"
        choice.write_text(str(far.home / folder))
        far.define([*far.plain_prefix(), "sh", "-c", f'NVCC_APPEND_FLAGS=-I$(cat {choice}) exec {tap} "$@"', "-"])
        log.write_text("")
        result = far.user.run("inspect", "--on", "far", "--emit", "ptx", "--target", "sm_80", kernel)
        assert result.returncode == 0, result.stderr
        (value,) = (word for word in result.stdout.replace(";", " ").split() if word.isdigit() and len(word) == 4)
        return int(value), '"type":"start"' in log.read_text()

    log = far.home / "log"
    tap = f"{sys.executable} {ROOT}/tests/hosts/tap.py {log}"
    assert compile_with("one") == (1001, True)
    assert compile_with("one") == (1001, False)
    (far.home / "one/width.h").write_text("#define WIDTH 3000\n")
    assert compile_with("one") == (3001, True)
    far.write("own.h", "#define OWN 2\n")
    assert compile_with("one") == (3002, True)
    assert compile_with("two") == (2002, True)  # the same command has led to another machine


@pytest.mark.parametrize("on", ["simulator", "far"])
def test_a_pytest_test_is_debugged_on_the_simulator(far, on):
    far.suit_compilers()
    shutil.copytree(DEBUGGED, far.project, dirs_exist_ok=True)
    kernel = far.project / "scaling.py"
    with Client(far.user.home, kernel) as client:
        client.break_at(("y = x * factor", "block 1"))
        test = "test_scaling.py::TestScale::test_triples"
        assert client.launch(test, module="pytest", cwd=str(far.project), on=on) == "breakpoint", client.printed
        assert client.frames()[0]["source"]["path"] == str(kernel)
        assert client.step() == "tl.store(y_ptr + at, y)"
        assert client.say("y[5]") == str((128 + 5) * 3)
        client.break_at()
        assert client.move("continue") == 0
        assert f"rootdir: {far.project}\n" in client.printed
        assert "1 passed" in client.printed
    until(far.is_left_clean)


def test_gdb_stops_in_the_local_file_of_a_program_that_runs_there(reached, monkeypatch):
    far = reached
    monkeypatch.setenv("PATH", far.user.environment["PATH"])
    text = "#include <stdio.h>\nint main(int n, char** words) {\n  puts(words[1]);\n  return n + 5;\n}\n"
    source, program = far.write("main.c", text), far.project / "main"
    subprocess.run(["cc", "-g", "main.c", "-o", program], cwd=far.project, check=True)
    with Client(far.user.home, source) as client:
        client.ask("setFunctionBreakpoints", breakpoints=[{"name": "main"}])
        assert client.launch(ODD, program=str(program), on="far", cudaGdbPath="gdb") == "breakpoint", client.printed
        assert any(command.startswith(str(far.copy())) for command in far.commands())
        assert client.step() == "return n + 5;"
        assert f"{ODD}\n" in client.printed
        assert client.move("continue") == 7
    until(far.is_left_clean)


def test_a_hybrid_run_stops_in_python_and_in_the_compiler_and_brings_the_generated_source(far):
    script = far.write("script.py", (ROOT / "tests/data/kernels/lowered_then_run.py").read_text())
    line, sources = 'source = lower("sm_80")', far.user.home / "sources"
    with Client(far.user.home, script) as client:
        client.break_at(line)
        assert client.launch(on="far", hybrid=True, debugDir=str(sources)) == "breakpoint", client.printed
        assert client.here() == line
        client.ask("setFunctionBreakpoints", breakpoints=[{"name": "tvm::arith::Analyzer::Simplify"}])
        assert client.move("continue") == "breakpoint"
        outermost = client.frames()[-1]
        assert (outermost["source"]["path"], outermost["line"]) == (str(script), client.line(line))
        client.ask("setFunctionBreakpoints", breakpoints=[])
        assert client.move("continue") == 0, client.printed
    there = {path.name: path.read_text() for path in far.home.rglob("sources/*.cu")}
    assert there
    assert {path.name: path.read_text() for path in sources.iterdir()} == there


@pytest.mark.parametrize("place", [[], ["--on", "far"]])
def test_the_prompt_runs_a_module(far, place):
    far.write("greeting.py", "import sys\nprint('greetings to', sys.argv[1], 'from', __file__)\n")
    command = [BINARY, "debug", *place, "--cuda-gdb", ROOT / ".venv/tools/bin/gdb", "-m", "greeting", ODD]
    options = {"cwd": far.project, "env": far.user.environment, "capture_output": True, "text": True, "timeout": 240}
    result = subprocess.run(command, input="run\nquit\n", check=True, **options)
    assert f"greetings to {ODD} from {far.project}/greeting.py\n" in result.stdout
    assert bool(place) == (far.home / "cache/tilescope-host").exists()
