"""The commands on TileLang's stripped wheels, stopped inside a lowering pass."""

import json
import sys
from pathlib import Path

import pytest
from gdb_driver import PROGRAMS, Gdb

# At the entry of Analyzer::Simplify(const PrimExpr&, int), after the result's address and `this`.
EXPRESSION = "$rdx"


@pytest.fixture(scope="module", params=["0.1.16", "0.1.15"])
def gdb(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tilelang")
    with Gdb(folder, sys.executable, PYTHONPATH=str(Path(sys.prefix) / f"compilers/tilelang-{request.param}")) as gdb:
        assert "SIGTRAP" in gdb.start(PROGRAMS / "lowering.py", folder / "facts.json"), gdb.output_file.read_text()
        gdb.facts = json.loads((folder / "facts.json").read_text())
        assert gdb.facts["version"].startswith(request.param)
        for name, address in gdb.facts["address"].items():
            gdb(f"set ${name} = {address}")
        gdb("sharedlibrary libtvm_compiler")
        gdb("break tvm::arith::Analyzer::Simplify")
        while "breakpoint-hit" in gdb.resume() and gdb(f"tvm_type {EXPRESSION}") != "tirx.Add":
            pass
        yield gdb


def test_four_commands_on_the_kernels_index(gdb):
    assert gdb(f"tvm_dump {EXPRESSION}") == gdb(f"tvd {EXPRESSION}") == "j * 64 + i"
    assert gdb(f"tvm_type {EXPRESSION}") == gdb(f"tvt {EXPRESSION}") == "tirx.Add"
    assert gdb("tvm_attr $rdx.a.b") == gdb("tvat $rdx.a.b") == "$rdx.a.b: ir.IntImm = 64"
    assert gdb(f"tvm_fields {EXPRESSION}") == gdb(f"tvf {EXPRESSION}")
    assert gdb(f"tvf {EXPRESSION}").splitlines()[2:] == [
        "  dtype: DataType = int32",
        "  a: tirx.Mul = j * 64",
        "  b: tirx.Var = i",
    ]


def test_the_object_and_its_reference_are_both_accepted(gdb):
    address = gdb("output/x *(long*)$rdx")
    for path in ("*(void**)$rdx", address, "(char*)$rdx + 0"):
        assert gdb(f"tvd {path}") == "j * 64 + i"
    assert gdb(f"tvd {address}.a.a") == gdb("tvd (*(void**)$rdx)->a.a") == "j"


def test_dumps_are_what_python_prints(gdb):
    for name, text in gdb.facts["text"].items():
        assert gdb(f"tvd ${name}") == text.rstrip("\n")


def test_fields_are_what_python_reads(gdb):
    assert len(gdb.facts["samples"]) > 15
    for key, (address, fields) in gdb.facts["samples"].items():
        tree = gdb.tree(address)
        assert tree["type"] == key
        assert [child["name"] for child in tree["children"]] == [name for name, _ in fields]
        for child, (name, text) in zip(tree["children"], fields):
            if child["type"] not in ("ffi.Array", "ffi.Map"):
                assert child["text"][:150] == " ".join(text.split())[:150], f"{key}.{name}"


def test_arrays(gdb):
    assert gdb("tvd $call.args[1].a") == "x * 3"
    assert gdb("tvd $call.args[-1]") == "x"
    assert gdb("tvd $call.dtype") == "float16x4"
    assert gdb("tvd $long[999]") == "999"
    assert gdb("tvd $shape[1]") == "4"
    assert gdb("tvf $mixed").splitlines() == [
        "ffi.Array",
        "  [0]: int = -5",
        "  [1]: float = 2.5",
        "  [2]: bool = True",
        "  [3]: None = None",
        '  [4]: ffi.String = "short"',
        '  [5]: ffi.String = "longer than seven bytes: é"',
        "  [6]: tirx.Var = x",
    ]


def test_maps(gdb):
    assert gdb('tvd $function.attrs["global_symbol"]') == '"fill"'
    assert gdb('tvd $module.functions["fill"].buffer_map[#0].shape[0]') == "512"
    assert gdb("tvf $dense").splitlines()[1:] == [f'  ["key {n}"]: int = {n * n}' for n in range(50)]
    assert gdb("tvf $twins").splitlines()[1:] == [
        '  ["x"]: int = 1',
        "  [#1] x: int = 2",
        "  [7]: int = 3",
        '  ["a.b]"]: int = 4',
    ]
    assert [gdb(f"tvd $twins{step}") for step in ('["x"]', "[#1]", "[7]", '["a.b]"]')] == ["1", "2", "3", "4"]


def test_lists_and_dumps_are_bounded(gdb):
    assert gdb("tvf $long").splitlines()[200:] == ["  [199]: int = 199", "  ... and 800 more"]
    tree = gdb.tree("$long")
    assert (len(tree["children"]), len(tree["text"])) == (200, 200)
    dump = gdb("tvd $huge")
    assert len(dump) < 66000 and dump.endswith("more bytes)")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("$rdx.", ["$rdx.a", "$rdx.b", "$rdx.dtype", "$rdx.span"]),
        ("$rdx.a.b.va", ["$rdx.a.b.value"]),
        ("$call.args[1].dt", ["$call.args[1].dtype"]),
        ("$shape[", ["$shape[0]", "$shape[1]"]),
        ('$function.attrs["glo', ['$function.attrs["global_symbol']),
        ("$rdx.nothing.", []),
        ("0.", []),
    ],
)
def test_completion(gdb, typed, offered):
    assert gdb.completions(f"tvat {typed}") == [f"tvat {path}" for path in offered]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("", "Name an object"),
        ("0", "null pointer"),
        ("8", "Cannot read memory at 0x8"),
        ("-1", "Cannot read memory at 0xffffffffffffffff"),
        ("$pc", "No TVM object at"),
        ("$call + 8", "No TVM object at"),
        ("1.5", "A double is not a TVM object"),
        ("$unset", "A void is not a TVM object"),
        ("no_such_name.a", "No symbol"),
        ("$rdx.c", "tirx.Add has no field c. It has span, dtype, a, b."),
        ("$rdx[0]", "tirx.Add is neither an array nor a map"),
        ("$mixed[3].a", "None has no field a"),
        ("$long[1000]", "its size is 1000"),
        ("$long[x]", "is not an index"),
        ('$dense["none"]', 'has no key "none"'),
    ],
)
def test_mistakes_get_one_line(gdb, path, message):
    for command in ("tvd", "tvt", "tvat", "tvf", "tvm_json"):
        error = gdb.error(f"{command} {path}")
        assert message in error and "\n" not in error
        assert not gdb.made_a_call()


def test_a_childs_path_holds_in_any_frame(gdb):
    children = gdb.tree(EXPRESSION)["children"]
    assert [child["expandable"] for child in children[1:]] == [False, True, True]
    gdb("up 2")
    assert [gdb.tree(child["path"])["text"] for child in children[1:]] == ["int32", "j * 64", "i"]
    assert gdb("frame").startswith("#2 ")
    gdb("frame 0")


def test_reference_counts_and_registers_are_kept(gdb):
    def snapshot():
        return gdb("info registers"), gdb("output **(long**)$rdx"), gdb("output *(long*)$call"), gdb("info breakpoints")

    before = snapshot()
    for command in ("tvd $rdx", "tvf $rdx", "tvf $call", "tvat $call.args"):
        gdb(command)
    assert snapshot() == before


def test_the_program_runs_on_to_its_exit(gdb):
    assert "breakpoint-hit" in gdb.resume()
    assert gdb.finish().splitlines()[-2:] == ["lowered: True", f"call: {gdb.facts['text']['call']}"]
