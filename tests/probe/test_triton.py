"""The reading of Triton's listings. Triton is not imported."""

import pytest

from probe.dialects.triton import following, inlining, instructions, listings, messages


def rows(listing):
    return list(zip(listing["text"].split("\n"), listing["sites"]))


def test_mlir_locations_become_sites():
    text = r"""#loc = loc("/caf\C3\A9 (1)/k.py":3:1)
tt.func @k(%p: i32 loc("p"(#loc))) {
  scf.if %c {
    tt.print " loc(x) " loc(#loc4)
  } else {
    %0 = arith.constant 0 loc(#loc1)
  } loc(fused[#loc1, #loc2, #loc3])
} loc(#loc)
#loc1 = loc(unknown)
#loc2 = loc("k.py":5:9)
#loc3 = loc("helper.py":2:4)
#loc4 = loc(callsite(#loc3 at #loc5))
#loc5 = loc("total"(#loc2))
"""
    assert rows(listings.mlir("ttir", text, lambda chain: chain)) == [
        ("tt.func @k(%p: i32) {", (("/café (1)/k.py", 3),)),
        ("  scf.if %c {", (("k.py", 5),)),
        ('    tt.print " loc(x) "', (("k.py", 5), ("helper.py", 2))),
        ("  } else {", ()),
        ("    %0 = arith.constant 0", ()),
        ("  }", (("k.py", 5),)),
        ("}", (("/café (1)/k.py", 3),)),
    ]


def test_llvm_locations_follow_inlining():
    text = """define void @k() !dbg !2 {
  %1 = add i32 1, 2, !dbg !5
}

!1 = !DIFile(filename: "k.py", directory: "/src")
!2 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 3)
!3 = !DIFile(filename: "helper.py", directory: "/src")
!4 = distinct !DILexicalBlockFile(scope: !2, file: !3, discriminator: 0)
!5 = !DILocation(line: 2, column: 4, scope: !4, inlinedAt: !6)
!6 = !DILocation(line: 5, column: 9, scope: !2)
"""
    assert rows(listings.llvm(text, lambda chain: chain)) == [
        ("define void @k() {", (("/src/k.py", 3),)),
        ("  %1 = add i32 1, 2", (("/src/k.py", 5), ("/src/helper.py", 2))),
        ("}", 0),
    ]


def test_a_tile_is_followed_by_its_place_and_an_accumulator_by_its_loop():
    def tile(name, line, kind):
        return following.Tile(name, line, (("k.py", line),), [], f'loc("{name}"("k.py":{line}:9))', f"tensor<{kind}>")

    def result(operation, line, kind, value):
        return following.Result(operation, f'loc("k.py":{line}:9)', f"tensor<{kind}>", value)

    tiles = [tile("total", 1, "16xf32"), tile("a", 3, "16xf16"), tile("gone", 4, "16xf16"), tile("total", 5, "16xf32")]
    results = [
        result("tt.addptr", 3, "16x!tt.ptr<f16>, #blocked", "pointers"),
        result("tt.load", 3, "16xf16, #blocked", "loaded"),
        result("tt.dot", 5, "16xf32, #mma", "product"),
        result("ttg.convert_layout", 5, "16xf32, #blocked", "converted"),
        result("scf.for", 2, "16xf32, #mma", "carried"),
    ]
    found = [(tile.site, match.value) for tile, match in following.follow(tiles, results)]
    assert found == [(1, "product"), (3, "loaded"), (5, "product")]


@pytest.mark.parametrize(
    ("kind", "line", "label"),
    [
        ("llir", ' call asm "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {$0}"', "wgmma m64n128k16"),
        ("llir", r' call asm "mov.u32 $0, 0x0;\0A\09ld.global.v4.b32 { $0 }, [ $4 + 0 ];"', "ld.global 16 B"),
        ("llir", ' call asm "cp.async.cg.shared.global [ $0 + 0 ], [ $1 + 0 ], 0x10, $2;"', "cp.async 16 B"),
        ("amdgcn", "    v_mfma_f32_32x32x8_f16 v[0:15], v[2:3], v[4:5], v[0:15]", "mfma 32x32x8"),
        ("amdgcn", "    buffer_store_dwordx2 v[0:1], v2, s[0:3], 0 offen", "buffer_store 8 B"),
        ("amdgcn", "    global_load_b128 v[0:3], v4, s[0:1]", "global_load 16 B"),
    ],
)
def test_an_instruction_is_named_once_for_its_statement(kind, line, label):
    listing = {"kind": kind, "text": f"{line}\n{line}\n{line}", "sites": [4, 4, 0]}
    assert instructions.read(listing) == [{"site": 4, "label": label}]


def test_a_failed_pass_is_explained_by_what_mlir_printed():
    output = "/src/helper.py:2:4: error: Unsupported conversion\n    y = x.to(t)\n/src/k.py:5:9: note: called from\n"
    error = messages.back_end(RuntimeError("PassManager::run failed"), output)
    assert str(error) == "Unsupported conversion"
    assert error.frames == [("/src/k.py", 5), ("/src/helper.py", 2)]


def test_a_chain_in_a_comment_becomes_a_line_table():
    ptx = (
        "\t.loc\t1 9 4 // k.py:9:4\n\tmov.b32 %r1, 0;\n"
        "\t.loc\t2 191 40 // standard.py:191:40 @[ k.py:12:17 ]\n\tmax.f32 %r2, %r1, %r1;\n"
        '\t.file\t1 "/p/k.py"\n\t.file\t2 "/t/standard.py"'
    )
    assert inlining.is_in_comments(ptx)
    chains = inlining.Inlining(ptx)
    assert chains.ptx().split("\n")[2] == "\t.loc\t2 191 0, inlined_at 1 12 0"
    assert chains.sass('\t//## File ".nv_debug_ptx_txt", line 4\nFMNMX').split("\n") == [
        '\t//## File "/t/standard.py", line 191',
        '\t//## File "/p/k.py", line 12',
        "FMNMX",
    ]
    assert chains.sass('\t//## File ".nv_debug_ptx_txt", line 2') == '\t//## File "/p/k.py", line 9'
