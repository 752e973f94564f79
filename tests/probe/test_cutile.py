"""The parts of the cuTile dialect that only read text. tests/analysis drives the rest with the real compiler."""

import pytest

from probe.dialects.cutile import remarks
from probe.no_gpu import dlpack
from probe.toolchain import elf, embedded_ptx, mlir


def test_an_operation_with_a_region_takes_the_location_after_it():
    lines, chains = mlir.without_locations(
        """entry @k(%a: tile<i32> loc("a"(#loc))) {
  for %i in (%a) {
    print "loc(1)" loc(#loc4)
  } loc(#loc1)
} loc(unknown)
#di_file = #cuda_tile.di_file<"k.py" in "/w">
#loc = loc("/w/k.py":3:0)
#loc1 = #cuda_tile.di_loc<#loc2 in #di_subprogram>
#loc2 = loc("/w/k.py":5:4)
#loc3 = loc("f(\\22x\\22)"("/w/caf\\C3\\A9.py":9:4))
#loc4 = loc(callsite(#loc3 at #loc1))
"""
    )
    loop = ("/w/k.py", 5)
    assert list(zip(lines, chains)) == [
        ("entry @k(%a: tile<i32>) {", ()),
        ("  for %i in (%a) {", (loop,)),
        ('    print "loc(1)"', (loop, ("/w/café.py", 9))),
        ("  }", (loop,)),
        ("}", ()),
    ]


def test_ptx_gets_the_lines_of_the_instructions_that_it_became():
    ptx = [".entry k()", "{", "", "mov.b32 %r1, 0;", "max.f32 %r2, %r1, %r1;", "", "cvt.u64.u32 %rd1, %r2;", "}"]
    sass = """
	//## File "/w/k.py", line 7 inlined at "/w/k.py", line 19
	//## File "/w/k.py", line 19
	//## File ".nv_debug_ptx_txt", line 5
        /*0000*/                   FMNMX R2, RZ, R2, !PT ;
"""
    assert embedded_ptx.with_line_table(ptx, embedded_ptx.ptx_origins(sass)).split("\n") == [
        ".entry k()",
        "{",
        "\t.loc\t1 19 0",
        "\t.loc\t1 7 0, function_name $L__helper, inlined_at 1 19 0",
        "\tmov.b32 %r1, 0;",
        "\tmax.f32 %r2, %r1, %r1;",
        "\t.loc\t1 0 0",
        "\tcvt.u64.u32 %rd1, %r2;",
        "}",
        '\t.file\t1 "/w/k.py"',
        "",
    ]


def test_only_marked_stores_are_spills():
    sass = """
        /*0080*/  STL [R1+0x14], R2     (*"SpillRefill"*);
        /*0090*/  @P0 STL.64 [R1], R4   (*"SpillRefill"*);
        /*00a0*/  STL.128 [R1+0x20], R8 ;
        /*00b0*/  LDL R2, [R1+0x14]     (*"SpillRefill"*);
"""
    assert elf.spill_bytes(sass, "STL") == 4 + 8


def test_shared_arrays_are_aligned():
    assert elf.static_shared([".shared .align 4 .b8 a[20];", ".shared .align 128 .b8 b[256];"]) == 128 + 256


def test_remarks_name_the_chosen_instructions():
    text = """--- !Passed
DebugLoc:        { File: '/w/k.py', Line: 18, Column: 14 }
Args:
  - Instruction: Tensor-core SM90
  - Shape:       '[64, 128, 16]'
...
--- !Missed
DebugLoc:        { File: '/w/k.py', Line: 20, Column: 4 }
Args:
  - Instruction: TMA Store instruction
...
"""
    assert remarks.instructions(text) == [((("/w/k.py", 18),), "wgmma m64n128k16")]


def test_a_mock_tensor_is_spelled_with_strides_only_if_it_needs_them():
    assert dlpack.MockTensor((4, 8), "bool", (8, 1)).source() == 'MockTensor((4, 8), dtype="bool")'
    assert dlpack.MockTensor((4, 8), "int8", (1, 4)).source() == 'MockTensor((4, 8), dtype="int8", strides=(1, 4))'
    with pytest.raises(ValueError, match="unknown dtype 'half'"):
        dlpack.MockTensor((4,), "half")


def test_a_line_with_no_operation_leaves_the_table():
    kept, stray = '//## File "/w/caf\\303\\251.py", line 18', '//## File "/w/caf\\303\\251.py", line 21'
    assert (
        embedded_ptx.without_strays(f"{kept}\n{stray}\nHGMMA", lambda place: place != ("/w/café.py", 18))
        == f"{kept}\nHGMMA"
    )
