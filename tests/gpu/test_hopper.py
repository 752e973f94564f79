"""Times, profiles and checks on a Hopper GPU. Elsewhere the tests read what ./dev test-gpu has recorded."""

import importlib.util
import json
import math

import pytest

from tests.conftest import ROOT
from tests.gpu import machines
from tests.gpu.machines import DATA, marked
from tests.sweep import sweeping

KERNELS = ("gemm", "attention", "softmax")
#: On paper: the products, and each tensor once. Attention does 17 of each 32 tiles.
FLOPS = {"gemm": 2 * 4096**3, "attention": 4 * 64 * 2048**2 * 64 * 17 / 32}
BYTES = {"gemm": 3 * 2 * 4096**2, "attention": 4 * 2 * 64 * 2048 * 64, "softmax": 2 * 4 * 8192 * 4000}


@pytest.fixture
def on_gpu(user, request):
    def run(*arguments):
        name = request.node.name.removeprefix("test_").replace("[", "-").rstrip("]")
        machines.use_recording(user, name)
        return machines.run(user, *arguments)

    return run


def hottest(launch, key="time_share"):
    return max(launch["lines"], key=lambda line: line[key])


@pytest.mark.parametrize("name", KERNELS)
def test_time(on_gpu, name):
    result, report = on_gpu("benchmark", DATA / f"{name}.py", "time")
    (launch,) = report["launches"]
    seconds, timing = launch["seconds"], launch["timing"]
    assert (report["on"], report["exit_code"], launch["kernel"]) == ("gpu", 0, name)
    assert seconds == pytest.approx(float(result.stdout.split()[1]), rel=0.05)
    assert 0.9 * seconds < timing["low"] <= seconds <= timing["high"] < 1.1 * seconds
    assert timing["bytes_per_second"] * seconds == pytest.approx(BYTES[name], rel=0.001)
    assert name not in FLOPS or timing["flops_per_second"] * seconds == pytest.approx(FLOPS[name], rel=0.025)
    assert 0.15 < max(timing["bandwidth_share"], timing["flops_share"]) < 1
    assert "of the peak of" in result.stdout


@pytest.mark.parametrize("name", KERNELS)
def test_counters(on_gpu, name):
    script = DATA / f"{name}.py"
    result, report = on_gpu("profile", script, "conflict")
    (launch,) = report["launches"]
    assert report["exit_code"] == 0
    assert launch["unplaced_share"] <= 0.05
    assert sum(line["time_share"] for line in launch["lines"]) == pytest.approx(1)
    assert {line["file"] for line in launch["lines"]} == {str(script)}
    (planted,) = (line for line in launch["lines"] if line["line"] in marked(script, "conflict"))
    # Each of 4 warps in 1,024 blocks stores a column of 32 words into one bank.
    assert planted["bank_conflicts"] > 0 if name == "softmax" else planted["bank_conflicts"] == 31 * 4 * 1024
    assert launch["reason"] == {"gemm": "tensor-cores", "attention": "issuing", "softmax": "global-load"}[name]
    assert name != "gemm" or hottest(launch)["line"] in marked(script, "hottest")
    assert "The main reason: the warps spend" in result.stdout


@pytest.mark.parametrize("name", KERNELS)
def test_stamps(on_gpu, name):
    script = DATA / f"{name}.py"
    result, report = on_gpu("profile", "--stamps", script)
    (launch,) = report["launches"]
    stamps = launch["stamps"]
    assert launch["unplaced_share"] <= 0.05
    assert -0.03 < stamps["overhead"] < 0.4
    assert "The stamps change the launch's time by" in result.stdout
    assert hottest(launch)["instructions"] is None
    roles = {role["role"]: role for role in stamps["roles"]}
    if name == "softmax":
        assert list(roles) == ["all"]
        return
    assert (roles["producer"]["warps"], roles["consumer"]["warps"]) == ([0], [4, 5, 6, 7])
    assert roles["producer"]["math"] == 0 < roles["producer"]["load"]
    assert roles["consumer"]["wait"] < roles["consumer"]["math"]
    assert "The loads overlap the math" in result.stdout
    assert name != "gemm" or hottest(launch)["line"] in marked(script, "hottest")


@pytest.mark.parametrize(("name", "tensor"), [("gemm", "Bias"), ("attention", "Gates"), ("softmax", "y_ptr")])
def test_bad_address(on_gpu, name, tensor):
    script = DATA / f"{name}.py"
    _, report = on_gpu("run", "--sanitize", "memcheck", script, "address")
    (found,) = report["diagnostics"]
    assert (found["file"], [found["line"]]) == (str(script), marked(script, "address"))
    assert (found["code"], found["kind"], report["exit_code"]) == ("RN001", "out-of-bounds", 1)
    assert f" of {tensor}, which has {'4,000' if name == 'softmax' else 256}." in found["message"]


@pytest.mark.parametrize(
    ("tool", "kernel", "mark", "code", "kind"),
    [
        pytest.param("memcheck", "strays", "out-of-bounds", "RN001", "out-of-bounds", id="global"),
        pytest.param("memcheck", "overruns", "shared", "RN001", "out-of-bounds", id="shared"),
        pytest.param("memcheck", "misaligns", "misaligned", "RN006", "misaligned", id="misaligned"),
        pytest.param("memcheck", "asserts", "trap", "RN009", None, id="trap"),
        pytest.param("racecheck", "races,guesses", "race", "RN002", "race", id="race"),
        pytest.param("initcheck", "races,guesses", "uninitialized", "RN004", "uninitialized", id="unwritten"),
        pytest.param("synccheck", "splits", "hang", "RN003", "hang", id="barrier"),
    ],
)
def test_each_tool(on_gpu, tool, kernel, mark, code, kind):
    _, report = on_gpu("run", "--sanitize", tool, DATA / "mistakes.cu", kernel)
    (found,) = report["diagnostics"]
    assert (found["code"], found["kind"], report["exit_code"]) == (code, kind, 1)
    assert [each["line"] for each in (found, *found["related"])] == marked(DATA / "mistakes.cu", mark)


def test_what_tma_wrote_is_not_called_unwritten(on_gpu):
    script = DATA / "partly_written.py"
    (found,) = on_gpu("run", "--sanitize", "initcheck", script)[1]["diagnostics"]
    assert [found["line"]] == marked(script, "uninitialized")
    assert found["related"][0]["line"] == len(script.read_text().splitlines())


def test_a_sound_kernel_passes_all_tools(on_gpu):
    result, report = on_gpu("run", "--sanitize", "all", ROOT / "examples/gemm.py")
    assert (report["exit_code"], report["diagnostics"]) == (0, [])
    assert "Checked by memcheck, racecheck, initcheck, synccheck. Errors: 0." in result.stderr


def test_a_fault_that_the_program_misses_fails_the_run(on_gpu):
    _, report = on_gpu("run", DATA / "mistakes.cu", "misaligns")
    assert (report["script_exit_code"], report["exit_code"]) == (0, 1)
    assert [(each["code"], each["line"]) for each in report["diagnostics"]] == [("RN011", 9)]
    assert report["launches"][0]["status"] == "faulted"


def test_a_run_records_the_configuration_that_won(on_gpu, user):
    script = DATA / "tuned.py"
    _, report = on_gpu("run", script)
    assert [each["kernel"] for each in report["launches"]] == ["scale", "shift"]
    assert all(0 < each["seconds"] < 2e-4 for each in report["launches"])
    shown = json.loads(user.run("inspect", "--static", "--json", script).stdout)["kernels"]
    # With one thread's worth of elements in a block, the other configuration is many times as slow.
    assert [(each["arguments"]["tile"], each["argument_origins"]["tile"]) for each in shown] == [
        ("1024", "dry-run")
    ] * 2
    assert [len([call for call in each["calls"] if call["origin"] == "dry-run"]) for each in shown] == [1, 1]


@pytest.mark.parametrize(
    ("name", "script", "options", "results"),
    [
        ("tilelang", "rows.py", ["--over", "tile=32,48,64"], ["right", "right", "wrong"]),
        ("tuner", "only_tuned.py", ["--kernel", "checked"], ["right", "wrong"]),
        # The second leaves out elements that the timed launches of the first have written.
        ("eager", "eager.py", ["--over", "step=64,32"], ["right", "wrong"]),
        ("triton", "scale.py", ["--kernel", "tuned"], ["right"] * 6),
    ],
)
def test_sweep(user, name, script, options, results):
    machines.use_recording(user, f"sweep-{name}")
    machines.compile_for_real(user)
    found = sweeping.sweep(user, sweeping.DATA / script, *options, "--on", "gpu", target="sm_90a")
    assert [each["result"] for each in found] == results
    assert [1e-6 < (each["seconds"] or 0) < 1e-4 for each in found] == [each == "right" for each in results]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "outputs"),
    [
        pytest.param("", "", "no-difference", "agree", id="same"),
        pytest.param("bn=128, bk=64", "bn=64, bk=32", "faster", "agree", id="faster"),
        pytest.param("+= bias[j, 0]", "+= bias[j, 0] + T.if_then_else(i == 5, 8, 0)", None, "differ", id="wrong"),
    ],
)
def test_comparison(on_gpu, user, old, new, verdict, outputs):
    (user.home / "old.py").write_text((DATA / "gemm.py").read_text().replace(old, new))
    result, report = on_gpu("benchmark", "--baseline", user.home / "old.py", DATA / "gemm.py")
    (launch,) = report["launches"]
    found = launch["baseline"]
    assert (found["verdict"], found["outputs"]) == (verdict or found["verdict"], outputs)
    assert math.log(found["speedup"] * launch["seconds"] / found["seconds"]) == pytest.approx(0, abs=0.02)
    assert [each["code"] for each in report["diagnostics"]] == ["RN012"] * (outputs == "differ")
    assert ("no difference" in result.stdout) == (found["verdict"] == "no-difference")
    assert outputs != "differ" or f"C in {4096 * 4096 // 128:,} elements" in result.stdout


@pytest.mark.parametrize(
    ("package", "script", "words", "line"),
    [
        pytest.param("cutlass", DATA / "cute_copy.py", [], "# hottest", id="cute"),
        pytest.param("cutlass", DATA / "cute_copy.py", ["ffi"], "# hottest", id="cute-ffi"),
        pytest.param("cuda.tile", ROOT / "examples/cutile_matmul.py", [], None, id="cutile"),
        pytest.param("torch", ROOT / "examples/reduce.cu", [], "own.sum += values", id="cuda"),
    ],
)
def test_other_dialects(on_gpu, package, script, words, line):
    if machines.HAS_GPU and not importlib.util.find_spec(package):
        pytest.skip(f"This machine with a GPU has no {package}")
    _, report = on_gpu("profile", script, *words)
    (launch,) = report["launches"]
    assert (report["exit_code"], {each["file"] for each in launch["lines"]}) == (0, {str(script)})
    assert launch["unplaced_share"] <= 0.05 and launch["seconds"] > 0
    assert line is None or line in script.read_text().split("\n")[hottest(launch)["line"] - 1]
