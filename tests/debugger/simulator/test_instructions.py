"""The simulator gives what a Hopper GPU gave: record_hopper.py made the data."""

import base64
import gzip
import json

import lane_cases
import numpy as np
import pytest
from ptx_launch import ROOT, Case, simulate
from record_hopper import CASES, elements_of, summary

RECORDED = json.loads(gzip.decompress((ROOT / "tests/data/simulator/hopper.json.gz").read_bytes()))["results"]


def family_of(name):
    return name.split()[0].split(".")[0]


def numbers(kind, bits):
    if kind == "bf16":
        return (bits.astype(np.uint32) << 16).view(np.float32).astype(float)
    return bits.view(f"f{bits.itemsize}").astype(float)


def differences(case, recorded):
    result, outcome = simulate(case)
    if outcome.status != "ran":
        return f"{outcome.status} {outcome.reason}"
    if not case.error:
        return "" if summary(case, result) == recorded else "other bits"
    ours = elements_of(case, result)
    theirs = np.frombuffer(base64.b64decode(recorded), ours.dtype)
    with np.errstate(all="ignore"):
        is_close = np.isclose(numbers(case.floats, ours), numbers(case.floats, theirs), *case.error, equal_nan=True)
    return "" if is_close.all() else f"{np.count_nonzero(~is_close)} are beyond the stated error"


@pytest.mark.parametrize("family", sorted(set(map(family_of, RECORDED))))
def test_it_agrees_with_the_gpu(family):
    found = {name: differences(CASES[name], data) for name, data in RECORDED.items() if family_of(name) == family}
    assert found
    assert {name: how for name, how in found.items() if how} == {}


def test_only_forms_that_do_not_exist_are_left_out():
    assert len(RECORDED) > 1400
    assert {family_of(name) for name in CASES.keys() - RECORDED.keys()} <= {"cvt", "mma", "wgmma"}


def test_fp4_rounds_to_even_and_saturates():
    """Hopper lacks the instruction, so these come from the format's definition: 0, 0.5, 1, 1.5, 2, 3, 4 and 6."""
    given = np.array(
        [0.25, 0.26, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0, 5.1, 1e9, np.inf, np.nan, -0.0, -1.4, -7], np.float32
    )
    body = """.reg .b8 four; ld.global.b32 %r1, [%mine]; cvt.rn.satfinite.e2m1x2.f32 four, 0f00000000, %r1;
        cvt.rn.f16x2.e2m1x2 %r2, four; st.global.b32 [%own], %r2;"""
    result, _ = simulate(Case("fp4", body, given, np.zeros(len(given), np.uint32), len(given)))
    assert result.view(np.float16)[::2].tolist() == [0, 0.5, 1, 1, 2, 2, 4, 4, 6, 6, 6, 6, 0, -1.5, -6]


def test_the_inputs_hold_each_edge_with_each():
    pairs = set(zip(lane_cases.values_of("f32", 0).tolist(), lane_cases.values_of("f32", 1).tolist()))
    assert {(0x7F800000, 0xFF800000), (0, 0x80000000), (1, 0x7FC00000)} <= pairs
