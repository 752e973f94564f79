"""One warp makes one kind of access with each of many patterns of addresses, an instruction for each."""

import hashlib
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "debugger/simulator"))
from ptx_launch import Case

#: Of the memory that they reach.
BYTES = 16384
_WORDS = {1: "u8 %r1", 2: "u16 %r1", 4: "u32 %r1", 8: "v2.u32 {%r1,%r2}", 16: "v4.u32 {%r1,%r2,%r3,%r4}"}


def _noise(seed, limit):
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(128), np.uint32).astype(np.int64) % limit


def _patterns():
    """For each lane, the number of its element; -1 if it takes no part."""
    lane = np.arange(32)
    whole = [lane * stride for stride in (0, 1, 2, 3, 4, 8, 16, 32, 33)]
    whole += [lane + 1, lane + 3, 31 - lane, lane ^ 5]
    for stride in (1, 2, 8, 16, 32):
        whole += [form(lane, run) * stride for run in (2, 4, 8, 16) for form in (np.floor_divide, np.mod)]
        whole += [(lane // 4 * 2 + lane % 2) * stride, (lane // 4 + lane % 4 * 8) * stride]
    whole += [lane // run * pitch + lane % run for run in (2, 4, 8, 16) for pitch in (20, 32, 64)]
    whole += [np.where(lane < 16, lane // 2, lane), np.where(lane < 16, lane // 2, lane // 4 * 2 + lane % 2)]
    whole += [np.where(lane == odd, 40, lane // 2) for odd in (0, 9, 31)]
    for limit in (2, 4, 16, 64, 512):
        drawn = _noise(f"places {limit}", limit)
        whole += [drawn, drawn[lane // 2], drawn[lane & ~2]]
    whole += [lane // run * 32 + lane % run + run for run in (2, 4)]
    masks = [lane < 1, lane < 2, lane < 8, lane < 16, lane < 20, lane >= 24, lane % 2 == 0, lane % 4 == 1]
    masks += [lane % 8 == 0, lane % 16 < 4, lane % 4 < 2, _noise("mask", 2) == 0, _noise("sparse", 4) == 0]
    some = [lane * 0, lane, lane // 2, lane * 2, lane * 32, _noise("some", 128)]
    partial = [np.where(mask, places, -1) for mask in masks for places in some]
    for seed in range(36):
        places = _noise(f"shared {seed}", (2, 4, 8)[seed % 3])[(lane, lane // 2, lane & ~2)[seed // 3 % 3]]
        partial.append(np.where(_noise(f"takers {seed}", 8) < (2, 4, 6, 7)[seed // 9], places, -1))
    return whole + partial


def _forms():
    """By name: the bytes of a lane, and the instruction. %r9 is the address in shared memory, and %d2 in global."""
    for width, words in _WORDS.items():
        kind, registers = words.split()
        yield f"ld.shared {width}", width, f"ld.volatile.shared.{kind} {registers}, [%r9]"
        yield f"st.shared {width}", width, f"st.volatile.shared.{kind} [%r9], {registers}"
        yield f"ld.global {width}", width, f"ld.volatile.global.{kind} {registers}, [%d2]"
        yield f"st.global {width}", width, f"st.volatile.global.{kind} [%d2], {registers}"
    for width, cache in ((4, "ca"), (8, "ca"), (16, "ca"), (16, "cg")):
        copy = f"cp.async.{cache}.shared.global"
        yield f"cp.async.{cache} {width} to", width, f"{copy} [%r9], [%d3], {width}"
        yield f"cp.async.{cache} {width} from", width, f"{copy} [%r10], [%d2], {width}"
        yield f"cp.async.{cache} {width} both", width, f"{copy} [%r12], [%d2], {width}"
    yield "cp.async.cg 16 with zeros", 16, "cp.async.cg.shared.global [%r10], [%d2], 16, %r11"
    yield "atom.shared.add", 4, "atom.shared.add.u32 %r1, [%r9], %r2"
    yield "atom.shared.add one", 4, "atom.shared.add.u32 %r1, [%r9], 1"
    yield "red.shared.add one", 4, "red.shared.add.u32 [%r9], 1"
    yield "atom.global", 4, "atom.global.add.f32 %r1, [%d2], %r2"
    yield "red.global", 4, "red.global.add.f32 [%d2], %r2"
    for count in (1, 2, 4):
        registers = "{" + ",".join(f"%r{1 + at}" for at in range(count)) + "}"
        shape = f"sync.aligned.m8n8.x{count}.shared.b16"
        yield f"ldmatrix {count}", 16, f"ldmatrix.{shape} {registers}, [%r9]"
        yield f"stmatrix {count}", 16, f"stmatrix.{shape} [%r9], {registers}"


def _partner(index, count):
    """The pattern of the destination, for a copy that has one on both sides."""
    return (7 * index + 3) % count


def _case(name, width, instruction):
    # Nsight Compute counts nothing for a `cp.async.cg` that has a guard.
    is_warp_wide = "matrix" in name or ".cg" in name or "both" in name
    places = [each for each in _patterns() if not is_warp_wide or each.min() >= 0]
    table = np.concatenate([np.where(each < 0, -1, each * width % BYTES) for each in places]).astype(np.int32)
    body = f"mad.wide.u32 %d3, %t, {width}, %out; mad.lo.u32 %r10, %t, {width}, %s;"
    body += "".join(f" mov.u32 %r{at}, %t;" for at in (1, 2, 3, 4, 5))
    for index in range(len(places)):
        body += f"""
ld.global.s32 %r8, [%mine+{128 * index}]; setp.ge.s32 %p1, %r8, 0; add.u32 %r9, %s, %r8; mad.wide.s32 %d2, %r8, 1, %out;
and.b32 %r11, %r8, 16; ld.global.u32 %r12, [%mine+{128 * _partner(index, len(places))}]; add.u32 %r12, %r12, %s;
{"" if is_warp_wide else "@%p1"} {instruction}; // pattern
cp.async.wait_all; bar.sync 0; xor.b32 %r6, %r1, %r2; xor.b32 %r7, %r3, %r4; mad.lo.u32 %r5, %r5, %r6, %r7;"""
    return Case(name, body + "\nst.global.u32 [%own], %r5;", table.view(np.uint32), np.zeros(BYTES // 4, np.uint32))


def has_race(case, index):
    """Whether two lanes of that pattern copy to one place."""
    table = case.given.view(np.int32).reshape(-1, 32)
    places = table[_partner(index, len(table)) if case.name.endswith("both") else index]
    return case.name.endswith((" to", "both")) and len(set(places[places >= 0])) < (places >= 0).sum()


def lines_of(case):
    """Of its PTX, a line for each pattern."""
    return [number for number, line in enumerate(case.ptx.split("\n"), 1) if line.endswith("// pattern")]


CASES = [_case(*form) for form in _forms()]
