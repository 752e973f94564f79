"""What the workers of a server share, with the real nvcc."""

import contextlib
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from probe.base import sharing
from probe.base.failure import ProbeError
from probe.base.protocol import Json
from probe.dialects.cuda.pipeline import toolkit
from probe.host import capacity
from probe.toolchain import cuda_tools, residents

ROOT = Path(__file__).resolve().parents[2]
SOURCE = """#include <own.h>
#ifdef NEVER
#include <missing.h>
#endif

extern "C" __global__ void __launch_bounds__(64) fill(int* x) {{
  #pragma unroll
  for (int i = 0; i < 2; ++i) x[i] = twice(VALUE) + {} + __LINE__;
}}
"""
HEADER = "#define VALUE {}\n__device__ inline int twice(int x) {{ return 2 * x; }}\n"


def processes_in(folder: str) -> list[str]:
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = path.read_text().split("\0")
            found += [os.path.basename(words[0])] if any(folder in word for word in words) else []
    return found


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def shared(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[sharing.Shared]:
    for name in ("shared", "worker", "first", "second"):
        (tmp_path / name).mkdir()
    (tmp_path / "second/own.h").write_text(HEADER.format(100))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "worker"))
    monkeypatch.chdir(tmp_path)
    lifeline, server = os.pipe()
    yield sharing.Shared(str(tmp_path / "shared"), lifeline)
    os.close(server)
    wait_until(lambda: not processes_in(str(tmp_path)))


@pytest.fixture
def programs(monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """Those that have been started, and the forks that have been asked for."""
    started: list[str] = []
    run, ask = cuda_tools.run, residents.Residents._ask

    def running(command: list[str], *rest: object) -> str:
        started.extend([] if "--dryrun" in command else [os.path.basename(command[0])])
        return run(command, *rest)

    def asking(self: residents.Residents, folder: str, *rest: object) -> object:
        started.append(f"fork of {Path(folder).parent.name}")
        return ask(self, folder, *rest)

    monkeypatch.setattr(cuda_tools, "run", running)
    monkeypatch.setattr(residents.Residents, "_ask", asking)
    return started


def build(shared: sharing.Shared | None, added: object, *options: str) -> cuda_tools.Build:
    flags = ["-Ifirst", "-Isecond", *options]
    return cuda_tools.Build(toolkit(), SOURCE.format(added), {"arch": "sm_80"}, flags, shared)


def products(made: cuda_tools.Build) -> list[str]:
    return [made.ptx(), re.sub("Compile time.*", "", made.assemble()), made.sass()]


def stored_value(made: cuda_tools.Build) -> int:
    return int(re.findall(r"mov\.\w32\s+%r\d+, (\d+);", made.ptx())[0])


def test_forks_make_what_nvcc_makes_and_the_same_code_is_built_once(shared, programs):
    for added in (1, 2):
        expected = products(build(None, added))
        programs.clear()
        assert products(build(shared, added)) == expected
        assert programs == ["fork of preprocessor", "fork of cicc", "ptxas", "nvdisasm"]
    assert processes_in(shared.folder).count("cicc") == 1
    programs.clear()
    assert products(build(shared, 2)) == expected
    assert programs == ["fork of preprocessor"]


def test_a_header_that_changes_or_is_shadowed_is_read_again(shared):
    assert stored_value(build(shared, 0)) == 208
    Path("second/own.h").write_text(HEADER.format(300))
    assert [stored_value(build(shared, added)) for added in (0, 1)] == [608, 609]
    Path("first/own.h").write_text(HEADER.format(400))
    for added in (0, 1):
        made = build(shared, added)
        assert stored_value(made) == 808 + added
        assert os.path.realpath("first/own.h") in made.inputs()


def test_nvcc_explains_a_mistake_and_the_residents_go_on(shared, programs):
    with pytest.raises(ProbeError, match='nvcc: identifier "unknown" is undefined') as caught:
        build(shared, "unknown").ptx()
    assert cuda_tools.source_line(caught.value.detail) == 8
    programs.clear()
    assert stored_value(build(shared, 1)) == 209
    assert programs == ["fork of preprocessor", "fork of cicc"]


def test_nvcc_is_run_where_the_library_cannot_be_loaded(shared, programs):
    Path(shared.folder, "resident.so").write_text("no library")
    assert [stored_value(build(shared, added)) for added in (0, 1)] == [208, 209]
    assert programs.count("nvcc") == 2


def test_residents_are_few(shared, monkeypatch):
    monkeypatch.setattr(residents, "MOST_OF_A_KIND", 1)
    for flag in ("-fmad=false", "-ftz=true"):
        build(shared, 0, flag).ptx()
    wait_until(lambda: processes_in(shared.folder).count("cicc") == 1)


def test_only_whole_directives_come_before_the_fork():
    assert residents.leading_directives("#include <a>\n\nint x;\n#include <b>\n") == len("#include <a>\n\n")
    assert residents.leading_directives("#include <a>\n#if A\nint x;\n#endif\n") == len("#include <a>\n")
    assert residents.leading_directives("#define A \\\n#b\n") == residents.leading_directives("#if /*\n#endif*/\n") == 0


def test_one_worker_waits_for_another(shared):
    has_begun, results = threading.Event(), []

    def slowly() -> str:
        has_begun.set()
        time.sleep(0.2)
        return "first"

    other = threading.Thread(target=lambda: results.append(shared.once("key", slowly)))
    other.start()
    has_begun.wait()
    results.append(shared.once("key", lambda: "second"))
    other.join()
    assert results == ["first", "first"]


def test_failures_and_torn_results_are_not_shared_and_the_size_is_bounded(shared, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        shared.once("key", lambda: 1 // 0)
    assert shared.once("key", lambda: "x" * 100) == "x" * 100
    os.truncate(Path(shared.folder, "results/key"), 50)
    assert shared.once("key", lambda: "anew") == "anew"
    monkeypatch.setattr(sharing, "MOST_BYTES", 5000)
    for key in range(20):
        shared.once(str(key), lambda: bytes(1000))
    assert len(os.listdir(Path(shared.folder, "results"))) == 4


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[Callable[..., list[Json]]]:
    """A real server. What it yields takes a file's text and the other fields of a request, and returns the events."""
    (folder / "scratch").mkdir()
    command = [sys.executable, "-c", "from probe.server.main import main; main()", folder / "scratch"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(text: str, **fields: object) -> list[Json]:
            request = {"path": str(folder / "kernel.py"), "text": text, "target": {"kind": "cuda", "arch": "sm_80"}}
            print(json.dumps(request | fields), file=server.stdin, flush=True)
            events = map(json.loads, filter(str.strip, server.stdout))
            return list(itertools.takewhile(lambda event: event["event"] != "done", events))

        yield ask
    wait_until(lambda: not processes_in(str(folder)))


def test_tilelang_builds_the_same_code_once_and_an_editor_gets_the_errors_of_a_command(tmp_path):
    text = """import tilelang
import tilelang.language as T
@tilelang.jit
def outer(unused=1):
    pass
    @T.prim_func
    def main(x: T.Tensor((32,), "int32")):
        with T.Kernel(1, threads=32):
            x[0] = 1
    return main
"""
    with serving(tmp_path) as ask:
        request = {"dialect": "tilelang", "kernel": ["outer"], "source_kind": "cuda", "last_stage": "resources"}
        for unused in ("1", "2"):
            assert any(
                event.get("stage") == "resources" for event in ask(text, arguments={"unused": unused}, **request)
            )
        assert len(list((tmp_path / "scratch/shared/results").iterdir())) == len(["library", "ptx", "cubin"])

        broken = text.replace("pass", "outer.attribute = 1")
        failures = [
            [
                (each["kind"], each["message"].partition("NotImplementedError")[2], each["frames"])
                for each in events
                if each["event"] == "failed"
            ]
            for events in (ask(broken, expects_edits=is_editor, **request) for is_editor in (False, True))
        ]
        assert "Attribute assignment" in failures[0][0][1]
        assert failures[1] == [(*failures[0][0][:2], [[str(tmp_path / "kernel.py"), 3]])]


def test_triton_builds_the_same_ttgir_once(tmp_path):
    """A kernel with no loop has no stages. ptxas's log has the time that it took, and so tells its runs apart."""
    text = "import triton\nimport triton.language as tl\n@triton.jit\ndef one(x):\n    tl.store(x, 1)\n"
    request = {"dialect": "triton", "kernel": ["one"], "arguments": {"x": "MockTensor(4, 'int32')"}}
    logs = []
    with serving(tmp_path) as ask:
        for options in ({"num_stages": "2"}, {"num_stages": "3"}, {"num_stages": "3", "enable_fp_fusion": "False"}):
            logs += [
                each["log"] for each in ask(text, options=options, last_stage="resources", **request) if "log" in each
            ]
        assert len(list((tmp_path / "scratch/shared/results").iterdir())) == 2 * len(["llir", "ptx", "cubin"])
    assert logs[0] == logs[1]


def test_triton_goes_on_from_whichever_stage_another_worker_has_reached(tmp_path):
    text = "import triton\nimport triton.language as tl\n@triton.jit\ndef one(x):\n    tl.store(x, 1)\n"
    request = {"dialect": "triton", "kernel": ["one"], "arguments": {"x": "MockTensor(4, 'int32')"}}
    with serving(tmp_path) as ask:

        def ptx():
            events = ask(text, last_stage="resources", **request)
            assert [each["message"] for each in events if each["event"] == "failed"] == []
            return next(each for each in events if each.get("stage") == "ptx")

        whole = ptx()
        for mark in (b".visible .entry", b"define ptx_kernel"):
            (result,) = (path for path in (tmp_path / "scratch/shared/results").iterdir() if is_text(path, mark))
            result.unlink()
            assert ptx() == whole


def is_text(result, mark):
    return mark in (stored := result.read_bytes()) and b"\x7fELF" not in stored


def test_a_host_reports_the_tightest_group_above_it(tmp_path):
    files = {
        "job/memory.max": "4096",
        "job/cpu.max": "max 100",
        "job/step/memory.max": "max",
        "job/step/cpu.max": "250 100",
    }
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": "0::/job/step"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert capacity.within_control_groups(64, 1 << 30, str(tmp_path)) == (3, 4096)
