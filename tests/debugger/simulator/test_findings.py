"""What the engine finds in small kernels, each beside the change that makes it sound."""

import dataclasses

import numpy as np
import pytest
from ptx_launch import Case, engine, simulate

OWN = "mad.lo.u32 %r1, %t, 4, %s; xor.b32 %r2, %t, 32; mad.lo.u32 %r2, %r2, 4, %s;\n"
KEEP = "\nst.global.b32 [%own], %r3;"
SYNC = "bar.sync 0;"
FIRST = "setp.eq.u32 %p1, %t, 0;\n"
LOW = "setp.lt.u32 %p2, %t, 32;\n"
WAIT = "W: mbarrier.try_wait.parity.shared.b64 %p4, [%bar], 0; @!%p4 bra W;"
PRODUCT = """mov.b64 %d2, 0x4000004000400040; setp.ne.u32 %p2, 0, 0; mad.lo.u32 %r1, %t, 16, %s;
    st.shared.v4.b32 [%r1], {0, 0, 0, 0}; st.shared.v4.b32 [%r1+2048], {0, 0, 0, 0};
    st.shared.v4.b32 [%r1+4096], {0, 0, 0, 0}; st.shared.v4.b32 [%r1+6144], {0, 0, 0, 0}; bar.sync 0;
    wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r3, %r4, %r5, %r6}, %d2, %d2, %p2, 1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;"""


def fault(name, kind, body, mistake, cure, threads=64, **options):
    """The finding is on the line marked `// here`. Putting `cure` for `mistake` ends it."""
    return Case(name, body, threads=threads, **options), kind, mistake, cure


FAULTY = [
    fault("past the end", "out-of-bounds", "st.global.b32 [%own+3900], 1; // here", "3900", "3840"),
    fault("before the start", "out-of-bounds", f"ld.global.b32 %r3, [%mine+-4]; // here{KEEP}", "+-4", ""),
    fault("into the other array", "out-of-bounds", "sub.s64 %d1, %in, %out; and.b64 %d1, %d1, 0xffffff; add.s64 %d1, %own, %d1;\nst.global.b32 [%d1+16777216], 1; // here", "[%d1+16777216]", "[%own]"),
    fault("past shared memory", "out-of-bounds", f"{OWN}st.shared.b32 [%r1+40960], 1; // here", "40960", "4"),
    fault("past a local array", "out-of-bounds", ".local .b32 l[4];\nst.local.b32 [l+16], 1; // here", "+16", "+12"),
    fault("misaligned", "misaligned", "ld.global.v2.b32 {%r3, %r4}, [%in+4]; // here", "+4", "+8"),
    fault("wrapped", "overflow", "mov.u32 %r1, 2; mul.lo.s32 %r2, %r1, 0x40000000; cvt.s64.s32 %d1, %r2; add.s64 %d2, %in, %d1;\nld.global.b32 %r3, [%d2]; // here", "0x40000000", "4"),
    fault("read after write", "race", f"{OWN}st.shared.b32 [%r1], %t; /**/ ld.shared.b32 %r3, [%r2]; // here{KEEP}", "/**/", SYNC),
    fault("write after read", "race", f"{OWN}st.shared.b32 [%r1], %t; {SYNC} ld.shared.b32 %r3, [%r2]; /**/ st.shared.b32 [%r1], -1; // here{KEEP}", "/**/", SYNC),
    fault("blocks write other values", "race", "st.global.b32 [%out], %b; // here", "%b;", "7;", blocks=2),
    fault("lanes write other values", "race", "st.global.b32 [%out], %t; // here", "%t;", "7;", threads=32),
    fault("floats that differ by more than rounding", "race", "and.b32 %r1, %t, 1; mad.lo.u32 %r1, %r1, 4096, 0x3f800000;\nst.shared.b32 [%s], %r1; // here", "4096", "1"),
    fault("no atomic", "race", "ld.global.b32 %r1, [%out]; add.u32 %r1, %r1, 1; st.global.b32 [%out], %r1; // here", "ld.global.b32 %r1, [%out]; add.u32 %r1, %r1, 1; st.global.b32 [%out], %r1;", "red.global.add.u32 [%out], 1;"),
    fault("a raced value is stored", "race", f"{LOW}ld.global.b32 %r3, [%out]; // here\nadd.u32 %r3, %r3, 1; st.global.b32 [%own+128], %r3; @%p2 st.global.b32 [%out], %r3;", "st.global.b32 [%own+128]", "@%p2 st.global.b32 [%own+128]"),
    fault("a raced value decides", "race", f"{LOW}ld.global.b32 %r3, [%out]; // here\nsetp.eq.u32 %p3, %r3, 0; @%p3 st.global.b32 [%own+128], 1; @%p2 st.global.b32 [%out], 5;", "@%p3", ""),
    fault("cp.async with no wait", "race", f"{OWN}cp.async.ca.shared.global [%r1], [%mine], 4; cp.async.commit_group; cp.async.wait_group 1;\nld.shared.b32 %r3, [%r1]; // here", "wait_group 1", "wait_group 0"),
    fault("cp.async of another warp", "race", f"{OWN}cp.async.ca.shared.global [%r1], [%mine], 4; cp.async.wait_all; /**/ ld.shared.b32 %r3, [%r2]; // here", "/**/", SYNC),
    fault("a bulk copy with no wait", "race", f"{FIRST}@%p1 mbarrier.init.shared.b64 [%bar], 1; {SYNC} @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 16;\n@%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%in], 16, [%bar]; {SYNC} /**/\nld.shared.b32 %r3, [%s]; // here", "/**/", WAIT),
    fault("a flag with no fence", "race", "setp.eq.u32 %p1, %b, 1; @%p1 bra GIVE; W: ld.acquire.gpu.b32 %r1, [%out]; setp.eq.u32 %p2, %r1, 0; @%p2 bra W;\nld.global.b32 %r3, [%out+4]; ret; // here\nGIVE: st.global.b32 [%out+4], 5; st.relaxed.gpu.b32 [%out], 1;", "st.relaxed", "st.release", threads=1, blocks=2),
    fault("an accumulator too early", "early-result", f"{PRODUCT} /**/\nst.global.b32 [%own], %r3; // here", "/**/", "wgmma.wait_group.sync.aligned 0;", threads=128),
    fault("never written", "uninitialized", f"{OWN}{LOW}@%p2 st.shared.b32 [%r1], 1;\nld.shared.b32 %r3, [%r1]; // here{KEEP}", "@%p2 st", "st"),
    fault("unwritten, and not chosen", "uninitialized", f"{OWN}{LOW}@%p2 st.shared.b32 [%r1], 1;\nld.shared.b32 %r3, [%r1]; // here\nselp.b32 %r3, 0, %r3, %p2;{KEEP}", "0, %r3,", "%r3, 0,"),
    fault("too few at a barrier", "waits-at-barrier", "bar.sync 1, 96; // here", "96", "64"),
    fault("a barrier is skipped", "skipped-barrier", f"{LOW}@!%p2 bra PAST;\nbar.sync 0; // here\nPAST: bar.sync 0;", "@!%p2 bra PAST;", ""),
    fault("too few at an mbarrier", "waits-at-mbarrier", f"{FIRST}@%p1 mbarrier.init.shared.b64 [%bar], 65; {SYNC} mbarrier.arrive.shared.b64 _, [%bar];\n{WAIT} // here", "65", "64"),
    fault("no mbarrier", "no-mbarrier", f"{FIRST}/**/ {SYNC}\nmbarrier.arrive.shared.b64 _, [%bar]; // here", "/**/", "@%p1 mbarrier.init.shared.b64 [%bar], 64;"),
    fault("a flag that nobody sets", "spins", "setp.eq.u32 %p1, %b, 3; @%p1 red.global.add.u32 [%out+4], 1;\nW: ld.volatile.global.b32 %r1, [%out]; setp.eq.u32 %p2, %r1, 0; @%p2 bra W; // here", "[%out+4]", "[%out]", blocks=4),
    fault("one thread polls for its block", "spins", f"{FIRST}setp.eq.u32 %p3, %b, 3; @%p3 red.global.add.u32 [%out+4], 1;\nW: @%p1 atom.global.add.u32 %r1, [%out], 0; // here\n@%p1 st.shared.b32 [%s], 7; @%p1 st.shared.b32 [%s], %r1; {SYNC} ld.shared.b32 %r1, [%s]; {SYNC} setp.eq.u32 %p2, %r1, 0; @%p2 bra W;", "[%out+4]", "[%out]", blocks=4),
    fault("lanes that never come", "waits-for-lanes", "setp.lt.u32 %p2, %t, 16; @!%p2 bra PAST;\nshfl.sync.idx.b32 %r3, %t, 0, 31, -1; // here\nPAST: bar.sync 0;", "31, -1", "31, 0xffff", threads=32),
    fault("a trap", "trap", "setp.eq.u32 %p1, %t, 63;\n@%p1 trap; // here", "63", "64"),
]  # fmt: skip

ODD = [
    Case("tensor memory", "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%s], 32;"),
    Case("an unknown modifier", "add.wrong.u32 %r1, %t, 1;"),
    Case("recursion", "call f;", functions=".func f() { call f; ret; }"),
    Case("no such label", "bra NOWHERE;"),
    Case("no end", "{ { {"),
]


@pytest.mark.parametrize(("case", "kind", "mistake", "cure"), FAULTY, ids=[row[0].name for row in FAULTY])
def test_a_fault_is_found_on_its_line(case, kind, mistake, cure):
    _, outcome = simulate(case)
    assert (kind, case.line_of("// here")) in {(engine.KINDS[each.kind], each.line) for each in outcome.findings}
    assert mistake in case.body
    _, sound = simulate(dataclasses.replace(case, body=case.body.replace(mistake, cure)))
    assert (sound.status, [engine.KINDS[each.kind] for each in sound.findings]) == ("ran", [])


def test_blocks_that_store_one_value_at_the_same_moment_do_not_race():
    loop = "mov.u64 %d1, %out; mov.u32 %r1, 0; L: st.global.b32 [%d1], 7; add.u64 %d1, %d1, 4; add.u32 %r1, %r1, 1;"
    case = Case("at once", f"{loop} setp.lt.u32 %p1, %r1, 1024; @%p1 bra L;", threads=1, blocks=2)
    assert not [outcome.findings for _ in range(300) if (outcome := simulate(case)[1]).findings]


@pytest.mark.parametrize("case", ODD, ids=lambda case: case.name)
def test_what_is_not_modelled_is_no_pass(case):
    _, outcome = simulate(case)
    assert outcome.status == "incomplete"
    assert outcome.reason


def test_a_modifier_may_stand_apart():
    assert simulate(Case("", "add .s32 %r3, %t, 1; st.global\n.b32 [%own], %r3;"))[0][:3].tolist() == [1, 2, 3]


def test_a_copy_lands_no_sooner_than_its_wait():
    copy = "cp.async.ca.shared.global [%r1], [%mine], 4; ld.shared.b32 %r3, [%r1];"
    result, _ = simulate(Case("", f"{OWN}st.shared.b32 [%r1], 9; {copy}{KEEP}", np.ones(32, np.uint32)))
    assert set(result[:32]) == {9}


def test_atomics_come_in_the_same_order_each_time():
    case = Case("", "atom.global.add.u32 %r3, [%in], 1;" + KEEP, blocks=32)
    assert simulate(case, workers=8)[0].tolist() == list(range(1024))


def test_a_launch_that_never_ends_can_be_stopped():
    case = Case("", "W: add.u64 %d1, %d1, 1; st.global.b64 [%out], %d1; bra W;")
    assert simulate(case, lambda _: False)[1].status == "stopped"
