"""Every form of the instructions that work lane by lane, on all pairs of edge values and on random ones."""

import functools
import itertools
import re

import numpy as np
from ptx_launch import Case, noise

COUNT = 2048
INTEGERS = ["s16", "u16", "s32", "u32", "s64", "u64"]
BITS = ["b16", "b32", "b64"]
HALVES = ["f16", "f16x2", "bf16", "bf16x2"]
#: The bits of the exponent and of the mantissa.
FORMATS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "f32": (8, 23),
    "tf32": (8, 23),
    "f64": (11, 52),
    "e4m3": (4, 3),
    "e5m2": (5, 2),
}
ROUNDINGS = [".rn", ".rz", ".rm", ".rp"]
FTZ, SAT = ["", ".ftz"], ["", ".sat"]


def width_of(kind):
    element = kind.removesuffix("x2")
    bits = sum(FORMATS[element]) + 1 if element in FORMATS else 1 if kind == "pred" else int(kind[1:])
    return bits * (2 if kind.endswith("x2") else 1)


def _float_edges(exponent, mantissa):
    one, infinity = ((1 << exponent - 1) - 1) << mantissa, ((1 << exponent) - 1) << mantissa
    half = 1 << mantissa - 1
    sizes = [
        0,
        1,
        2 * half - 1,
        2 * half,
        one,
        one + 1,
        one - 1,
        one + half,
        one - 2 * half,
        one + 2 * half + half // 2,
    ]
    sizes += [
        infinity - 1,
        infinity,
        infinity + half,
        min(one + (31 << mantissa), infinity - 2),
        min(one + (16 << mantissa), infinity) - 1,
    ]
    return sizes + [size | 1 << exponent + mantissa for size in sizes]


@functools.cache
def values_of(kind, position):
    if kind.endswith("x2"):
        element = kind.removesuffix("x2")
        return values_of(element, position) | np.roll(values_of(element, position), 37) << np.uint64(width_of(element))
    bits = width_of(kind)
    values = noise(f"{kind} {position}", COUNT, np.uint64)
    if kind in FORMATS:
        exponent, mantissa = FORMATS[kind]
        edges = _float_edges(exponent, mantissa)
        # Most are near 1, and some of those lie half way between two values of a narrower type.
        near = values[1200:]
        scales = (near >> np.uint64(56)) % np.uint64(min(40, 1 << exponent - 1)) + np.uint64(
            max((1 << exponent - 1) - 24, 4)
        )
        near[:] = near & np.uint64((1 << mantissa) - 1 | 1 << bits - 1) | scales << np.uint64(mantissa)
        near[::3] &= ~np.uint64((1 << max(mantissa - 11, 0)) - 1)
        near[::6] &= ~np.uint64((1 << max(mantissa - 4, 0)) - 1)
    else:
        small = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256, 65535, (1 << 24) + 1, 1 << 31]
        edges = [
            *small,
            -1,
            -2,
            -128,
            -129,
            -32768,
            1 << bits - 1,
            (1 << bits - 1) - 1,
            (1 << bits - 1) + 1,
            (1 << 53) + 1,
            -7,
        ]
        values[1500:] >>= noise(f"shifts {position}", COUNT - 1500, np.uint64) % np.uint64(64)
    count = len(edges)
    places = [
        (at // count, at % count, at * 7 + at // count, at * 11 + at // 7)[position] % count for at in range(count**2)
    ]
    values[: count**2] = [edges[place] % (1 << 64) for place in places]
    return values & np.uint64((1 << bits) - 1)


def _register(kind, number):
    bits = width_of(kind)
    return f"%{'p' if bits == 1 else 'h' if bits <= 16 else 'r' if bits == 32 else 'd'}{number}"


def form(opcode, result, *sources, error=None, text="", mask=(1 << 64) - 1):
    lines = ["mad.wide.u32 %mine, %r0, 8, %in; mad.wide.u32 %own, %r0, 8, %out;"]
    for number, kind in enumerate(sources, 1):
        load = f"ld.global.b{max(width_of(kind), 16)} {_register(kind.replace('pred', 'b16'), number)}, [%mine+{8 * COUNT * (number - 1)}];"
        lines += [load, f"setp.ne.b16 %p{number}, %h{number}, 0;" * (kind == "pred")]
    operands = [_register(kind, number) for number, kind in enumerate(sources, 1)]
    lines.append(text or f"{opcode} {', '.join([_register(result, 7), *operands])};")
    lines.append("selp.b16 %h7, 1, 0, %p7;" * (result == "pred"))
    lines.append(f"st.global.b{max(width_of(result), 8)} [%own], {_register(result.replace('pred', 'b16'), 7)};")
    given = np.concatenate(
        [
            values_of(kind, at) & np.uint64(mask if kind == "u32" and at else (1 << 64) - 1)
            for at, kind in enumerate(sources)
        ]
    )
    floats = result.removesuffix("x2") if result.removesuffix("x2") in FORMATS else ""
    return Case(
        opcode, "\n".join(lines), given, np.zeros(COUNT, np.uint64), 256, COUNT // 256, floats=floats, error=error
    )


def spelled(*parts):
    return map("".join, itertools.product(*([part] if isinstance(part, str) else part for part in parts)))


def _integers():
    for kind in INTEGERS:
        wide = kind[0] + str(2 * width_of(kind))
        yield from (
            form(f"{name}.{kind}", kind, kind, kind)
            for name in ("add", "sub", "mul.lo", "mul.hi", "min", "max", "div", "rem")
        )
        yield from (form(f"{name}.{kind}", kind, kind, kind, kind) for name in ("mad.lo", "mad.hi", "sad"))
        yield form(f"shr.{kind}", kind, kind, "u32")
        yield from (form(f"setp.{name}.{kind}", "pred", kind, kind) for name in ("eq", "ne", "lt", "le", "gt", "ge"))
        yield form(f"set.lt.u32.{kind}", "u32", kind, kind)
        yield from (form(f"{name}.{kind}", kind, kind) for name in ("neg", "abs") if kind[0] == "s")
        if width_of(kind) < 64:
            yield from (form(f"mul.wide.{kind}", wide, kind, kind), form(f"mad.wide.{kind}", wide, kind, kind, wide))
        if width_of(kind) > 16:
            yield from (form(f"{name}.{kind}", "u32", kind) for name in ("bfind", "bfind.shiftamt"))
            yield form(f"bfe.{kind}", kind, kind, "u32", "u32", mask=255)
    for kind in BITS:
        yield from (form(f"{name}.{kind}", kind, kind, kind) for name in ("and", "or", "xor"))
        yield from (form(f"{name}.{kind}", kind, kind) for name in ("not", "cnot"))
        yield from (form(f"shl.{kind}", kind, kind, "u32"), form(f"selp.{kind}", kind, kind, kind, "pred"))
    for kind in BITS[1:]:
        yield from (
            form(f"popc.{kind}", "u32", kind),
            form(f"clz.{kind}", "u32", kind),
            form(f"brev.{kind}", kind, kind),
        )
        yield form(f"bfi.{kind}", kind, kind, kind, "u32", "u32", mask=255)
    yield from (
        form(name, "s32", "s32", "s32")
        for name in ("add.sat.s32", "sub.sat.s32", *spelled("mul24.lo", [".s32", ".u32"]))
    )
    three = [*spelled("shf", [".l", ".r"], [".wrap", ".clamp"], ".b32"), "prmt.b32"]
    three += spelled(["dp4a", "dp2a.lo", "dp2a.hi"], [".s32", ".u32"], [".s32", ".u32"])
    yield from (form(name, "b32", "b32", "b32", "b32") for name in three)
    for table in (0x1A, 0xCA, 0xE8):
        yield form(f"lop3.b32 {table}", "b32", "b32", "b32", "b32", text=f"lop3.b32 %r7, %r1, %r2, %r3, {table};")
    for name in ("add", "sub"):
        yield form(f"{name}c.u32", "u32", *["u32"] * 4, text=f"{name}.cc.u32 %r6, %r1, %r2; {name}c.u32 %r7, %r3, %r4;")
    yield form(
        "madc.hi.u32", "u32", *["u32"] * 4, text="mad.lo.cc.u32 %r6, %r1, %r2, %r3; madc.hi.u32 %r7, %r1, %r2, %r4;"
    )
    yield from (form(f"{name}.pred", "pred", "pred", "pred") for name in ("and", "or", "xor"))
    yield from (form(f"setp.lo.{name}.u32", "pred", "u32", "u32", "pred") for name in ("and", "or", "xor"))


def _floats():
    for name, count in (("add", 2), ("sub", 2), ("mul", 2), ("fma", 3), ("div", 2), ("rcp", 1), ("sqrt", 1)):
        saturates = SAT if name in ("add", "sub", "mul", "fma") else [""]
        yield from (form(each, "f32", *["f32"] * count) for each in spelled(name, ROUNDINGS, FTZ, saturates, ".f32"))
        yield from (form(each, "f64", *["f64"] * count) for each in spelled(name, ROUNDINGS, ".f64"))
        for kind in HALVES if len(saturates) > 1 else ():
            clamps = ["", *[".ftz", ".sat"] * (kind[0] == "f"), *[".relu"] * (name == "fma")]
            yield from (form(each, kind, *[kind] * count) for each in spelled(name, ".rn", clamps, f".{kind}"))
    for kind in [*HALVES, "f32", "f64"]:
        flushes = FTZ if kind[0] == "f" and kind != "f64" else [""]
        yield from (form(each, kind, kind) for each in spelled(["neg", "abs"], flushes, f".{kind}"))
        extremes = spelled(["min", "max"], flushes, ["", ".NaN"][: 1 if kind == "f64" else 2], f".{kind}")
        yield from (form(each, kind, kind, kind) for each in extremes)
        tests = [
            ".eq",
            ".ne",
            ".lt",
            ".le",
            ".gt",
            ".ge",
            ".equ",
            ".neu",
            ".ltu",
            ".leu",
            ".gtu",
            ".geu",
            ".num",
            ".nan",
        ]
        if kind.endswith("x2"):
            yield from (form(f"set{test}.{to}.{kind}", to, kind, kind) for test in tests[:3] for to in (kind, "u32"))
        else:
            yield from (form(each, "pred", kind, kind) for each in spelled("setp", tests, flushes, f".{kind}"))
    for kind in ("f32", "f64"):
        yield form(f"copysign.{kind}", kind, kind, kind)
        classes = [".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"]
        yield from (form(each, "pred", kind) for each in spelled("testp", classes, f".{kind}"))


def _approximations():
    """An absolute error of the smallest normal number allows for results that are rounded to a subnormal one."""
    for name, error in (("rcp", 2**-22), ("sqrt", 2**-22), ("rsqrt", 2**-22), ("ex2", 2**-21)):
        yield from (form(each, "f32", "f32", error=(error, 2**-147)) for each in spelled(name, ".approx", FTZ, ".f32"))
    yield from (form(each, "f32", "f32", error=(2**-21, 2**-22)) for each in spelled("lg2.approx", FTZ, ".f32"))
    yield from (
        form(each, "f32", "f32", "f32", error=(2**-21, 2**-147))
        for each in spelled("div", [".approx", ".full"], FTZ, ".f32")
    )
    for name in spelled(["sin", "cos"], ".approx", FTZ, ".f32"):  # the error is stated from -pi to pi
        text = f"min.f32 %r1, %r1, 0f40490FDB; max.f32 %r1, %r1, 0fC0490FDB; {name} %r7, %r1;"
        yield form(name, "f32", "f32", error=(0, 2**-20.5), text=text)
    yield form("tanh.approx.f32", "f32", "f32", error=(2**-11, 0))
    for kind in HALVES:
        error = (2**-9, 2**-24) if kind[0] == "f" else (2**-7, 0)
        yield form(f"tanh.approx.{kind}", kind, kind, error=error)
        yield form(f"ex2.approx{'.ftz' * (kind[0] == 'b')}.{kind}", kind, kind, error=error)
    yield from (form(f"{name}.approx.ftz.f64", "f64", "f64", error=(2**-19, 0)) for name in ("rcp", "rsqrt"))
    yield form("rsqrt.approx.f64", "f64", "f64", error=(2**-50, 0))


def _conversions():
    integers, floats = ["s8", "u8", *INTEGERS], ["f16", "bf16", "f32", "f64"]
    names = list(spelled("cvt", SAT, [f".{to}.{source}" for to in integers for source in integers]))
    names += spelled("cvt", ROUNDINGS, [f".{to}.{source}" for to in floats for source in integers])
    names += spelled("cvt", ROUNDINGS, "i", [f".{to}.{source}" for source in floats for to in (*integers, source)])
    names += spelled("cvt", ["", *ROUNDINGS], FTZ, SAT, [f".{to}.{source}" for to in floats for source in floats])
    names += spelled(
        "cvt", [".rn", ".rz"], ["", ".relu"], ["", ".satfinite"], [f".{to}.f32" for to in (*HALVES, "tf32")]
    )
    names += spelled("cvt.rn", ["", ".relu"], [".satfinite.e4m3x2", ".satfinite.e5m2x2"], [".f32", ".f16x2"])
    names += [
        *spelled("cvt.rn", ["", ".relu"], ".f16x2", [".e4m3x2", ".e5m2x2"]),
        *spelled("cvt.rna", ["", ".satfinite"], ".tf32.f32"),
    ]
    names += spelled("cvt", ROUNDINGS, "i.ftz", [".s32.f32", ".f32.f32"])
    for name in dict.fromkeys(names):
        to, source = re.search(r"\.(\w+)\.(\w+)$", name).groups()
        yield form(name, to, *[source] * (2 if to.endswith("x2") and source == "f32" else 1))


def _atomics():
    plain = [
        *spelled(["add", "min", "max"], [".u32", ".s32", ".u64"]),
        "min.s64",
        "inc.u32",
        "dec.u32",
        "add.f32",
        "add.f64",
    ]
    plain += [*spelled(["and", "or", "xor", "exch"], [".b32", ".b64"]), *spelled("add.noftz.", HALVES)]
    for name, space in itertools.product([*plain, *spelled("cas.", BITS)], ("global", "shared")):
        kind, place = name.rpartition(".")[2], "[%own]" if space == "global" else "[%r9]"
        first, second, third, result = (_register(kind, number) for number in (1, 2, 3, 7))
        text = f"""mad.lo.u32 %r9, %t, 8, %s; st.{space}.b{width_of(kind)} {place}, {first};
            atom.{space}.{name} {result}, {place}, {second}{f", {third}" * name.startswith("cas")};
            ld.{space}.b{width_of(kind)} {result}, {place};"""
        yield form(f"atom.{space}.{name}", kind, kind, kind, kind, text=text)


def cases():
    return [*_integers(), *_floats(), *_approximations(), *_conversions(), *_atomics()]
