"""The instructions that a warp, a block or a cluster runs together."""

import itertools

import numpy as np
from lane_cases import spelled, width_of
from ptx_launch import Case, TensorMap, noise

WORDS = noise("words", 16384, np.uint32)


def listed(first, count, prefix="%r"):
    return "{" + ", ".join(f"{prefix}{number}" for number in range(first, first + count)) + "}"


def loads(first, count, threads, start=0):
    return "".join(f"ld.global.b32 %r{first + at}, [%mine+{4 * (start + threads * at)}];\n" for at in range(count))


def stores(first, count, threads):
    return "".join(f"st.global.b32 [%own+{4 * threads * at}], %r{first + at};\n" for at in range(count))


def copying(words, threads, inward):
    """Between the start of shared memory and an array."""
    move = (
        "ld.global.b32 %r4, [%d1]; st.shared.b32 [%r3], %r4;",
        "ld.shared.b32 %r4, [%r3]; st.global.b32 [%d1], %r4;",
    )
    return f"""{{ bar.sync 0; mov.u32 %r2, %t;
        AGAIN: mad.lo.u32 %r3, %r2, 4, %s; mad.lo.u32 %r5, %b, {0 if inward else words}, %r2;
        mad.wide.u32 %d1, %r5, 4, {"%in" if inward else "%out"}; {move[not inward]}
        add.u32 %r2, %r2, {threads}; setp.lt.u32 %p1, %r2, {words}; @%p1 bra AGAIN;
        fence.proxy.async; bar.sync 0; }}\n"""


def _warps():
    def case(name, text):
        body = f"{loads(1, 3, 32)} setp.lt.s32 %p2, %r2, 0; mov.u32 %r8, 0; setp.ne.u32 %p1, 0, 0;\n{text}\n"
        return Case(name, body + "selp.u32 %r9, 1, 0, %p1;" + stores(8, 2, 32), WORDS)

    for mode, bound in itertools.product(("up", "down", "bfly", "idx"), (0, 0x1F, 0x1800, 0x181F, 0x100F)):
        yield case(f"shfl.{mode} {bound}", f"shfl.sync.{mode}.b32 %r8|%p1, %r1, %r2, {bound}, -1;")
    yield from (case(f"vote.{mode}", f"vote.sync.{mode}.pred %p1, %p2, -1;") for mode in ("all", "any", "uni"))
    yield case("vote.ballot", "vote.sync.ballot.b32 %r8, !%p2, -1;")
    yield case("match.any", "and.b32 %r1, %r1, 3; match.any.sync.b32 %r8, %r1, -1;")
    yield from (
        case(f"match.all {bits}", f"and.b32 %r1, %r1, {bits}; match.all.sync.b32 %r8|%p1, %r1, -1;") for bits in (0, 1)
    )
    for name in [*spelled(["add", "min", "max"], [".s32", ".u32"]), *spelled(["and", "or", "xor"], ".b32")]:
        yield case(f"redux.{name}", f"redux.sync.{name} %r8, %r1, -1;")
    yield case("elect", "elect.sync %r8|%p1, -1;")
    yield case(
        "divergent redux", "vote.sync.ballot.b32 %r4, %p2, -1; @!%p2 bra PAST; redux.sync.add.u32 %r8, %r1, %r4; PAST:"
    )
    yield case(
        "loops of different lengths",
        "AGAIN: add.u32 %r8, %r8, %r1; shr.u32 %r2, %r2, 3; and.b32 %r4, %r2, 1; setp.ne.u32 %p3, %r4, 0; @%p3 bra AGAIN; shfl.sync.bfly.b32 %r8, %r8, 1, 31, -1;",
    )
    yield case(
        "brx",
        "and.b32 %r1, %r1, 1; T: .branchtargets A, B; brx.idx %r1, T; A: add.u32 %r8, %r8, 5; B: add.u32 %r8, %r8, 2;",
    )
    yield from (case(f"lanemask_{name}", f"mov.u32 %r8, %lanemask_{name};") for name in ("eq", "lt", "le", "gt", "ge"))
    yield case("movmatrix", "movmatrix.sync.aligned.m8n8.trans.b16 %r8, %r1;")
    yield case(
        "local memory",
        ".local .align 8 .b8 l[8]; st.local.v2.b32 [l], {%r1, %r2}; and.b32 %r3, %r3, 7; mov.u64 %d1, l; cvta.local.u64 %d1, %d1; mad.wide.u32 %d1, %r3, 1, %d1; ld.s8 %r8, [%d1];",
    )
    call = case(
        "call",
        "{ .param .b32 a; .param .b32 b; st.param.b32 [a], %r1; @%p2 call (b), twice, (a); @%p2 ld.param.b32 %r8, [b]; }",
    )
    call.body = (
        call.body.replace("{ .param", "@!%p2 bra PAST; { .param").replace("@%p2 ", "").replace("[b]; }", "[b]; } PAST:")
    )
    call.functions = ".func (.param .b32 y) twice(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x]; add.u32 v, v, v; st.param.b32 [y], v; ret; }"
    yield call
    for name in ("popc.u32 %r8", "and.pred %p1", "or.pred %p1"):
        yield Case(
            f"bar.red.{name.split()[0]}",
            case("", f"bar.red.{name}, 0, %p2;").body.replace("+128]", "+512]"),
            WORDS,
            threads=128,
        )
    for count, turn in itertools.product((1, 2, 4), ("", ".trans")):
        shape, rows = (
            f"sync.aligned.m8n8.x{count}{turn}.shared.b16",
            "mul.lo.u32 %r6, %t, 5; and.b32 %r6, %r6, 31; mad.lo.u32 %r6, %r6, 16, %s;",
        )
        start = copying(128, 32, True) + rows
        yield Case(
            f"ldmatrix.x{count}{turn}",
            f"{start} ldmatrix.{shape} {listed(10, count)}, [%r6];{stores(10, count, 32)}",
            WORDS,
        )
        text = (
            f"{start}{loads(10, count, 32, 999)} stmatrix.{shape} [%r6], {listed(10, count)};{copying(128, 32, False)}"
        )
        yield Case(f"stmatrix.x{count}{turn}", text, WORDS)


def operands(kind, count, is_exact):
    """As words. Sums of exact ones need no rounding, so any difference is in a layout."""
    if kind[0] in "su":
        return noise(kind, count, np.uint32) & np.uint32(0xFFFF if kind == "s32" else 0xFFFFFFFF)
    steps = noise(kind, count * 32 // width_of(kind), np.int16)
    values = (steps % 5 - 2.0) / 2 if is_exact else steps / 16384
    single, half = values.astype(np.float32).view(np.uint32), values.astype(np.float16).view(np.uint16)
    small = (values / 256).astype(np.float16).view(np.uint16)
    encoded = {
        **dict.fromkeys(("f32", "tf32"), single),
        "f64": values,
        "f16": half,
        "bf16": (single >> 16).astype(np.uint16),
        "e5m2": (half >> 8).astype(np.uint8),
        "e4m3": (small >> 8 & 0x80 | small >> 7 & 0x7F).astype(np.uint8),
    }
    return encoded[kind].view(np.uint32)


def _places(kind, count):
    """Of a sparse operand."""
    choices = np.array([4, 14] if kind == "tf32" else [4, 8, 9, 12, 13, 14], np.uint8)
    fields = choices[noise("places", 8 * count, np.uint8) % len(choices)]
    return (fields[::2] | fields[1::2] << 4).view(np.uint32)


def _rounded(total, kind):
    """The manual leaves the order and the rounding of the sums open. FP8's keep fewer bits than float32's."""
    error = (2**-9, 2**-6) if total == "f16" else (0, 2**-8) if kind[0] == "e" else (2**-20, 2**-17)
    return {"floats": total, "error": error}


def _mma():
    shapes = [("f16", "f16", total, depth) for total in ("f16", "f32") for depth in (8, 16)]
    shapes += [(kind, kind, "f32", depth) for kind, depths in (("bf16", (8, 16)), ("tf32", (4, 8))) for depth in depths]
    shapes += [(a, b, "s32", depth) for a in ("s8", "u8") for b in ("s8", "u8") for depth in (16, 32)]
    shapes += [
        ("s4", "u4", "s32", 32),
        ("s4", "s4", "s32", 64),
        ("e4m3", "e4m3", "f32", 32),
        ("e5m2", "e4m3", "f32", 32),
    ]
    for (a, b, total, depth), selector, is_exact in itertools.product(shapes, (None, 0, 1, 3), (True, False)):
        is_sparse, of_b, results = selector is not None, depth * width_of(a) // 128, 2 if total == "f16" else 4
        if (not is_exact and (total == "s32" or is_sparse)) or (
            is_sparse and (width_of(a) < 8 or selector * depth * max(width_of(a), 16) >= 512)
        ):
            continue
        of_a, of_b = 2 * of_b, of_b << is_sparse
        name = f"mma{'.sp::ordered_metadata' * is_sparse}.sync.aligned.m16n8k{depth << is_sparse}.row.col.{total}.{a}.{b}.{total}"
        given = np.concatenate(
            [
                *(operands(kind, 512, is_exact)[at:][:128] for kind, at in ((a, 0), (b, 128), (total, 256))),
                _places(a, 32),
            ]
        )
        text = f"{name} {listed(30, results)}, {listed(10, of_a)}, {listed(14, of_b)}, {listed(18, results)}{f', %r22, {selector}' * is_sparse};"
        body = loads(10, 13, 32) + text + stores(30, results, 32)
        yield Case(
            f"{name} {selector} {is_exact}",
            body,
            given,
            np.zeros(128, np.uint32),
            **({} if is_exact else _rounded(total, a)),
        )
    for rows, depth in ((8, 4), (16, 4), (16, 8), (16, 16)):
        name, results = f"mma.sync.aligned.m{rows}n8k{depth}.row.col.f64.f64.f64.f64", rows // 4
        body = "mad.wide.u32 %mine, %t, 8, %in; mad.wide.u32 %own, %t, 8, %out;"
        body += "".join(f"ld.global.b64 %d{10 + at}, [%mine+{256 * at}];" for at in range(16))
        body += f"{name} {listed(30, results, '%d')}, {listed(10, rows * depth // 32, '%d')}, {listed(18, depth // 4, '%d')}, {listed(22, results, '%d')};"
        body += "".join(f"st.global.b64 [%own+{256 * at}], %d{30 + at};" for at in range(results))
        yield Case(name, body, operands("f64", 1024, False))


def _wgmma_case(kind, total, columns, swizzle, turns, is_held, selector, is_exact):
    is_sparse, results = selector is not None, columns // (4 if total == "f16" else 2)
    depth = 256 // width_of(kind) << is_sparse
    name = f"wgmma.mma_async{'.sp' * is_sparse}.sync.aligned.m64n{columns}k{depth}.{total}.{kind}.{kind}"
    # Two strides that differ, and a start that has moved along the depth.
    fields = (2048 >> 4) << 16 | (1024 >> 4) << 32 | (0, 3, 2, 1)[swizzle] << 62
    start = 32 if swizzle == 3 and not turns else 0
    tail = (
        ""
        if total == "s32"
        else ", 1, -1" + (f", {turns & 1}" * (not is_held) + f", {turns >> 1}") * (width_of(kind) == 16)
    )
    body = f"""{copying(8192, 128, True)}{loads(10, 4, 128, 64)}{loads(14, 1, 128, 8192)}{loads(20, results, 128, 8320)}
        add.u32 %r6, %s, {start}; bfe.u32 %r6, %r6, 4, 14; cvt.u64.u32 %d2, %r6; or.b64 %d2, %d2, {fields:#x}; add.u64 %d3, %d2, 512;
        setp.eq.u32 %p2, 0, 0; wgmma.fence.sync.aligned;
        {name} {listed(20, results)}, {listed(10, 4) if is_held else "%d2"}, %d3, {f"%r14, {selector}, " * is_sparse}%p2{tail};
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;{stores(20, results, 128)}"""
    given = np.concatenate(
        [operands(kind, 8192, is_exact), _places(kind, 128), operands(total, 128 * results, is_exact)]
    )
    title = f"{name} {swizzle} {turns} {is_held} {selector} {is_exact}"
    return Case(
        title, body, given, np.zeros(128 * results, np.uint32), 128, **({} if is_exact else _rounded(total, kind))
    )


def _wgmma():
    kinds = [
        ("f16", "f32"),
        ("f16", "f16"),
        ("bf16", "f32"),
        ("tf32", "f32"),
        ("e4m3", "f32"),
        ("e5m2", "f16"),
        ("s8", "s32"),
    ]
    for (kind, total), swizzle, is_held in itertools.product(kinds, range(4), (False, True)):
        yield _wgmma_case(kind, total, 24, swizzle, 0, is_held, None, True)
        if swizzle in (0, 3):
            yield _wgmma_case(kind, total, 16, swizzle, 0, is_held, 0, True)
    for swizzle, turns in itertools.product(range(4), (1, 2, 3)):
        yield _wgmma_case("f16", "f32", 80, swizzle, turns, False, None, True)
        yield _wgmma_case("bf16", "f32", 32, swizzle, turns, False, 1, True) if swizzle != 1 or turns > 1 else None
    yield from (_wgmma_case(kind, total, 8, 3, 0, False, None, False) for kind, total in kinds[:-1])


ONE_THREAD = "setp.eq.u32 %p3, %t, 0;"
MBARRIER = f"{ONE_THREAD} @%p3 mbarrier.init.shared.b64 [%bar], 1; fence.proxy.async; bar.sync 0;"
WAIT = "WAIT: mbarrier.try_wait.parity.shared.b64 %p4, [%bar], 0; @!%p4 bra WAIT;"


def _tensor_load(name, described, corner, size, more="", after=""):
    corners = "{" + ", ".join(map(str, corner)) + "}"
    body = f"""{copying(2048, 32, True)}{MBARRIER} @%p3 mbarrier.arrive.expect_tx.shared.b64 _, [%bar], {size};
        @%p3 cp.async.bulk.tensor.{len(corner)}d.shared::cluster.global{more}.mbarrier::complete_tx::bytes [%s], [%map, {corners}], [%bar]{after};
        {WAIT}{copying(2048, 32, False)}"""
    return Case(name, body, WORDS, np.zeros(2048, np.uint32), tensor_map=described)


def _copies():
    for size, given in ((4, ""), (8, ""), (16, ""), (16, ", %r7"), (16, ", %p2")):
        body = f"""{copying(128, 32, True)} mad.lo.u32 %r6, %t, 16, %s; mad.wide.u32 %d2, %t, 32, %in; rem.u32 %r7, %t, 17; setp.lt.u32 %p2, %t, 9;
            cp.async.ca.shared.global [%r6], [%d2+1024], {size}{given}; cp.async.commit_group; cp.async.wait_group 0;"""
        yield Case(f"cp.async {size}{given}", body + copying(128, 32, False), WORDS)
    for swizzle, (element, width), corner in itertools.product(
        range(4), ((0, 1), (6, 2), (7, 4)), ((16, 2), (-16, -3), (192, 15))
    ):
        row = 16 << swizzle if swizzle else 48
        described = TensorMap(element, 0, (203, 20), (1024,), (row // width, 16), (1, 1), 0, swizzle, int(element == 6))
        yield _tensor_load(f"tensor load {swizzle} {width} {corner}", described, corner, 16 * row)
        for name, kind in (
            (("cp.async", element), ("cp.reduce.async", 2)) if corner[0] > 0 and (width == 4 or swizzle == 3) else ()
        ):
            body = f"""{copying(2048, 32, True)}{ONE_THREAD}
                @%p3 {name}.bulk.tensor.2d.global.shared::cta{".add" * ("reduce" in name)}.bulk_group [%map, {{{corner[0]}, {corner[1]}}}], [%s];
                cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
            stored = TensorMap(kind, 1, (204 if width == 4 else 208, 20), (1024,), described.box, (1, 1), 0, swizzle)
            if kind == element or width == 4:
                yield Case(
                    f"{name} tensor store {swizzle} {width} {corner}",
                    body,
                    WORDS,
                    np.ones(5120, np.uint32),
                    tensor_map=stored,
                )
    yield _tensor_load(
        "tensor load, narrower than its swizzle", TensorMap(2, 0, (64, 20), (256,), (8, 16), (1, 1), 0, 3), (4, 1), 512
    )
    yield _tensor_load("tensor load 1d", TensorMap(2, 0, (100,), (), (64,), (1,)), (60,), 256)
    yield _tensor_load("tensor load tf32", TensorMap(11, 0, (100,), (), (64,), (1,)), (60,), 256)
    yield _tensor_load("tensor load with steps", TensorMap(2, 0, (64, 20), (256,), (8, 9), (1, 2)), (4, 13), 160)
    five = TensorMap(1, 0, (16, 3, 4, 5, 2), (32, 96, 384, 1920), (16, 2, 3, 2, 2), (1,) * 5, 0, 1)
    yield _tensor_load("tensor load 5d", five, (0, 2, 1, 4, 0), 768)
    for step, corner in ((1, (8, -1, -1, 0)), (2, (0, 3, 1, 1))):
        image = TensorMap(
            6, 0, (32, 7, 6, 2), (64, 448, 2688), (32, 64), (1, step, step, 1), 0, 2, 0, (-1, -1), (-1, -1)
        )
        case = _tensor_load(f"im2col {step}", image, corner, 4096, ".im2col", ", {%h1, %h2}")
        case.body = "mov.b16 %h1, 2; mov.b16 %h2, 1;" + case.body
        yield case
    bulk = f"""{MBARRIER} @%p3 mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 512;
        @%p3 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%in+64], 512, [%bar]; {WAIT}
        @%p3 cp.async.bulk.global.shared::cta.bulk_group [%out+16], [%s], 512;
        @%p3 cp.reduce.async.bulk.global.shared::cta.bulk_group.max.s32 [%out+1024], [%s], 256;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    yield Case("bulk copies", bulk, WORDS)


def _clusters():
    meet = "barrier.cluster.arrive; barrier.cluster.wait;"
    other = "mov.u32 %r6, %cluster_ctarank; xor.b32 %r7, %r6, 1; mad.lo.u32 %r8, %t, 4, %s; mapa.shared::cluster.u32 %r9, %r8, %r7;"
    body = f"{loads(1, 1, 32)}{other} st.shared.b32 [%r8], %r1; {meet} ld.shared::cluster.b32 %r1, [%r9]; {meet}{stores(1, 1, 32)}"
    yield Case("shared memory of a cluster", body, WORDS, blocks=4, cluster=2)
    expect = f"{MBARRIER} @%p3 mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 128; {meet}"
    body = f"""{loads(1, 1, 32)}{other}{expect} mapa.shared::cluster.u32 %r10, %bar, %r7;
        st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%r9], %r1, [%r10]; {WAIT}{meet}{copying(32, 32, False)}"""
    yield Case("st.async", body, WORDS, blocks=2, cluster=2)
    body = f"""{other}{expect} setp.eq.and.u32 %p5, %r6, 1, %p3; mov.b16 %h1, 3;
        @%p5 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%s], [%in], 128, [%bar], %h1;
        {WAIT}{meet}{copying(32, 32, False)}"""
    yield Case("multicast", body, WORDS, blocks=2, cluster=2)


def cases():
    return [case for case in (*_warps(), *_mma(), *_wgmma(), *_copies(), *_clusters()) if case]
