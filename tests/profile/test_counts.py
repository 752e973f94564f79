"""What is counted of small pieces of PTX, against arithmetic on paper and against ptxas."""

import re
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import patterns  # noqa: F401  (it makes the simulator's test helpers importable)
import pytest
from ptx_launch import Case, TensorMap, simulate

TOOLS = Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin")


def counted(body, **options):
    """The tally of the line that ends with `// this`, and the launch's totals."""
    case = Case("", body, **options)
    outcome = simulate(case, counts=True)[1]
    assert outcome.status == "ran", outcome.reason
    return outcome.counts.groups[case.line_of("// this")], outcome.counts.totals


def registers(first, count):
    return "{" + ",".join(f"%r{first + at}" for at in range(count)) + "}"


SUMS, A, B = registers(10, 4), registers(1, 4), registers(5, 2)


@pytest.mark.parametrize(
    ("instruction", "pipe", "flops"),
    [
        ("add.f32 %r1, %r1, %r2", 1, 128),
        ("fma.rn.f32 %r1, %r1, %r2, %r3", 1, 2 * 128),
        ("fma.rn.f16x2 %r1, %r1, %r2, %r3", 0, 2 * 2 * 128),
        ("mul.f64 %d1, %d1, %d2", 2, 128),
        ("ex2.approx.f32 %r1, %r1", 1, 128),
        ("@%p1 add.f32 %r1, %r1, %r2", 1, 40),
        ("max.f32 %r1, %r1, %r2", 1, 0),
        ("add.u32 %r1, %r1, %r2", 1, 0),
        (f"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {SUMS}, {A}, {B}, {SUMS}", 4, 4 * 2 * 16 * 8 * 16),
        (f"mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {SUMS}, {A}, {B}, {SUMS}", 5, 4 * 2 * 16 * 8 * 8),
        (f"wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {SUMS}, {A}, 64, 1, 1, 1", 3, 2 * 64 * 8 * 32),
    ],
)
def test_flops_of_four_warps(instruction, pipe, flops):
    tally, totals = counted(f"setp.lt.u32 %p1, %t, 40;\n{instruction}; // this", threads=128)
    assert (tally.instructions, tally.divergent, tally.flops) == (4, 0, flops)
    assert totals.flops[pipe] == sum(totals.flops) == flops


def test_only_a_warp_that_has_split_diverges():
    body = "setp.ge.u32 %p1, %t, 40; @%p1 bra end;\nadd.f32 %r1, %r1, %r1; // this\nend:"
    tally, _ = counted(body, threads=128, blocks=3)
    assert (tally.instructions, tally.divergent, tally.flops) == (3 * 2, 3, 3 * 40)


def test_lanes_that_wait_for_the_others_count_once():
    body = """setp.lt.u32 %p1, %t, 8; @%p1 bra late;
meet:
shfl.sync.bfly.b32 %r1, %t, 1, 31, -1; // this
ret;
late: bra meet;"""
    tally, _ = counted(body)
    assert (tally.instructions, tally.divergent) == (1, 0)


def test_what_blocks_share_is_distinct_once():
    body = "mad.wide.u32 %d1, %t, 4, %in;\nld.global.u32 %r1, [%d1]; st.global.u32 [%own], %r1; // this"
    tally, totals = counted(body, blocks=5)
    assert (tally.global_bytes, tally.sectors, totals.distinct_bytes) == (5 * 2 * 128, 5 * 2 * 4, 128 + 5 * 128)


def test_a_generic_address_counts_where_it_leads():
    body = """mad.lo.u32 %r1, %t, 128, %s; cvt.u64.u32 %d1, %r1; cvta.shared.u64 %d1, %d1;
setp.lt.u32 %p1, %t, 8; selp.b64 %d1, %d1, %own, %p1;
st.u32 [%d1], %t; // this"""
    tally, _ = counted(body)
    assert (tally.bank_conflicts, tally.global_bytes, tally.sectors) == (7, 24 * 4, 3)


def test_tma_counts_only_what_lies_in_its_tensor():
    """A box of 8 rows of 64 bytes hangs over the edge by 3 rows and by 16 bytes."""
    body = """setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [%bar], 1; mov.u32 %r1, 20; mov.u32 %r2, 27;
@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 512;
@%p1 cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%map, {%r1, %r2}], [%bar]; // this
wait: mbarrier.try_wait.parity.shared.b64 %p2, [%bar], 0; @!%p2 bra wait;"""
    tally, totals = counted(body, tensor_map=TensorMap(2, 0, [32, 32], [128], [16, 8]))
    assert (tally.global_bytes, tally.sectors, tally.excess_sectors) == (5 * 48, 5 * 2, 2)
    assert totals.distinct_bytes == 5 * 64


def test_a_launch_that_does_not_end_has_no_counts():
    assert simulate(Case("", "trap;", np.zeros(4, np.uint32)), counts=True)[1].counts is None


@pytest.mark.parametrize(
    "accesses",
    [
        "ld 0, ld 4",
        "ld 4, ld 8",
        "ld 0, ld 8",
        "ld 0, ld 4, ld 12",
        "ld 0, ld 0",
        "ld 0, ld 64, ld 4",
        "ld 0, st 64, ld 4",
        "ld 0, bar, ld 4",
        "st 0, st 4, st 8, st 12",
        "st 4, st 8, st 12",
        "st 0, st 64, st 4",
        "st 0, ld 64, st 4",
    ],
)
@pytest.mark.parametrize("pitch", [128, 136, 132])
def test_neighbours_are_merged_as_ptxas_does(tmp_path, accesses, pitch):
    """Rows of 128 bytes put all lanes on one bank. With 136, single words conflict in pairs; with 132, nothing does."""
    forms = {"ld": "ld.shared.u32 %r2, [%r1+{}];", "st": "st.shared.u32 [%r1+{}], %r3;", "bar": "bar.sync 0;"}
    steps = [forms[step.split()[0]].format(step.split()[-1]) for step in accesses.split(", ")]
    body = " mad.lo.u32 %r3, %r3, %t, %r2; ".join(steps)
    case = Case(
        "",
        f"mad.lo.u32 %r1, %t, {pitch}, %s; mov.u32 %r2, %t; mov.u32 %r3, %t;\n{body} // this\n"
        "bar.sync 0; mad.lo.u32 %r3, %r3, %t, %r2; st.global.u32 [%own], %r3;",
    )
    (tmp_path / "k.ptx").write_text(case.ptx)
    subprocess.run([TOOLS / "ptxas", "-arch=sm_90a", "k.ptx", "-o", "k.cubin"], cwd=tmp_path, check=True)
    sass = subprocess.check_output([TOOLS / "nvdisasm", "-c", "k.cubin"], cwd=tmp_path, text=True)
    words = [int(bits or 32) // 32 for bits in re.findall(r"\b(?:LDS|STS)(?:\.(\d+))? ", sass)]
    conflicts = {128: sum(32 - each for each in words), 136: words.count(1), 132: 0}[pitch]
    assert words
    assert simulate(case, counts=True)[1].counts.groups[case.line_of("// this")].bank_conflicts == conflicts
