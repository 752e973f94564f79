"""The commands on a program with debug info, and what they do when a call goes wrong."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from gdb_driver import GDB, SCRIPT, Gdb, build

FFI = Path(sysconfig.get_path("purelib")) / "tvm_ffi"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    flags = ["-g", "-pthread", f"-I{FFI}/include", f"-L{FFI}/lib", f"-Wl,-rpath,{FFI}/lib", "-ltvm_ffi"]
    return build(tmp_path_factory.mktemp("named"), "named.cpp", *flags)


def stop_in_inspect(gdb):
    gdb("break checkpoint")
    assert "breakpoint-hit" in gdb.start()
    gdb("up")


@pytest.fixture(scope="module")
def gdb(program):
    with Gdb(program.parent, program) as gdb:
        stop_in_inspect(gdb)
        yield gdb


def test_a_copy_loads_silently_twice_and_has_help(tmp_path):
    copy = shutil.copytree(SCRIPT.parent, tmp_path / "a folder") / SCRIPT.name
    loaded = subprocess.run([GDB, "-nx", "-batch", "-x", copy, "-x", copy], capture_output=True, text=True)
    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "", "")
    with Gdb(tmp_path, "/bin/true") as gdb:
        for name in ("tvm_dump", "tvd", "tvm_type", "tvt", "tvm_attr", "tvat", "tvm_fields", "tvf"):
            assert f"{name} X" in gdb(f"help {name}")
        assert gdb.error("tvd 1") == "This needs a stopped program."
        gdb.resume('-interpreter-exec console "starti"')
        assert "has not loaded TVM" in gdb.error("tvd $sp")


@pytest.mark.parametrize(
    "name",
    [
        *("reference", "owner", "pointer", "*pointer", "indirect", "any", "view", "&any", "(long)&any", "array[0]"),
        *("pair[0]", "indirect[0]", "holder.first", "held->first", "reference.data_", "raw(reference)"),
    ],
)
def test_each_way_to_name_an_object(gdb, name):
    assert gdb(f"tvt {name}") == "test.Tile"
    assert gdb(f"tvd {name}") == "tile outer"
    assert gdb.made_a_call()
    assert gdb(f"tvat {name}.inner.name") == f'{name}.inner.name: ffi.String = "inner"'


def test_plain_values(gdb):
    assert gdb("tvat number") == "number: int = 42"
    assert gdb("tvd small") == gdb("tvd (long)&small") == '"short"'
    assert gdb("tvd large") == '"longer than seven bytes"'
    assert gdb("tvd pointer->name") == '"outer"'
    assert gdb("tvd owner.data_->header_") == "tile outer"


def test_fields_start_with_inherited_ones(gdb):
    assert gdb("tvf pointer").splitlines() == [
        "test.Tile",
        '  name: ffi.String = "outer"',
        "  rows: int = -3",
        "  mask: int = 200",
        "  stages: int = 2",
        '  note: ffi.String = "made anew by its getter"',
        "  inner: test.Tile = tile inner",
    ]
    for child in gdb.tree("pointer")["children"]:
        assert gdb.tree(child["path"])["text"] == child["text"]


def test_debug_info_reaches_what_reflection_omits(gdb):
    assert gdb("tvd ((TileNode*)pointer)->unreflected") == "11"


def test_completion_of_names_and_fields(gdb):
    assert "tvd reference" in gdb.completions("tvd referenc")
    assert gdb.completions("tvd holder.sec") == ["tvd holder.second"]
    assert gdb.completions("tvd holder.second.ro") == ["tvd holder.second.rows"]
    assert gdb.completions("tvd pointer->inn") == ["tvd pointer->inner"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("null", "null reference"),
        ("freed", "No TVM object at"),
        ("&forged", "No TVM object at"),
        ("holder", "A Holder is not a TVM object"),
        ("held", "A Holder is not a TVM object"),
        ("free", "Cannot read memory at 0x7"),
        ("array[2]", "its size is 2"),
        ("reference->wrong", "test.Tile has no field wrong"),
    ],
)
def test_what_is_no_object_is_refused_without_a_call(gdb, name, message):
    assert message in gdb.error(f"tvm_json {name}")
    assert not gdb.made_a_call()


def users_state(gdb):
    settings = ("language", "scheduler-locking", "unwindonsignal", "may-call-functions")
    return [gdb(command) for command in ("frame", "info breakpoints", "output ticks", *(f"show {s}" for s in settings))]


@pytest.mark.parametrize(
    ("name", "message"),
    [("crash", "got a signal and was unwound"), ("throws", "ValueError: no way"), ("hang", "abandoned after 0.5 s")],
)
def test_a_failing_printer_changes_nothing(gdb, name, message):
    users_state(gdb)  # Newer gdbs remark on a setting's old name the first time.
    before = users_state(gdb)
    timeout = "python import sys; sys.modules['tilescope_tvm_commands.calls'].TIMEOUT_SECONDS = {}"
    gdb(timeout.format(0.5 if name == "hang" else 10))
    assert message in gdb.error(f"tvd {name}")
    gdb(timeout.format(10))
    assert gdb("tvd reference") == "tile outer"
    assert users_state(gdb) == before


def test_printing_leaks_no_memory(gdb):
    def used():
        for _ in range(5):
            gdb("tvf reference")
            gdb("tvd array")
        gdb("set scheduler-locking on")
        total = gdb("output heapInUse()")
        gdb("set scheduler-locking replay")
        return total

    used()  # Fills malloc's caches.
    assert used() == used()


def test_without_calls_there_are_still_types_and_fields(gdb):
    gdb("set may-call-functions off")
    try:
        assert gdb("tvd reference.inner.name") == '"inner"'
        assert "may-call-functions is off" in gdb.error("tvd reference")
        assert "  inner: test.Tile = <test.Tile at 0x" in gdb("tvf reference")
    finally:
        gdb("set may-call-functions on")


def test_a_gdb_that_cannot_restore_registers_makes_no_call(program, tmp_path):
    with Gdb(tmp_path, program, LD_PRELOAD=str(build(tmp_path, "amx.cpp", "-shared", "-fPIC"))) as gdb:
        stop_in_inspect(gdb)
        assert "needs gdb 14 or later" in gdb.error("tvd reference")
        assert not gdb.made_a_call()
        assert "  inner: test.Tile = <test.Tile at 0x" in gdb("tvf reference")
        assert gdb.finish() == "references: 1\n"


def test_in_a_breakpoints_commands(program, tmp_path):
    script = tmp_path / "commands.gdb"
    script.write_text("break inspect\ncommands\ntvd reference\ntvd reference.inner\ncontinue\nend\nrun\n")
    ran = subprocess.run([GDB, "-nx", "-batch", "-x", SCRIPT, "-x", script, program], capture_output=True, text=True)
    assert "tile outer\ntile inner\n" in ran.stdout
    assert "exited normally" in ran.stdout


def test_the_program_runs_on_to_its_exit(program, tmp_path):
    with Gdb(tmp_path, program) as gdb:
        stop_in_inspect(gdb)
        gdb("tvf reference")
        gdb.error("tvd crash")
        gdb.error("tvd throws")
        assert gdb.finish() == "references: 1\n"
