"""A size that is shown is the one that Python gives."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib
from programs import program

IMPORTS = "import tilelang\nimport tilelang.language as T\n"
KERNEL = """
@tilelang.jit
def k({parameter}):
    @T.prim_func
    def main(A: T.Tensor(({size},), "float32")):
        with T.Kernel(1, threads=32):
            A[0] = 1.0
    return main

k({argument})
"""
FORMS = {
    "argument": KERNEL.format(parameter="n", size="n", argument="N"),
    "global": KERNEL.format(parameter="", size="N", argument=""),
}


@pytest.fixture(autouse=True)
def replayed(user):
    user.replay()


def sizes(user, programs, *options):
    """For each program in each form: its status, the size shown, and the right one."""
    folder, right = user.kernel.parent, {}
    user.kernel.unlink()
    for name, (text, value) in programs.items():
        for form, kernel in FORMS.items():
            (folder / f"k_{name}_{form}.py").write_text(IMPORTS + text + kernel)
            right[f"k_{name}_{form}"] = value
    result = user.run("check", folder, "--json", "--target", "sm_80", "--python", user.python, *options)
    found = {}
    for report in json.loads(result.stdout):
        name, kernel = Path(report["file"]).stem, report["kernels"][0]
        shown = kernel["buffers"][0]["shape"][0] if kernel["buffers"] else None
        found[name] = (kernel["status"], shown if isinstance(shown, int) else None, right[name])
    assert found.keys() == right.keys()
    return found


def wrong(found):
    return {name: (shown, right) for name, (_, shown, right) in found.items() if shown not in (None, right)}


def idioms(folder):
    table = tomllib.loads((Path(__file__).parents[1] / "data/idioms.toml").read_text())
    for name, text in table["modules"].items():
        (folder / f"{name}.py").write_text(text)

    def value(text):
        script = text + "\nprint(int(N))"
        return int(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder).split()[-1])

    return {name: (text, value(text)) for name, text in table["idioms"].items()}


def test_idioms_and_generated_programs_compile_with_pythons_value(user):
    programs = {**idioms(user.kernel.parent), **{seed: program(seed) for seed in range(25)}}
    found = sizes(user, programs, "--up-to", "tir")
    assert wrong(found) == {}
    assert [name for name, (status, shown, _) in found.items() if status != "compiled" or shown is None] == []


def test_the_text_alone_gives_pythons_value_or_none(user):
    programs = {**idioms(user.kernel.parent), **{seed: program(seed) for seed in range(1000)}}
    found = sizes(user, programs, "--static")
    assert wrong(found) == {}
    assert sum(shown is not None for _, shown, _ in found.values()) > len(found) / 4


def test_a_constexpr_makes_a_constant_of_any_parameter(user):
    file = user.kernel.with_name("k.py")
    file.write_text(
        "import torch, triton\nimport triton.language as tl\nWIDTH = tl.constexpr(32)\n"
        "@triton.jit\ndef k(x, width):\n    tl.store(x + tl.arange(0, width), 0)\n"
        "k[(1,)](torch.empty(32, device='cuda'), WIDTH)\n"
    )
    result = user.run("inspect", file, "--emit", "ttir", "--python", user.python)
    assert "tensor<32xi32>" in result.stdout


def test_an_import_that_binds_no_needed_name_still_loads_its_submodule(user):
    file = user.kernel.with_name("k.py")
    file.write_text(
        "import triton\nimport triton.language as tl\nimport wsgiref.util\nimport wsgiref as web\n"
        "WIDTH = tl.constexpr(len(web.util.guess_scheme({})))\n"
        '# <typecheck> x=MockTensor((4,), dtype="int32")\n'
        "@triton.jit\ndef k(x):\n    tl.store(x + tl.arange(0, WIDTH), 0)\n"
    )
    result = user.run("inspect", file, "--emit", "ttir", "--python", user.python)
    assert "tensor<4xi32>" in result.stdout
