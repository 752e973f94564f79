"""The parts of the probe that need no compiler. tests/analysis drives the rest with the real ones."""

import sys
from types import SimpleNamespace

import pytest

from probe.base import callers, failure, protocol
from probe.base.failure import ProbeError
from probe.toolchain import cuda_tools, debug_source, line_directives
from probe.user_code import arguments, script
from probe.user_code.imports import UserModules
from probe.user_code.manifest import Manifest


@pytest.fixture(autouse=True)
def own_interpreter_state(monkeypatch):
    monkeypatch.chdir(".")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))


def test_a_compilers_folder_is_not_the_users_but_a_file_of_its_name_is(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "triton", SimpleNamespace(__file__=f"{tmp_path}/triton/__init__.py"))
    monkeypatch.setitem(sys.modules, "cutlass", SimpleNamespace(__file__=f"{tmp_path}/cutlass.py"))
    assert not callers.is_users_code(f"{tmp_path}/triton/language/core.py")
    assert callers.is_users_code(f"{tmp_path}/triton_kernels/add.py")
    assert callers.is_users_code(f"{tmp_path}/cutlass.py")


def test_a_closing_brace_belongs_to_its_opener():
    source = """#include <x>
void f() {
#line 7 "sites"
  for (;;) {
#line 9 "sites"
    a();
    b();
  }
#line 3 "other.py"
  c();
}
int after;
"""
    text, numbers = line_directives.harvest(source, "sites")
    assert "#line" not in text
    assert numbers == [0, 0, 7, 9, 9, 7, 0, 0, 0]


def test_ptxas_gets_the_options_that_nvcc_would_pass_on():
    options = ["-O3", "-Xptxas", "-O1,-v", "--ptxas-options=--register-usage-level=3", "-maxrregcount", "64"]
    assert cuda_tools.ptxas_options(options) == ["-O1", "-v", "--register-usage-level=3", "--maxrregcount=64"]


def reach(text, names, **values):
    request = protocol.Request(path=__file__, text=text, kernel=names)
    job = SimpleNamespace(request=request, modules=UserModules(request.path, {}, Manifest({}, "/nowhere")))
    return script.reach(script.load(job, {}, repr), names, values)


def test_a_function_is_left_once_its_kernel_exists():
    text = "def run(n, m=1):\n    if n:\n        def kernel(): return n + m\n    raise RuntimeError('needs a GPU')\n"
    assert reach(text, ["run", "kernel"], n=2, unrelated=3)() == 3


def test_a_plain_factory_keeps_its_decorators():
    text = "@lambda f: lambda: [f()]\ndef make():\n    def kernel(): pass\n    return kernel\n"
    assert isinstance(reach(text, ["make", "kernel"]), list)


def test_a_kernel_in_a_branch_not_taken_is_reported():
    text = "def make(wide):\n    if wide:\n        def kernel(): pass\n    return 5\n"
    with pytest.raises(ProbeError, match="make does not define kernel"):
        reach(text, ["make", "kernel"], wide=False)


def test_arguments_see_globals_then_aliases_then_modules():
    values = arguments.evaluate({"a": "T + U", "b": "math.isqrt(16)"}, {"T": 1}, {"T": 10, "U": 20})
    assert values == {"a": 21, "b": 4}
    with pytest.raises(ProbeError, match=r"Cannot evaluate a=nope\.x: NameError"):
        arguments.evaluate({"a": "nope.x"}, {}, {})


def test_an_event_past_the_limit_is_a_failure_and_is_not_sent(tmp_path):
    with (tmp_path / "events").open("wb") as file, pytest.raises(protocol.TooLongError) as caught:
        protocol.Reply(file.fileno(), 1).send("stage", text="x" * protocol.LONGEST_MESSAGE)
    assert (tmp_path / "events").stat().st_size == 0
    assert "the limit is 256 MiB" in failure.describe(caught.value)["message"]
    assert len(failure.describe(ValueError("x" * (2 << 20)))["detail"]) == 1 << 20


def test_a_debug_build_aligns_local_arrays_alone():
    others = "  extern __shared__ uchar all[];\n  __shared__ float s[4];\n  x[3];\n  return y[1];\n"
    assert debug_source.align_local_arrays("  float x[8];\n" + others) == "  alignas(32) float x[8];\n" + others
