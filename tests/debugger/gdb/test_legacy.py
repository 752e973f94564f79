"""The fallback for a TVM without tvm-ffi."""

import pytest
from gdb_driver import Gdb, build


@pytest.mark.parametrize(
    ("flags", "add", "constant"),
    [(["-DTYPE_KEYS"], "tir.Add", "IntImm"), ([], "tvm::AddNode", "tvm::IntImmNode")],
)
def test_with_debug_info(tmp_path, flags, add, constant):
    with Gdb(tmp_path, build(tmp_path, "legacy.cpp", "-g", *flags)) as gdb:
        gdb("break checkpoint")
        gdb.start()
        assert gdb("tvd sum") == "2 + 40"
        assert gdb("tvt sum") == add
        assert gdb("tvat sum.b") == f"sum.b: {constant} = 40"
        assert gdb('tvd map["terms"][1].b.value') == "40"
        assert gdb("tvf sum").splitlines() == [
            add,
            "  dtype: DataType = int32",
            f"  a: {constant} = 2",
            f"  b: {constant} = 40",
        ]
        assert gdb.completions("tvat sum.a.v") == ["tvat sum.a.value"]
        assert gdb.tree(gdb.tree("sum")["children"][2]["path"])["text"] == "40"
        assert "has no field c" in gdb.error("tvat sum.c")
        assert "No TVM object" in gdb.error("tvd $pc")
        assert gdb.finish() == "stderr is back\n"


def test_stripped(tmp_path):
    with Gdb(tmp_path, build(tmp_path, "legacy.cpp", "-DTYPE_KEYS", "-s", "-rdynamic")) as gdb:
        gdb("break checkpoint")
        gdb.start()
        assert gdb.tree("$rdi") == {"type": "tir.Add", "text": "2 + 40", "children": []}
        assert gdb('tvat $rsi["terms"][0]') == '$rsi["terms"][0]: IntImm = 2'
        assert "need debug info" in gdb.error("tvf $rdi")
        assert gdb.finish() == "stderr is back\n"
